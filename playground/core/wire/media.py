"""Images and files as a request holds them: in base64, usually behind a `data:` prefix.

What a file is called or claims to be is only a hint. Whether it is an image is judged by its bytes.
"""

import base64
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

PDF = "application/pdf"
UNKNOWN = "application/octet-stream"
# The raster formats that OpenAI takes. A browser can draw them without running anything.
_IMAGES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
}
_SIGNATURES = {**_IMAGES, PDF: rb"%PDF-", "audio/wav": rb"RIFF....WAVE", "audio/mpeg": rb"ID3[\x02-\x04]"}

_PREFIX = r"data:([\w/.+-]{0,100})(?:;[\w=.+-]{1,60}){0,3};base64,"
_START = re.compile(rf"{_PREFIX}|(?=[A-Za-z0-9+/]{{40}}|[A-Za-z0-9+/]{{2,39}}=)")
# Some writers of JSON escape each slash.
_BASE64 = r"(?:[A-Za-z0-9+/]++|\\/)++={0,2}"
_DATA_URL = re.compile(f"({_PREFIX})({_BASE64})")
# It begins with the character before the base64, which is searched for many times faster than a look back.
_IN_TEXT = re.compile(rf"[,\"'](?:(?<=;base64,)|(?<!,)(?=[A-Za-z0-9+/]{{40}})){_BASE64}")
_SHOWN_CHARACTERS = 24
_LONGEST_LEFT_WHOLE = 200
# Encrypted reasoning and signatures are shorter than this, and stay as they are.
_LONGEST_UNKNOWN = 20_000


def type_by_bytes(data: bytes) -> str:
    """Empty if they are none of the formats that are known here."""
    return next((kind for kind, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL)), "")


def is_image(media_type: str) -> bool:
    return media_type in _IMAGES


def as_text(data: bytes) -> str | None:
    """None unless it is text in UTF-8."""
    with suppress(UnicodeDecodeError):
        return None if b"\0" in data or type_by_bytes(data) else data.decode("utf-8-sig")
    return None


def data_url(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def size_text(size: int) -> str:
    if size >= 2**20:
        return f"{size / 2**20:.1f} MB".replace(".0 ", " ")
    return f"{size / 1024:.0f} KB" if size >= 1024 else f"{size} B"


@dataclass(frozen=True)
class Embedded:
    """A data URL, or bare base64. Only `data` and `text` decode all of it."""

    source: str
    start: int
    claimed_type: str

    @cached_property
    def real_type(self) -> str:
        return type_by_bytes(_decoded(self.source[self.start : self.start + 64]))

    @property
    def media_type(self) -> str:
        return self.real_type or self.claimed_type or UNKNOWN

    @property
    def is_image(self) -> bool:
        return is_image(self.real_type)

    @property
    def size(self) -> int:
        return (len(self.source) - self.start) * 3 // 4 - self.source[-2:].count("=")

    @property
    def data(self) -> bytes:
        return _decoded(self.source[self.start :])

    @property
    def text(self) -> str | None:
        return None if self.real_type else as_text(self.data) or None


def embedded(source: str | None) -> Embedded | None:
    found = _START.match(source or "")
    return Embedded(found.string, found.end(), (found[1] or "").lower()) if found else None


def _decoded(text: str) -> bytes:
    """Empty if it is not base64."""
    with suppress(ValueError):
        return base64.b64decode(text.replace("\\/", "/") + "==")
    return b""


def without_base64(text: str) -> str:
    """For a person to read: each image or file in it is cut to its beginning and its size."""
    return _IN_TEXT.sub(_shortened, text) if len(text) > _LONGEST_LEFT_WHOLE else text


def _shortened(found: re.Match[str]) -> str:
    before, file = found[0][0], Embedded(found[0][1:], 0, "")
    is_file = before == "," or file.real_type
    if len(file.source) <= (_LONGEST_LEFT_WHOLE if is_file else _LONGEST_UNKNOWN):
        return found[0]
    return f"{before}{file.source[:_SHOWN_CHARACTERS].rstrip(chr(92))}… ({size_text(file.size)})"


def change_text_files(text: str, change: Callable[[str], str]) -> str:
    """Applies `change` to what each data URL in `text` holds, where that is text."""

    def changed(found: re.Match[str]) -> str:
        old = Embedded(found[3], 0, "").text
        if old is None or (new := change(old)) == old:
            return found[0]
        return found[1] + base64.b64encode(new.encode()).decode()

    return _DATA_URL.sub(changed, text) if ";base64," in text else text
