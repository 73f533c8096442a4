"""Work out a view from the one before it, at the cost of what was added.

The end of the conversation is drawn by itself, without and with what was added. The difference between those
two is then made to the whole view.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from playground.apps.sharing.offline.pack import cut
from playground.core.phrases import Phrase

P = TypeVar("P")
T = TypeVar("T")

# The last line of an item is only a bracket, so it takes a few to tell where a change belongs.
_LINES_OF_CONTEXT = 3


def in_steps(
    places: Sequence[P], whole: Callable[[P], T], step: Callable[[T, P, P], T | None]
) -> Iterator[tuple[P, T]]:
    """The view at each place. `step` gives None where a view does not grow out of the one before.

    How an item is written may depend on something long before it, which a step cannot see. Such a mistake
    stays in all later views, so the last is checked. If it is wrong, its whole stretch is given again.
    """
    start = 0
    while start < len(places):
        view: T | None = whole(places[start])
        end = start
        while view is not None:
            yield places[end], (last := view)
            end += 1
            view = step(last, places[end - 1], places[end]) if end < len(places) else None
        if end - start > 1 and last != whole(places[end - 1]):
            yield from ((place, whole(place)) for place in places[start + 1 : end])
        start = end


def grown(whole: Sequence[T], before: Sequence[T], after: Sequence[T], context: int = 0) -> list[T] | None:
    """None if `whole` has no place for the change."""
    old, new = _change(before, after, context)
    if not old:
        return None if whole and new else [*whole, *new]
    for start in range(len(whole) - len(old), -1, -1):
        if whole[start] == old[0] and list(whole[start : start + len(old)]) == old:
            return [*whole[:start], *new, *whole[start + len(old) :]]
    return None


def grown_remarks(
    whole: Sequence[Phrase], before: Sequence[Phrase], after: Sequence[Phrase]
) -> list[Phrase] | None:
    """A remark is made once, however many items it is true of."""
    added = [remark for remark in after if remark not in before and remark not in whole]
    if not added:
        return list(whole)
    return grown(whole, before, [remark for remark in after if remark in before or remark in added], 1)


def grown_text(pieces: list[str], before: str, after: str) -> list[str] | None:
    """For a text that is already cut. Only its end is cut again."""
    lines = before.splitlines(keepends=True), after.splitlines(keepends=True)
    old, new = map("".join, _change(*lines, _LINES_OF_CONTEXT))
    if not old:
        return None if new else pieces
    count = 1
    while True:
        head, found, tail = "".join(pieces[-count:]).rpartition(old)
        if found:
            return [*pieces[:-count], *cut(head + new + tail)]
        if count >= len(pieces):
            return None
        count *= 4


def _change(before: Sequence[T], after: Sequence[T], context: int) -> tuple[list[T], list[T]]:
    """What is replaced and what takes its place, both led by `context` members that stay."""
    if before == after:
        return [], []
    same_start = _in_common(before, after)
    same_end = _in_common(before[same_start:][::-1], after[same_start:][::-1])
    start = max(0, same_start - context)
    return list(before[start : len(before) - same_end]), list(after[start : len(after) - same_end])


def _in_common(left: Sequence[T], right: Sequence[T]) -> int:
    pairs = enumerate(zip(left, right, strict=False))
    return next((count for count, (one, other) in pairs if one != other), min(len(left), len(right)))
