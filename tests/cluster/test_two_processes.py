import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import ConnectionClosed

from tests.many_runs import many_runs
from tests.person import Person, eventually, frames_until
from tests.server import command
from tests.standin import HOLD, calls, says


@pytest.fixture
def here(pair):
    return Person(pair[0])


@pytest.fixture
def there(here, pair):
    return here.on(pair[1])


@pytest.fixture
def session(here, stand_in):
    return here.new_session(provider=here.add_provider(stand_in.url), endpoint="chat")


def test_a_run_is_watched_and_stopped_from_the_other_process(here, there, session, stand_in):
    stand_in.will(calls(("get_weather", '{"city": "Oslo"}')), says("So far", HOLD))
    with there.watch(session) as socket:
        here.start(session)
        assert "cloudy" in frames_until(socket, "So far")
        there.post(f"{session}stop/")
        frames_until(socket, "status stopped")
    assert stand_in.hung_up.wait(5)


def test_an_action_that_reaches_both_processes_is_done_once(here, there):
    def create(person):
        return person.post("/sessions/new/", starter="weather", once="a").url.path

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(create, [here, there] * 3))) == 1


def test_a_large_job_is_followed_from_the_other_process(here, there):
    content = many_runs(here, 600)
    with ThreadPoolExecutor() as pool:
        importing = pool.submit(here.import_file, content)
        eventually(lambda: there.get("/progress/?of=/sessions/import/").status_code == 200)
        session = importing.result()
    copy = there.post(f"{session}duplicate/").headers["HX-Redirect"]
    here.post(f"{session}delete/")
    here.post(f"{session}destroy/")
    assert len(here.export(copy)["runs"]) == 600


def test_results_approvals_and_the_simulators_state_cross_processes(here, there):
    session = here.new_session(state="chain")
    here.edit_tool(session, source="ask")
    with here.watch(session) as socket:
        first = here.run(session, "Weather in Oslo?", until="waiting")
        there.post(f"/runs/{first}/0/answer/", **{"slot-0": "sleet"})
        here.post(f"/runs/{first}/0/answer/", expect=422, **{"slot-0": "twice"})
        assert "sleet" in frames_until(socket, "status complete")
    there.edit_tool(session, source="mock", confirm=1)
    second = there.run(session, "And Lima?", after=first, until="waiting")
    here.post(f"/runs/{second}/0/answer/", **{"slot-0": '{"city": "Cusco"}', "verdict-0": "approve"})
    there.wait(session, "complete")
    last = here.export(session)["runs"][1]["rounds"][1]
    assert ("previous_response_id" in last["request"], "Cusco" in last["request"]) == (True, True)


def test_one_allowance_holds_across_processes(here, pair, stand_in):
    stand_in.will(*[says(HOLD)] * 6)
    offered = here.add_provider(
        stand_in.url, offered="on", offered_models="small", daily_tokens=3000, most_output_tokens=1000
    )
    member = here.bring_in()
    sessions = [member.new_session("", provider=offered, model="small", endpoint="chat") for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda index: member.on(pair[index % 2]).start(sessions[index]), range(6)))
    eventually(lambda: sorted(map(member.status, sessions)) == ["error"] * 4 + ["running"] * 2)


def test_a_starting_process_leaves_live_runs_alone_and_a_dead_ones_are_interrupted(
    here, there, session, stand_in, pair
):
    stand_in.will(says("Kept", HOLD), says("Again"))
    run_id = here.start(session)
    pair[1].restart(signal.SIGKILL)
    with there.watch(session) as socket:
        frames_until(socket, "Kept")
        assert there.status(session) == "running"
        pair[0].restart(signal.SIGKILL)
        frames_until(socket, "status interrupted")
    assert "Kept" in there.get(session).text
    there.post(f"/runs/{run_id}/retry/")
    there.wait(session, "complete")


def test_without_redis_runs_are_still_watched_and_stopped_and_it_is_used_again_when_back(
    here, there, session, stand_in, redis, pair
):
    stand_in.will(says("No Redis", HOLD))
    link, link_id = here.share(session, live=1)
    with Person(pair[1], signed_in=False).watch(link) as socket:
        redis.stop()
        try:
            here.start(session)
            frames_until(socket, "No Redis")
            there.post(f"{session}stop/")
            frames_until(socket, "status stopped")
            here.post(f"/links/{link_id}/revoke/")
        finally:
            redis.start()
        with pytest.raises(ConnectionClosed):
            frames_until(socket, "never")


def test_a_run_outlasts_a_restart_of_postgresql_and_loses_nothing(here, there, session, stand_in, postgres):
    answer = says("Before", HOLD, " and after")
    stand_in.will(answer)
    with here.watch(session) as socket:
        here.start(session)
        frames_until(socket, "Before")
        postgres.stop()
        try:
            stand_in.released.set()
            frames_until(socket, "after")
        finally:
            postgres.start()
        frames_until(socket, "status complete")
    eventually(lambda: there.get(session).is_success)
    assert there.export(session)["runs"][0]["rounds"][0]["reply"] == "".join(
        piece for piece in answer.pieces if piece is not HOLD
    )


def test_everything_moves_from_sqlite_to_postgresql(start_server, postgres, stand_in, tmp_path):
    server = start_server()
    owner = Person(server)
    session, provider = owner.new_session(), owner.add_provider(stand_in.url, key="sk-moved-along-1")
    # Long enough to be searched as a piece.
    owner.run(session, "東京の天気は？" + " Thanks." * 200, both=1)
    link, _id = owner.share(session)
    before = owner.export(session)
    server.stop()
    data, dump, url = server.folder / "data", tmp_path / "all.jsonl", postgres.new_database()
    assert (
        command(
            "dumpdata",
            "--all",
            "-e",
            "contenttypes",
            "-e",
            "auth",
            "--format",
            "jsonl",
            "-o",
            dump,
            PLAYGROUND_DATA_DIR=data,
        ).returncode
        == 0
    )
    for step in (["migrate"], ["loaddata", dump]):
        assert command(*step, PLAYGROUND_DATA_DIR=data, PLAYGROUND_DATABASE_URL=url).stderr == ""
    server.variables["PLAYGROUND_DATABASE_URL"] = url
    server.start()
    assert (owner.export(session), owner.get(link).status_code) == (before, 200)
    assert "2 models" in owner.post(f"/providers/{provider}/test/").text
    assert stand_in.seen[-1].headers["authorization"] == "Bearer sk-moved-along-1"
    owner.run(owner.new_session())
    assert len(re.findall('name="run"', owner.get("/sessions/?q=東").text)) == 2
