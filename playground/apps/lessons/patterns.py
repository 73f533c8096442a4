"""The language of a lesson's checks: a pattern says what a JSON value must have, and ignores the rest."""

from collections.abc import Callable
from typing import Any

from playground.core.jsontext import as_list, as_text
from playground.core.phrases import InputError, _
from playground.core.text import folded

DEEPEST_PATTERN = 30

_ABSENT = object()


def matches(pattern: Any, value: Any) -> bool:
    if isinstance(pattern, dict):
        return all(_holds(key, inner, value) for key, inner in pattern.items())
    if isinstance(pattern, list):
        if not isinstance(value, list) or not pattern:
            return bool(value == pattern)
        return all(any(matches(wanted, item) for item in value) for wanted in pattern)
    return bool(pattern == value) and isinstance(pattern, bool) == isinstance(value, bool)


def _holds(key: str, inner: Any, value: Any) -> bool:
    if key in OPERATORS:
        return OPERATORS[key][1](inner, value)
    return isinstance(value, dict) and matches(inner, value.get(key, _ABSENT))


def _contains(text: str, value: Any) -> bool:
    return value is not _ABSENT and folded(text) in folded(as_text(value))


# Each with the type of its operand.
OPERATORS: dict[str, tuple[type, Callable[[Any, Any], bool]]] = {
    "$contains": (str, _contains),
    "$present": (bool, lambda wanted, value: (value is not _ABSENT) == wanted),
    "$null": (bool, lambda wanted, value: value is not _ABSENT and (value is None) == wanted),
    "$count": (int, lambda count, value: isinstance(value, list) and len(value) == count),
    "$least": (int, lambda count, value: len(as_list(value)) >= count),
    "$any": (list, lambda patterns, value: any(matches(pattern, value) for pattern in patterns)),
    "$all": (list, lambda patterns, value: all(matches(pattern, value) for pattern in patterns)),
    "$not": (object, lambda pattern, value: not matches(pattern, value)),
}
# Keys of JSON Schema, which a check may look for in a tool.
_SCHEMA_KEYS = ("$ref", "$defs", "$schema", "$id")
_OPERAND_NAMES = {str: _("a string"), bool: _("true or false"), int: _("a whole number"), list: _("a list")}


def check_pattern(pattern: Any, depth: int = 0) -> None:
    """Raises InputError for a pattern that could never match as its author meant."""
    if depth > DEEPEST_PATTERN:
        raise InputError(_("A check can be nested at most %(limit)s levels deep.", limit=DEEPEST_PATTERN))
    if not isinstance(pattern, dict | list | str | int | float):
        raise InputError(_("JSON has no dates or times. Put %(value)s in quotes.", value=str(pattern)))
    if isinstance(pattern, dict):
        for key, operand in pattern.items():
            _check_operator(key, operand)
    for inner in pattern.values() if isinstance(pattern, dict) else as_list(pattern):
        check_pattern(inner, depth + 1)


def _check_operator(key: str, operand: Any) -> None:
    if key in OPERATORS:
        kind = OPERATORS[key][0]
        if kind is not object and type(operand) is not kind:
            raise InputError(_("%(at)s must be %(type)s.", at=key, type=_OPERAND_NAMES[kind]))
        if kind is int and operand < 0:
            raise InputError(_("%(name)s cannot be negative.", name=key))
    elif key.startswith("$") and key not in _SCHEMA_KEYS:
        raise InputError(
            _("%(name)s is not an operator. Use one of: %(names)s.", name=key, names=", ".join(OPERATORS))
        )
