"""The one place where a run's status changes.

1. A run is stored either as running, by the process that is about to drive it, or as it already ended: one
   from a file, a pasted request, a draft or a trial.
2. After that its status changes only along `TRANSITIONS`, and only if the row still has a status that the
   change starts from. Of two tabs or processes that try at once, one succeeds.
3. Only the holder of its lease ends a running run. A person's Stop asks the holder to. Another process steps
   in only once the lease has run out.
4. A waiting run has no task, so it outlasts a restart, and waits until it is answered or stopped.
5. An ending is stored in the same transaction as the run's last round, and is shown only after that.
6. Each change counts as activity in the session, which is how a page knows that it has missed one.
"""

from datetime import datetime
from typing import Any, Literal

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from playground.apps.runs import leases
from playground.apps.runs.models import Run, Status
from playground.apps.runs.state import note_activity

Transition = Literal["end", "abandon", "answer", "stop", "retry"]

_FINISHED = {Status.COMPLETE, Status.INVALID, Status.CAPPED}
_BROKEN_OFF = {Status.TRUNCATED, Status.REFUSED, Status.ERROR, Status.STOPPED, Status.INTERRUPTED}

# The statuses that each change starts from, and those that it may lead to.
TRANSITIONS: dict[Transition, tuple[set[Status], set[Status]]] = {
    # Its loop ended, failed or was told to stop.
    "end": ({Status.RUNNING}, {Status.WAITING, *_FINISHED, *_BROKEN_OFF}),
    # Its process died.
    "abandon": ({Status.RUNNING}, {Status.INTERRUPTED}),
    # A person gave results, approved calls or played the model.
    "answer": ({Status.WAITING}, {Status.RUNNING}),
    # A person pressed Stop, or went on with the conversation without answering.
    "stop": ({Status.WAITING}, {Status.STOPPED}),
    "retry": (_BROKEN_OFF, {Status.RUNNING}),
}


def allows(run: Run, change: Transition) -> bool:
    return run.status in TRANSITIONS[change][0]


def first_fields(status: str, created_at: datetime) -> dict[str, Any]:
    """For a run that is about to be stored."""
    lease = leases.held_by(leases.THIS_PROCESS) if status == Status.RUNNING else leases.FREE
    return {"status": status, "touched_at": created_at, **lease}


@transaction.atomic(savepoint=False)
def apply(change: Transition, runs: QuerySet[Run], status: str, fault: str = "") -> bool:
    """Changes those of the runs that it can start from. False if there is none."""
    before, after = TRANSITIONS[change]
    if status not in after:
        raise ValueError(f"{change} cannot lead to {status}")
    runs = runs.filter(status__in=before)
    sessions = set(runs.values_list("session", flat=True))
    # A run that has ended keeps its holder, whose own viewers need not be told of it again.
    lease = leases.FREE if change == "abandon" else leases.held_by(leases.THIS_PROCESS)
    if not runs.update(status=status, fault=fault, touched_at=timezone.now(), stop_asked=False, **lease):
        return False
    for session_id in sessions:
        note_activity(session_id)
    return True
