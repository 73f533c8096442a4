"""Drives runs as tasks of the server process, so that they outlive the request and tab that began them."""

import asyncio
import contextvars
import logging
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from weakref import WeakValueDictionary

from asgiref.sync import sync_to_async

from playground.accounts.signals import access_changed
from playground.jsontext import Json
from playground.loop.events import Ended, Event, Received, RoundChanged, RoundStarted
from playground.runs.feed import Feed, Inbox
from playground.runs.models import Status
from playground.runs.recovery import interrupt_abandoned_runs
from playground.runs.searching import index_of
from playground.runs.state import RunState
from playground.runs.writer import Writer

logger = logging.getLogger(__name__)


class _NotStored(Exception):
    pass


@dataclass(eq=False)
class _Live:
    state: RunState
    feed: Feed
    task: asyncio.Task[None] | None = None
    # The ending that it was told to take.
    stop_as: str = ""
    # A task cancelled before or after its loop would skip storing its ending.
    in_loop: bool = False

    def stop(self, ending: str) -> None:
        if not self.stop_as and self.in_loop and self.task:
            self.task.cancel()
        self.stop_as = self.stop_as or ending


class Hub:
    """`launch`, `stop`, `redraw`, `notify` and `recheck` may be called from any thread."""

    def __init__(self) -> None:
        self._live: set[_Live] = set()
        self._feeds: WeakValueDictionary[int, Feed] = WeakValueDictionary()

    async def open(self) -> None:
        self._loop = asyncio.get_running_loop()
        await sync_to_async(interrupt_abandoned_runs)()
        self._writer = Writer()
        access_changed.connect(self.recheck)

    async def close(self) -> None:
        from playground.loop.outbound import close_clients

        tasks = [live.task for live in self._live if live.task]
        for live in self._live:
            live.stop(Status.INTERRUPTED)
        await asyncio.gather(*tasks)
        await self._writer.close()
        await close_clients()

    def launch(self, state: RunState, events: AsyncGenerator[Event, None]) -> None:
        def start() -> None:
            live = _Live(state, self._feed(state.run.session_id))
            self._live.add(live)
            live.task = asyncio.create_task(self._drive(live, events))
            for inbox in live.feed.inboxes:
                inbox.started[state.run.pk] = state
            live.feed.touch()

        self._soon(start)

    def stop(self, session_id: int) -> None:
        def stop_all() -> None:
            for live in self._live_in(session_id):
                live.stop(Status.STOPPED)

        self._soon(stop_all)

    def redraw(self, session_id: int) -> None:
        self._tell(session_id, lambda inbox: setattr(inbox, "stale", True))

    def notify(self, session_id: int, notice: Json) -> None:
        self._tell(session_id, lambda inbox: setattr(inbox, "notice", notice))

    def recheck(self, **_signal: object) -> None:
        """Has every viewer prove again that it may watch."""

        def tell_all() -> None:
            for feed in list(self._feeds.values()):
                for inbox in feed.inboxes:
                    inbox.doubted = True
                feed.touch()

        self._soon(tell_all)

    @contextmanager
    def watch(self, session_id: int) -> Iterator[Inbox]:
        feed = self._feed(session_id)
        inbox = Inbox(started={live.state.run.pk: live.state for live in self._live_in(session_id)})
        feed.inboxes.add(inbox)
        try:
            yield inbox
        finally:
            feed.inboxes.discard(inbox)

    def _soon(self, action: Callable[[], None]) -> None:
        # In the request's context, a task would use the request's thread after it has gone.
        self._loop.call_soon_threadsafe(action, context=contextvars.Context())

    def _tell(self, session_id: int, change: Callable[[Inbox], None]) -> None:
        def tell() -> None:
            feed = self._feed(session_id)
            for inbox in feed.inboxes:
                change(inbox)
            feed.touch()

        self._soon(tell)

    def _feed(self, session_id: int) -> Feed:
        return self._feeds.setdefault(session_id, Feed())

    def _live_in(self, session_id: int) -> list[_Live]:
        return [live for live in self._live if live.state.run.session_id == session_id]

    async def _drive(self, live: _Live, events: AsyncGenerator[Event, None]) -> None:
        state, run = live.state, live.state.run
        ending = live.stop_as
        try:
            live.in_loop = True
            async with aclosing(events):
                ending = ending or await self._follow(live, events)
        except asyncio.CancelledError:
            ending = live.stop_as or Status.INTERRUPTED
        except _NotStored:
            ending, run.fault = Status.ERROR, "storage"
        except Exception:
            logger.exception("Run %s failed", run.pk)
            ending, run.fault = Status.ERROR, "bug"
        live.in_loop = False
        if ending == Status.WAITING:
            ending = live.stop_as or ending
        batch = self._writer.batch(run)
        batch.ending, batch.text = ending, index_of(run, state.turn.rounds)
        if state.turn.rounds:
            batch.set_round(len(state.turn.rounds) - 1, state.turn.rounds[-1])
        if not await self._writer.flush(run):
            run.fault = "storage"
        # Shown only once it is stored, so that what the user does next finds it there.
        run.status = ending
        state.drawn.clear()
        self._live.discard(live)
        live.feed.touch(urgent=True)

    async def _follow(self, live: _Live, events: AsyncGenerator[Event, None]) -> str:
        state, run, writer = live.state, live.state.run, self._writer
        position = len(state.turn.rounds) - 1
        silent = False
        async for event in events:
            state.drawn.clear()
            match event:
                case Received():
                    writer.batch(run).chunks.setdefault(position, []).append((event.chunk, event.ms))
                    first_token = silent and bool(state.parts)
                    silent = silent and not first_token
                    live.feed.touch(urgent=first_token)
                case RoundStarted():
                    position, state.parts, silent = position + 1, event.parts, True
                    writer.batch(run).requests[position] = event.request
                    writer.batch(run).set_round(position, event.round)
                    live.feed.touch()
                case RoundChanged():
                    writer.batch(run).set_round(position, event.round)
                    if event.store_first and not await writer.flush(run):
                        raise _NotStored
                    state.revisions[position] = state.revisions.get(position, 0) + 1
                    state.drawn.clear()
                    live.feed.touch()
                case Ended():
                    return event.ending
        raise AssertionError("The loop ended without saying how")


hub = Hub()
