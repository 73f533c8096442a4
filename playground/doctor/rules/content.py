"""The content of a message or a result: a string, or parts of the types that its place allows."""

from typing import Any

from playground.doctor.edits import Path, setting
from playground.doctor.rules.faults import (
    Findings,
    check_type,
    error,
    invalid_value,
    missing,
    not_text,
    quoted,
    wrong_type,
)
from playground.jsontext import as_object
from playground.phrases import _
from playground.wire.content import TEXT_TYPES, part_for
from playground.wire.conversation import Endpoint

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
    is_result = role in ("tool", "function")
    # A result that is a list of records was meant as data, not as parts.
    if not isinstance(content, list) or (
        is_result and not any(as_object(part).get("type") in _ANY_PART for part in content)
    ):
        if as_object(content).get("type") in _ANY_PART:
            yield wrong_type(path, content, (str, list))
        elif content != [] or endpoint == "chat":
            yield not_text(path, content)
        return
    allowed = _PARTS.get((endpoint, role), ("text",) if endpoint == "chat" else _INPUT_PARTS)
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
                part | {"type": allowed[0]} if part["type"] in TEXT_TYPES else part_for(endpoint, part, role)
            )
            repair = setting(at, fitting, _("Rewrite the part in this format")) if fitting else None
            yield error(
                "part-type",
                (*at, "type"),
                message,
                invalid_value((*at, "type"), part["type"], allowed),
                repair,
            )
        elif part["type"] in TEXT_TYPES:
            yield from check_type(part, at, "text", (str,), required=True)
