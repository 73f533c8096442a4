"""Take one run's events to the writer and to its viewers."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

from django.db import DatabaseError

from playground.apps.runs.feed import Feed
from playground.apps.runs.models import Status
from playground.apps.runs.search_index import round_row
from playground.apps.runs.state import RunState
from playground.apps.runs.writer import UNSTORABLE, Writer
from playground.core.loop.events import Ended, Event, Received, RoundChanged, RoundStarted

logger = logging.getLogger(__name__)


class _NotStored(Exception):
    pass


@dataclass(eq=False)
class Driver:
    state: RunState
    feed: Feed
    writer: Writer
    task: asyncio.Task[None] | None = None
    # The ending that it was told to take.
    _stop_as: str = ""
    # A task cancelled before or after its loop would skip storing its ending.
    _in_loop: bool = False

    def stop(self, ending: str) -> None:
        if not self._stop_as and self._in_loop and self.task:
            self.task.cancel()
        self._stop_as = self._stop_as or ending

    async def drive(self, events: AsyncGenerator[Event, None]) -> None:
        state, run = self.state, self.state.run
        ending = self._stop_as
        try:
            self._in_loop = True
            async with aclosing(events):
                ending = ending or await self._follow(events)
        except asyncio.CancelledError:
            ending = self._stop_as or Status.INTERRUPTED
        except (_NotStored, DatabaseError):
            ending, run.fault = Status.ERROR, run.fault or "storage"
        except Exception:
            logger.exception("Run %s failed", run.pk)
            ending, run.fault = Status.ERROR, run.fault or "bug"
        self._in_loop = False
        if ending == Status.WAITING and self._stop_as == Status.STOPPED:
            ending = Status.STOPPED
        batch = self.writer.batch(run)
        try:
            if state.turn.rounds:
                batch.set_round(len(state.turn.rounds) - 1, state.turn.rounds[-1])
                self._index(len(state.turn.rounds) - 1)
        except Exception:
            logger.exception("Run %s failed", run.pk)
            ending, run.fault = Status.ERROR, run.fault or "bug"
        batch.ending, batch.fault = ending, run.fault
        # Shown only once it is stored, so that what the user does next finds it there.
        is_stored = await self.writer.flush(run, patient=run.fault != "storage")
        if run.fault == UNSTORABLE:
            ending = Status.ERROR
        elif not is_stored:
            run.fault = "storage"
        run.status = ending
        state.drawn.clear()
        self.feed.touch(urgent=True)

    def _index(self, position: int) -> None:
        run = self.state.run
        self.writer.batch(run).searched.append(round_row(run, position, self.state.turn.rounds[position]))

    async def _follow(self, events: AsyncGenerator[Event, None]) -> str:
        state, run, writer, feed = self.state, self.state.run, self.writer, self.feed
        position, received, silent = len(state.turn.rounds) - 1, 0, False
        async for event in events:
            if run.fault == UNSTORABLE:
                raise _NotStored
            state.drawn.clear()
            match event:
                case Received():
                    writer.batch(run).chunks.setdefault(position, []).append(
                        (received, event.chunk, event.ms)
                    )
                    received += len(event.chunk)
                    first_token = silent and bool(state.parts)
                    silent = silent and not first_token
                    feed.touch(urgent=first_token)
                case RoundStarted():
                    if position >= 0:
                        self._index(position)
                    position, state.parts, received, silent = position + 1, event.parts, 0, True
                    writer.batch(run).requests[position] = event.request
                    writer.batch(run).set_round(position, event.round)
                    feed.touch()
                case RoundChanged():
                    writer.batch(run).set_round(position, event.round)
                    if event.store_first and not await writer.flush(run):
                        raise _NotStored
                    state.revisions[position] = state.revisions.get(position, 0) + 1
                    state.drawn.clear()
                    feed.touch()
                case Ended():
                    return event.ending
        raise AssertionError("The loop ended without saying how")
