"""Content parts (text, images, files) moved between the formats."""

from typing import Any

from playground.core.jsontext import Json, as_object, present, without
from playground.core.phrases import _
from playground.core.wire.conversation import Carried, Content, Endpoint, Transfer, text_of

TEXT_TYPES = ("text", "input_text", "output_text")


def write_content(content: Content, owner: Carried, role: str, transfer: Transfer) -> Content:
    if isinstance(content, str) or transfer.is_home(owner):
        return content
    parts = []
    for part in map(as_object, content):
        written = part_for(transfer.destination.endpoint, part, role)
        if written is None:
            transfer.leave(
                _("a part of type %(type)s (role %(role)s)", type=str(part.get("type")), role=role)
            )
            continue
        parts.append(written)
        if part.get("type") in TEXT_TYPES:
            rest = Carried(extra=without(part, "type", "text"), origin=owner.origin)
            transfer.extra_of(rest, _("a text part"))
    # Responses takes an assistant's parts only inside an item that has an id.
    return text_of(parts) if role == "assistant" or not parts else parts


def part_for(endpoint: Endpoint, part: Json, role: str) -> Json | None:
    """A part of either format as `endpoint` takes it, or None where it has no such part."""
    return _for_chat(part, role) if endpoint == "chat" else _for_responses(part, role)


def _for_chat(part: Json, role: str) -> Json | None:
    kind = part.get("type")
    if kind in TEXT_TYPES:
        return {"type": "text", "text": part.get("text")}
    if role != "user":
        return None
    if kind == "input_image" and part.get("image_url"):
        detail = part.get("detail") if part.get("detail") in ("low", "high") else None
        return {"type": "image_url", "image_url": present(url=part["image_url"], detail=detail)}
    if kind == "input_file" and not part.get("file_url"):
        return {"type": "file", "file": _file_fields(part)}
    return part if kind in ("image_url", "file", "input_audio") else None


def _for_responses(part: Json, role: str) -> Json | None:
    kind = part.get("type")
    if kind in TEXT_TYPES:
        return {"type": "input_text", "text": part.get("text")}
    if role == "assistant":
        return None
    if kind == "image_url":
        image = as_object(part.get("image_url"))
        url = image.get("url", part.get("image_url"))
        return {"type": "input_image", "image_url": url, "detail": image.get("detail") or "auto"}
    if kind == "file":
        return {"type": "input_file", **_file_fields(as_object(part.get("file")))}
    return part if kind in ("input_image", "input_file") else None


def _file_fields(source: Json) -> Json:
    return present(**{key: source.get(key) for key in ("file_id", "filename", "file_data")})


def split_refusal(content: Any) -> tuple[Content, str]:
    """An assistant's content without its refusal parts, and their text."""
    if not isinstance(content, list):
        return content or "", ""
    refusals = [part for part in content if as_object(part).get("type") == "refusal"]
    rest = [part for part in content if as_object(part).get("type") != "refusal"]
    return rest, "".join(str(part.get("refusal") or "") for part in refusals)
