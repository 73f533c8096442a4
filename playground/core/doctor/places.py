"""Where a finding lies in the text as it was pasted.

Findings point into a document, which was read from a *source*: the text itself, a command's body without its
quoting, or code without its prompts. A place is found in the source, and then traced back to the text.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from playground.core.doctor.commands import read_command
from playground.core.doctor.intake import Examination, unfenced
from playground.core.doctor.sdk_calls import find_call
from playground.core.doctor.syntax import SYNTAX, TOKEN, slip_places
from playground.core.findings import Finding
from playground.core.jsontext import JsonError, steps_of
from playground.core.phrases import InputError
from playground.core.schemas.importers.loose import STRING, is_assignment, read_loose, read_value_at
from playground.core.schemas.importers.text import checked, unwrapped
from playground.core.schemas.locate import spans

# Offsets in characters; the end is exclusive.
Place = tuple[int, int]

# No shell, prompt or indent changes these, so the source and the text have them in the same order.
_LANDMARK = re.compile(r"[A-Za-z0-9_]++|[{}\[\],:]")
_OPENING_LANDMARKS = 40


def places_of(examination: Examination, text: str, findings: list[Finding]) -> list[list[Place]]:
    """For each finding its places, of which a slip of syntax may have several and a reply's fault none."""
    if not examination.check or not findings:
        return [[] for _finding in findings]
    pointers = [finding.at for finding in findings]
    if examination.text == text:
        found = spans(text, pointers)
        return [[(found[at].start, found[at].end)] for at in pointers]
    source, start = _source_of(unfenced(text))
    places = _loose_places(source, start, pointers)
    slips = slip_places(source) if examination.source else {}
    trace = _Trace(source, text)
    return [
        trace.back((finding.rule == SYNTAX and slips.get(str(finding.message))) or places[finding.at])
        for finding in findings
    ]


def place_of_error(text: str, error: InputError) -> list[Place]:
    """Where the reading of `text` stopped."""
    if not isinstance(error, JsonError):
        return []
    command = read_command(unfenced(text))
    source = unwrapped(checked(command.body if command else unfenced(text)))
    at = sum(len(line) + 1 for line in source.split("\n")[: error.line - 1]) + error.column - 1
    at = min(at, len(source.rstrip()) - 1)
    token = TOKEN.match(source, at)
    return _Trace(source, text).back([(at, token.end() if token else at + 1)])


def _source_of(text: str) -> tuple[str, int]:
    """The source, and where its value starts: at a bracket, or at -1 for members without braces."""
    if command := read_command(text):
        text = command.body
    elif find_call(text) and (call := find_call(code := unwrapped(checked(text)))):
        first = next(_tokens(code, call.end()))
        return code, first.start() if first[0] == "{" else call.end() - 1
    source = read_loose(text)[1]
    tokens = _tokens(source, source.index("=") if is_assignment(source) else 0)
    starts = (
        -1 if token["string"] else token.start() for token in tokens if token["string"] or token[0] in "{["
    )
    return source, next(starts, 0)


def _tokens(source: str, start: int) -> Iterator[re.Match[str]]:
    return (token for token in TOKEN.finditer(source, start) if not token["comment"])


@dataclass
class _Open:
    path: tuple[str, ...]
    has_keys: bool
    index: int = 0
    key: re.Match[str] | None = None
    has_value: bool = False


def _loose_places(source: str, start: int, pointers: list[str]) -> dict[str, list[Place]]:
    """As `spans` does for JSON, for a literal or a call's named arguments."""
    paths = {at: tuple(steps_of(at)) for at in pointers}
    wanted = {path[:length] for path in paths.values() for length in range(len(path) + 1)}
    found: dict[tuple[str, ...], Place] = {(): (max(start, 0), max(start, 0) + 1)}
    stack = [_Open((), has_keys=start < 0 or source[start] != "[")]
    for token in _tokens(source, start + 1):
        inside, written = stack[-1], token[0]
        if written in "}])":
            stack.pop()
            if not stack:
                break
        elif written == ",":
            inside.index, inside.key, inside.has_value = inside.index + 1, None, False
        elif inside.has_keys and not inside.key:
            inside.key = token
        elif written not in ":=":
            path, opens = (*inside.path, _step_of(inside)), written in "{[("
            if path in wanted and not inside.has_value:
                key = inside.key
                found[path] = key.span() if key and opens else ((key or token).start(), token.end())
            inside.has_value = True
            if opens:
                stack.append(_Open(path, has_keys=written == "{"))
    return {
        at: [next(found[path[:length]] for length in range(len(path), -1, -1) if path[:length] in found)]
        for at, path in paths.items()
    }


def _step_of(inside: _Open) -> str:
    if not inside.key:
        return str(inside.index)
    with suppress(InputError):
        if STRING.fullmatch(inside.key[0]):
            return str(read_value_at(inside.key[0], 0))
    return inside.key[0]


class _Trace:
    """Maps offsets in a source to the text that it was taken from."""

    def __init__(self, source: str, text: str) -> None:
        self._source, self._text = source, text
        # From each of these offsets on, the text is ahead of the source by the same number of characters.
        self._starts, self._shifts = [0], [text.find(source)]
        if self._shifts[0] < 0:
            self._follow()

    def _follow(self) -> None:
        source, text = self._source, self._text
        at = self._beginning()
        self._starts, self._shifts = [], []
        for landmark in _LANDMARK.finditer(source):
            if (at := text.find(landmark[0], at)) < 0:
                # What follows cannot be traced.
                self._source = source[: landmark.start()]
                return
            if not self._shifts or self._shifts[-1] != at - landmark.start():
                self._starts.append(landmark.start())
                self._shifts.append(at - landmark.start())
            at += len(landmark[0])

    def _beginning(self) -> int:
        """An address or a header may hold the first landmarks too, so they are sought there and back."""
        opening = [found[0] for found in islice(_LANDMARK.finditer(self._source), _OPENING_LANDMARKS)]
        at = 0
        for word in opening:
            if (at := self._text.find(word, at)) < 0:
                return 0
            at += len(word)
        for word in reversed(opening):
            at = self._text.rfind(word, 0, at)
        return at

    def back(self, places: Iterable[Place]) -> list[Place]:
        if not self._starts:
            return []
        return [self._place(start, end) for start, end in places if start < len(self._source)]

    def _place(self, start: int, end: int) -> Place:
        # A quote belongs to the word after it, not to the one before.
        first = _LANDMARK.search(self._source, start, end)
        begins = start + self._shift_at(first.start() if first else start)
        return max(begins, 0), max(end + self._shift_at(end - 1), begins + 1)

    def _shift_at(self, offset: int) -> int:
        return self._shifts[max(bisect_right(self._starts, offset) - 1, 0)]
