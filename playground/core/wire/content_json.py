"""Content as each format spells it."""

from typing import Any

from playground.core.jsontext import Json, as_object, as_string, merged, present
from playground.core.phrases import Phrase, _
from playground.core.wire.content import (
    AudioPart,
    Content,
    ContentPart,
    FilePart,
    ImagePart,
    OpaquePart,
    RefusalPart,
    TextPart,
    description_of,
    file_in,
)
from playground.core.wire.conversation import (
    ENDPOINT_NAMES,
    Carried,
    Endpoint,
    Origin,
    Transfer,
    other_endpoint,
)
from playground.core.wire.media import PDF

TEXT_TYPES = ("text", "input_text", "output_text")
# Keys that a part takes in both formats.
_SHARED_KEYS = ("prompt_cache_breakpoint",)


def read_content(value: str | list[Any], endpoint: Endpoint, role: str) -> Content:
    return value if isinstance(value, str) else tuple(read_part(part, endpoint, role) for part in value)


def read_part(value: Any, endpoint: Endpoint, role: str) -> ContentPart:
    """Written back to `endpoint`, the part gives `value` again."""
    part = _understood(as_object(value), endpoint)
    if part is None:
        return OpaquePart(value)
    part.extra.update(_difference(value, _spelled(part, endpoint, role)))
    if isinstance(part, RefusalPart) and endpoint == "chat":
        # Without this, it would be written as the message's `refusal`.
        part.extra["type"] = "refusal"
    return part


def _understood(raw: Json, endpoint: Endpoint) -> ContentPart | None:
    def strings(source: Json, *keys: str) -> list[Any]:
        return [source[key] if isinstance(source.get(key), str) else None for key in keys]

    match endpoint, raw:
        case _, {"type": kind, "text": str(text)} if kind in TEXT_TYPES:
            return TextPart(text)
        case _, {"type": "refusal", "refusal": str(text)}:
            return RefusalPart(text)
        case _, {"type": "input_audio", "input_audio": dict(audio)}:
            return AudioPart(*strings(audio, "data", "format"))
        case "chat", {"type": "image_url", "image_url": dict(image)}:
            url, detail = strings(image, "url", "detail")
            return ImagePart(url, detail=detail)
        case "chat", {"type": "image_url", "image_url": str(url)}:
            return ImagePart(url)
        case "chat", {"type": "file", "file": dict(file)}:
            filename, data, file_id = strings(file, "filename", "file_data", "file_id")
            return FilePart(filename, data, file_id=file_id)
        case "responses", {"type": "input_image"}:
            return ImagePart(*strings(raw, "image_url", "file_id", "detail"))
        case "responses", {"type": "input_file"}:
            return FilePart(*strings(raw, "filename", "file_data", "file_url", "file_id"))
    return None


def _difference(raw: Json, spelled: Json) -> Json:
    return {
        key: _difference(value, spelled[key])
        if isinstance(value, dict) and isinstance(spelled.get(key), dict)
        else value
        for key, value in raw.items()
        if key not in spelled or spelled[key] != value
    }


def _spelled(part: ContentPart, endpoint: Endpoint, role: str) -> Any:
    match part:
        case TextPart():
            kind = "text" if endpoint == "chat" else "output_text" if role == "assistant" else "input_text"
            return {"type": kind, "text": part.text}
        case RefusalPart():
            return {"type": "refusal", "refusal": part.text}
        case AudioPart():
            return {"type": "input_audio", "input_audio": present(data=part.data, format=part.format)}
        case ImagePart() if endpoint == "chat":
            return {"type": "image_url", "image_url": present(url=part.url, detail=part.detail)}
        case ImagePart():
            return present(type="input_image", image_url=part.url, file_id=part.file_id, detail=part.detail)
        case FilePart():
            file = present(file_id=part.file_id, filename=part.filename, file_data=part.data)
            if endpoint == "chat":
                return {"type": "file", "file": file}
            return present(type="input_file", **file, file_url=part.url)
        case OpaquePart():
            return part.value


