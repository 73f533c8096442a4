"""Nudges between server processes, over Redis. Nothing depends on one arriving: they only save waiting."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playground.apps.runs.leases import THIS_PROCESS
from playground.core.jsontext import Json

_CHECK_SECONDS = 2
_MOST_WAITING = 1000

logger = logging.getLogger(__name__)


class Bus:
    def __init__(self, url: str, group: str, receive: Callable[[Json], None]) -> None:
        """Installations that share a Redis differ in `group`: pub/sub ignores database numbers."""
        self._url, self._group, self._receive = url, group, receive
        self._outbox: asyncio.Queue[Json] = asyncio.Queue(_MOST_WAITING)
        self._connected: bool | None = None

    def send(self, message: Json) -> None:
        with suppress(asyncio.QueueFull):
            self._outbox.put_nowait(message)

    async def serve(self) -> None:
        from channels_redis.pubsub import RedisPubSubChannelLayer

        while True:
            layer = RedisPubSubChannelLayer(hosts=[self._url])
            try:
                await self._relay(layer)
            except Exception as error:
                if self._connected is not False:
                    logger.warning(
                        "Redis cannot be reached (%s). Polling the database instead.", type(error).__name__
                    )
                self._connected = False
            finally:
                with suppress(Exception):
                    await asyncio.wait_for(layer.flush(), _CHECK_SECONDS)
            await asyncio.sleep(_CHECK_SECONDS)

    async def _relay(self, layer: Any) -> None:
        channel = await layer.new_channel()
        await layer.group_add(self._group, channel)
        self._connected = True
        # Whatever was said meanwhile is lost, and may have been a revocation.
        self._receive({"kind": "recheck"})
        # An old Stop would hit a newer run.
        self._outbox = asyncio.Queue(_MOST_WAITING)
        self.send({"kind": "recheck"})
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._speak(layer))
            while True:
                # A process hears its own pings, so silence means that its subscription is gone.
                message = await asyncio.wait_for(layer.receive(channel), 3 * _CHECK_SECONDS)
                if message["from"] != THIS_PROCESS and "kind" in message:
                    self._receive(message)

    async def _speak(self, layer: Any) -> None:
        while True:
            message: Json = {}
            with suppress(TimeoutError):
                message = await asyncio.wait_for(self._outbox.get(), _CHECK_SECONDS)
            await layer.group_send(self._group, {**message, "from": THIS_PROCESS})
