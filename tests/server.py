"""The fc-playground command, and the server in a process of its own."""

import asyncio
import io
import os
import re
import signal
import sqlite3
import ssl
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from unittest import mock

import httpx2

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, str(ROOT / "manage.py")]
# It trusts nobody. By default each client would spend 20 ms loading certificates, for plain HTTP.
_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
# These use no database, so they need no Django settings of their own.
_STATELESS = {"assemble", "check-provider", "convert", "doctor", "run", "trial"}


def environment(**variables):
    inherited = {
        name: value
        for name, value in os.environ.items()
        # Without cached bytecode, every start takes twice as long.
        if not name.startswith(("OPENAI_", "PLAYGROUND_", "DJANGO_", "PYTHONDONTWRITEBYTECODE"))
    }
    return inherited | {name: str(value) for name, value in variables.items()}


def command(*arguments, stdin=None, **variables):
    """Runs it in this process where that comes to the same, which saves a second."""
    are_ours = all(name.startswith(("OPENAI_", "PLAYGROUND_")) for name in variables)
    run = _in_process if arguments[0] in _STATELESS and are_ours and not _has_event_loop() else as_process
    return run(*arguments, stdin=stdin, **variables)


def as_process(*arguments, stdin=None, **variables):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=environment(**variables),
        timeout=60,
    )


def _has_event_loop():
    with suppress(RuntimeError):
        return bool(asyncio.get_running_loop())
    return False


def _in_process(*arguments, stdin, **variables):
    from playground.cli.main import main

    argv = ["fc-playground", *map(str, arguments)]
    streams = {
        name: io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", write_through=True)
        for name, text in (("stdin", stdin or ""), ("stdout", ""), ("stderr", ""))
    }
    streams["stderr"].reconfigure(errors="backslashreplace")
    with (
        mock.patch.dict(os.environ, {name: str(value) for name, value in variables.items()}),
        mock.patch.multiple(sys, argv=argv, **streams),
    ):
        try:
            code = main()
        except SystemExit as leaving:
            code = leaving.code
    printed = (streams[name].buffer.getvalue().decode() for name in ("stdout", "stderr"))
    return subprocess.CompletedProcess(argv, code, *printed)


class Reachable:
    """What tests do with a server, wherever it runs. It has a `url`, a sign-in `link` and a `folder`."""

    def database(self):
        return sqlite3.connect(self.folder / "data" / "playground.sqlite3", isolation_level=None)

    def client(self, signed_in=True):
        client = httpx2.Client(
            base_url=self.url, follow_redirects=True, trust_env=False, timeout=30, verify=_TLS
        )
        if signed_in:
            client.headers["X-CSRFToken"] = re.search(r'"X-CSRFToken": "(\w+)"', client.get(self.link).text)[
                1
            ]
        return client


class Server(Reachable):
    def __init__(self, folder, port=0, **variables):
        self.folder, self.variables, self.port = Path(folder), variables, port
        self.folder.mkdir(exist_ok=True)
        self._log = self.folder / "stderr.log"
        self.start()

    def start(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*COMMAND, "serve", "--no-browser", "--port", str(self.port)],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=environment(PLAYGROUND_DATA_DIR=self.folder / "data", **self.variables),
            )
        found = next(
            filter(None, (re.search(r"(https?://[^/]+:(\d+))\S+", line) for line in self.process.stdout)),
            None,
        )
        assert found, self.log
        self.link, self.url, self.port = found[0], found[1], int(found[2])

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.wait(30)
        self.process.stdout.close()

    def restart(self, how=signal.SIGTERM):
        self.stop(how)
        self.start()

    @property
    def log(self):
        return self._log.read_text()

    def forget_log(self):
        self._log.write_text("")
