"""Work on a trial or a provider check in the background, and store its runs in batches under its lease."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Generic, ParamSpec, TypeVar

from channels.db import database_sync_to_async
from django.db import DatabaseError, OperationalError, transaction
from django.utils.translation import gettext

from playground.apps.runs import leases
from playground.apps.runs.hub import hub
from playground.apps.runs.storage.limit import check_storage
from playground.apps.trials.models import Job, Stage
from playground.core.phrases import InputError

TICK_SECONDS = 0.4

P = ParamSpec("P")
T = TypeVar("T")
J = TypeVar("J", bound=Job)

logger = logging.getLogger(__name__)


async def off_loop(work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> T:
    """Not on the thread that sockets share: a batch of runs would keep them waiting."""
    done: T = await database_sync_to_async(work, thread_sensitive=False)(*arguments, **options)
    return done


def _is_outage(error: Exception) -> bool:
    """PostgreSQL cannot be reached or is shutting down. The job then ends as if the server had stopped."""
    state = getattr(error.__cause__, "sqlstate", "")
    return isinstance(error, OperationalError) and (state is None or state.startswith(("08", "57P")))


class Worker(Generic[J]):
    kind: type[J]
    # What a job becomes when the server stops under it.
    after_shutdown: str

    def __init__(self, job_id: int) -> None:
        self._job = self.kind._default_manager.filter(pk=job_id, status=Stage.RUNNING)
        # Its own, and not the process's: the same process may take the job up again.
        self._holder = secrets.token_hex(8)
        self._held = self._job.filter(holder=self._holder)
        # Finished runs that are not yet stored.
        self.pending: list[Any] = []

    def begin(self, job: J) -> Callable[[], Awaitable[str]]:
        """Called off the loop. Returns the work, which returns the job's last status. Raises InputError."""
        raise NotImplementedError

    def store(self, batch: list[Any]) -> dict[str, Any]:
        """Called off the loop, in a transaction. Returns changes to the job's own row."""
        raise NotImplementedError

    def launch(self) -> None:
        """Does nothing if the job is not running, or someone is working on it."""
        if leases.take(self._job, self._holder):
            transaction.on_commit(lambda: hub.spawn(self._work))

    async def _work(self) -> None:
        if (job := await off_loop(self._held.select_related("owner").first)) is None:
            return
        task = asyncio.create_task(self._attempt(job))
        ending: dict[str, Any] = {"status": self.after_shutdown}
        can_store = True
        try:
            while not (await asyncio.wait([task], timeout=TICK_SECONDS))[0]:
                if not await self._flush():
                    ending = {"status": Stage.CANCELLED}
                    return
                await off_loop(check_storage, job.owner)
            await self._flush()
            ending = task.result()
        except InputError as error:
            ending = {"status": Stage.FAILED, "problem": str(error.message)}
        except Exception as error:
            # Runs that cannot be stored are not worth paying for, now or each time the lease runs out.
            can_store = False
            logger.error("%s %s could not be stored: %s", self.kind.__name__, job.pk, error)
            if not _is_outage(error):
                problem = gettext("Its runs could not be stored. Check that the server’s disk has room.")
                ending = {"status": Stage.FAILED, "problem": problem}
        finally:
            task.cancel()
            await asyncio.wait([task])
            if not can_store:
                self.pending.clear()
            # If the lease cannot be given up, it runs out.
            with suppress(DatabaseError):
                await self._flush(**ending, **leases.FREE)

    async def _attempt(self, job: J) -> dict[str, Any]:
        if job.stop_asked or not job.owner.is_active:
            return {"status": Stage.CANCELLED}
        try:
            await off_loop(check_storage, job.owner)
            return {"status": await (await off_loop(self.begin, job))()}
        except InputError as error:
            return {"status": Stage.FAILED, "problem": str(error.message)}
        except Exception:
            logger.exception("%s %s failed", self.kind.__name__, job.pk)
            problem = gettext("This is a fault in the playground. The server’s log has the details.")
            return {"status": Stage.FAILED, "problem": problem}

    async def _flush(self, **changes: Any) -> bool:
        """False once the work should stop."""
        batch, self.pending = self.pending, []
        writing = asyncio.ensure_future(off_loop(self._write, batch, changes))
        try:
            return await asyncio.shield(writing)
        finally:
            # Also at shutdown, this batch is stored before the lease is given up.
            await asyncio.wait([writing])

    @transaction.atomic
    def _write(self, batch: list[Any], changes: dict[str, Any]) -> bool:
        if not leases.renew(self._job, self._holder):
            return False
        self._held.update(**self.store(batch), **changes)
        return self._held.filter(stop_asked=False, owner__is_active=True).exists()
