"""The real server, in a process of its own."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import httpx2

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, str(ROOT / "manage.py")]


def environment(**variables):
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "PLAYGROUND_"))
    }
    return inherited | {name: str(value) for name, value in variables.items()}


def command(*arguments, stdin=None, **variables):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=environment(**variables),
        timeout=60,
    )


class Server:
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

    def database(self):
        return sqlite3.connect(self.folder / "data" / "playground.sqlite3", isolation_level=None)

    def forget_log(self):
        self._log.write_text("")

    def client(self, signed_in=True):
        client = httpx2.Client(base_url=self.url, follow_redirects=True, trust_env=False, timeout=30)
        if signed_in:
            client.headers["X-CSRFToken"] = re.search(r'"X-CSRFToken": "(\w+)"', client.get(self.link).text)[
                1
            ]
        return client
