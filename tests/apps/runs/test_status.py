"""The table of transitions, and what happens to runs when the machinery under them fails."""

import itertools
import signal
from contextlib import closing

import pytest

from playground.apps.runs import driver, writer
from tests.person import Person, eventually, frames_until
from tests.standin import HOLD, says


@pytest.fixture
def sabotage(monkeypatch):
    def make_fail(module, name, calls, after=False):
        """The function fails on the calls whose numbers are given, before or after it has done its work."""
        real, count = getattr(module, name), itertools.count(1)

        def failing(*arguments):
            if next(count) not in calls:
                return real(*arguments)
            if after:
                real(*arguments)
            raise RuntimeError("sabotaged")

        monkeypatch.setattr(module, name, failing)

    return make_fail


@pytest.mark.parametrize("after_storing", [False, True])
def test_a_crash_of_the_writer_neither_hangs_nor_loses_a_run(
    server, owner, sabotage, stand_in, after_storing
):
    sabotage(writer, "_store_each", (1, 3), after_storing)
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


def test_a_crash_while_a_run_is_being_closed_still_ends_it(server, owner, sabotage):
    sabotage(driver, "round_row", (2,))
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
