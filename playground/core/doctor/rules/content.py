"""The content of a message or a result: a string, or parts of the types that its place allows."""

from typing import Any

from playground.core.doctor.edits import Path, setting
from playground.core.doctor.rules.faults import (
    Findings,
    check_type,
    error,
    invalid_length,
    invalid_type,
    invalid_value,
    missing,
    missing_parameter,
    not_text,
    param,
    quoted,
    wrong_type,
)
from playground.core.findings import ApiRefusal
from playground.core.jsontext import as_object
from playground.core.phrases import _
from playground.core.wire.content_json import TEXT_TYPES, respelled
from playground.core.wire.conversation import Endpoint

_INPUT_PARTS = ("input_text", "input_image", "input_file", "input_audio", "input_video")
_PARTS: dict[tuple[Endpoint, str], tuple[str, ...]] = {
    ("chat", "user"): ("text", "image_url", "input_audio", "file"),
    ("chat", "assistant"): ("text", "refusal"),
    ("responses", "assistant"): ("output_text", "refusal"),
}
_ANY_PART = (*TEXT_TYPES, *_INPUT_PARTS, "image_url", "file", "refusal")


def check_content(content: Any, path: Path, role: str, endpoint: Endpoint) -> Findings:
    if isinstance(content, str):
        return
    allowed = _PARTS.get((endpoint, role), ("text",) if endpoint == "chat" else _INPUT_PARTS)
    is_result = role in ("tool", "function")
    # A result that is a list of records was meant as data, not as parts.
    if not isinstance(content, list) or (
        is_result and not any(as_object(part).get("type") in _ANY_PART for part in content)
    ):
        if as_object(content).get("type") in _ANY_PART:
            yield wrong_type(path, content, (str, list))
        elif content != [] or endpoint == "chat":
            yield not_text(path, content, _not_parts(content, path, allowed))
        return
    for index, part in enumerate(content):
        at = (*path, index)
        if not isinstance(part, dict):
            text_part = setting(at, {"type": allowed[0], "text": part}, _("Make it a text part"))
            yield wrong_type(at, part, (dict,), text_part if isinstance(part, str) else None)
        elif "type" not in part:
            yield missing(at, "type", setting((*at, "type"), allowed[0]) if "text" in part else None)
        elif part["type"] not in allowed:
            message = _(
                "A part of type %(type)s is not allowed here. Use one of: %(allowed)s.",
                type=quoted(part["type"]),
                allowed=", ".join(allowed),
            )
            fitting = (
                part | {"type": allowed[0]} if part["type"] in TEXT_TYPES else respelled(part, endpoint, role)
            )
            repair = setting(at, fitting, _("Rewrite the part in this format")) if fitting else None
            yield error(
                "part-type",
                (*at, "type"),
                message,
                _wrong_part(part["type"], at, role, endpoint, allowed),
                repair,
            )
        elif part["type"] in TEXT_TYPES:
            yield from check_type(part, at, "text", (str,), required=True)


def _not_parts(content: Any, path: Path, allowed: tuple[str, ...]) -> ApiRefusal:
    """The API reads any list as parts, and stops at the first."""
    if not isinstance(content, list):
        return invalid_type(path, content, (str, list))
    if not content:
        return invalid_length(path, content, 1)
    if not isinstance(first := content[0], dict):
        return invalid_type((*path, 0), first, (dict,))
    at = (*path, 0, "type")
    return invalid_value(at, first["type"], allowed) if "type" in first else missing_parameter(at)


def _wrong_part(kind: Any, path: Path, role: str, endpoint: Endpoint, allowed: tuple[str, ...]) -> ApiRefusal:
    if endpoint == "chat" and kind == "image_url":
        complaint = (
            f"Invalid '{param(path[:2])}'. Image URLs are only allowed for messages with role 'user', "
            f"but this message with role '{role}' contains an image URL."
        )
        return ApiRefusal(complaint, param(path[:2]), "invalid_value")
    # Responses blames the whole part if its type is one that another role may use.
    of_another_role = (
        endpoint == "responses" and role != "tool" and kind in (*_INPUT_PARTS, *_PARTS[endpoint, "assistant"])
    )
    return invalid_value(path if of_another_role else (*path, "type"), kind, allowed)
