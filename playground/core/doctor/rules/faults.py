"""Findings that many rules make, each with the API's own words for it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from playground.core.doctor.edits import Path, changing, removing, setting
from playground.core.doctor.vocabulary import Types
from playground.core.findings import ApiRefusal, Finding, Repair
from playground.core.jsontext import Json, as_text, compact, json_type, parse_exact, pointer
from playground.core.phrases import InputError, Phrase, _
from playground.core.text import excerpt
from playground.core.wire.fields import TYPE_NAMES

Findings = Iterator[Finding]

_API_TYPES = {
    str: "a string",
    bool: "a boolean",
    int: "an integer",
    float: "a decimal",
    list: "an array",
    dict: "an object",
}
_API_ENTRIES = {"input": "input items", "stop": "strings"}
_QUOTED_LENGTH = 80


def error(
    rule: str, path: Path, message: Phrase, refusal: ApiRefusal, repair: Repair | None = None
) -> Finding:
    return Finding("error", pointer(*path), message, rule, repair, refusal)


def warning(rule: str, path: Path, message: Phrase, repair: Repair | None = None) -> Finding:
    return Finding("warning", pointer(*path), message, rule, repair)


def param(path: Path) -> str:
    """A path as the API writes it: tools[0].function."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def quoted(value: Any) -> str:
    return excerpt(as_text(value), _QUOTED_LENGTH)


def closest(word: Any, known: Sequence[str]) -> str | None:
    return next(iter(get_close_matches(quoted(word).lower(), known, n=1, cutoff=0.85)), None)


def missing_parameter(path: Path) -> ApiRefusal:
    name = param(path)
    return ApiRefusal(f"Missing required parameter: '{name}'.", name, "missing_required_parameter")


def unknown_parameter(path: Path) -> ApiRefusal:
    return ApiRefusal(f"Unknown parameter: '{param(path)}'.", param(path), "unknown_parameter")


def invalid_value(path: Path, value: Any, allowed: Sequence[str]) -> ApiRefusal:
    *others, last = (f"'{entry}'" for entry in allowed)
    listed = ", ".join([*others, f"and {last}"]) if len(others) > 1 else " and ".join([*others, last])
    message = f"Invalid value: '{quoted(value)}'. Supported values are: {listed}."
    return ApiRefusal(message, param(path), "invalid_value")


def invalid(path: Path, complaint: str, code: str) -> ApiRefusal:
    return ApiRefusal(f"Invalid '{param(path)}': {complaint}.", param(path), code)


def invalid_length(path: Path, value: str | list[Any], limit: int) -> ApiRefusal:
    """For a value that is longer than `limit`, or empty."""
    kind, one = "string" if isinstance(value, str) else "array", _API_TYPES[type(value)]
    if not value:
        complaint = f"empty {kind}. Expected {one} with minimum length {limit}, but got an empty {kind}"
        return invalid(path, f"{complaint} instead", f"empty_{kind}")
    complaint = f"{kind} too long. Expected {one} with maximum length {limit}, but got {one} with length"
    return invalid(path, f"{complaint} {len(value)} instead", f"{kind}_above_max_length")


def invalid_type(path: Path, value: Any, types: Types) -> ApiRefusal:
    name, expected = param(path), _API_TYPES[types[0]]
    if types == (str, list):
        expected = f"one of a string or array of {_API_ENTRIES.get(name, 'objects')}"
    got = "a decimal number" if isinstance(value, float) else _API_TYPES.get(type(value), "null")
    complaint = f"Invalid type for '{name}': expected {expected}, but got {got} instead."
    return ApiRefusal(complaint, name or None, "invalid_type")


def answered_with(refusal: ApiRefusal, findings: Iterable[Finding]) -> Findings:
    """The same findings, where the API does not use its usual words for them."""
    return (replace(finding, refusal=refusal) for finding in findings)


def missing(owner: Path, key: str, repair: Repair | None = None) -> Finding:
    message = _("%(key)s is required here.", key=key)
    return error("missing-key", owner, message, missing_parameter((*owner, key)), repair)


def stray(path: Path, repair: Repair | None = None) -> Finding:
    message = _(
        "The API does not know %(key)s here, and refuses keys it does not know.", key=quoted(path[-1])
    )
    return error("unknown-key", path, message, unknown_parameter(path), repair or removing(path))


def empty_list(rule: str, path: Path, repair: Repair | None = None) -> Finding:
    refusal = invalid_length(path, [], 1)
    return error(rule, path, _("%(key)s must not be an empty list.", key=path[-1]), refusal, repair)


def wrong_type(path: Path, value: Any, types: Types, repair: Repair | None = None) -> Finding:
    message = _("%(at)s must be %(type)s.", at=param(path) or _("The request"), type=TYPE_NAMES[types[0]])
    repair = repair or _retyping(path, value, types)
    return error("wrong-type", path, message, invalid_type(path, value, types), repair)


def _retyping(path: Path, value: Any, types: Types) -> Repair | None:
    if isinstance(value, str):
        with suppress(InputError):
            if json_type(parsed := parse_exact(value)) in types:
                return setting(path, parsed, _("Write it as JSON, not as a string"))
    if isinstance(value, dict) and list in types and path:
        return setting(path, [value], _("Put it in a list"))
    return None


def check_type(owner: Json, path: Path, key: str, types: Types, *, required: bool = False) -> Findings:
    value = owner.get(key)
    if value is None:
        if required:
            yield missing(path, key)
    elif json_type(value) not in types:
        yield wrong_type((*path, key), value, types)


def not_text(path: Path, value: Any, refusal: ApiRefusal | None = None) -> Finding:
    repair = changing(path, compact, _("Write it as a JSON string"))
    message = _("%(key)s must be a string. Serialise the value as JSON first.", key=path[-1])
    return error("not-a-string", path, message, refusal or invalid_type(path, value, (str,)), repair)


def check_among(path: Path, value: Any, allowed: Sequence[str], meant: str | None = None) -> Findings:
    if value not in allowed:
        meant = meant or closest(value, allowed)
        message = _(
            "%(key)s cannot be %(value)s. Use one of: %(allowed)s.",
            key=path[-1],
            value=quoted(value),
            allowed=", ".join(allowed),
        )
        repair = setting(path, meant) if meant else None
        yield error("invalid-value", path, message, invalid_value(path, value, allowed), repair)
