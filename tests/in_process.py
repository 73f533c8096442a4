"""The whole application on a thread of the tests' own process, with its real hub and a real port.

It starts in milliseconds, and a test can read its rows with the ORM and patch its modules and settings.
"""

import asyncio
import io
import logging
import socket
import sqlite3
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

import uvicorn
from django.core.cache import cache
from django.db import connection

from playground.apps.accounts.links import link_for, the_owner
from playground.config import folder
from tests.server import Reachable


class EmptyDatabase:
    """Migrates once, and then puts that state back as often as it is asked to."""

    def __init__(self):
        from playground.cli.installation import migrate

        aside(migrate)
        self._copy = sqlite3.connect(":memory:")
        with closing(self._connect()) as database:
            database.backup(self._copy)

    def _connect(self):
        return sqlite3.connect(folder.data_folder() / folder.DATABASE, timeout=20)

    def restore(self):
        with closing(self._connect()) as database:
            database.execute("PRAGMA synchronous=OFF")
            # As in a real installation, no id is given twice: the process may remember things by id.
            last_ids = database.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
            self._copy.backup(database)
            with database:
                database.execute("DELETE FROM sqlite_sequence")
                database.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", last_ids)
        cache.clear()


def aside(work):
    """Django refuses queries on a thread that has an event loop, as a browser test's has."""

    def and_close():
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        return pool.submit(and_close).result()


class _Uvicorn(uvicorn.Server):
    """Starts and stops without the pauses that uvicorn makes for its clients' sake."""

    def __init__(self, config):
        super().__init__(config)
        self.listening, self.told_to_stop = Future(), Future()

    def run(self, sockets):
        try:
            super().run(sockets)
        finally:
            if not self.listening.done():
                self.listening.set_result(False)

    async def main_loop(self):
        self.listening.set_result(True)
        await asyncio.wrap_future(self.told_to_stop)

    async def shutdown(self, sockets):
        for listener in self.servers:
            listener.close()
        while self.server_state.connections or self.server_state.tasks:
            for client in list(self.server_state.connections):
                client.transport.abort()
            await asyncio.sleep(0.001)
        await self.lifespan.shutdown()


class InProcessServer(Reachable):
    def __init__(self):
        self.folder, self.port = folder.data_folder().parent, 0
        self._log = io.StringIO()
        self._handler = next(handler for handler in logging.root.handlers if handler.name == "stderr")
        self.start()

    def start(self):
        from playground.config.asgi import application

        self._stderr = self._handler.setStream(self._log)
        listener = socket.create_server(("127.0.0.1", self.port), backlog=2048)
        self.port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.link = self.url + aside(lambda: link_for(the_owner(), once=False))
        self._uvicorn = _Uvicorn(
            uvicorn.Config(
                application, lifespan="on", log_config=None, access_log=False, ws_per_message_deflate=False
            )
        )
        self._thread = threading.Thread(target=self._uvicorn.run, args=[[listener]], daemon=True)
        self._thread.start()
        assert self._uvicorn.listening.result(60), self.log

    def stop(self):
        if self._thread.is_alive():
            self._uvicorn.told_to_stop.set_result(None)
            self._thread.join(60)
            self._handler.setStream(self._stderr)
            assert not self._thread.is_alive(), "The server did not stop"

    @property
    def log(self):
        return self._log.getvalue()

    def forget_log(self):
        self._log.seek(0)
        self._log.truncate()
