"""The one way in which runs enter the database: started, branched, imported or made by a trial."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import connection
from django.utils import timezone

from playground.apps.runs.models import Run
from playground.apps.runs.search_index import index, opening_row, round_row
from playground.apps.runs.status import first_fields
from playground.apps.runs.storage.batches import batches, short_write
from playground.apps.runs.storage.packing import stowed
from playground.apps.runs.storage.pieces import keep
from playground.core import records
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import OPENING, summary_of
from playground.core.phrases import _
from playground.core.pieces.piece import Piece, in_pieces
from playground.core.progress import report_progress
from playground.core.session_file.format import FiledRound, once_each
from playground.core.text import storable
from playground.core.wire.conversation import Item

_LINKS = ("parent", "beside", "branched_from")
_MOST_RUNS = 100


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
    # Each is the id of a stored run, or an earlier one of the runs that are stored with this one.
    parent: "int | NewRun | None" = None
    beside: "int | NewRun | None" = None
    branched_from: "int | NewRun | None" = None


def store_runs(new_runs: Sequence[NewRun], after_batch: Callable[[], object] = lambda: None) -> list[Run]:
    """The rows, in the order given.

    This takes several writes. Make them one with a transaction, or hide the session until the end.
    """
    store = _Store()
    for batch in batches(new_runs, most=_MOST_RUNS):
        store.add_runs(batch)
        store.add_rounds(batch)
        after_batch()
        report_progress(_("Storing runs"), len(store.rows), len(new_runs))
    return list(store.rows.values())


class _Store:
    def __init__(self) -> None:
        self.rows: dict[NewRun, Run] = {}
        self._pieces_of = once_each(lambda record: in_pieces(records.dump(record).encode()))
        self._stowed = once_each(lambda opening: stowed(records.dump(opening, OPENING)))

    def add_runs(self, batch: list[NewRun]) -> None:
        texts: dict[int, list[Piece]] = defaultdict(list)
        for new in batch:
            setup, (opening_json, opening) = self._pieces_of(new.setup), self._stowed(new.opening)
            texts[new.session_id] += filter(None, (setup, opening))
            self.rows[new] = row = _row(new)
            row.setup_key, row.opening_json, row.opening_key = (
                setup.key,
                opening_json,
                opening and opening.key,
            )
            row.summary = row.summary or self._summary_before(new)
        keep(texts)
        rows = [self.rows[new] for new in batch]
        insert = _insert_of(rows)
        with short_write(), connection.cursor() as cursor:
            cursor.execute(*insert)
            # Ids rise in the order of the rows, whatever order they are returned in.
            for row, (run_id,) in zip(rows, sorted(cursor.fetchall()), strict=True):
                row.pk, row._state.adding, row._state.db = run_id, False, connection.alias
            self._link(batch)
        index([opening_row(self.rows[new]) for new in batch])

    def _summary_before(self, new: NewRun) -> str:
        """A run with no message of its own is listed under the one that it goes on from."""
        if isinstance(new.parent, NewRun):
            return self.rows[new.parent].summary
        return Run.objects.values_list("summary", flat=True).get(pk=new.parent) if new.parent else ""

    def _link(self, batch: list[NewRun]) -> None:
        """Points the runs at one another, now that they have ids."""
        for name in _LINKS:
            pairs = []
            for new in batch:
                if isinstance(other := getattr(new, name), NewRun):
                    setattr(self.rows[new], f"{name}_id", self.rows[other].pk)
                    pairs.append((self.rows[other].pk, self.rows[new].pk))
            if pairs:
                # Django's bulk_update builds an expression for each row, which is slower than storing it was.
                with connection.cursor() as cursor:
                    cursor.executemany(f"UPDATE runs_run SET {name}_id = %s WHERE id = %s", pairs)

    def add_rounds(self, batch: list[NewRun]) -> None:
        for rounds in batches((self.rows[new], *placed) for new in batch for placed in enumerate(new.rounds)):
            texts: dict[int, list[Piece]] = defaultdict(list)
            rows: list[tuple[Any, ...]] = []
            for run, position, filed in rounds:
                own = (self._pieces_of(filed.record), filed.request, filed.reply, filed.timings)
                texts[run.session_id] += own
                rows.append((run.pk, position, b"", *(text.key for text in own)))
            keep(texts)
            with short_write(), connection.cursor() as cursor:
                cursor.executemany(
                    "INSERT INTO runs_storedround (run_id, position, record_json, request, record_key,"
                    " request_key, reply_key, timings_key) VALUES (%s, %s, '', %s, %s, %s, %s, %s)",
                    rows,
                )
            index([round_row(run, position, filed.record) for run, position, filed in rounds])


def _insert_of(runs: list[Run]) -> tuple[str, list[Any]]:
    """Django's bulk_create takes several times as long as the database, and holds it meanwhile."""
    fields = [field for field in Run._meta.concrete_fields if not field.primary_key]
    values = [vars(run)[field.attname] for run in runs for field in fields]
    adapt = connection.ops.adapt_datetimefield_value
    columns = ", ".join(connection.ops.quote_name(str(field.column)) for field in fields)
    slots = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(runs))
    return (
        f"INSERT INTO runs_run ({columns}) VALUES {slots} RETURNING id",
        [adapt(value) if isinstance(value, datetime) else value for value in values],
    )


def _row(new: NewRun) -> Run:
    run = Run(
        session_id=new.session_id,
        provider_name=storable(new.provider_name),
        model=storable(new.setup.model).strip()[:200],
        endpoint=new.setup.endpoint,
        created_at=new.created_at,
        tab=new.tab,
        summary=storable(summary_of(new.opening)),
        **{f"{name}_id": link for name in _LINKS if isinstance(link := getattr(new, name), int)},
        **first_fields(new.status, new.created_at),
    )
    run.opening, run.setup = new.opening, new.setup
    return run