def write_content(content: Content, owner: Carried, role: str, transfer: Transfer) -> str | list[Any]:
    """Content returns unchanged to where it came from. Elsewhere, what its place cannot take is left out."""
    if isinstance(content, str):
        return content
    endpoint = transfer.destination.endpoint
    if transfer.is_source_of(owner):
        spelled = [(_spelled(part, endpoint, role), part.extra) for part in content]
        return [merged(value, extra) if extra else value for value, extra in spelled]
    fitted = [_or_words(part, role, transfer) for part in content]
    written = [value for part in fitted if (value := _moved(part, owner, role, transfer))]
    if (
        role == "tool"
        and fitted != list(content)
        and all(set(value) == {"type", "text"} for value in written)
    ):
        # Many compatible servers take only a string from a tool.
        return "\n".join(value["text"] for value in written)
    return written or ""


def _or_words(part: ContentPart, role: str, transfer: Transfer) -> ContentPart:
    """A model that is not told of a missing image answers as if there had been none."""
    endpoint = transfer.destination.endpoint
    if not isinstance(part, ImagePart | FilePart | AudioPart) or _fits(part, endpoint, role):
        return part
    what, file = description_of(part), file_in(part)
    if endpoint == "chat" and file and (text := file.text):
        transfer.change(
            _("Changed: [%(what)s] is sent as text, which is how Chat Completions takes it.", what=what)
        )
        return TextPart(f"[{what}]\n{text}")
    reason = _why_not(part, endpoint, role)
    transfer.leave(_("[%(what)s], because %(reason)s. The model is told so", what=what, reason=reason))
    return TextPart(f"[{what}] was left out, because {reason.english}.")


def _why_not(part: ContentPart, endpoint: Endpoint, role: str) -> Phrase:
    name = ENDPOINT_NAMES[endpoint]
    if isinstance(part, AudioPart) and endpoint == "responses":
        return _("Responses takes no audio")
    if role == "tool":
        return _("%(endpoint)s takes only text from a tool", endpoint=name)
    if role != "user":
        return _("%(endpoint)s takes only text in the role %(role)s", endpoint=name, role=role)
    if isinstance(part, ImagePart):
        return _("Chat Completions takes no image by its file id")
    return _("Chat Completions takes only PDF files, and none by its URL")


def _moved(part: ContentPart, owner: Carried, role: str, transfer: Transfer) -> Json | None:
    endpoint = transfer.destination.endpoint
    if isinstance(part, OpaquePart):
        # People mix the formats up, so it may be spelled as the destination wants it.
        part = read_part(part.value, endpoint, role)
    if not _fits(part, endpoint, role):
        source = _spelled(part, owner.origin.endpoint if owner.origin else endpoint, role)
        kind = as_string(as_object(source).get("type")) or "unknown"
        transfer.leave(_("a part of type %(type)s (role %(role)s)", type=kind, role=role))
        return None
    written: Json = _spelled(part, endpoint, role)
    if isinstance(part, ImagePart) and endpoint == "responses":
        written.setdefault("detail", "auto")
    unplaced = {"file_id": part.file_id} if isinstance(part, ImagePart) and endpoint == "chat" else {}
    for key, value in part.extra.items():
        if key in _SHARED_KEYS:
            written |= present(**{key: value})
        elif key in ("image_url", "file", "input_audio"):
            unplaced |= as_object(value)
        elif key != "type":
            unplaced[key] = value
    transfer.leave_keys(unplaced, _("a part of type %(type)s", type=written["type"]))
    return written


def _fits(part: ContentPart, endpoint: Endpoint, role: str) -> bool:
    takes_media = role == "user" if endpoint == "chat" else role != "assistant"
    match part:
        case TextPart():
            return True
        case RefusalPart():
            return role == "assistant"
        case ImagePart():
            return takes_media and bool(part.url or endpoint == "responses")
        case FilePart():
            file = file_in(part)
            is_pdf = not file or PDF in (file.real_type, file.claimed_type)
            return takes_media and (endpoint == "responses" or (is_pdf and not part.url))
        case AudioPart():
            return takes_media and endpoint == "chat"
    return False


def respelled(value: Json, endpoint: Endpoint, role: str) -> Json | None:
    """A part of the other format as `endpoint` takes it, or None if something would be lost."""
    transfer = Transfer(Origin(endpoint))
    written = _moved(read_part(value, other_endpoint(endpoint), role), Carried(), role, transfer)
    return None if transfer.left_out else written
