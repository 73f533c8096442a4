"""Runs are tasks of the server process, so that they outlive the request and the tab that began them."""

import asyncio
import contextvars
import logging
import time
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from channels.db import database_sync_to_async
from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError

from playground.apps.accounts.signals import access_changed
from playground.apps.runs import leases
from playground.apps.runs.bus import Bus
from playground.apps.runs.driver import Driver
from playground.apps.runs.feed import Feed, Inbox
from playground.apps.runs.mirror import Lookout, Mirror
from playground.apps.runs.models import Run, Status
from playground.apps.runs.recovery import interrupt_abandoned
from playground.apps.runs.state import RunState
from playground.apps.runs.supervision import supervised
from playground.apps.runs.upkeep import keep_erasing, keep_packing
from playground.apps.runs.writer import Writer
from playground.core.jsontext import Json
from playground.core.loop.events import Event

BackgroundWork = Callable[[], Coroutine[Any, Any, None]]

_BEAT_SECONDS = 1
_TAIL_SECONDS = 0.1
# In case a revocation's nudge was lost.
_RECHECK_SECONDS = 30

logger = logging.getLogger(__name__)


class Hub:
    """`launch`, `spawn`, `stop`, `redraw`, `notify` and `recheck` may be called from any thread."""

    def __init__(self) -> None:
        self._drivers: set[Driver] = set()
        self._mirrors: dict[int, Mirror] = {}
        self._feeds: WeakValueDictionary[int, Feed] = WeakValueDictionary()
        self._rescuers: list[Callable[[], None]] = [self._close_abandoned_runs]
        self._jobs: set[asyncio.Task[None]] = set()
        self._bus: Bus | None = None

    def rescue_with(self, rescuer: Callable[[], None]) -> None:
        """It is called every second, off the event loop, to close or take up work whose lease has run out."""
        self._rescuers.append(rescuer)

    async def open(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._nudged = asyncio.Event()
        # On a full disk, abandoned runs are closed later, once their leases have run out and there is room.
        with suppress(OperationalError):
            if not settings.SEVERAL_PROCESSES:
                await database_sync_to_async(leases.free_all)()
            await database_sync_to_async(interrupt_abandoned)()
        self._writer = Writer()
        access_changed.connect(self.recheck)
        if settings.REDIS_URL:
            self._bus = Bus(settings.REDIS_URL, settings.INSTALLATION, self._act)
            self.spawn(partial(supervised, self._bus.serve))
        if settings.SEVERAL_PROCESSES:
            self.spawn(partial(supervised, self._keep_watch))
        self.spawn(partial(supervised, self._keep_leases))
        for upkeep in (keep_packing, keep_erasing):
            self.spawn(partial(supervised, partial(upkeep, self._writer)))

    async def close(self) -> None:
        from playground.core.loop.outbound import close_clients

        for driver in self._drivers:
            driver.stop(Status.INTERRUPTED)
        for job in self._jobs:
            job.cancel()
        await asyncio.gather(
            *self._jobs, *(driver.task for driver in self._drivers if driver.task), return_exceptions=True
        )
        await self._writer.close()
        await close_clients()

    def spawn(self, job: BackgroundWork) -> None:
        """Background work, which is cancelled when the server stops."""

        async def logged() -> None:
            try:
                await job()
            except Exception:
                logger.exception("A background task failed")

        def start() -> None:
            self._jobs.add(task := asyncio.create_task(logged()))
            task.add_done_callback(self._jobs.discard)

        self._soon(start)

    def launch(self, state: RunState, events: AsyncGenerator[Event, None]) -> None:
        def start() -> None:
            driver = Driver(state, self._feed(state.run.session_id), self._writer)
            self._drivers.add(driver)
            driver.task = asyncio.create_task(driver.drive(events))
            driver.task.add_done_callback(lambda _task: self._drivers.discard(driver))
            self._mirrors.pop(state.run.pk, None)
            self._announce(state)

        self._soon(start)
        self._tell_all({"kind": "look"})

    def stop(self, run_ids: list[int]) -> None:
        self._tell_all({"kind": "stop", "runs": run_ids})

    def redraw(self, session_id: int) -> None:
        self._tell_all({"kind": "redraw", "session": session_id})

    def notify(self, session_id: int, notice: Json) -> None:
        self._tell_all({"kind": "notify", "session": session_id, "notice": notice})

    def recheck(self, session: int | None = None, **_signal: object) -> None:
        """Has the session's viewers, or all, prove again that they may watch."""
        self._tell_all({"kind": "recheck", "session": session})

    @contextmanager
    def watch(self, session_id: int) -> Iterator[Inbox]:
        feed = self._feed(session_id)
        going = [one.state for one in self._drivers] + [one.state for one in self._mirrors.values()]
        inbox = Inbox(started={state.run.pk: state for state in going if state.run.session_id == session_id})
        feed.inboxes.add(inbox)
        self._nudged.set()
        try:
            yield inbox
        finally:
            feed.inboxes.discard(inbox)

    def _soon(self, action: Callable[[], None]) -> None:
        # In the request's context, a task would use the request's thread after it has gone.
        self._loop.call_soon_threadsafe(action, context=contextvars.Context())

    def _tell_all(self, message: Json) -> None:
        def tell() -> None:
            self._act(message)
            if self._bus:
                self._bus.send(message)

        self._soon(tell)

    def _act(self, message: Json) -> None:
        kind, session_id = message["kind"], message.get("session")
        if kind == "look":
            self._nudged.set()
        elif kind == "stop":
            for driver in self._drivers:
                if driver.state.run.pk in message["runs"]:
                    driver.stop(Status.STOPPED)
        else:
            for feed in [self._feed(session_id)] if session_id else list(self._feeds.values()):
                for inbox in feed.inboxes:
                    inbox.stale |= kind == "redraw"
                    inbox.doubted |= kind == "recheck"
                    inbox.notice = message.get("notice", inbox.notice)
                feed.touch()

    def _feed(self, session_id: int) -> Feed:
        return self._feeds.setdefault(session_id, Feed())

    def _announce(self, state: RunState) -> None:
        feed = self._feed(state.run.session_id)
        for inbox in feed.inboxes:
            inbox.started[state.run.pk] = state
        feed.touch()

    async def _keep_leases(self) -> None:
        failed = -float("inf")
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            # After an outage, others get a whole lease to renew theirs.
            rescue = time.monotonic() - failed > leases.LEASE.total_seconds()
            if not await _survived(self._beat(rescue)):
                failed = time.monotonic()

    async def _keep_watch(self) -> None:
        lookout, rechecked = Lookout(), time.monotonic()
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_TAIL_SECONDS if self._mirrors else _BEAT_SECONDS):
                    await self._nudged.wait()
            self._nudged.clear()
            await _survived(self._tail(lookout))
            if time.monotonic() - rechecked > _RECHECK_SECONDS:
                rechecked = time.monotonic()
                self._act({"kind": "recheck"})
            await asyncio.sleep(_TAIL_SECONDS / 4)

    async def _beat(self, rescue: bool) -> None:
        drivers = {driver.state.run.pk: driver for driver in self._drivers}
        if held := {*drivers, *self._writer.unstored}:
            runs = Run.objects.filter(pk__in=held)
            asked = await self._writer.in_turn(leases.renew, runs, leases.THIS_PROCESS)
            for run_id, driver in drivers.items():
                if run_id not in asked:
                    driver.stop(Status.INTERRUPTED)
                elif asked[run_id]:
                    driver.stop(Status.STOPPED)
        for rescuer in self._rescuers if rescue else ():
            await self._writer.in_turn(rescuer)

    def _close_abandoned_runs(self) -> None:
        for session_id in interrupt_abandoned():
            self.redraw(session_id)

    async def _tail(self, lookout: Lookout) -> None:
        watched = [session_id for session_id, feed in self._feeds.items() if feed.inboxes]
        mirrors = list(self._mirrors.values())
        fetched = (
            await database_sync_to_async(lambda: [mirror.fetch() for mirror in mirrors])() if mirrors else []
        )
        for mirror, news in zip(mirrors, fetched, strict=True):
            run = mirror.state.run
            if news and news.holder != leases.THIS_PROCESS:
                mirror.apply(news)
                self._feed(run.session_id).touch()
            if not news or run.status != Status.RUNNING or run.session_id not in watched:
                self._mirrors.pop(run.pk, None)
        for mirror in await database_sync_to_async(lookout.look)(watched, set(self._mirrors)):
            if mirror.state.run.status == Status.RUNNING:
                self._mirrors[mirror.state.run.pk] = mirror
            self._announce(mirror.state)


async def _survived(step: Coroutine[Any, Any, None]) -> bool:
    """One failed pass must not end a loop that every run depends on."""
    try:
        await step
    except (DatabaseError, InterfaceError):
        return False
    except Exception:
        logger.exception("A pass over the runs failed")
        return False
    return True


hub = Hub()
