"""One writer for all runs: a short transaction every 250 ms, and at once when something finishes.

Nothing is awaited while a reply streams. One run's failed write never fails another's.
"""

import asyncio
import json
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import F
from django.utils import timezone

from playground import records
from playground.loop.transcript import Round
from playground.runs.models import Run, RunText, Segment, Session, StoredRound

INTERVAL_SECONDS = 0.25

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Batch:
    """What one run has to store."""

    run: Run
    # By position. A request marks a round as new.
    requests: dict[int, bytes] = field(default_factory=dict)
    records: dict[int, str] = field(default_factory=dict)
    chunks: dict[int, list[tuple[bytes, float]]] = field(default_factory=dict)
    ending: str = ""
    text: RunText | None = None
    waiters: list[asyncio.Future[bool]] = field(default_factory=list)

    def set_round(self, position: int, round_: Round) -> None:
        self.records[position] = records.dump(round_)

    def absorb(self, later: "Batch") -> None:
        self.requests |= later.requests
        self.records |= later.records
        for position, chunks in later.chunks.items():
            self.chunks.setdefault(position, []).extend(chunks)
        self.ending = later.ending or self.ending
        self.text = later.text or self.text
        self.waiters += later.waiters


class Writer:
    def __init__(self) -> None:
        self._batches: dict[int, Batch] = {}
        self._thread = ThreadPoolExecutor(1, "writer")
        self._pending, self._hurry = asyncio.Event(), asyncio.Event()
        self._task = asyncio.create_task(self._write_forever())

    def batch(self, run: Run) -> Batch:
        if run.pk not in self._batches:
            self._batches[run.pk] = Batch(run)
            self._pending.set()
        return self._batches[run.pk]

    async def flush(self, run: Run) -> bool:
        """False if it could not be stored. It is then kept, and tried again."""
        stored = asyncio.get_running_loop().create_future()
        self.batch(run).waiters.append(stored)
        self._hurry.set()
        return bool(await stored)

    async def close(self) -> None:
        await asyncio.gather(*(self.flush(batch.run) for batch in self._batches.values()))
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
            batches, self._batches = list(self._batches.values()), {}
            failed = await asyncio.get_running_loop().run_in_executor(self._thread, _store_each, batches)
            for batch in batches:
                waiters, batch.waiters = batch.waiters, []
                for waiter in waiters:
                    if not waiter.done():
                        waiter.set_result(batch not in failed)
            for batch in failed:
                batch.absorb(self.batch(batch.run))
                self._batches[batch.run.pk] = batch


def _store_each(batches: list[Batch]) -> list[Batch]:
    """Returns the batches to try again."""
    try:
        _store(batches)
    except Exception as error:
        if len(batches) > 1:
            return [failed for batch in batches for failed in _store_each([batch])]
        # The session was deleted, so there is nowhere left to store it.
        if isinstance(error, IntegrityError):
            return []
        logger.error(
            "Run %s could not be stored: %s",
            batches[0].run.pk,
            error,
            exc_info=not isinstance(error, DatabaseError),
        )
        connection.close()
        return batches
    return []


@transaction.atomic
def _store(batches: list[Batch]) -> None:
    new_rounds, segments = [], []
    for batch in batches:
        run = batch.run
        for position, record in batch.records.items():
            if position in batch.requests:
                new_rounds.append(
                    StoredRound(
                        run=run, position=position, record_json=record, request=batch.requests[position]
                    )
                )
            else:
                StoredRound.objects.filter(run=run, position=position).update(record_json=record)
        for position, chunks in batch.chunks.items():
            timings = json.dumps([(len(data), round(ms, 1)) for data, ms in chunks], separators=(",", ":"))
            joined = b"".join(data for data, _ms in chunks)
            segments.append(Segment(run_id=run.pk, position=position, data=joined, timings_json=timings))
        if batch.text:
            batch.text.save()
        if batch.ending:
            Run.objects.filter(pk=run.pk).update(status=batch.ending, fault=run.fault)
            note_activity(run.session_id)
    StoredRound.objects.bulk_create(new_rounds)
    Segment.objects.bulk_create(segments)


def note_activity(session_id: int) -> None:
    Session.everything.filter(pk=session_id).update(activity=F("activity") + 1, updated_at=timezone.now())
