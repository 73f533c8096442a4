"""What can be said about a regular expression without running it."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable
from re import _parser  # type: ignore[attr-defined]

import jsonschema_rs

LONGEST_PATTERN = 5_000
MOST_LARGE_PATTERNS = 50
LINEAR_ENGINE = jsonschema_rs.RegexOptions(size_limit=2_000_000)

_SMALL_ENGINE = jsonschema_rs.RegexOptions(size_limit=30_000)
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
        if _compiles(pattern, _SMALL_ENGINE):
            found.add(pattern)
        elif large + uses <= MOST_LARGE_PATTERNS:
            large += uses
            if _compiles(pattern, LINEAR_ENGINE):
                found.add(pattern)
    return found


def _compiles(pattern: str, engine: jsonschema_rs.RegexOptions) -> bool:
    try:
        jsonschema_rs.Draft202012Validator({"pattern": pattern}, pattern_options=engine)
    except ValueError:
        return False
    return True
