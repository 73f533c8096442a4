"""The difference between two texts, for templates/workbench/diff.html."""

from dataclasses import dataclass
from difflib import unified_diff
from itertools import islice

# Comparing takes quadratic time, so a long difference is shown by its beginning.
MOST_COMPARED_LINES = 1500
_CONTEXT = 2
_KINDS = {"+": "added", "-": "removed", "@": "gap", " ": "same"}


@dataclass(frozen=True)
class Diff:
    lines: list[tuple[str, str]]
    shortened: bool


def diff(before: str, after: str) -> Diff:
    old, new = before.split("\n"), after.split("\n")
    start = _shared(old, new)
    old, new = old[start:], new[start:]
    end = _shared(old[::-1], new[::-1])
    old, new = old[: len(old) - end], new[: len(new) - end]
    shortened = max(len(old), len(new)) > MOST_COMPARED_LINES
    found = unified_diff(old[:MOST_COMPARED_LINES], new[:MOST_COMPARED_LINES], lineterm="", n=_CONTEXT)
    shown = islice(found, 3, MOST_COMPARED_LINES // 5 if shortened else None)
    return Diff(
        [(_KINDS[line[0]], "⋯" if line[0] == "@" else f"{line[0]} {line[1:]}") for line in shown], shortened
    )


def _shared(old: list[str], new: list[str]) -> int:
    """How many equal lines at the start can go unseen."""
    differing = (index for index, (left, right) in enumerate(zip(old, new, strict=False)) if left != right)
    return max(0, next(differing, min(len(old), len(new))) - 2 * _CONTEXT)
