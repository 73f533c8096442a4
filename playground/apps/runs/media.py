"""Images and files in a conversation: how a card names one, and how a browser fetches it.

A page refers to a file by the key of its text, as `storage/` would name it. The key finds the file only
within a session that the visitor may already see.
"""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, is_dataclass
from mimetypes import guess_extension
from typing import Any

from django.http import Http404, HttpResponse, QueryDict

from playground.apps.runs.models import Holding, Session, Status, StoredRound
from playground.apps.runs.storage.pieces import load
from playground.apps.runs.storage.rounds import records_in
from playground.apps.runs.writer import INTERVAL_SECONDS
from playground.apps.web import whole_number
from playground.core.phrases import InputError, _
from playground.core.pieces.piece import leaf
from playground.core.wire.content import ContentPart, FilePart, OpaquePart, file_in, reference_in
from playground.core.wire.media import UNKNOWN, Embedded, embedded, size_text

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; sandbox",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Robots-Tag": "noindex",
    "Cache-Control": "private, max-age=3600",
}


def key_of(file: Embedded) -> str:
    return leaf(file.source.encode(errors="replace")).key.hex()


@dataclass(frozen=True)
class Figure:
    """A part that is not text."""

    part: ContentPart
    # Where a page fetches a key from. None if the page must hold the file itself.
    address: str | None

    @property
    def file(self) -> Embedded | None:
        return file_in(self.part)

    @property
    def reference(self) -> str:
        return self.part.label if isinstance(self.part, OpaquePart) else reference_in(self.part)

    @property
    def name(self) -> str:
        if isinstance(self.part, FilePart) and self.part.filename:
            return self.part.filename
        return self.part.kind + (guess_extension(self.file.media_type) or "") if self.file else ""

    @property
    def size(self) -> str:
        return size_text(self.file.size) if self.file else ""

    @property
    def key(self) -> str:
        return key_of(self.file) if self.file else "-"

    @property
    def url(self) -> str:
        if (file := self.file) is None:
            return ""
        if self.address is None:
            return f"data:{_served_type(file)};base64,{file.source[file.start :]}"
        return f"{self.address}media={key_of(file)}"


def _served_type(file: Embedded) -> str:
    """Anything but a raster image is only ever saved, so that SVG and HTML cannot run."""
    return file.real_type if file.is_image else UNKNOWN


def response_with(file: Embedded) -> HttpResponse:
    headers = {**_HEADERS, "Content-Disposition": "inline" if file.is_image else "attachment"}
    return HttpResponse(file.data, content_type=_served_type(file), headers=headers)


def find(session: Session, query: QueryDict, redact: Callable[[Any], Any] | None = None) -> Embedded:
    """The file that `?run=…&position=…&media=KEY` names. With `redact`, as a live link shows it."""
    key = query.get("media", "")
    if not re.fullmatch("[0-9a-f]{32}", key):
        raise InputError(_("This address names no image or file."))
    if not redact and Holding.objects.filter(session=session, piece__key=bytes.fromhex(key)).exists():
        [piece] = load([bytes.fromhex(key)]).values()
        if file := embedded(piece.data.decode(errors="replace")):
            return file
    for record in _records(session, query):
        for file in filter(None, map(embedded, _texts(redact(record) if redact else record))):
            if key_of(file) == key:
                return file
    raise Http404


def _records(session: Session, query: QueryDict) -> Iterator[Any]:
    """Where a file may be that is too small or too new to be a piece, the likeliest place first."""
    run = session.runs.filter(pk=whole_number(query.get("run"))).first()
    if run is None:
        yield session.setup
        return
    rounds = StoredRound.objects.filter(run=run)
    if "position" in query:
        yield records_in(rounds.filter(position=whole_number(query.get("position"))))
    yield run.opening
    # A card is drawn from memory, a moment before its round is stored.
    for _attempt in range(4 if run.status == Status.RUNNING else 0):
        time.sleep(INTERVAL_SECONDS)
        yield records_in(rounds.filter(position=whole_number(query.get("position"))))
    yield records_in(rounds)


def _texts(record: Any) -> Iterator[str]:
    if isinstance(record, str):
        yield record
    elif isinstance(record, list | tuple):
        for inner in record:
            yield from _texts(inner)
    elif isinstance(record, dict) or is_dataclass(record):
        yield from _texts(list((record if isinstance(record, dict) else vars(record)).values()))
