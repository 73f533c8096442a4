"""The outcomes that docs/deploying.md promises. Those that need two processes are in tests/cluster."""

import random
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx2
import psutil
import pytest

from playground.core import limits
from tests.person import Person, eventually, frames_until
from tests.standin import HOLD, Answer, calls, chunk, says


def test_kill_at_random_moments_loses_no_finished_round_or_acknowledged_edit(start_server, stand_in):
    server, chance = start_server(), random.Random(7)
    owner = Person(server)
    provider = owner.add_provider(stand_in.url)
    for _ in range(3):
        sent, acknowledged = [], [""]

        def words(sent=sent):
            for number in range(500):
                time.sleep(0.01)
                sent.append(time.monotonic())
                yield chunk({"content": f"{number} "})

        stand_in.answers[:] = [calls(("get_weather", '{"city": "Oslo"}')), Answer(words())]
        session = owner.new_session(provider=provider, endpoint="chat")
        owner.start(session)
        eventually(lambda sent=sent: sent)
        killed_at = time.monotonic() + (delay := chance.uniform(0.05, 2))
        threading.Timer(delay, server.process.kill).start()
        with suppress(httpx2.TransportError):
            while True:
                owner.save(session, instructions=(text := f"edit {len(acknowledged)}"))
                acknowledged.append(text)
        server.restart(signal.SIGKILL)

        file = owner.export(session)
        [run] = file["runs"]
        assert file["setup"]["instructions"] in (acknowledged[-1], f"edit {len(acknowledged)}")
        assert (run["status"], "cloudy" in run["rounds"][0]["record"]["calls"][0]["result"]) == (
            "interrupted",
            True,
        )
        kept = sum(filed["reply"].count("data:") for filed in run["rounds"][1:])
        assert kept >= sum(at < killed_at - 1 for at in sent)


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux")
def test_on_a_full_disk_the_user_is_told_and_the_run_is_stored_when_there_is_room(start_server, stand_in):
    stand_in.will(says("Before", HOLD, " and after"))
    server = start_server()
    owner, process = Person(server), psutil.Process(server.process.pid)
    session = owner.new_session(provider=owner.add_provider(stand_in.url), endpoint="chat")
    with owner.watch(session) as watching:
        owner.start(session)
        frames_until(watching, "Before")
        process.rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))
        stand_in.released.set()
        assert (
            "disk is full"
            in owner.post(f"{session}save/", expect=503, overwrite=1, instructions="No room").text
        )
        assert "could not be stored" in frames_until(watching, "status error")
        process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
    owner.wait(session, "error")
    assert "Before and after" in owner.get(session).text
    server.forget_log()


def test_a_viewer_that_stops_reading_holds_nobody_up_and_catches_up(owner, stand_in):
    stand_in.will(says(*["x" * 20_000] * 400, "the end"))
    session = owner.new_session(provider=owner.add_provider(stand_in.url), endpoint="chat")
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", owner.server.port))
    with owner.watch(session, sock=narrow, max_queue=1) as asleep, owner.watch(session) as awake:
        owner.start(session)
        frames_until(awake, "status complete")
        assert "the end" in frames_until(asleep, "status complete")


def test_clicks_that_arrive_together_start_one_run(owner):
    session = owner.new_session()
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(
                lambda _: owner.http.post(f"{session}run/", data={"message": "Hello", "once": "a"}), range(4)
            )
        )
    assert len(owner.run_ids(session)) == 1


def test_a_program_that_sends_no_token_cannot_start_a_run_that_is_going(owner, stand_in):
    stand_in.will(*[says(HOLD)] * 4)
    session = owner.new_session(provider=owner.add_provider(stand_in.url), endpoint="chat")
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(lambda _: owner.http.post(f"{session}run/", data={"message": "Hello"}), range(4))
    assert sorted(answer.status_code for answer in answers) == [200, 422, 422, 422]
    assert len(owner.run_ids(session)) == 1


def test_past_the_limit_of_runs_the_next_is_refused(start_server, stand_in):
    stand_in.will(*[says(HOLD)] * limits.MOST_ACTIVE_RUNS)
    owner = Person(start_server())
    setup = {
        "provider": owner.add_provider(stand_in.url),
        "endpoint": "chat",
        "overwrite": 1,
        "message": "Hi",
    }
    sessions = [
        owner.http.post("/sessions/new/", follow_redirects=False).headers["location"]
        for _ in range(limits.MOST_ACTIVE_RUNS + 1)
    ]
    for session in sessions[:-1]:
        owner.post(f"{session}run/", **setup)
    assert (
        f"already has {limits.MOST_ACTIVE_RUNS} runs"
        in owner.post(f"{sessions[-1]}run/", expect=422, **setup).text
    )


def test_a_run_with_a_round_that_cannot_be_stored_is_not_called_complete(server, owner, stand_in):
    stand_in.will(says("Before", HOLD, " and after"))
    session = owner.new_session(provider=owner.add_provider(stand_in.url), endpoint="chat")
    with closing(server.database()) as database, owner.watch(session) as watching:
        database.execute(
            "CREATE TRIGGER refuse BEFORE INSERT ON runs_storedround BEGIN SELECT RAISE(ABORT, 'no'); END"
        )
        owner.start(session)
        eventually(lambda: "could not be stored" in server.log)
        database.execute("DROP TRIGGER refuse")
        stand_in.released.set()
        assert "fault in the playground" in frames_until(watching, "status error")
    owner.wait(session, "error")
    server.forget_log()


def test_a_run_that_was_given_up_for_dead_calls_no_tool_with_effects(owner, server, stand_in):
    reply = calls(("get_weather", '{"city": "Oslo"}'))
    stand_in.will(Answer([chunk({"content": "Looking"}), HOLD, *reply.pieces]))
    session = owner.new_session(provider=owner.add_provider(stand_in.url), endpoint="chat")
    owner.edit_tool(session, source="http", http_url=stand_in.root)
    with closing(server.database()) as database, owner.watch(session) as watching:
        run_id = owner.start(session)
        frames_until(watching, "Looking")
        database.execute("UPDATE runs_run SET holder = '', status = 'interrupted' WHERE id = ?", [run_id])
        stand_in.released.set()
        frames_until(watching, "could not be stored")
    assert len(stand_in.seen) == 1


def test_endless_whitespace_is_counted_and_not_drawn(owner):
    session = owner.new_session(fault="endless-whitespace")
    owner.run(session, until="truncated")
    page = owner.get(session).text
    assert ("whitespace characters follow" in page, "\n   " * 50 in page) == (True, False)
