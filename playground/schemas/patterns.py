"""What can be said about a regular expression without running it."""

import re
import warnings
from functools import lru_cache

import jsonschema_rs

LONGEST_PATTERN = 5_000
LINEAR_ENGINE = jsonschema_rs.RegexOptions(size_limit=2_000_000)

_ECMA_SYNTAX = jsonschema_rs.Draft202012Validator({"format": "regex"}, validate_formats=True)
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
    if len(pattern) > LONGEST_PATTERN or _ECMA_SYNTAX.is_valid(pattern):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, RecursionError, OverflowError, ValueError) as error:
        return str(error)
    return None


def runs_in_linear_time(pattern: str) -> bool:
    return len(pattern) <= LONGEST_PATTERN and _compiles(pattern)


@lru_cache(maxsize=1024)
def _compiles(pattern: str) -> bool:
    try:
        jsonschema_rs.Draft202012Validator({"pattern": pattern}, pattern_options=LINEAR_ENGINE)
    except ValueError:
        return False
    return True
