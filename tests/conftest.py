from contextlib import closing

import pytest
from hypothesis import settings

from tests.person import Person
from tests.server import Server
from tests.standin import StandIn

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
