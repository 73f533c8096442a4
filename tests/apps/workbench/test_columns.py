"""Side by side: columns are edited, run, continued, shared and made into a trial."""

import json
import re

import pytest

from playground.apps.runs.models import Run, Session
from playground.core import limits
from tests.person import eventually, frames_until, stranger, words
from tests.standin import HOLD, calls, fails, says


def setup_of(session):
    return Session.objects.get(pk=session.split("/")[2]).setup


def add(person, session, **changes):
    person.save(session, add_column=1)
    key = list(setup_of(session).columns)[-1]
    person.save(session, column=key, **{f"column.{name}": value for name, value in changes.items()})
    return key


def run_all(person, session, message="What's the weather in Oslo?", **fields):
    known = person.run_ids(session)
    person.start(session, message, **fields)
    eventually(lambda: person.status(session) != "running")
    return [run_id for run_id in person.run_ids(session) if run_id not in known]


def sent(person, session, run_id):
    return json.loads(person.get(f"{session}wire/?round={run_id}.0&view=request&raw").text)


def statuses(run_ids):
    return [run.status for run in Run.objects.filter(pk__in=run_ids).order_by("pk")]


def test_four_columns_send_what_their_headings_say(owner):
    session = owner.new_session(instructions="Be kind.", temperature="1")
    name = setup_of(session).tools[-1].name
    add(owner, session, endpoint="chat", strict="off", name="Loose")
    add(owner, session, instructions="Be terse.", temperature="", baseline_texts="")
    add(owner, session, **{f"tool.{name}": "off"})
    assert "at most 4 columns" in owner.post(f"{session}save/", expect=422, overwrite=1, add_column=1).text
    first, chat, terse, fewer = (sent(owner, session, run_id) for run_id in run_all(owner, session))
    assert (first["instructions"], first["temperature"]) == ("Be kind.", 1)
    assert {tool["function"]["strict"] for tool in chat["tools"]} == {False}
    assert (terse["instructions"], "temperature" in terse) == ("Be terse.", False)
    assert fewer.get("tools", []) == []
    heads = list(
        map(words, re.findall(r'<p class="column-title".*?</header>', owner.get(session).text, re.DOTALL))
    )
    expected = (
        "1 Responses",
        "Loose Endpoint: Chat Completions Strict mode: Off",
        "Temperature: not sent",
        f"Without: {name}",
    )
    for head, text in zip(heads, expected, strict=True):
        assert text in head
        assert re.search(r"s \d+ in, \d+ out", head)


def test_each_column_goes_on_with_its_own_conversation_whatever_is_added_or_removed(owner):
    session = owner.new_session()
    gone, _kept = add(owner, session, model="b"), add(owner, session, model="c")
    a, _b, c = run_all(owner, session)
    owner.save(session, remove_column=gone)
    add(owner, session, model="d")
    later = run_all(owner, session, "And Lima?", after=a)
    assert [(run.model, run.parent_id) for run in Run.objects.filter(pk__in=later).order_by("pk")] == [
        ("simulator", a),
        ("c", c),
        ("d", a),
    ]
    own_call = re.search(
        r'"call_id":\s*"(\w+)"', owner.get(f"{session}wire/?round={c}.1&view=request&raw").text
    )[1]
    assert own_call in json.dumps(sent(owner, session, later[1]))
    for copy in (owner.import_file(owner.export(session)), owner.share(session)[0]):
        assert re.findall(r'data-count="(\d)"', owner.get(copy).text) == ["3", "3"]


def test_going_on_from_a_column_takes_its_setup_and_the_others_can_join_again(owner):
    session = owner.new_session()
    add(owner, session, model="b", instructions="Be terse.")
    a, b = run_all(owner, session)
    assert owner.post(f"/runs/{b}/go-on/", overwrite=1).headers["HX-Redirect"] == f"{session}?run={b}"
    [alone] = run_all(owner, session, "And Lima?", after=b)
    assert [sent(owner, session, alone)[key] for key in ("model", "instructions")] == ["b", "Be terse."]
    assert "See how it went on" in owner.reads(f"{session}?run={a}")
    owner.save(session, side_by_side=1)
    again = Run.objects.filter(pk__in=run_all(owner, session, again=alone)).order_by("pk")
    assert [(run.model, run.parent_id) for run in again] == [("b", b), ("simulator", a)]


