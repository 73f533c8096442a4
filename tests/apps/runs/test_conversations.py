"""A session's conversations leave one another alone, and a run goes on with what the person chose."""

import re

import pytest

from playground.apps.runs.models import Run
from tests.person import eventually, frames_until, words
from tests.standin import HOLD, calls, says


def status(run_id):
    return Run.objects.get(pk=run_id).status


@pytest.fixture
def asking(owner):
    session = owner.new_session()
    owner.edit_tool(session, source="ask")
    return session


def test_a_run_waits_on_whatever_happens_in_other_conversations_and_branches(owner, asking):
    waiting = owner.run(asking, until="waiting")
    owner.run(asking, "Hello")
    branch = owner.run(asking, again=waiting, until="waiting")
    owner.post(f"{asking}stop/?run={branch}")
    assert (status(waiting), status(branch)) == ("waiting", "stopped")
    owner.post(f"/runs/{waiting}/0/answer/", **{"slot-0": "sunny", "slot-1": "rain"})
    eventually(lambda: status(waiting) == "complete")


def test_going_on_after_a_waiting_pair_stops_both_sides(owner, asking):
    beside = owner.start(asking, both=1)
    lead = Run.objects.get(pk=beside).beside_id
    eventually(lambda: (status(lead), status(beside)) == ("waiting", "waiting"))
    owner.run(asking, "Never mind", after=lead)
    assert (status(lead), status(beside)) == ("stopped", "stopped")


def test_only_a_run_in_the_same_conversation_is_in_the_way_and_stop_leaves_the_others(owner, stand_in):
    stand_in.will(says("One", HOLD), says("Two", HOLD))
    session = owner.new_session(provider=owner.add_provider(stand_in.url), endpoint="chat")
    first = owner.start(session, tab="a")
    for fields in ({"after": first, "tab": "b"}, {"again": first, "tab": "b"}, {"tab": "a"}):
        assert "in this conversation" in owner.post(f"{session}run/", expect=422, message="Hi", **fields).text
    second = owner.start(session, tab="b")
    owner.post(f"{session}stop/?run={second}")
    eventually(lambda: status(second) == "stopped")
    stand_in.released.set()
    eventually(lambda: status(first) == "complete")


def test_a_tab_stays_with_its_conversation_also_when_it_connects_again(owner):
    session = owner.new_session()
    root = owner.run(session, "Root")
    own = owner.run(session, "Own", after=root)
    other = owner.run(session, "Other", after=root, tab="b")
    page = f"?last={own}&newest={other}&tab=a"
    owner.run(session, again=other, tab="b")
    owner.run(session, "Elsewhere", tab="b")
    with owner.watch(session, query=page) as watching:
        shown = frames_until(watching, "#controls")
    assert re.findall(r'id="turn-(\d+)"', shown) == [str(root), str(own)]


@pytest.mark.parametrize("how", ["imported", "deleted"])
def test_a_waiting_run_without_its_provider_goes_on_with_the_one_chosen(owner, stand_in, asking, how):
    stand_in.will(calls(("get_weather", '{"city": "Oslo"}')), says("Done"))
    owner.save(asking, provider=(gone := owner.add_provider(stand_in.url)), endpoint="chat")
    owner.run(session := asking, "Weather in Oslo?", until="waiting")
    if how == "imported":
        session = owner.import_file(owner.export(asking))
    [run_id] = owner.run_ids(session)
    answer = f"/runs/{run_id}/0/answer/"
    if how == "deleted":
        owner.post(f"/providers/{gone}/delete/")
        assert "Choose another" in owner.post(answer, expect=422, **{"slot-0": "sleet"}).text
    owner.save(session, provider="simulator", model="simulator", instructions="Not this run's")
    owner.post(answer, **{"slot-0": "sleet"})
    owner.wait(session, "complete")
    assert "Stand-in → Simulator · simulator" in owner.reads(session)
    assert "Not this run's" not in owner.export(session)["runs"][0]["rounds"][1]["request"]
    assert len(stand_in.seen) == 1


def test_compare_pairs_a_run_with_its_branch_and_shows_a_late_difference(owner):
    session, filler = owner.new_session(), "x" * 5000
    owner.edit_tool(session, mock_format="text", mock=f"{filler}<cold>{filler}")
    first = owner.run(session, "Weather in Lima?")
    owner.run(session, "Unrelated")
    branch = owner.run(session, again=first, position=0, slot=0, edited=f"{filler}<warm>{filler}")
    for shown, other in ((first, branch), (branch, first)):
        assert f"?run={shown}&amp;run={other}" in owner.get(f"{session}?run={shown}").text
    page = owner.get(f"/compare/?run={first}&run={branch}").text
    assert re.findall("<mark>(.*?)</mark>", page) == ["cold", "warm"]
    assert "Calls and results differ" in words(page)


def test_a_search_by_name_leads_to_every_session_that_matches(owner):
    for number in range(33):
        owner.post(f"{owner.new_session()}rename/", title=f"Billing {number}")
    assert "Show all 33 sessions" in owner.reads("/sessions/?q=billing")
    pages = "".join(owner.reads(f"/sessions/?q=billing&named=1&start={start}") for start in (0, 30))
    assert len(set(re.findall(r"Billing \d+", pages))) == 33
