"""The table of transitions, and what happens to runs when the machinery under them fails."""

import signal
from contextlib import closing

import pytest

from tests.person import Person, eventually, frames_until
from tests.standin import HOLD, says

# Python imports this as the server starts. The function fails on the calls whose numbers are given.
SABOTAGE = """
import importlib, itertools, threading, time, sys

def sabotage():
    while not hasattr(module := sys.modules.get({module!r}), {name!r}):
        time.sleep(0.01)
    real, count = getattr(module, {name!r}), itertools.count(1)
    def failing(*arguments):
        if next(count) not in {calls!r}:
            return real(*arguments)
        if {after!r}:
            real(*arguments)
        raise RuntimeError("sabotaged")
    setattr(module, {name!r}, failing)

threading.Thread(target=sabotage, daemon=True).start()
"""


@pytest.fixture
def failing_server(start_server, tmp_path):
    def start(module, name, calls, after=False):
        code = SABOTAGE.format(module=f"playground.apps.runs.{module}", name=name, calls=calls, after=after)
        (tmp_path / "sitecustomize.py").write_text(code)
        return start_server(PYTHONPATH=str(tmp_path))

    return start


@pytest.mark.parametrize("after_storing", [False, True])
def test_a_crash_of_the_writer_neither_hangs_nor_loses_a_run(failing_server, stand_in, after_storing):
    server = failing_server("writer", "_store_each", (1, 3), after_storing)
    owner = Person(server)
    stand_in.will(says("Before", HOLD, " and after"), says("Again"))
    session = owner.new_session(provider=owner.add_provider(stand_in.url), endpoint="chat")
    first = owner.start(session)
    eventually(lambda: "crashed, and is started again" in server.log)
    stand_in.released.set()
    owner.wait(session, "complete")
    owner.run(session, after=first)
    [kept], [_next] = (run["rounds"] for run in owner.export(session)["runs"])
    assert (kept["reply"].count("Before"), kept["reply"].count(" and after")) == (1, 1)
    assert sum(length for length, _ms in kept["timings"]) == len(kept["reply"])
    server.forget_log()


def test_a_crash_while_a_run_is_being_closed_still_ends_it(failing_server):
    server = failing_server("driver", "index_of", (1,))
    owner = Person(server)
    session = owner.new_session()
    with owner.watch(session) as watching:
        owner.start(session)
        assert "fault in the playground" in frames_until(watching, "status error")
    assert len(owner.export(session)["runs"][0]["rounds"]) == 2
    server.forget_log()


def test_an_abandoned_run_that_cannot_be_read_keeps_no_other_running(start_server):
    server = start_server()
    owner = Person(server)
    broken, sound = owner.new_session(), owner.new_session()
    run_id = owner.run(broken)
    owner.run(sound)
    with closing(server.database()) as database:
        database.execute("UPDATE runs_storedround SET record_json = '[]' WHERE run_id = ?", [run_id])
        database.execute("UPDATE runs_run SET status = 'running'")
        server.restart(signal.SIGKILL)
        assert database.execute("SELECT status FROM runs_run").fetchall() == [("interrupted",)] * 2
    server.forget_log()


def test_a_finished_run_can_be_neither_retried_answered_nor_stopped(owner):
    session = owner.new_session()
    run_id = owner.run(session)
    assert "already moved on" in owner.post(f"/runs/{run_id}/retry/", expect=422).text
    assert "already moved on" in owner.post(f"/runs/{run_id}/play/", expect=422, text="Hi").text
    owner.post(f"{session}stop/")
    assert owner.status(session) == "complete"
