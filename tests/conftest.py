import shutil
import subprocess
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings

from tests.person import Person
from tests.server import Server
from tests.shared import program
from tests.standin import StandIn

NODE_FOLDER = Path(__file__).parent / "node"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture
def stand_in():
    with closing(StandIn()) as provider:
        yield provider


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared, so a test makes its own session in it."""
    running = Server(tmp_path_factory.mktemp("server"))
    yield running
    running.stop()
    assert running.log == ""


@pytest.fixture
def start_server(tmp_path):
    """For a test that restarts a server, or needs one with other variables."""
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
    if not installed.exists():
        # Installed aside and moved in whole, since test workers may get here together.
        with TemporaryDirectory(dir=NODE_FOLDER) as folder:
            for name in ("package.json", "package-lock.json"):
                shutil.copy(NODE_FOLDER / name, folder)
            install = [program("npm"), "ci", "--no-audit", "--no-fund"]
            subprocess.run(install, cwd=folder, check=True, timeout=300)
            with suppress(OSError):
                Path(folder, "node_modules").rename(installed)
    return installed
