"""Real PostgreSQL and Redis, started for these tests alone."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.person import eventually
from tests.server import Server
from tests.shared import program


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self):
        self._bin = (
            Path(program("initdb", *map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb"))))
            .resolve()
            .parent
        )
        self.port, self.folder = free_port(), Path(tempfile.mkdtemp())
        # It refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "-D", self.folder, "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()

    def _run(self, name, *arguments):
        subprocess.run(
            [self._bin / name, *map(str, arguments)],
            user=self._user,
            cwd=self.folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )

    def start(self):
        self._run(
            "pg_ctl",
            "start",
            "-D",
            self.folder,
            "-l",
            "log",
            "-o",
            f"-h 127.0.0.1 -p {self.port} -k {self.folder} -F",
        )

    def stop(self):
        self._run("pg_ctl", "stop", "-D", self.folder, "-m", "fast")

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        self._run("createdb", "-h", "127.0.0.1", "-p", self.port, "-U", "test", name)
        return f"postgresql://test@127.0.0.1:{self.port}/{name}"


class Redis:
    def __init__(self):
        self._program, self.port = program("redis-server"), free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.start()

    def start(self):
        self._process = subprocess.Popen(
            [self._program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""],
            stdout=subprocess.DEVNULL,
        )
        eventually(lambda: is_listening(self.port))

    def stop(self):
        self._process.terminate()
        self._process.wait()


@pytest.fixture(scope="module")
def postgres():
    running = Postgres()
    yield running
    running.stop()
    shutil.rmtree(running.folder)


@pytest.fixture(scope="module")
def redis():
    running = Redis()
    yield running
    running.stop()


@pytest.fixture(scope="module")
def pair(postgres, redis, tmp_path_factory):
    """Two processes with one database, one Redis and the same keys."""
    folder = tmp_path_factory.mktemp("pair")
    services = {"PLAYGROUND_DATABASE_URL": postgres.new_database(), "PLAYGROUND_REDIS_URL": redis.url}
    servers = [Server(folder, **services), Server(folder, **services)]
    yield servers
    for running in servers:
        running.stop()
    assert "Traceback" not in servers[0].log
