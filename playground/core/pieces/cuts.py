"""Where to cut JSON, or a stream of it, so that what repeats comes out as the same pieces.

Nothing is parsed, so any bytes can be cut, and a poor cut only costs room. In JSON a cut never falls inside
a string. That is what lets a secret be hidden one piece at a time.
"""

import re
from collections.abc import Iterator

# A shorter piece would cost more to list than to repeat.
SHORTEST = 1024
_LONG_LINE = 4 * SHORTEST
_DOCUMENT = re.compile(rb"\s*[\[{]")
# Inside a string a quote is escaped, so none of these can match there.
_AFTER_OBJECT = re.compile(rb'\}(?=\s*(?:,\s*\{\s*"\w|\]\s*,\s*"\w))')
_QUOTE = re.compile(rb'"(?<!\\")')
_TOOLS = b'"tools":'


def cuts_in(data: bytes) -> Iterator[int]:
    """Positions, in order."""
    if _DOCUMENT.match(data):
        yield from _in_json(data, 0, len(data))
    else:
        # Most events of a stream are small and new. They stay together, which compresses them best.
        for start, end in _long_lines(data):
            yield from _in_json(data, start, end)


def _in_json(data: bytes, start: int, end: int) -> Iterator[int]:
    """A long string is a piece by itself, since a result or a prompt turns up in many places."""
    for opening, closing in _long_strings(data, start, end):
        yield from _between_objects(data, start, opening)
        yield from (opening, closing)
        start = closing
    yield from _between_objects(data, start, end)


def _between_objects(data: bytes, start: int, end: int) -> Iterator[int]:
    """The tools follow text that changes, so the count starts afresh at them."""
    while start < end:
        tools = data.find(_TOOLS, start + 1, end)
        stop = end if tools < 0 else tools
        while found := _AFTER_OBJECT.search(data, start + SHORTEST, stop):
            yield (start := found.end())
        if stop < end:
            yield stop
        start = stop


def _long_strings(data: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    """It leaps over the short ones, of which there may be millions."""
    leap = SHORTEST // 2
    while closing := _QUOTE.search(data, start + leap, end):
        if closing.start() - start >= SHORTEST:
            opening = max(
                (quote.end() for quote in _QUOTE.finditer(data, start, start + leap)), default=start
            )
            if closing.start() - opening >= SHORTEST:
                yield opening, closing.start()
        start = closing.start()


def _long_lines(data: bytes) -> Iterator[tuple[int, int]]:
    start = 0
    while len(data) - start > _LONG_LINE:
        end = data.rfind(b"\n", start, start + _LONG_LINE)
        if end < 0:
            end = found if (found := data.find(b"\n", start)) >= 0 else len(data)
            yield start, end
        start = end + 1
