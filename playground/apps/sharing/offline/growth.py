"""Work out a view from the one before it, at the cost of what was added.

The end of the conversation is drawn by itself, without and with what was added. The difference between those
two is then made to the whole view.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from playground.apps.sharing.offline.pack import cut
from playground.core.phrases import Phrase

P = TypeVar("P")
T = TypeVar("T")

# A bracket alone does not tell where a change belongs, so it stays with the line before it.
_LINE = re.compile(r"(?=.*\w).*\n *[\]}],?\n|.*\n|.+")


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


def grown(whole: Sequence[T], before: Sequence[T], after: Sequence[T]) -> list[T] | None:
    """None if `whole` has no place for the change."""
    old, new = _change(before, after)
    for start in range(len(whole) - len(old), -1, -1) if old else ():
        if list(whole[start : start + len(old)]) == old:
            return [*whole[:start], *new, *whole[start + len(old) :]]
    return None


def grown_text(pieces: list[str], before: str, after: str) -> list[str] | None:
    """For a text that is already cut. Only its end is cut again."""
    old, new = map("".join, _change(_LINE.findall(before), _LINE.findall(after)))
    count = 1
    while old:
        head, found, tail = "".join(pieces[-count:]).rpartition(old)
        if found:
            return [*pieces[:-count], *cut(head + new + tail)]
        if count >= len(pieces):
            break
        count *= 4
    return None


def grown_remarks(
    whole: Sequence[Phrase], before: Sequence[Phrase], after: Sequence[Phrase]
) -> list[Phrase] | None:
    """A remark is made only once, and new ones follow the last of their kind."""
    added = [remark for remark in after if remark not in before and remark not in whole]
    if not added:
        return list(whole)
    kinds = set(map(_kind_of, added))
    end = next((end for end in range(len(whole), 0, -1) if _kind_of(whole[end - 1]) in kinds), None)
    return None if end is None else [*whole[:end], *added, *whole[end:]]


def _kind_of(remark: Phrase) -> tuple[object, ...]:
    return remark.template, *(
        _kind_of(value) for value in remark.values.values() if isinstance(value, Phrase)
    )


def _change(before: Sequence[T], after: Sequence[T]) -> tuple[list[T], list[T]]:
    """What is replaced, and what takes its place."""
    start = _in_common(before, after)
    same_end = _in_common(before[start:][::-1], after[start:][::-1])
    # A change finds its place by what it replaces, so that must be something, and more than brackets.
    if same_end and start + same_end == len(before) and _says_something(before[start]):
        same_end -= 1
    elif start and not any(map(_says_something, before[start : len(before) - same_end])):
        start -= 1
    return list(before[start : len(before) - same_end]), list(after[start : len(after) - same_end])


def _says_something(member: object) -> bool:
    return not isinstance(member, str) or any(map(str.isalnum, member))


def _in_common(left: Sequence[T], right: Sequence[T]) -> int:
    pairs = enumerate(zip(left, right, strict=False))
    return next((count for count, (one, other) in pairs if one != other), min(len(left), len(right)))
