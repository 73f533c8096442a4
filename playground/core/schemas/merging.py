"""Write the intersection of two schemas as one, where that can be done exactly."""

from typing import Any

from playground.core.jsontext import Json, compact
from playground.core.schemas.keywords import ANNOTATIONS
from playground.core.schemas.tree import LISTS, SINGLES, types_of

_LOWER = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")
_UPPER = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
# Each depends on the keywords beside it, so it would mean something else among new ones.
_CONTEXTUAL = (SINGLES | LISTS | {"patternProperties"}) - {"items", "additionalProperties", "anyOf", "oneOf"}


class Conflict(Exception):
    """The two schemas cannot be written as one."""


def merge(first: Any, second: Any) -> Json:
    """Descriptions come from `first`. Two closed objects become one with the fields of both."""
    if not (isinstance(first, dict) and isinstance(second, dict)):
        raise Conflict
    if first != second and not (ANNOTATIONS.issuperset(first) or ANNOTATIONS.issuperset(second)):
        for part in (first, second):
            if "$ref" in part or not _CONTEXTUAL.isdisjoint(part) or _is_dictionary(part):
                raise Conflict
    result = dict(first)
    for keyword, value in second.items():
        result[keyword] = _both(keyword, first[keyword], value) if keyword in first else value
    return result


def _is_dictionary(schema: Json) -> bool:
    return schema.get("additionalProperties", True) not in (True, False, {})


def _both(keyword: str, first: Any, second: Any) -> Any:
    if keyword in ANNOTATIONS or compact(first) == compact(second):
        return first
    if keyword in _LOWER or keyword in _UPPER:
        return max(first, second) if keyword in _LOWER else min(first, second)
    match keyword:
        case "required":
            return list(dict.fromkeys([*first, *second]))
        case "properties":
            return first | {
                name: merge(first[name], field) if name in first else field for name, field in second.items()
            }
        case "items":
            return merge(first, second)
        case "additionalProperties" if False in (first, second):
            return False
        case "enum":
            allowed = set(map(compact, second))
            if common := [choice for choice in first if compact(choice) in allowed]:
                return common
        case "type":
            if common := _common_types(types_of({"type": first}), types_of({"type": second})):
                return common if len(common) > 1 else common[0]
    raise Conflict


def _common_types(first: list[str], second: list[str]) -> list[str]:
    def covers(types: list[str], name: str) -> bool:
        return name in types or (name == "integer" and "number" in types)

    return [name for name in dict.fromkeys(first + second) if covers(first, name) and covers(second, name)]
