import gc
import json
import shutil
import subprocess
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from django.db import connection
from hypothesis import settings as hypothesis_settings

from tests.in_process import EmptyDatabase, InProcessServer
from tests.person import Person
from tests.server import Server
from tests.shared import program
from tests.standin import StandIn

NODE_FOLDER = Path(__file__).parent / "node"

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
hypothesis_settings.load_profile("seeded")


def pytest_collection_finish():
    """As the server does once it is up: what is alive now stays alive, and collections can pass it by."""
    gc.freeze()
    gc.set_threshold(10_000, 4, 4)


@pytest.fixture
def stand_in():
    with closing(StandIn()) as provider:
        yield provider


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    """In place of pytest-django's database in memory: the server's threads share a file, as in real use."""
    with django_db_blocker.unblock():
        return EmptyDatabase()


@pytest.fixture
def server(django_db_setup, django_db_blocker):
    """A new installation, served by this process. The test may use the ORM, `settings` and `monkeypatch`."""
    with django_db_blocker.unblock():
        running = InProcessServer()
        yield running
        running.stop()
        if connection.connection:
            connection.close()
    django_db_setup.restore()
    assert running.log == ""


@pytest.fixture
def start_server(tmp_path):
    """A process of its own, for a test that kills it or needs what happens as it starts. It costs seconds."""
    started = []

    def start(**variables):
        started.append(Server(tmp_path / f"server{len(started)}", **variables))
        return started[-1]

    yield start
    for running in started:
        running.stop()
        assert running.log == ""


@pytest.fixture
def owner(server):
    return Person(server)


@pytest.fixture(scope="session")
def node_modules():
    program("node")
    installed = NODE_FOLDER / "node_modules"
    wanted = json.loads((NODE_FOLDER / "package.json").read_text())["dependencies"]
    if not all((installed / name).exists() for name in wanted):
        # Installed aside and moved in whole, since test workers may get here together.
        with TemporaryDirectory(dir=NODE_FOLDER) as folder:
            for name in ("package.json", "package-lock.json"):
                shutil.copy(NODE_FOLDER / name, folder)
            install = [program("npm"), "ci", "--no-audit", "--no-fund"]
            subprocess.run(install, cwd=folder, check=True, timeout=300)
            installed.mkdir(exist_ok=True)
            # What is waited for comes last, after its own dependencies.
            for package in sorted(
                Path(folder, "node_modules").iterdir(), key=lambda path: path.name in wanted
            ):
                with suppress(OSError):
                    package.rename(installed / package.name)
    return installed
