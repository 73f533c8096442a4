"""Secrets that a stream spells out over several events, so that no one event holds them."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate

from playground.core.secrets.matching import Span

_GROWING = (
    "delta|content|text|arguments|input|refusal|reasoning|reasoning_content|thinking|summary|transcript"
)
_MEMBER = re.compile(
    rf'"(?:(?P<name>{_GROWING})"\s*:\s*"(?P<piece>(?:[^"\\\n]++|\\.)*+)'
    r'|(?:(?:\w+_)?index|item_id)"\s*:\s*(?P<index>\d+|"[^"\n]*"))'
)
_LOGPROB = re.compile(r'"token"\s*:\s*"((?:[^"\\\n]++|\\.)++)"|"bytes"\s*:\s*\[([\d\s,]+)\]')


def split_spans(stream: str, spans_in: Callable[[str], list[Span]]) -> Iterator[list[Span]]:
    """For each secret that `spans_in` finds in a growing text, where its pieces stand in the stream."""
    for pieces in _growing_texts(stream):
        ends = list(accumulate(end - start for start, end in pieces))
        for start, end in spans_in("".join(stream[slice(*piece)] for piece in pieces)):
            first, last = bisect_right(ends, start), bisect_right(ends, end - 1)
            spans = pieces[first : last + 1]
            spans[0] = (pieces[first][1] - (ends[first] - start), spans[0][1])
            spans[-1] = (spans[-1][0], pieces[last][1] - (ends[last] - end))
            yield spans


def _growing_texts(stream: str) -> Iterator[list[Span]]:
    """Joined by index, as parallel calls take turns, and also without, as some servers get indexes wrong."""
    texts: dict[tuple[str, ...], list[Span]] = defaultdict(list)
    for line in re.finditer(r"[^\r\n]+", stream):
        members = list(_MEMBER.finditer(stream, *line.span()))
        indexes = [member["index"] for member in members if member["index"]]
        for member in members:
            if member["piece"]:
                texts[member["name"],].append(member.span("piece"))
                texts[member["name"], "at", *indexes].append(member.span("piece"))
    return (pieces for pieces in texts.values() if len(pieces) > 1)


def logprob_spans(reply: str) -> Iterator[Span]:
    """Log probabilities spell the text out again, token by token and byte by byte."""
    if '"logprob"' in reply:
        yield from (found.span(found.lastindex or 0) for found in _LOGPROB.finditer(reply))
