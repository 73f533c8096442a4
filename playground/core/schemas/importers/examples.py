"""A schema that fits an example value."""

import re
from typing import Any

from playground.core.jsontext import Json, pointer
from playground.core.phrases import Phrase, _
from playground.core.schemas.nullable import with_null
from playground.core.schemas.tree import type_of
from playground.core.schemas.validation import Validator

_FORMATS = {
    "date": re.compile(r"\d{4}-\d\d-\d\d"),
    "date-time": re.compile(r"\d{4}-\d\d-\d\dT.{9,30}"),
    "uuid": re.compile(r"[\da-fA-F-]{36}"),
    "email": re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]{2,63}"),
}


def schema_for(values: list[Any], notes: list[Phrase], at: str = "") -> Json:
    """One schema for all of `values`, which were seen at the same place."""
    groups: dict[str, list[Any]] = {}
    for value in values:
        groups.setdefault(type_of(value), []).append(value)
    nullable = groups.pop("null", None)
    if "number" in groups:
        groups.pop("integer", None)
    variants = [_variant(kind, group, notes, at) for kind, group in groups.items()]
    if not variants:
        notes.append(_("The example does not show the type of %(at)s, so it became a string.", at=at))
        variants = [{"type": "string"}]
    schema = variants[0] if len(variants) == 1 else {"anyOf": variants}
    return with_null(schema) if nullable else schema


def _variant(kind: str, values: list[Any], notes: list[Phrase], at: str) -> Json:
    if kind == "array":
        return {
            "type": kind,
            "items": schema_for([item for value in values for item in value], notes, at + "/0"),
        }
    if kind == "object":
        seen: dict[str, list[Any]] = {}
        for value in values:
            for name, member in value.items():
                seen.setdefault(name, []).append(member)
        return {
            "type": kind,
            "properties": {
                name: schema_for(members, notes, at + pointer(name)) for name, members in seen.items()
            },
            "required": [name for name, members in seen.items() if len(members) == len(values)],
            "additionalProperties": False,
        }
    for name, shape in _FORMATS.items() if kind == "string" else ():
        if all(map(shape.fullmatch, values)) and not Validator({"items": {"format": name}}).faults(values):
            return {"type": kind, "format": name}
    return {"type": kind}
