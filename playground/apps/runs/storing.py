"""The one way in which runs enter the database: started, branched, imported or made by a trial."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from django.db import connection, transaction
from django.utils import timezone

from playground.apps.runs.models import OPENING, Run, RunText, Segment, StoredRound
from playground.apps.runs.searching import index_of
from playground.apps.runs.status import first_fields
from playground.core import records
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import summary_of
from playground.core.session_file.format import FiledRound
from playground.core.text import storable
from playground.core.wire.conversation import Item

_LINKS = ("parent", "beside", "branched_from")


@dataclass(eq=False)
class NewRun:
    session_id: int
    setup: Setup
    opening: tuple[Item, ...]
    status: str
    rounds: Sequence[FiledRound] = ()
    provider_name: str = ""
    created_at: datetime = field(default_factory=timezone.now)
    tab: str = ""
    # Each is the id of a stored run, or another run that is stored with this one.
    parent: "int | NewRun | None" = None
    beside: "int | NewRun | None" = None
    branched_from: "int | NewRun | None" = None


@transaction.atomic(savepoint=False)
def store_runs(new_runs: Sequence[NewRun]) -> list[Run]:
    """All or none, with one statement for many rows. The rows come back in the order given."""
    # A trial's runs share a few setups.
    setups = {id(new.setup): new.setup for new in new_runs}
    dumped = {key: records.dump(setup) for key, setup in setups.items()}
    runs = {new: _row(new, dumped[id(new.setup)]) for new in new_runs}
    Run.objects.bulk_create(runs.values())
    _link(runs)
    _store_rounds(runs)
    RunText.objects.bulk_create(
        index_of(run, [filed.record for filed in new.rounds]) for new, run in runs.items()
    )
    return list(runs.values())


def _row(new: NewRun, setup_json: str) -> Run:
    run = Run(
        session_id=new.session_id,
        provider_name=storable(new.provider_name),
        model=storable(new.setup.model).strip()[:200],
        endpoint=new.setup.endpoint,
        created_at=new.created_at,
        tab=new.tab,
        summary=storable(summary_of(new.opening)),
        opening_json=records.dump(new.opening, OPENING),
        setup_json=setup_json,
        **{f"{name}_id": link for name in _LINKS if isinstance(link := getattr(new, name), int)},
        **first_fields(new.status, new.created_at),
    )
    run.opening = new.opening
    return run


def _link(runs: dict[NewRun, Run]) -> None:
    """Points the runs at one another, now that they have ids."""
    for name in _LINKS:
        pairs = []
        for new, run in runs.items():
            if isinstance(other := getattr(new, name), NewRun):
                setattr(run, f"{name}_id", runs[other].pk)
                pairs.append((runs[other].pk, run.pk))
        if pairs:
            # Django's bulk_update builds an expression for each row, which is slower than storing it was.
            with connection.cursor() as cursor:
                cursor.executemany(f"UPDATE runs_run SET {name}_id = %s WHERE id = %s", pairs)


def _store_rounds(runs: dict[NewRun, Run]) -> None:
    rounds = [(run.pk, *placed) for new, run in runs.items() for placed in enumerate(new.rounds)]
    StoredRound.objects.bulk_create(
        StoredRound(
            run_id=run_id,
            position=position,
            record_json=records.dump(filed.record),
            request=filed.request.encode(),
        )
        for run_id, position, filed in rounds
    )
    Segment.objects.bulk_create(
        Segment(
            run_id=run_id, position=position, data=filed.reply_bytes, timings_json=json.dumps(filed.timings)
        )
        for run_id, position, filed in rounds
    )
