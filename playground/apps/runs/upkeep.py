"""Background work that keeps the database small: packing finished rounds, and erasing leftovers."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from itertools import chain

from channels.db import database_sync_to_async
from django.conf import settings
from django.db import DatabaseError, InterfaceError
from django.utils import timezone

from playground.apps.runs.storage import disk
from playground.apps.runs.storage.erasing import erase, leftovers
from playground.apps.runs.storage.packing import pack_rounds, pack_runs
from playground.apps.runs.writer import INTERVAL_SECONDS, Writer

_PASS_SECONDS = 60


async def keep_packing(writer: Writer) -> None:
    """A step at a time on the writer's thread, so that no run waits for more than one."""
    while True:
        with suppress(TimeoutError):
            # Not wait_for, which on Python 3.11 loses a cancellation that comes with the event.
            async with asyncio.timeout(_PASS_SECONDS):
                await writer.finished_round.wait()
        # Many rounds at once cost little more than one.
        await asyncio.sleep(INTERVAL_SECONDS)
        writer.finished_round.clear()
        # Loose rounds read just as well, and the writer is the one to report a database that fails.
        with suppress(DatabaseError, InterfaceError):
            steps = chain(pack_rounds(), pack_runs())
            while await writer.in_turn(next, steps, 0):
                pass


async def keep_erasing(writer: Writer) -> None:
    # Alone with its database, a process knows that whatever was begun before it started is abandoned.
    since = datetime.fromtimestamp(0, UTC) if settings.SEVERAL_PROCESSES else timezone.now()
    while True:
        with suppress(DatabaseError, InterfaceError):
            await writer.in_turn(disk.renew_reserve)
            if await writer.in_turn(leftovers(since).exists):
                await database_sync_to_async(erase, thread_sensitive=False)(leftovers(since))
        await asyncio.sleep(_PASS_SECONDS)
