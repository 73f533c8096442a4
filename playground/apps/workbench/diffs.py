"""The difference between two texts, for templates/workbench/diff.html."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice

# Comparing takes quadratic time, so a long difference is shown by its beginning.
MOST_COMPARED_LINES = 1500
_CONTEXT = 2


@dataclass(frozen=True)
class Diff:
    lines: list[tuple[str, str]]
    shortened: bool


def diff(before: str, after: str) -> Diff:
    """Lines are matched whatever their indentation, unless nothing else differs."""
    old, new = before.split("\n"), after.split("\n")
    old_keys, new_keys = [line.lstrip() for line in old], [line.lstrip() for line in new]
    if old_keys == new_keys:
        old_keys, new_keys = old, new
    start = _shared(old_keys, new_keys)
    end = _shared(old_keys[start:][::-1], new_keys[start:][::-1])
    old_keys, new_keys = old_keys[start : len(old) - end], new_keys[start : len(new) - end]
    shortened = max(len(old_keys), len(new_keys)) > MOST_COMPARED_LINES
    matcher = SequenceMatcher(None, old_keys[:MOST_COMPARED_LINES], new_keys[:MOST_COMPARED_LINES])
    lines = _lines(matcher, old[start:], new[start:])
    return Diff(list(islice(lines, MOST_COMPARED_LINES // 5 if shortened else None)), shortened)


def _lines(matcher: SequenceMatcher[str], old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    for number, group in enumerate(matcher.get_grouped_opcodes(_CONTEXT)):
        if number:
            yield "gap", "⋯"
        for change, old_start, old_end, new_start, new_end in group:
            if change == "equal":
                yield from (("same", f"  {line}") for line in new[new_start:new_end])
            else:
                yield from (("removed", f"- {line}") for line in old[old_start:old_end])
                yield from (("added", f"+ {line}") for line in new[new_start:new_end])


def _shared(old: list[str], new: list[str]) -> int:
    """How many equal lines at the start can go unseen."""
    differing = (index for index, (left, right) in enumerate(zip(old, new, strict=False)) if left != right)
    return max(0, next(differing, min(len(old), len(new))) - 2 * _CONTEXT)