def test_run_on_both_is_two_columns_that_leave_the_sessions_own_alone(owner):
    session = owner.new_session()
    key = add(owner, session, model="b")
    first = run_all(owner, session, both=1)
    second = run_all(owner, session, "And Lima?", both=1, after=first[0])
    runs = Run.objects.filter(pk__in=second).order_by("pk")
    assert [(run.endpoint, run.parent_id) for run in runs] == list(
        zip(("responses", "chat"), first, strict=True)
    )
    assert list(setup_of(session).columns) == [key]


def test_differing_calls_are_marked_in_words_live_and_after_a_reload(owner, stand_in):
    session = owner.new_session()
    add(owner, session, provider=owner.add_provider(stand_in.url), endpoint="chat")
    stand_in.will(
        calls(("get_weather", '{"city": "Bergen", "unit": null}'), ("get_weather", "{}")), says("Done")
    )
    with owner.watch(session) as socket:
        run_all(owner, session)
        frames_until(socket, "Column 1 has no such call")
    page = owner.reads(session)
    for text in (
        "≠ Other calls than column 1",
        "Column 1 differs in city",
        "Column 2 differs in city",
        "Column 1 has no such call",
    ):
        assert text in page


def test_a_column_that_fails_or_is_stopped_leaves_the_others_alone_and_marks_nothing(owner, stand_in):
    session, provider = owner.new_session(), owner.add_provider(stand_in.url)
    owner.edit_tool(session, source="ask")
    for _column in range(2):
        add(owner, session, provider=provider, endpoint="chat")
    stand_in.will(says("Slow", HOLD), fails(400))
    owner.start(session)
    waiting, *others = runs = owner.run_ids(session)
    eventually(lambda: sorted(statuses(runs)) == ["error", "running", "waiting"])
    slow = others[statuses(others).index("running")]
    owner.post(f"{session}stop/?run={slow}&alone=1")
    eventually(lambda: sorted(statuses(runs)) == ["error", "stopped", "waiting"])
    owner.post(f"/runs/{waiting}/0/answer/", **{"slot-0": "sun", "slot-1": "rain"})
    owner.wait(session, "complete")
    assert not re.search("no such call|Other calls", owner.reads(session))


def test_nothing_is_sent_unless_every_column_can_run(owner, monkeypatch):
    session = owner.new_session()
    key = add(owner, session, temperature="0,")
    assert "Cannot run" in owner.reads(session)
    assert "Column 2: temperature" in owner.post(f"{session}run/", expect=422, message="Hi").text
    owner.save(session, column=key, **{"column.provider": "999"})
    assert "Column 2: The provider" in owner.post(f"{session}run/", expect=422, message="Hi").text
    owner.save(session, column=key, **{"column.endpoint": "chat", "column.model": "gpt-5.6-sol"})
    refused = words(owner.post(f"{session}run/", message="Hi").text)
    assert re.search("Column 2: .*Send anyway", refused)
    monkeypatch.setattr(limits, "MOST_ACTIVE_RUNS", 1)
    owner.post(f"{session}run/", expect=422, message="Hi", anyway=1)
    assert owner.run_ids(session) == []


def test_an_open_column_does_not_freeze_what_is_edited_in_the_setup(owner):
    session = owner.new_session(instructions="Old")
    key = add(owner, session, model="b")
    drawn = re.search(r'baseline_texts"\s+value="(.*?)"', owner.get(f"{session}setup/?column={key}").text)[1]
    form = {"baseline_texts": drawn, "model": "b", "instructions": "Old", "tool.get_weather": "on"}
    fields = {f"column.{name}": value for name, value in form.items()}
    owner.save(session, column=key, instructions="New", **{"get-weather.enabled": ""}, **fields)
    assert setup_of(session).columns[key].changes == {"model": "b"}


