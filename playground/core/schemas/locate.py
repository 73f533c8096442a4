"""Where in a JSON text a pointer lies, so that a finding can be marked at its line."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field

from playground.core.jsontext import steps_of

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\]]|[^\s,:{}\[\]"\ufeff]+')


@dataclass(frozen=True)
class Span:
    """Offsets count characters (code points); `end` is exclusive and `line` starts at 1."""

    start: int
    end: int
    line: int


@dataclass
class _Place:
    inside: "dict[str, _Place]" = field(default_factory=dict)
    marked: tuple[int, int] | None = None


@dataclass
class _Container:
    # None where no wanted pointer passes through.
    place: _Place | None
    is_object: bool
    count: int = 0
    key: re.Match[str] | None = None


def spans(text: str, pointers: Iterable[str]) -> dict[str, Span]:
    """What to mark for each pointer into the valid JSON `text`.

    A member that holds an object or array is marked at its key, any other at key and value, and an
    object or array without a key at its opening bracket. A place that does not exist gives its
    nearest ancestor.
    """
    root = _Place()
    paths = {at: [root] for at in pointers}
    for at, path in paths.items():
        for step in steps_of(at):
            path.append(path[-1].inside.setdefault(step, _Place()))
    _mark(text, root)
    line_ends = [found.start() for found in re.finditer(r"\r\n?|\n", text)]
    result = {}
    for at, path in paths.items():
        start, end = next((place.marked for place in reversed(path) if place.marked), (0, 0))
        result[at] = Span(start, end, bisect_left(line_ends, start) + 1)
    return result


def _mark(text: str, root: _Place) -> None:
    stack = [_Container(_Place({"0": root}), is_object=False)]
    for token in _TOKEN.finditer(text):
        outer, written = stack[-1], token[0]
        if written in "}]":
            stack.pop()
            continue
        if outer.is_object and not outer.key:
            outer.key = token
            continue
        key, place, opens = outer.key, None, written in "{["
        if outer.place and outer.place.inside:
            place = outer.place.inside.get(_name(key[0]) if key else str(outer.count))
        if place:
            place.marked = key.span() if key and opens else ((key or token).start(), token.end())
        outer.key = None
        outer.count += 1
        if opens:
            stack.append(_Container(place, is_object=written == "{"))


def _name(key: str) -> str:
    return str(json.loads(key)) if "\\" in key else key[1:-1]
