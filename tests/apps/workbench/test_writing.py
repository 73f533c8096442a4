"""Writing and rewinding a conversation through the forms that the page posts."""

import html
import json
import re
from dataclasses import replace

import pytest

from playground.apps.runs.models import Session, StoredPiece
from playground.apps.trials.models import Trial
from playground.core import records
from tests.core.doctor.bodies import answer, call, chat, output, responses, turn
from tests.offline import offline_text
from tests.server import command
from tests.standin import calls

OSLO = '{"city":"Oslo"}'


def shown(owner, session):
    """The last run on the page, and the address of each block."""
    page = owner.get(session).text
    found = re.findall(r'id="tools-(\d+)-(\w+)-(\d+)"', page)
    after = re.search(r'name="after"\s+value="(\d*)"', page)[1]
    return after, [{"again": run, kind: number} for run, kind, number in found]


def change(owner, session, index=None, path="write/", expect=None, **fields):
    after, blocks = shown(owner, session)
    address = {} if index is None else blocks[index]
    return owner.post(f"{session}{path}", expect, after=after, **address, **fields)


def one_call(name="get_weather", arguments=OSLO, result="sleet", slot=""):
    row = {"name": name, "arguments": arguments, "result": result, "slot": slot}
    return {"edited-calls": 1, **{f"edited-call0-{key}": value for key, value in row.items()}}


def add(owner, session, role, text="", **fields):
    change(owner, session, **{"new": "end", "edited-role": role, "edited": text, **fields})


def go_on(owner, session, message=""):
    owner.run(session, message, after=shown(owner, session)[0])
    return json.loads(owner.export(session)["runs"][-1]["rounds"][0]["request"])


def opened(owner, body):
    session = owner.post("/doctor/open/", text=json.dumps(body)).headers["HX-Redirect"]
    owner.save(session, pace="instant")
    return session


def statuses(owner, session):
    return [run["status"] for run in owner.export(session)["runs"]]


def test_a_conversation_is_written_from_nothing_as_one_draft_and_sent_as_it_stands(owner):
    session = owner.new_session(endpoint="chat", instructions="")
    add(owner, session, "user", "Weather in Oslo?")
    add(owner, session, "assistant", **one_call())
    add(owner, session, "developer", "Be brief.", index=0, new="above")
    assert statuses(owner, session) == ["draft"]
    assert go_on(owner, session)["messages"] == [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "content": "Weather in Oslo?"},
        turn("call00001", name="get_weather", arguments=OSLO),
        answer("call00001", "sleet"),
    ]
    assert statuses(owner, session) == ["draft", "complete"]
    assert owner.reads(f"/sessions/?session={session.split('/')[2]}").count("Weather in Oslo?") >= 2


@pytest.mark.parametrize("state", ["replay", "chain"])
def test_several_changes_make_one_branch_which_keeps_the_exchanges_and_the_original(owner, state):
    session = owner.new_session(state=state)
    owner.run(session, "Weather in Lima?", after=owner.run(session))
    original = owner.export(session)["runs"]
    change(owner, session, 4, slot=0, edited="hail")
    change(owner, session, 1, **one_call(arguments='{"city":7}', slot=0))
    change(owner, session, 2, do="delete")
    change(owner, session, 4, do="delete")
    *kept, first, second = owner.export(session)["runs"]
    assert (kept, first["branched_from"], second["parent"]) == (original, 1, first["id"])
    for copy, source in zip((first, second), original, strict=True):
        [round_] = copy["rounds"]
        assert (round_["request"], round_["record"]["copied"]) == (source["rounds"][0]["request"], True)
    assert re.search(r"copied and edited.*would not be executed.*sleet.*Not sent yet", owner.reads(session))
    sent = go_on(owner, session)
    said = [item.get("content") or item.get("arguments") or item["output"] for item in sent["input"]]
    assert (said[1:4], said[-1], len(said)) == (['{"city":7}', "sleet", "Weather in Lima?"], "hail", 6)
    assert "previous_response_id" not in sent


