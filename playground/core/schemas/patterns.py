"""What can be said about a regular expression without running it."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable
from functools import cache
from re import _parser  # type: ignore[attr-defined]
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jsonschema_rs

LONGEST_PATTERN = 5_000
MOST_LARGE_PATTERNS = 50
# What the linear-time engine may compile a pattern to.
LARGE_PATTERN_BYTES = 2_000_000

_SMALL_PATTERN_BYTES = 30_000
_TOKEN = re.compile(
    r"(?P<property>\\[pP]\{)|(?P<backreference>\\[1-9]|\\k<|\(\?P=)|\\.|(?P<lookaround>\(\?<?[=!])"
    r"|\(\?|(?P<lazy>(?:[*+?]|\{\d+,?\d{0,9}\})\?)|\[\^?|\]",
    re.DOTALL,
)


def features_of(pattern: str) -> set[str]:
    """Which of "lookaround", "backreference", "lazy" and "property" (as in \\p{L}) it uses."""
    found, in_class = set(), False
    for token in _TOKEN.finditer(pattern):
        if token[0][0] in "[]":
            in_class = token[0][0] == "["
        elif token.lastgroup and (not in_class or token.lastgroup == "property"):
            found.add(token.lastgroup)
    return found


def syntax_fault(pattern: str) -> str | None:
    """Schemas are written for JavaScript's dialect and for Python's, so either will do."""
    if len(pattern) > LONGEST_PATTERN or _ecma_syntax().is_valid(pattern):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            # re.compile goes on to build tables, which takes seconds for wide character classes.
            _parser.parse(pattern)
    except (re.error, RecursionError, OverflowError, ValueError) as error:
        return str(error)
    return None


def runnable(patterns: Iterable[str]) -> set[str]:
    """Those that the linear-time engine takes. Each use is compiled anew, so large ones are rationed."""
    found, large = set(), 0
    for pattern, uses in Counter(patterns).items():
        if len(pattern) > LONGEST_PATTERN:
            continue
        if _compiles(pattern, _SMALL_PATTERN_BYTES):
            found.add(pattern)
        elif large + uses <= MOST_LARGE_PATTERNS:
            large += uses
            if _compiles(pattern, LARGE_PATTERN_BYTES):
                found.add(pattern)
    return found


@cache
def _ecma_syntax() -> "jsonschema_rs.Draft202012Validator":
    # Late, since it is a tenth of a worker process's memory.
    import jsonschema_rs

    return jsonschema_rs.Draft202012Validator({"format": "regex"}, validate_formats=True)


def _compiles(pattern: str, most_bytes: int) -> bool:
    import jsonschema_rs

    engine = jsonschema_rs.RegexOptions(size_limit=most_bytes)
    try:
        jsonschema_rs.Draft202012Validator({"pattern": pattern}, pattern_options=engine)
    except ValueError:
        return False
    return True
