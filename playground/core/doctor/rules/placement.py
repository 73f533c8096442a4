"""Keys on the wrong side of a schema's brace, where they have no effect."""

from functools import partial
from typing import Any

from playground.core.doctor.edits import Path, changing
from playground.core.doctor.rules.faults import Findings, warning
from playground.core.jsontext import Json, as_object, compact, without
from playground.core.phrases import _

SCHEMA_KEYWORDS = ("properties", "required", "additionalProperties", "$defs")


def check_placement(fields: Json, path: Path, holder: str) -> Findings:
    """`fields` is a function or an output format, and keeps its schema under `holder`."""
    if not isinstance(fields.get(holder), dict | None):
        return
    schema = as_object(fields.get(holder))
    for key in SCHEMA_KEYWORDS:
        if fields.get(key) is not None:
            message = _('%(key)s has no effect here. It belongs inside "%(kind)s".', key=key, kind=holder)
            fits = _joined(schema.get(key), fields[key]) is not None
            label = _('Move it inside "%(key)s"', key=holder)
            repair = changing(path, partial(_moved_in, key=key, holder=holder), label)
            yield warning("misplaced-key", (*path, key), message, repair if fits else None)
    if isinstance(schema.get("strict"), bool):
        message = _('strict has no effect inside "%(key)s". It belongs beside it.', key=holder)
        repair = changing(
            path, partial(_strict_moved_out, holder=holder), _('Move it out of "%(key)s"', key=holder)
        )
        fits = fields.get("strict") in (None, schema["strict"])
        yield warning("misplaced-key", (*path, holder, "strict"), message, repair if fits else None)


def _joined(inner: Any, outer: Any) -> Any:
    """None where the two contradict each other."""
    if inner is None or inner == outer:
        return outer
    if isinstance(inner, list) and isinstance(outer, list):
        return list({compact(name): name for name in inner + outer}.values())
    if isinstance(inner, dict) and isinstance(outer, dict) and inner | outer == outer | inner:
        return inner | outer
    return None


def _moved_in(fields: Json, key: str, holder: str) -> Json:
    schema = as_object(fields.get(holder)) or {"type": "object"}
    return without(fields, key) | {holder: schema | {key: _joined(schema.get(key), fields[key])}}


def _strict_moved_out(fields: Json, holder: str) -> Json:
    return fields | {holder: without(fields[holder], "strict"), "strict": fields[holder]["strict"]}