@pytest.mark.parametrize("live", ["", "1"])
def test_columns_are_shared_and_forked_without_the_authors_provider_or_secrets(owner, server, stand_in, live):
    secret = "sk-proj-" + "Zq8vLm3Xw7Kp2Rt9" * 4
    session, provider = owner.new_session(), owner.add_provider(stand_in.url)
    add(owner, session, provider=provider, endpoint="chat", instructions=f"The key is {secret}")
    stand_in.will(says("Hi"))
    run_all(owner, session)
    link, _id = owner.share(session, live=live)
    page = stranger(server).get(link).text
    assert ("The key is [secret]" in page, secret[:16] in page) == (True, False)
    member = owner.bring_in()
    fork = member.post(f"{link}fork/").url.path
    [column] = setup_of(fork).columns.values()
    assert (column.changes["provider"], column.changes["instructions"]) == ("", "The key is [secret]")
    assert "A value was hidden" in member.post(f"{fork}run/", message="Hi").text
    member.save(fork, column=next(iter(setup_of(fork).columns)), **{"column.provider": "-"})
    assert "Column 2: The provider" in member.post(f"{fork}run/", expect=422, message="Hi").text


def test_a_file_cannot_name_the_readers_provider_or_hold_more_columns(owner, stand_in):
    session, provider = owner.new_session(), owner.add_provider(stand_in.url)
    key = add(owner, session, provider=provider)
    file = owner.export(session)
    assert file["setup"]["columns"][key]["changes"]["provider"] == ""
    file["setup"]["columns"][key]["changes"] |= {"provider": provider, "endpoint": "fax", "colour": "red"}
    imported = owner.import_file(file)
    assert setup_of(imported).columns[key].changes["provider"] == ""
    assert owner.get(f"{imported}setup/?column={key}").is_success
    file["setup"]["columns"] = {name: {} for name in "abcd"}
    assert "4 columns" in owner.import_file(file, expect=422)


def test_columns_become_a_trial_whose_answers_stand_side_by_side(owner, server):
    session = owner.new_session()
    add(owner, session, endpoint="chat")
    add(owner, session, name="Bare", **{"tool.get_weather": "off"})
    trial, same = (owner.post(f"{session}trial/", overwrite=1).headers["HX-Redirect"] for _press in range(2))
    assert (trial, owner.reads(trial).count("Without: get_weather")) == (same, 1)
    owner.post(f"{trial}cases/change/", pasted="message\nWeather in Oslo?")
    owner.post(f"{trial}start/", repeats=2)
    eventually(lambda: "Answers side by side" in owner.reads(trial))
    link = re.search(r"/t/[\w-]+/", owner.post(f"{trial}share/").text)[0]
    for reader, path in ((owner, trial), (stranger(server), link)):
        page = reader.reads(f"{path}?case=1&repeat=2")
        for text in (
            "= Same calls as column 1",
            "≠ Other calls than column 1",
            "Column 3 has no such call",
            "Bare",
        ):
            assert text in page
        assert ("Open run 2" in page) == (reader is owner)
        assert reader.get(f"{path}?case=1&repeat=3").status_code == 404


def test_a_columns_provider_brings_its_model_although_the_form_has_not_heard_of_it(owner, stand_in):
    session, provider = owner.new_session(), owner.add_provider(stand_in.url)
    key = add(owner, session, provider=provider, model="")
    owner.save(
        session, column=key, **{"column.provider": provider, "column.model": "", "column.effort": "low"}
    )
    assert setup_of(session).columns[key].changes == {"provider": provider, "model": "small", "effort": "low"}
    owner.save(session, column=key, **{"column.provider": "", "column.model": "small"})
    assert setup_of(session).columns[key].changes == {}


def test_a_live_link_streams_every_column_with_its_heading_and_no_secret(owner, server):
    secret = "sk-proj-" + "Zq8vLm3Xw7Kp2Rt9" * 4
    session = owner.new_session()
    add(owner, session, instructions=f"The key is {secret}", **{"tool.get_weather": "off"})
    with stranger(server).watch(owner.share(session, live=1)[0]) as socket:
        run_all(owner, session)
        frames = frames_until(socket, "Column 2 has no such call")
    assert ("The key is [secret]" in frames, secret[:16] in frames, "<button" in frames) == (
        True,
        False,
        False,
    )


def test_a_branch_from_a_round_of_a_column_has_that_columns_setup(owner):
    session = owner.new_session()
    add(owner, session, model="b")
    _first, second = run_all(owner, session)
    [branch] = run_all(owner, session, again=second, position=0, slot=0, edited="Snow")
    body = owner.get(f"{session}wire/?round={branch}.1&view=request&raw").text
    assert (json.loads(body)["model"], "Snow" in body, setup_of(session).model) == ("b", True, "simulator")
