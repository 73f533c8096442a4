"""What a message or a result holds: plain text, or parts in neither format.

A part keeps the keys that it has no field for in `extra`, which travels as its item's `extra` does.
These records are stored, so a new field needs a default.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from playground.core import limits
from playground.core.jsontext import Json, as_object, as_string
from playground.core.phrases import InputError, _
from playground.core.wire.media import Embedded, embedded, size_text, without_base64


@dataclass(frozen=True, kw_only=True)
class _Part:
    extra: Json = field(default_factory=dict)


@dataclass(frozen=True)
class TextPart(_Part):
    text: str
    kind: Literal["text"] = "text"


@dataclass(frozen=True)
class RefusalPart(_Part):
    text: str
    kind: Literal["refusal"] = "refusal"


@dataclass(frozen=True)
class ImagePart(_Part):
    # A web address, or a data URL that holds the image.
    url: str | None = None
    file_id: str | None = None
    detail: str | None = None
    kind: Literal["image"] = "image"


@dataclass(frozen=True)
class FilePart(_Part):
    filename: str | None = None
    # A data URL.
    data: str | None = None
    url: str | None = None
    file_id: str | None = None
    kind: Literal["file"] = "file"


@dataclass(frozen=True)
class AudioPart(_Part):
    # In base64.
    data: str | None = None
    format: str | None = None
    kind: Literal["audio"] = "audio"


@dataclass(frozen=True)
class OpaquePart(_Part):
    """A part that its format does not define, as it came."""

    value: Any
    kind: Literal["opaque"] = "opaque"

    @property
    def label(self) -> str:
        return as_string(as_object(self.value).get("type")) or "unknown"


ContentPart = TextPart | RefusalPart | ImagePart | FilePart | AudioPart | OpaquePart
# A string and a single text part mean the same, but each is sent as it came.
Content = str | tuple[ContentPart, ...]


def parts_of(content: Content) -> tuple[ContentPart, ...]:
    if isinstance(content, str):
        return (TextPart(content),) if content else ()
    return content


def text_in(content: Content) -> str:
    if isinstance(content, str):
        return content
    return "".join(part.text for part in content if isinstance(part, TextPart))


def with_refusal(content: Content, refusal: str) -> Content:
    return (*parts_of(content), RefusalPart(refusal)) if refusal else content


def with_files(text: str, files: tuple[ContentPart, ...]) -> Content:
    return (*parts_of(text), *files) if files else text


def files_of(content: Content) -> tuple[ContentPart, ...]:
    """Every part that is not text."""
    return tuple(part for part in parts_of(content) if not isinstance(part, TextPart | RefusalPart))


def file_in(part: ContentPart) -> Embedded | None:
    """The bytes that the part itself holds."""
    match part:
        case ImagePart():
            return embedded(part.url)
        case FilePart():
            return embedded(part.data) or embedded(part.url)
        case AudioPart():
            return embedded(part.data)
    return None


def reference_in(part: ContentPart) -> str:
    """The web address or the id of what is kept elsewhere."""
    if isinstance(part, ImagePart | FilePart) and not file_in(part):
        return part.url or part.file_id or ""
    return ""


def as_plain_text(content: Content) -> str:
    """For a person to read: a line for each part, where one that is not text is only named."""
    return without_base64(content if isinstance(content, str) else "\n".join(map(_line, content)))


def _line(part: ContentPart) -> str:
    return part.text if isinstance(part, TextPart | RefusalPart) else f"[{description_of(part)}]"


def description_of(part: ContentPart) -> str:
    """Such as `image: image/png, 12 KB`."""
    if isinstance(part, OpaquePart):
        return part.label
    name = getattr(part, "filename", None) or getattr(part, "format", None)
    if file := file_in(part):
        return f"{part.kind}: {(name or file.media_type)[:200]}, {size_text(file.size)}"
    name = name or reference_in(part)
    return f"{part.kind}: {name[:200]}" if name else part.kind


def check_message_length(text: str, most: int = limits.MESSAGE_CHARACTERS) -> None:
    if len(text) > most:
        raise InputError(_("A message can have at most %(limit)s characters.", limit=f"{most:,}"))