@pytest.mark.parametrize(
    ("index", "fields", "kept"),
    [
        (0, {"do": "delete"}, [False, False]),
        (0, {"edited": "Weather somewhere?"}, [False, False]),
        (1, {"slot": 0, "edited": "hail"}, [True, False]),
        (2, {"edited": "It is mild."}, [True, False]),
    ],
)
def test_a_snapshot_of_a_branch_has_no_exchange_that_holds_what_was_changed(owner, index, fields, kept):
    session = owner.new_session()
    owner.run(session, "Weather in Lima? I am a quokka.")
    change(owner, session, index, **fields)
    add(owner, session, "user", "Thanks")
    link, _id = owner.share(session)
    fork = owner.post(f"{link}fork/").url.path
    file = owner.export(fork)
    rounds = [filed for run in file["runs"] for filed in run["rounds"]]
    assert [bool(filed["request"] or filed["reply"]) for filed in rounds] == kept
    offline = offline_text(owner, owner.preview(session))
    assert "copied from a branch that was not shared" in offline
    assert ("quokka" in offline + json.dumps(file)) == (index > 0)
    assert all(filed["request"] for run in owner.export(session)["runs"] for filed in run["rounds"])
    assert go_on(owner, fork)["input"][-1]["content"] == "Thanks"


def test_changes_to_a_long_draft_leave_one_search_text_and_take_none_from_a_copy(owner):
    session, long = owner.new_session(), "A wombat digs. " * 500
    add(owner, session, "user", long)
    copy = owner.post(f"{session}duplicate/").headers["HX-Redirect"]
    for text in ("first", "second", "third", "third"):
        add(owner, session, "user", text)
    change(owner, session, 4, do="delete")
    assert StoredPiece.objects.filter(text__contains="wombat").count() == 2
    assert f"{session}?run=" in owner.get("/sessions/?q=wombat+third").text
    assert f"{copy}?run=" in owner.get("/sessions/?q=wombat").text


def test_a_draft_that_was_run_is_kept_like_any_run(owner):
    session = owner.new_session()
    add(owner, session, "user", "Weather in Oslo?")
    go_on(owner, session)
    before = owner.export(session)["runs"]
    change(owner, session, 0, edited="Weather in Lima?")
    assert owner.export(session)["runs"][:2] == before
    assert statuses(owner, owner.import_file(owner.export(session))) == ["draft", "complete", "draft"]


def test_blocks_move_and_everything_can_be_deleted(owner):
    session = owner.new_session()
    owner.run(session, "Second", after=owner.run(session, "First"))
    change(owner, session, 2, do="up")
    change(owner, session, 0, do="down")
    change(owner, session, 1, do="rewind")
    assert [item["content"] for item in owner.export(session)["runs"][-1]["opening"]] == ["Second", "First"]
    change(owner, session, 0, do="delete")
    change(owner, session, 0, do="delete")
    assert (shown(owner, session)[1], statuses(owner, session)) == ([], ["complete", "complete", "draft"])
    assert "Write a message first" in change(owner, session, path="run/", expect=422).text


def test_going_on_from_changed_arguments_can_ask_the_tool_again_and_still_asks_first(owner):
    session = owner.new_session()
    owner.run(session, "Weather in Lima?")
    fields = one_call(slot=0) | {"edited-call0-rerun": "on"}
    change(owner, session, 1, do="run", **fields)
    owner.wait(session, "complete")
    [record] = owner.export(session)["runs"][1]["rounds"][0]["record"]["calls"]
    assert (record["answered_by"], "Oslo" in record["result"]) == ("mock", True)
    owner.edit_tool(session, confirm="on")
    change(owner, session, 1, do="run", **fields)
    owner.wait(session, "waiting")


def test_a_run_goes_on_from_a_round_past_the_cap(owner):
    session = owner.new_session(round_cap="1")
    owner.run(session, until="capped")
    change(owner, session, 1, path="run/")
    owner.wait(session, "complete")


def test_a_stale_or_running_conversation_is_not_changed(owner):
    session = owner.new_session()
    add(owner, session, "user", "Weather in Oslo?")
    after, [block] = shown(owner, session)
    add(owner, session, "user", "And Lima?")
    assert "another tab" in owner.post(f"{session}write/", 422, after=after, do="delete", **block).text
    owner.save(session, pace="slow")
    owner.start(session, "", after=shown(owner, session)[0])
    assert "still going" in change(owner, session, 0, do="delete", expect=422).text
    owner.post(f"{session}stop/")


def test_only_what_no_other_branch_has_asks_before_it_is_deleted(owner):
    session = owner.new_session()
    owner.run(session)
    add(owner, session, "developer", "Be brief.", index=0, new="below")
    after, blocks = shown(owner, session)
    menus = [owner.http.get(f"{session}write/", params={"after": after, **block}).text for block in blocks]
    assert ["has a copy of this text" in menu for menu in menus] == [False, True, False, False]


