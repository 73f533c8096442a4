"""The ways in which a schema says "or null"."""

from typing import Any

from playground.core.jsontext import Json, as_list, as_object, without
from playground.core.schemas.keywords import ANNOTATIONS
from playground.core.schemas.tree import types_of


def is_null(schema: Any) -> bool:
    return types_of(schema) == ["null"]


def is_nullable(schema: Any) -> bool:
    """Whether the schema itself offers null. References are not followed."""
    if types := types_of(schema):
        return "null" in types
    return any(map(is_nullable, as_list(as_object(schema).get("anyOf"))))


def in_union(schema: Json, *others: Json) -> Json:
    """The schema as the first variant of an anyOf. What only describes it stays outside."""
    result: Json = {}
    for keyword, value in schema.items():
        if keyword in ANNOTATIONS:
            result[keyword] = value
        else:
            result.setdefault("anyOf", [{}, *others])[0][keyword] = value
    result.setdefault("anyOf", [{}, *others])
    return result


def replaced(schema: Json, keyword: str, entries: Json) -> Json:
    """A copy with `entries` where `keyword` stood."""
    result: Json = {}
    for key, value in schema.items():
        if key == keyword:
            result |= entries
        elif key not in entries:
            result[key] = value
    return result


def with_null(schema: Json) -> Json:
    types = types_of(schema)
    if types and {"const", "$ref", "anyOf", "oneOf", "allOf", "not"}.isdisjoint(schema):
        result = schema if "null" in types else {**schema, "type": [*types, "null"]}
        if isinstance(choices := schema.get("enum"), list) and None not in choices:
            result = {**result, "enum": [*choices, None]}
        return result
    if isinstance(variants := schema.get("anyOf"), list) and {"type", "$ref", "enum", "const"}.isdisjoint(
        schema
    ):
        return (
            schema if any(map(_takes_null, variants)) else {**schema, "anyOf": [*variants, {"type": "null"}]}
        )
    return in_union(schema, {"type": "null"})


def _takes_null(variant: Any) -> bool:
    return is_nullable(variant) and with_null(variant) == variant


def without_null(schema: Json) -> Json:
    result = dict(schema)
    if types := [name for name in types_of(schema) if name != "null"]:
        result["type"] = types if len(types) > 1 else types[0]
    if choices := [choice for choice in as_list(schema.get("enum")) if choice is not None]:
        result["enum"] = choices
    if result.get("default", ...) is None:
        result = without(result, "default")
    variants = [variant for variant in as_list(schema.get("anyOf")) if not is_null(variant)]
    if variants:
        result["anyOf"] = [without_null(variant) if is_nullable(variant) else variant for variant in variants]
    return out_of_union(result)


def out_of_union(schema: Json) -> Json:
    """Undo `in_union` for a lone variant, unless that would put keywords beside a reference."""
    match schema.get("anyOf"):
        case [dict(only)] if only.keys().isdisjoint(schema) and ("$ref" not in only or len(schema) == 1):
            return replaced(schema, "anyOf", only)
    return schema
