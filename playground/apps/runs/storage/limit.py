"""How much a person may store. It is checked before something is begun, so nothing under way is lost."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.cache import cache
from django.db.models import QuerySet, Sum, TextField, Value
from django.db.models.functions import Length

from playground.apps.accounts.models import User
from playground.apps.providers.models import SimulatorState
from playground.apps.runs.models import Holding, SearchText, Session, StoredPiece
from playground.apps.runs.storage import disk
from playground.core.phrases import InputError, _

# What the rows and indexes of a session, a trial, an opening or a round take, and of holding one piece.
_ROW_BYTES = 400
_HOLDING_BYTES = 50
# Adding up takes milliseconds, which a person well within the limit need not wait for at every run.
_REMEMBERED_SECONDS = 30


@dataclass(frozen=True)
class StorageUse:
    megabytes: float
    limit: int

    @property
    def is_full(self) -> bool:
        return self.megabytes >= self.limit


def storage_use(user: User, afresh: bool = False) -> StorageUse | None:
    """None for an admin, who has no limit. A piece counts once, however many of their sessions hold it."""
    if user.is_admin:
        return None
    limit, name = settings.STORAGE_MB[user.role], f"storage-{user.pk}"
    used = cache.get(name)
    if afresh or used is None or used > limit / 2:
        cache.set(name, used := _stored_bytes(user) / 2**20, _REMEMBERED_SECONDS)
    return StorageUse(used, limit)


def check_storage(user: User, afresh: bool = False) -> None:
    """Raises InputError if nothing more can be stored for this person."""
    if disk.is_full():
        raise InputError(
            _(
                "The server’s disk is full, so nothing new can be stored. "
                "Delete some sessions for good, or trials."
            )
        )
    if (use := storage_use(user, afresh)) and use.is_full:
        message = _(
            "You can store at most %(limit)s MB. To make room, delete some trials, or delete sessions and "
            "then remove them for good under Deleted.",
            limit=f"{use.limit:,}",
        )
        raise InputError(message)


def _stored_bytes(user: User) -> int:
    sessions = Session.everything.filter(owner=user)
    holdings = Holding.objects.filter(session__in=sessions)
    sums = (
        StoredPiece.objects.filter(pk__in=holdings.values("piece")).aggregate(size=Sum("size")),
        *map(_size_of_text, _owned_by(user)),
        SearchText.objects.filter(run__session__in=sessions).aggregate(size=Sum(Length("text") + _ROW_BYTES)),
    )
    return int(sum(found["size"] or 0 for found in sums)) + holdings.count() * _HOLDING_BYTES


def _owned_by(user: User) -> Iterator[QuerySet[Any]]:
    """Whatever any app keeps for an owner: sessions, trials and their links, library tools."""
    for model in apps.get_models():
        # Nobody can delete what the Simulator remembers, so that has a limit of its own.
        if model is not SimulatorState and any(field.name == "owner" for field in model._meta.fields):
            yield model._base_manager.filter(owner=user)


def _size_of_text(rows: QuerySet[Any]) -> dict[str, Any]:
    texts = (Length(field.name) for field in rows.model._meta.fields if isinstance(field, TextField))
    return rows.aggregate(size=Sum(sum(texts, Value(_ROW_BYTES))))
