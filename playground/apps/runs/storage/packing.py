"""Move the text of loose rows into pieces. It can stop at any moment, and go on later."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce, Length

from playground.apps.runs.models import PARTIAL, Run, Segment, Status, StoredRound
from playground.apps.runs.storage.batches import batches, short_write
from playground.apps.runs.storage.pieces import keep
from playground.apps.runs.storage.rounds import replies_at
from playground.core.phrases import _
from playground.core.pieces.cuts import SHORTEST
from playground.core.pieces.piece import Piece, in_pieces
from playground.core.progress import report_progress

_MOST_ROWS = 100


def stowed(text: str) -> tuple[str, Piece | None]:
    """Short text stays in its row, and saves a query each time it is read."""
    return (text, None) if len(text) < SHORTEST else ("", in_pieces(text.encode()))


def loose_rounds() -> QuerySet[StoredRound]:
    """Those that nothing more will be added to."""
    later = StoredRound.objects.filter(run=OuterRef("run"), position__gt=OuterRef("position"))
    has_ended = ~Q(run__status__in=(Status.RUNNING, Status.WAITING))
    return StoredRound.objects.filter(has_ended | Exists(later), record_key=None).exclude(
        run__session__kind=PARTIAL
    )


def loose_runs() -> QuerySet[Run]:
    """Those of a version 1 database, and any whose setup has been rewritten."""
    return Run.objects.filter(setup_key=None).exclude(session__kind=PARTIAL)


def pack_everything() -> None:
    """For a database that has just been upgraded."""
    for what, loose, pack in (
        (_("Packing runs"), loose_runs, pack_runs),
        (_("Packing rounds"), loose_rounds, pack_rounds),
    ):
        total = loose().count()
        for done in accumulate(pack() if total else ()):
            report_progress(what, done, total)


def pack_rounds() -> Iterator[int]:
    """Yields how many each step has packed."""
    segments = Segment.objects.filter(run=OuterRef("run"), position=OuterRef("position"))
    arrived = Subquery(segments.values("run").annotate(size=Sum(Length("data"))).values("size"))
    sizes = loose_rounds().values_list("pk", Length("request") + Coalesce(arrived, 0))
    for batch in batches(sorted(sizes), lambda row: row[1], _MOST_ROWS):
        _pack_rounds([pk for pk, _size in batch])
        yield len(batch)


def _pack_rounds(ids: list[int]) -> None:
    columns = ("run", "position", "run__session", "record_json", "request", "request_key")
    rows = list(StoredRound.objects.filter(pk__in=ids, record_key=None).values_list(*columns))
    replies = replies_at(row[:2] for row in rows)
    held: dict[int, list[Piece]] = defaultdict(list)
    changes = []
    for run_id, position, session_id, record, request, request_key in rows:
        texts = [in_pieces(record.encode()), *replies[run_id, position]]
        if not request_key:
            texts.append(in_pieces(bytes(request)))
        held[session_id] += texts
        keys = [*(text.key for text in texts), request_key][:4]
        changes.append((*keys, b"", run_id, position, record))
    keep(held)
    with short_write(), connection.cursor() as cursor:
        # A record that has changed meanwhile stays loose, and so do its segments.
        cursor.executemany(
            "UPDATE runs_storedround SET record_key = %s, reply_key = %s, timings_key = %s, request_key = %s,"
            " request = %s, record_json = '' WHERE run_id = %s AND position = %s AND record_json = %s",
            changes,
        )
        cursor.executemany(
            "DELETE FROM runs_segment WHERE run_id = %s AND position = %s AND EXISTS (SELECT 1"
            " FROM runs_storedround AS packed WHERE packed.run_id = runs_segment.run_id"
            " AND packed.position = runs_segment.position AND packed.reply_key IS NOT NULL)",
            [row[:2] for row in rows],
        )


def pack_runs() -> Iterator[int]:
    """Yields how many each step has packed."""
    sizes = loose_runs().values_list("pk", Length("setup_json") + Length("opening_json"))
    for batch in batches(sorted(sizes), lambda row: row[1], _MOST_ROWS):
        runs = list(loose_runs().filter(pk__in=[pk for pk, _size in batch]))
        held: dict[int, list[Piece]] = defaultdict(list)
        changes = []
        for run in runs:
            setup, (opening_json, opening) = in_pieces(run.setup_json.encode()), stowed(run.opening_json)
            held[run.session_id] += filter(None, (setup, opening))
            opening_key = opening.key if opening else run.opening_key
            changes.append((setup.key, opening_key, opening_json, run.pk, run.setup_json))
        keep(held)
        with short_write(), connection.cursor() as cursor:
            cursor.executemany(
                "UPDATE runs_run SET setup_key = %s, setup_json = '', opening_key = %s, opening_json = %s"
                " WHERE id = %s AND setup_json = %s",
                changes,
            )
        yield len(batch)
