"""One writer for all runs: a short transaction every 200 ms, and at once when something finishes.

Nothing is awaited while a reply streams. One run's failed write never fails another's, and is tried
again, also after a crash of the writer itself; a write may therefore arrive twice, and is an upsert.
"""

import asyncio
import json
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.db import DatabaseError, InterfaceError, InternalError, OperationalError, connection, transaction

from playground.apps.runs import leases, status
from playground.apps.runs.models import Run, Segment, Status, StoredRound
from playground.apps.runs.search_index import SearchRow, index
from playground.apps.runs.storage.pieces import keep
from playground.apps.runs.storage.rounds import set_record
from playground.apps.runs.supervision import supervised
from playground.core import records
from playground.core.loop.transcript import Round
from playground.core.pieces.piece import in_pieces

T = TypeVar("T")

# With a wait for the database on top, a killed server loses at most a quarter of a second.
INTERVAL_SECONDS = 0.2
# How long a run waits for the database to come back before it gives up.
PATIENCE_SECONDS = 15
# The fault of a run with something that can never be stored.
UNSTORABLE = "unstorable"
_LONGEST_LOOSE_REQUEST = 32 * 2**10

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Batch:
    """What one run has to store."""

    run: Run
    # By position. A request marks a round as new.
    requests: dict[int, bytes] = field(default_factory=dict)
    records: dict[int, str] = field(default_factory=dict)
    # Each with its offset in the reply, and the milliseconds since the request.
    chunks: dict[int, list[tuple[int, bytes, float]]] = field(default_factory=dict)
    ending: str = ""
    fault: str = ""
    searched: list[SearchRow] = field(default_factory=list)
    waiters: list[asyncio.Future[bool]] = field(default_factory=list)
    has_failed: bool = False
    is_ours: bool = True

    def set_round(self, position: int, round_: Round) -> None:
        self.records[position] = records.dump(round_)

    def keep_only_the_ending(self) -> None:
        """So that the session is not stuck, and no round is stored after a gap."""
        self.requests, self.records, self.chunks, self.searched = {}, {}, {}, []
        self.ending, self.fault = self.ending and Status.ERROR, UNSTORABLE

    def absorb(self, later: "Batch") -> None:
        self.requests |= later.requests
        self.records |= later.records
        for position, chunks in later.chunks.items():
            self.chunks.setdefault(position, []).extend(chunks)
        if later.ending:
            self.ending, self.fault = later.ending, later.fault
        self.searched += later.searched
        self.waiters += later.waiters


