"""What a message or a result holds: plain text, or parts in neither format.

A part keeps the keys that it has no field for in `extra`, which travels as its item's `extra` does.
These records are stored, so a new field needs a default.
"""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

from playground.core.jsontext import Json, as_object, as_string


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


def as_plain_text(content: Content) -> str:
    """For a person to read: a line for each part, where one that is not text is only named."""
    return content if isinstance(content, str) else "\n".join(map(_line, content))


def _line(part: ContentPart) -> str:
    match part:
        case TextPart() | RefusalPart():
            return part.text
        case OpaquePart():
            return f"[{part.label}]"
        case ImagePart():
            name = _address(part.url) or part.file_id
        case FilePart():
            name = part.filename or _address(part.url or part.data) or part.file_id
        case AudioPart():
            name = part.format
    return f"[{part.kind}: {name[:200]}]" if name else f"[{part.kind}]"


def _address(url: str | None) -> str | None:
    """Of a data URL, only the media type."""
    found = re.match(r"data:([^;,]*)|(https?://.*)", (url or "")[:200])
    return (found[1] or found[2]) if found else None
