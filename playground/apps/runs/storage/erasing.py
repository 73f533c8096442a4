"""Delete sessions for good. This is the only way: a session that holds pieces refuses `delete`."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from playground.apps.heavy.jobs import heavy
from playground.apps.runs.leases import running
from playground.apps.runs.models import PARTIAL, Holding, Run, Segment, Session, StoredRound
from playground.apps.runs.storage import disk
from playground.apps.runs.storage.batches import batches, short_write
from playground.apps.runs.storage.pieces import letting_go
from playground.apps.runs.storage.sizes import is_small
from playground.core.phrases import InputError, Phrase, _
from playground.core.progress import counted, report_progress

# A session that is being written says so after every batch.
_GIVEN_UP_AFTER = timedelta(minutes=10)
_MOST_ROWS = 200


def erase(sessions: QuerySet[Session], request: HttpRequest | None = None) -> None:
    """With their snapshots. They are out of sight at once, and are removed once that is committed."""
    chosen = sessions.values("pk")
    with transaction.atomic():
        doomed = Session.everything.filter(Q(pk__in=chosen) | Q(source__in=chosen))
        # Snapshots are newer than their sources, and go first.
        ids = list(doomed.order_by("-pk").values_list("pk", flat=True))
        doomed.update(kind=PARTIAL, deleted_at=timezone.now(), updated_at=timezone.now())
        if ids:
            transaction.on_commit(lambda: _have_removed(ids, request))


def _have_removed(ids: list[int], request: HttpRequest | None) -> None:
    # If the job is refused or dies, they are leftovers.
    with suppress(InputError):
        heavy(request, _remove, ids, is_small=is_small(*ids))


def leftovers(since: datetime) -> QuerySet[Session]:
    """What was left half written or half erased: it has not been touched since then, or for a long time."""
    before = max(since, timezone.now() - _GIVEN_UP_AFTER)
    return Session.everything.filter(kind=PARTIAL, updated_at__lt=before)


def _remove(ids: list[int]) -> None:
    for session_id in ids:
        runs = Run.objects.filter(session=session_id)
        # A run that is still going stores nothing more.
        running(runs).update(holder="")
        # Pieces first: on a full disk they make the most room for the least writing.
        total, done = Holding.objects.filter(session=session_id).count(), 0
        for count in letting_go(session_id):
            report_progress(_("Deleting requests and replies"), done := done + count, total)
        for rows in (Segment, StoredRound):
            _delete_in_steps(_("Deleting rounds"), rows.objects.filter(run__session=session_id))
        _delete_in_steps(_("Deleting runs"), runs)
        with transaction.atomic():
            # A write that was under way may have added some.
            sum(letting_go(session_id))
            Session.everything.filter(pk=session_id).delete()
    disk.empty_log()
    disk.renew_reserve()


def _delete_in_steps(what: Phrase, rows: QuerySet[Any]) -> None:
    """Newest first, since a run refers only to older ones."""
    for batch in batches(counted(what, rows.order_by("-pk").values_list("pk", flat=True)), most=_MOST_ROWS):
        with short_write():
            rows.model.objects.filter(pk__in=batch).only("pk").delete()
