"""Images and files that are attached to a field, until its form is sent.

A file is uploaded once. From then on its form holds only a hidden field, named after the field and the file.
"""

import re
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import QueryDict
from django.utils import timezone

from playground.apps.runs.models import Session
from playground.apps.runs.state import locked
from playground.apps.runs.storage.limit import check_storage
from playground.apps.workbench.models import Attachment
from playground.core import records
from playground.core.loop.files import attached_part, check_size, check_together, size_of
from playground.core.phrases import InputError, _
from playground.core.text import storable
from playground.core.wire.content import Content, ContentPart, ImagePart, files_of
from playground.core.wire.media import size_text

# The place of the message box.
MESSAGE = "message"
_UNSENT_BYTES = 100 * 2**20
_PART: Any = ContentPart
# What is attached to an edit or a result that is never sent would otherwise stay unseen for ever.
_FORGOTTEN_AFTER = timedelta(days=7)


def waiting_at(session_id: int, place: str) -> QuerySet[Attachment]:
    return Attachment.objects.filter(session=session_id, place=place)


def part_of(attachment: Attachment) -> ContentPart:
    part: ContentPart = records.load(attachment.part_json, _PART)
    return part


def uploaded(upload: "UploadedFile[bytes]") -> tuple[str, ContentPart]:
    """Its name and its content. Raises InputError."""
    name = " ".join(storable(upload.name or "").split())[-200:] or "file"
    check_size(upload.size or 0, name)
    return name, attached_part(upload.read(), name, upload.content_type or "")


def attach(session: Session, place: str, upload: "UploadedFile[bytes]") -> None:
    """Raises InputError."""
    check_storage(session.owner)
    name, part = uploaded(upload)
    size, part_json = size_of([part]), records.dump(part, _PART)
    elsewhere = Attachment.objects.exclude(place=MESSAGE)
    elsewhere.filter(created_at__lt=timezone.now() - _FORGOTTEN_AFTER).delete()
    with locked(session.pk):
        sizes = list(waiting_at(session.pk, place).values_list("size", flat=True))
        check_together(len(sizes) + 1, sum(sizes) + size)
        unsent = Attachment.objects.filter(session__owner=session.owner_id).values_list("size", flat=True)
        if sum(unsent) + size > _UNSENT_BYTES:
            message = _(
                "You can have at most %(limit)s attached and not yet sent. Send or remove some first.",
                limit=size_text(_UNSENT_BYTES),
            )
            raise InputError(message)
        session.attachments.create(
            place=place, name=name, size=size, is_image=isinstance(part, ImagePart), part_json=part_json
        )


class Attached:
    """What a posted form has attached to its fields."""

    def __init__(self, session_id: int, post: QueryDict) -> None:
        self._rows, self._post = Attachment.objects.filter(session=session_id), post
        self._read: list[int] = []

    def files(self, field: str, old: Content = "") -> tuple[ContentPart, ...]:
        """Those of the `old` content that were not removed, and then the new ones. Raises InputError."""
        removed = self._numbers(f"{field}-without-")
        kept = (part for index, part in enumerate(files_of(old)) if index not in removed)
        ids = self._numbers(f"{field}-with-")
        rows = list(self._rows.filter(pk__in=ids)) if ids else []
        if len(rows) < len(ids):
            raise InputError(_("An attachment was sent or removed in another tab. Reload the page."))
        self._read += ids
        files = (*kept, *map(part_of, rows))
        if rows:
            check_together(len(files), size_of(files))
        return files

    def changed_files(self, field: str, old: Content) -> tuple[ContentPart, ...] | None:
        """None if they are as they were."""
        return None if (files := self.files(field, old)) == files_of(old) else files

    def sent(self) -> None:
        """Those that were read are now part of a run."""
        if self._read:
            self._rows.filter(pk__in=self._read).delete()

    def _numbers(self, prefix: str) -> set[int]:
        names: Iterable[str] = self._post
        found = (re.fullmatch(rf"{re.escape(prefix)}([0-9]{{1,15}})", name) for name in names)
        return {int(number[1]) for number in found if number}