def test_an_imported_history_has_verdicts_and_is_sent_as_it_was_on_either_endpoint(owner):
    body = chat(
        turn("a", arguments=OSLO), answer("a"), turn("b", arguments='{"city":7}'), answer("b"), max_tokens=900
    )
    session = opened(owner, body)
    assert re.search(
        r"fits the schema a .*would not be executed b .*city.* Result sunny", owner.reads(session)
    )
    owner.run(session, "", after=shown(owner, session)[0], both=1)
    first, second = (json.loads(run["rounds"][0]["request"]) for run in owner.export(session)["runs"][1:])
    assert (first, second["max_output_tokens"]) == (body, 900)


def test_an_imported_history_is_run_from_its_middle(owner):
    later = [{"role": "assistant", "content": "Sunny."}, {"role": "user", "content": "Thanks"}]
    body = responses(call("a", arguments=OSLO), output("a"), *later, {"role": "assistant", "content": "Bye"})
    session = opened(owner, body)
    change(owner, session, 1, path="run/")
    owner.wait(session, "complete")
    sent = json.loads(owner.export(session)["runs"][1]["rounds"][0]["request"])
    assert sent == body | {"input": body["input"][:3]}


@pytest.mark.parametrize(
    ("address", "expected"), [({}, "weather"), ({"block": 0}, "weather"), ({"block": 2}, "none")]
)
def test_an_imported_history_becomes_a_trial_case_with_its_expectation(owner, address, expected):
    session = opened(
        owner, responses(call("a", arguments=OSLO), output("a"), {"role": "assistant", "content": "Sunny."})
    )
    after, _blocks = shown(owner, session)
    menu = owner.get(f"{session}write/?after={after}&again={after}&block=0").text
    owner.post(html.unescape(re.search(r'hx-post="([^"]*case[^"]*)"', menu)[1]), **address)
    [case] = Trial.objects.get().cases
    assert (case.fields["tools"], len(case.opening)) == (expected, 1 if expected == "weather" else 3)
    assert case.fields["arguments"] == (OSLO if expected == "weather" else "")


def test_a_link_and_an_offline_file_show_a_draft_without_controls(owner):
    session = owner.new_session()
    owner.run(session)
    add(owner, session, "assistant", index=1, new="below", **one_call())
    for page in owner.get(owner.share(session)[0]).text, offline_text(owner, owner.preview(session)):
        assert "sleet" in page
        assert not re.search(r'data-edit=|data-menu|data-open=|id="tools-', page)


def test_recorded_results_answer_the_same_call_again_and_a_new_call_waits(owner, stand_in):
    session = opened(owner, chat(turn("a", arguments=OSLO), answer("a", "{{city}} is wet")))
    owner.save(session, provider=owner.add_provider(stand_in.url))
    stand_in.will(calls(("weather", '{"city": "Oslo"}'), ("weather", '{"city":"Lima"}')))
    owner.run(session, "", after=shown(owner, session)[0], until="waiting")
    same, other = owner.export(session)["runs"][1]["rounds"][0]["record"]["calls"]
    assert (same["result"], other["state"]) == ("{{city}} is wet", "asking")


def test_the_command_sends_a_draft_as_it_stands(owner, tmp_path):
    session = owner.new_session()
    owner.run(session)
    change(owner, session, 1, slot=0, edited='{"conditions": "hailstones"}')
    change(owner, session, 1, do="rewind")
    owner.save(session, message="", message_typed=1)
    (tmp_path / "draft.json").write_bytes(owner.get(f"{session}export/").content)
    ran = json.loads(command("run", "--json", str(tmp_path / "draft.json")).stdout)
    assert (len(ran["rounds"]), "hailstones" in ran["text"]) == (1, True)


def test_variables_are_edited_as_they_were_typed_and_never_filled_in_imported_text(owner):
    session = opened(owner, chat(messages=[{"role": "user", "content": "About {{city}}"}]))
    row = Session.objects.filter(pk=session.split("/")[2])
    row.update(setup_json=records.dump(replace(row.get().setup, variables={"city": "Oslo"})))
    change(owner, session, 0, edited="About {{city}}!")
    add(owner, session, "user", "In {{city}}")
    after, _blocks = shown(owner, session)
    assert "In {{city}}" in owner.get(f"/runs/{after}/edit/?block=1").text
    change(owner, session, 1, edited="Near {{city}}")
    assert [each["content"] for each in go_on(owner, session)["messages"]] == ["About {{city}}!", "Near Oslo"]


def test_a_run_that_goes_while_a_page_is_drawn_is_not_found(owner, monkeypatch):
    session = owner.new_session()
    run_id = owner.run(session)
    monkeypatch.setattr("playground.apps.runs.state.with_openings", lambda _runs: [])
    assert owner.get(f"{session}wire/?after={run_id}&view=twin").status_code == 404
