"""Which process drives which run. A run whose lease runs out has lost its process, and is closed."""

import secrets
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from playground.apps.runs.models import Run, Status
from playground.apps.runs.recovery import cut_short
from playground.apps.runs.searching import index_of
from playground.apps.runs.state import note_activity, raw_reply
from playground.core import records
from playground.core.loop.transcript import Round

LEASE = timedelta(seconds=10)
THIS_PROCESS = secrets.token_hex(8)


def changed_here(status: str) -> dict[str, Any]:
    """The fields to write with any change of a run's status."""
    now = timezone.now()
    return {
        "status": status,
        "holder": THIS_PROCESS,
        "touched_at": now,
        "lease_until": now + LEASE,
        "stop_asked": False,
    }


def renew(run_ids: Collection[int]) -> dict[int, str]:
    """Returns the runs that must end, with their endings: asked to stop, or no longer ours."""
    ours = Run.objects.filter(pk__in=run_ids, holder=THIS_PROCESS)
    ours.filter(lease_until__lt=timezone.now() + LEASE * 0.8).update(lease_until=timezone.now() + LEASE)
    asked = dict(ours.values_list("pk", "stop_asked"))
    return {
        run_id: Status.STOPPED if run_id in asked else Status.INTERRUPTED
        for run_id in run_ids
        if asked.get(run_id, True)
    }


def interrupt_abandoned(before: datetime | None) -> list[int]:
    """Those whose lease ended before this time, or all that are running. Returns their sessions."""
    abandoned = Run.objects.filter(status=Status.RUNNING, **({"lease_until__lt": before} if before else {}))
    sessions = []
    for run in abandoned.defer("setup_json"):
        with transaction.atomic():
            if abandoned.filter(pk=run.pk).update(**changed_here(Status.INTERRUPTED) | {"holder": ""}):
                _keep_what_arrived(run)
                sessions.append(run.session_id)
        note_activity(run.session_id)
    return sessions


def _keep_what_arrived(run: Run) -> None:
    stored = run.rounds.order_by("position").values_list("record_json", flat=True)
    rounds = [records.load(record, Round) for record in stored]
    if rounds:
        last = len(rounds) - 1
        cut_short(rounds[last], raw_reply(run.pk, last))
        run.rounds.filter(position=last).update(record_json=records.dump(rounds[last]))
    index_of(run, rounds).save()