class Writer:
    def __init__(self) -> None:
        self._batches: dict[int, Batch] = {}
        self._writing: list[Batch] = []
        self._thread = ThreadPoolExecutor(1, "writer")
        self._pending, self._hurry = asyncio.Event(), asyncio.Event()
        # Set when a round has been stored for the last time, and so can be packed.
        self.finished_round = asyncio.Event()
        self._task = asyncio.create_task(supervised(self._write_forever))

    def batch(self, run: Run) -> Batch:
        if run.pk not in self._batches:
            self._batches[run.pk] = Batch(run)
            self._pending.set()
        return self._batches[run.pk]

    @property
    def unstored(self) -> dict[int, Run]:
        return {batch.run.pk: batch.run for batch in (*self._writing, *self._batches.values())}

    async def flush(self, run: Run, patient: bool = True) -> bool:
        """False if it was not stored. What only ran out of time is kept, and tried again."""
        stored = asyncio.get_running_loop().create_future()
        self.batch(run).waiters.append(stored)
        self._hurry.set()
        done, _waiting = await asyncio.wait([stored], timeout=PATIENCE_SECONDS if patient else 1)
        return bool(done) and stored.result()

    async def in_turn(self, work: Callable[..., T], *arguments: Any) -> T:
        """Other database work, on the writer's open connection."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, _reconnecting, work, *arguments)

    async def close(self) -> None:
        await asyncio.gather(*(self.flush(run) for run in self.unstored.values()))
        self._task.cancel()
        self._thread.submit(lambda: connection.close())
        self._thread.shutdown()

    async def _write_forever(self) -> None:
        while True:
            await self._pending.wait()
            with suppress(TimeoutError):
                async with asyncio.timeout(INTERVAL_SECONDS):
                    await self._hurry.wait()
            self._pending.clear()
            self._hurry.clear()
            self._writing, self._batches = list(self._batches.values()), {}
            unstored = self._writing
            try:
                unstored = await self.in_turn(_store_each, self._writing)
            finally:
                self._settle(unstored)

    def _settle(self, unstored: list[Batch]) -> None:
        """What was not stored goes back in the queue, ahead of what has arrived since."""
        written, self._writing = self._writing, []
        for batch in unstored:
            batch.absorb(self.batch(batch.run))
            self._batches[batch.run.pk] = batch
        for batch in written:
            if batch not in unstored:
                if batch.searched:
                    self.finished_round.set()
                for waiter in batch.waiters:
                    waiter.set_result(batch.is_ours and batch.run.fault != UNSTORABLE)


def _reconnecting(work: Callable[..., T], *arguments: Any) -> T:
    try:
        return work(*arguments)
    except (DatabaseError, InterfaceError):
        connection.close()
        raise


def _store_each(batches: list[Batch]) -> list[Batch]:
    """Returns the batches to try again."""
    try:
        _reconnecting(_store, batches)
    except Exception as error:
        # With no connection to be had, trying each alone would only wait that many times.
        if len(batches) > 1 and _can_connect():
            return [failed for batch in batches for failed in _store_each([batch])]
        for batch in batches:
            if not batch.has_failed:
                logger.error("Run %s could not be stored: %s", batch.run.pk, error)
            batch.has_failed = True
            # A PostgreSQL that is read-only during a failover raises InternalError.
            if not isinstance(error, OperationalError | InterfaceError | InternalError):
                batch.run.fault = UNSTORABLE
        return batches
    return []


def _can_connect() -> bool:
    with suppress(DatabaseError):
        connection.ensure_connection()
    return connection.connection is not None


def _store(batches: list[Batch]) -> None:
    with transaction.atomic():
        # A run that was deleted, or given up for dead, is no longer ours to write.
        runs = Run.objects.filter(pk__in=[batch.run.pk for batch in batches])
        held = leases.renew(runs, leases.THIS_PROCESS)
        for batch in batches:
            batch.is_ours = batch.run.pk in held
            if batch.run.fault == UNSTORABLE:
                batch.keep_only_the_ending()
        _write([batch for batch in batches if batch.is_ours])


def _write(batches: list[Batch]) -> None:
    new_rounds, segments = [], []
    for batch in batches:
        run_id = batch.run.pk
        for position, record in batch.records.items():
            if position in batch.requests:
                new_rounds.append(_new_round(batch.run, position, record, batch.requests[position]))
            else:
                set_record(run_id, position, record)
        for position, chunks in batch.chunks.items():
            timings = json.dumps(
                [(len(data), round(ms, 1)) for _offset, data, ms in chunks], separators=(",", ":")
            )
            joined = b"".join([data for _offset, data, _ms in chunks])
            segments.append(
                Segment(
                    run_id=run_id, position=position, offset=chunks[0][0], data=joined, timings_json=timings
                )
            )
        if batch.ending:
            status.apply("end", Run.objects.filter(pk=run_id), batch.ending, batch.fault)
    index([row for batch in batches for row in batch.searched])
    StoredRound.objects.bulk_create(
        new_rounds, update_conflicts=True, unique_fields=["run", "position"], update_fields=["record_json"]
    )
    Segment.objects.bulk_create(
        segments,
        update_conflicts=True,
        unique_fields=["run", "position", "offset"],
        update_fields=["data", "timings_json"],
    )


def _new_round(run: Run, position: int, record: str, request: bytes) -> StoredRound:
    """A long request is mostly the one before it, and is not worth writing loose."""
    if len(request) <= _LONGEST_LOOSE_REQUEST:
        return StoredRound(run=run, position=position, record_json=record, request=request)
    keep({run.session_id: [text := in_pieces(request)]})
    return StoredRound(run=run, position=position, record_json=record, request=b"", request_key=text.key)
