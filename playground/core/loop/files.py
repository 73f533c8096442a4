"""Bytes that a person attached or a tool returned, as a part of a message or a result."""

import base64
import mimetypes
import re
from collections.abc import Sequence

from playground.core.phrases import InputError, _
from playground.core.wire.content import AudioPart, ContentPart, FilePart, ImagePart, file_in
from playground.core.wire.media import PDF, UNKNOWN, as_text, data_url, is_image, size_text, type_by_bytes

FILE_BYTES = 10 * 2**20
# Of one message or one result.
MOST_FILES = 20
FILES_BYTES = 20 * 2**20
# Of all the mocks of a setup, which is saved at every edit.
MOCK_FILES_BYTES = 2 * 2**20

_AUDIO_FORMATS = {"audio/wav": "wav", "audio/mpeg": "mp3"}
_OFFICE = "application/vnd.openxmlformats-officedocument."
# Responses reads these too. Their bytes only say that they are archives.
_DOCUMENTS = {
    f"{_OFFICE}wordprocessingml.document": ".docx",
    f"{_OFFICE}spreadsheetml.sheet": ".xlsx",
    f"{_OFFICE}presentationml.presentation": ".pptx",
}


def known_part(data: bytes, claimed_type: str, name: str = "") -> ContentPart | None:
    """None unless it is an image, a sound or a document that a model may be sent."""
    media_type = type_by_bytes(data)
    if is_image(media_type):
        return ImagePart(data_url(data, media_type))
    if media_type in _AUDIO_FORMATS:
        return AudioPart(base64.b64encode(data).decode(), _AUDIO_FORMATS[media_type])
    if media_type == PDF:
        return FilePart(name or "result.pdf", data_url(data, PDF))
    if claimed_type in _DOCUMENTS and data.startswith(b"PK"):
        return FilePart(name or f"result{_DOCUMENTS[claimed_type]}", data_url(data, claimed_type))
    return None


def unusable(data: bytes, claimed_type: str) -> str:
    """For the model, in place of bytes that it cannot be sent."""
    kind = claimed_type[:100] or "no stated type"
    return f"{size_text(len(data))} of binary data ({kind}), which a model cannot read"


def attached_part(data: bytes, name: str, claimed_type: str = "") -> ContentPart:
    """Raises InputError. A file of an unknown kind is sent as it is, for the provider to judge."""
    check_size(len(data), name)
    if not re.fullmatch(r"[\w.+-]{1,20}/[\w.+-]{1,75}", claimed_type, re.ASCII) or claimed_type == UNKNOWN:
        claimed_type = mimetypes.guess_type(name)[0] or UNKNOWN
    if part := known_part(data, claimed_type, name):
        return part
    if as_text(data) is not None:
        # Windows calls a CSV file an Excel sheet, and a TypeScript file a video.
        is_right = claimed_type.startswith("text/") or claimed_type == "application/json"
        claimed_type = claimed_type if is_right else "text/plain"
    elif claimed_type.startswith("image/"):
        raise InputError(_("%(name)s is not a PNG, JPEG, GIF or WebP image. Save it as one.", name=name))
    return FilePart(name, data_url(data, claimed_type))


def check_size(size: int, name: str) -> None:
    if not size:
        raise InputError(_("%(name)s is empty.", name=name))
    if size > FILE_BYTES:
        limit = size_text(FILE_BYTES)
        raise InputError(_("%(name)s is larger than %(limit)s.", name=name, limit=limit))


def size_of(parts: Sequence[ContentPart]) -> int:
    return sum(file.size for file in map(file_in, parts) if file)


def check_together(count: int, size: int) -> None:
    if count > MOST_FILES or size > FILES_BYTES:
        message = _(
            "A message or a result can hold at most %(count)s images and files, of %(size)s together.",
            count=MOST_FILES,
            size=size_text(FILES_BYTES),
        )
        raise InputError(message)
