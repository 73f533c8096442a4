"""What the lenient reader let through and the API would not: where a text departs from strict JSON."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from playground.core.findings import ApiRefusal, Finding, Repair
from playground.core.jsontext import JsonError, parse, pointer
from playground.core.phrases import Phrase, _, by_kind
from playground.core.schemas.importers.loose import STRING, is_assignment, read_value_at
from playground.core.text import excerpt

SYNTAX = "not-json"
NOT_JSON = ApiRefusal("We could not parse the JSON body of your request.")

# What was read is written as JSON whenever it is repaired, so nothing in it need change.
_REWRITE = Repair(_("Write it as strict JSON"), lambda document: document)
TOKEN = re.compile(
    rf"(?P<comment>(?://|#)[^\n]*+|/\*.*?\*/)|(?P<string>{STRING.pattern})|(?P<word>[\w$.+-]++)|[^ \t\r\n]",
    re.DOTALL,
)
_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_PYTHON_CONSTANTS = {"True": "true", "False": "false", "None": "null"}
_QUOTED_LENGTH = 40
_MOST_PLACES = 200

_TRAILING_COMMA = _("JSON allows no comma before a closing bracket.")
_COMMENT = _("JSON has no comments, such as %(found)s")
_CURLY_QUOTES = _('JSON needs straight double quotes ("), but %(found)s has curly ones.')
_OTHER_QUOTES = _('JSON needs plain double quotes (") around %(found)s.')
_BAD_STRING = _("The string %(found)s holds a tab, a line break or an escape that JSON does not allow.")
_CONSTANT = _("JSON writes true, false and null, not %(found)s.")
_NUMBER = _("JSON does not write a value as %(found)s.")
_CHARACTER = _("JSON does not allow %(found)s outside a string.")
_JOINED = _("JSON does not join %(found)s to the string before it.")


@dataclass(frozen=True)
class _Slip:
    kind: Phrase
    at: str
    found: str
    place: tuple[int, int]


@dataclass
class _Open:
    closer: str
    step: str | int = 0
    wants_key: bool = False


def check_syntax(text: str, *, is_sent: bool) -> list[Finding]:
    """`text` has been read leniently. `is_sent` says that the API gets it as it stands, as curl's body.

    Otherwise it may be code, or a piece cut out of a larger text.
    """
    if not is_sent:
        if is_assignment(text):
            return []
        text = _whole(text)
    try:
        parse(text)
    except JsonError as error:
        refused = error.message
    else:
        return []
    if not is_sent and _is_literal(text):
        message = _("This is read as a Python or JavaScript literal. It is fine in code, but it is not JSON.")
        return [Finding("warning", "", message, SYNTAX, _REWRITE)]
    found = [(slips[0].at, _message(slips)) for slips in _by_kind(text)] or [("", refused)]
    return [Finding("error", at, message, SYNTAX, _REWRITE, NOT_JSON) for at, message in found]


def slip_places(text: str) -> dict[str, list[tuple[int, int]]]:
    """Where the slips are, by the message of their finding."""
    whole = _whole(text)
    shift = 0 if text.startswith(whole) else 1
    return {
        str(_message(slips)): [
            (slip.place[0] - shift, slip.place[1] - shift) for slip in slips[:_MOST_PLACES]
        ]
        for slips in _by_kind(whole)
    }


def _whole(piece: str) -> str:
    text = piece.rstrip().rstrip(",;")
    return f"{{{text}\n}}" if STRING.match(text.lstrip()) else text


def _by_kind(text: str) -> list[list[_Slip]]:
    return by_kind(_slips(text), lambda slip: slip.kind)


def _is_literal(text: str) -> bool:
    """Whether it shows itself to be code: by Python's constants, or by keys without double quotes."""
    words, first_key, previous = set(), "", ""
    for token in TOKEN.finditer(text):
        if token["string"] and token[0][0] in "“”„‘’‚":
            return False
        if token[0] == ":":
            first_key = first_key or previous
        elif token["word"]:
            words.add(token[0])
        previous = token[0]
    in_python = words & _PYTHON_CONSTANTS.keys() and not words & set(_PYTHON_CONSTANTS.values())
    return bool(in_python or (first_key and first_key[0] != '"'))


def _message(slips: list[_Slip]) -> Phrase:
    first = slips[0]
    message = Phrase(first.kind.template, {"found": excerpt(first.found, _QUOTED_LENGTH)})
    if len(slips) == 1:
        return message
    return _("%(fault)s This is the first of %(count)s places.", fault=message, count=len(slips))


def _slips(text: str) -> Iterator[_Slip]:
    stack = [_Open("")]
    previous: re.Match[str] | None = None

    def slip(kind: Phrase, found: str, between_values: bool = False) -> _Slip:
        steps = [inside.step for inside in stack[1:]]
        # An index already stands for the next entry, which may never come.
        if between_values and steps and isinstance(steps[-1], int):
            steps.pop()
        culprit = previous if kind is _TRAILING_COMMA and previous else token
        return _Slip(kind, pointer(*steps), found, culprit.span())

    for token in TOKEN.finditer(text):
        written, inside = token[0], stack[-1]
        if token["comment"]:
            yield slip(_COMMENT, written, between_values=True)
            continue
        if token["string"] or token["word"]:
            if inside.wants_key:
                inside.step = read_value_at(written, 0) if token["string"] else written
            if kind := _fault_of(token, inside.wants_key):
                yield slip(kind, written)
            if token["string"] and previous and previous["string"]:
                yield slip(_JOINED, written)
        elif written in _CLOSERS:
            if written == "(":
                yield slip(_CHARACTER, written)
            stack.append(_Open(_CLOSERS[written], wants_key=written == "{"))
        elif written == inside.closer:
            if previous and previous[0] == ",":
                inside.step = inside.step - 1 if isinstance(inside.step, int) else inside.step
                yield slip(_TRAILING_COMMA, written)
            stack.pop()
        elif written == ":":
            inside.wants_key = False
        elif written == "," and inside.closer:
            inside.wants_key = inside.closer == "}"
            inside.step = inside.step + 1 if isinstance(inside.step, int) else inside.step
        else:
            name = written if written.isascii() else unicodedata.name(written, f"U+{ord(written):04X}")
            yield slip(_CHARACTER, name, between_values=True)
            continue
        previous = token


def _fault_of(token: re.Match[str], is_key: bool) -> Phrase | None:
    written = token[0]
    if written[0] in "“”„‘’‚":
        return _CURLY_QUOTES
    if (token["string"] or is_key) and (written[0] != '"' or written.startswith('"""')):
        return _OTHER_QUOTES
    if written in _PYTHON_CONSTANTS:
        return _CONSTANT
    try:
        parse(written)
    except JsonError:
        return _BAD_STRING if token["string"] else _NUMBER
    return None
