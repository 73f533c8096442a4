import json
import re
import signal
from contextlib import closing

import pytest

from tests.person import Person, eventually
from tests.server import command
from tests.standin import HOLD, calls, fails, says


def draft(person, session, cases="message,tools\nHello,none"):
    trial = person.post("/trials/new/", session=session.split("/")[2]).url.path
    person.post(f"{trial}cases/change/", pasted=cases)
    return trial


def on_stand_in(person, stand_in, **provider):
    return person.new_session(provider=person.add_provider(stand_in.url, **provider), endpoint="chat")


def ended(person, trial):
    eventually(lambda: "HX-Refresh" in person.get(f"{trial}progress/").headers)
    return json.loads(person.get(f"{trial}?export=json").content)


def counts(report):
    return [report["variants"][0][name] for name in ("passed", "failed", "errors")]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_trial_goes_on_after_a_restart_without_repeating_finished_runs(start_server, stand_in, how):
    server = start_server()
    owner = Person(server)
    trial = draft(owner, on_stand_in(owner, stand_in))
    stand_in.will(says("a"), says("b"), says(HOLD), says("c"), says("d"))
    owner.post(f"{trial}start/", repeats=4, concurrency=1)
    eventually(lambda: "2 of 4 runs" in owner.get(trial).text and len(stand_in.bodies) == 3)
    server.restart(how)
    assert [run["answer"] for run in ended(owner, trial)["runs"]] == ["a", "b", "c", "d"]


def test_cancel_hangs_up_and_resume_runs_what_is_missing_or_met_an_error(owner, stand_in):
    trial = draft(owner, on_stand_in(owner, stand_in))
    stand_in.will(says("a"), fails(500), says(HOLD), says("b"), says("c"))
    owner.post(f"{trial}start/", repeats=3, concurrency=1)
    eventually(lambda: len(stand_in.bodies) == 3)
    owner.post(f"{trial}cancel/")
    assert counts(ended(owner, trial)) == [1, 0, 1]
    assert stand_in.hung_up.wait(10)
    assert "Cancelled" in owner.get(trial).text
    owner.post(f"{trial}resume/")
    assert counts(ended(owner, trial)) == [3, 0, 0]


def test_a_trial_whose_last_runs_cannot_be_stored_fails_and_is_not_sent_again(server, owner, stand_in):
    trial = draft(owner, on_stand_in(owner, stand_in))
    with closing(server.database()) as database:
        database.execute(
            "CREATE TRIGGER no_room BEFORE INSERT ON trials_result BEGIN SELECT RAISE(ABORT, 'full'); END"
        )
    stand_in.will(says("a"))
    owner.post(f"{trial}start/", repeats=1)
    assert ended(owner, trial)["runs"] == []
    assert "could not be stored" in owner.get(trial).text
    assert len(stand_in.bodies) == 1
    server.forget_log()


def test_a_trial_stops_at_its_limit_until_that_is_raised(owner):
    trial = draft(owner, owner.new_session())
    owner.post(f"{trial}start/", repeats=30, concurrency=1, most_tokens=1)
    assert counts(ended(owner, trial)) == [1, 0, 0]
    assert "Raise it" in owner.post(f"{trial}resume/", expect=422).text
    owner.post(f"{trial}resume/", most_tokens="")
    assert counts(ended(owner, trial)) == [30, 0, 0]


def test_runs_are_hidden_from_the_list_and_go_with_their_trial(owner):
    trial = draft(owner, owner.new_session(), "message\nA quokka says hello")
    owner.post(f"{trial}start/", repeats=30)
    ended(owner, trial)
    assert "has started" in owner.post(f"{trial}start/", expect=422).text
    runs = re.findall(r"/sessions/\d+/\?run=\d+", owner.get(f"{trial}?case=1&variant=1").text)
    assert len(set(runs)) == 30
    assert "A quokka says hello" in owner.get(runs[-1]).text
    assert "says hello" not in owner.get("/sessions/?q=quokka").text
    copy = owner.post(f"{trial}copy/").headers["HX-Redirect"]
    owner.post(f"{trial}delete/")
    assert owner.get(runs[0]).status_code == 404
    assert "A quokka says hello" in owner.get(copy).text


def test_a_case_made_of_a_later_turn_keeps_the_conversation_before_it(owner, stand_in):
    session = on_stand_in(owner, stand_in)
    stand_in.will(says("Hi"), says("Bye"), says("Bye"))
    second = owner.run(session, "Two", after=owner.run(session, "One"))
    trial = owner.post(f"/runs/{second}/case/").headers["HX-Redirect"]
    assert owner.post(f"/runs/{second}/case/").headers["HX-Redirect"] == trial
    owner.post(f"{trial}start/", repeats=1)
    assert counts(ended(owner, trial)) == [1, 0, 0]
    assert stand_in.bodies[2] == stand_in.bodies[1]


def test_a_link_is_frozen_has_no_secret_and_can_be_revoked(owner, server, stand_in):
    key = "sk-trial-0123456789"
    trial = draft(
        owner, on_stand_in(owner, stand_in, key=key), f"message\n<b>Use</b> {key} at {stand_in.url}"
    )
    stand_in.will(fails(500, f"Bad {key}"), says("Fine"))
    owner.post(f"{trial}start/", repeats=1)
    ended(owner, trial)
    links = owner.post(f"{trial}share/").text
    link, reader = re.search(r"/t/[\w-]+/", links)[0], Person(server, signed_in=False)
    owner.post(f"{trial}resume/")
    assert counts(ended(owner, trial)) == [1, 0, 0]
    for query in ("", "?case=1&variant=1", "?export=csv", "?export=json"):
        text = reader.get(link + query).text
        assert "HTTP 500" in text
        assert key not in text
        assert stand_in.url not in text
    assert "<b>Use" not in reader.get(link).text
    owner.post("/links/{}/revoke/".format(re.search(r'id="link-(\d+)"', links)[1]))
    assert reader.get(link).status_code == 404
    members = re.search(r"/t/[\w-]+/", owner.post(f"{trial}share/", audience="members").text)[0]
    assert reader.get(members).url.path != members


def test_someone_else_can_neither_see_a_trial_nor_use_its_owners_provider(owner, stand_in):
    key = owner.add_provider(stand_in.url)
    trial, learner = draft(owner, owner.new_session()), owner.bring_in("learner")
    for path in (
        trial,
        f"{trial}progress/",
        f"{trial}cases/",
        f"{trial}variants/",
        f"/providers/{key}/check/",
    ):
        assert learner.get(path).status_code == 404
    for action in (
        "start",
        "cancel",
        "resume",
        "copy",
        "delete",
        "share",
        "settings",
        "cases/change",
        "variants/change",
    ):
        learner.post(f"{trial}{action}/", expect=404)
    learner.post(f"/providers/{key}/check/start/", expect=404, model="small")
    learner.post(f"{draft(learner, learner.new_session())}variants/change/", expect=422, provider=key)
    assert stand_in.bodies == []


def test_a_draft_that_cannot_run_says_why(owner):
    trial = draft(owner, owner.new_session(), "message,tools\nHi,get_wether")
    assert "Case 1 expects get_wether" in owner.post(f"{trial}start/", expect=422).text
    assert "Repeats: Enter a whole number" in owner.post(f"{trial}settings/", repeats="").text
    assert "changes nothing" in owner.post(f"{trial}variants/change/", expect=422, name="Same").text
    assert "another tab" in owner.post(f"{trial}cases/change/", expect=422, remove=1, index=0, was="old").text


def test_a_members_trial_stays_within_the_team_allowance(owner, stand_in):
    offer = {"offered": "on", "offered_models": "small", "daily_tokens": 2000, "most_output_tokens": 100}
    key, member = owner.add_provider(stand_in.url, **offer), owner.bring_in()
    trial = draft(member, member.new_session(provider=key, model="small", endpoint="chat"))
    stand_in.will(*[says("Fine")] * 10)
    member.post(f"{trial}start/", repeats=10)
    report = ended(member, trial)
    assert 0 < counts(report)[0] == len(stand_in.bodies) < 5
    assert {body["max_tokens"] for body in stand_in.bodies} == {100}
    assert any("daily allowance" in run["reason"] for run in report["runs"])


def test_the_command_runs_an_exported_session(owner):
    file = json.dumps(owner.export(owner.new_session()))
    done = command(
        "trial",
        "-",
        "--repeat",
        3,
        "--expect-call",
        "get_weather",
        "--min-pass",
        "100%",
        "--json",
        stdin=file,
    )
    assert (done.returncode, counts(json.loads(done.stdout))) == (0, [3, 0, 0])


def test_a_new_role_cancels_a_trial_that_began_with_the_old_one(owner, stand_in):
    admin = owner.bring_in("admin")
    trial = draft(admin, on_stand_in(admin, stand_in))
    stand_in.will(says(HOLD))
    admin.post(f"{trial}start/", repeats=3, concurrency=1)
    eventually(lambda: stand_in.bodies)
    owner.post(f"/team/people/{admin.id}/role/", role="member")
    assert (ended(admin, trial)["runs"], len(stand_in.bodies)) == ([], 1)


def test_a_run_that_failed_makes_no_case(owner, stand_in):
    session = on_stand_in(owner, stand_in)
    stand_in.will(fails(429, "Slow down."))
    run, before = owner.run(session, until="error"), owner.get("/trials/").text.count('href="/trials/')
    refusal = owner.post(f"/runs/{run}/case/", expect=422).text
    assert "This run failed" in refusal
    assert "Slow down." in refusal
    assert owner.get("/trials/").text.count('href="/trials/') == before


def test_a_case_is_marked_in_its_row_if_it_expects_nothing_or_an_unknown_tool(owner):
    cases = "message,tools,answer\nA,,\nB,get_wether,\nC,get_weather,\nD,,sunny"
    page = owner.get(draft(owner, owner.new_session(), cases)).text
    rows = page.split('<span class="number">')[1:5]
    assert ["no expectation" in row for row in rows] == [True, False, False, False]
    assert ["No tool named" in row for row in rows] == [False, True, False, False]
    assert "Did you mean get_weather?" in rows[1]


@pytest.mark.parametrize("made_in", ["en", "ja"])
def test_variants_are_named_in_words_and_in_the_readers_language(owner, made_in):
    trial = draft(owner, owner.new_session(), "message,tools\nWeather in Oslo?,get_weather")
    owner.post(f"{trial}variants/change/", provider="simulator", endpoint="chat", strict="omit")
    owner.post(f"{trial}variants/change/", name="Mute", tool_choice="none")
    assert "Endpoint: Chat Completions" in owner.reads(trial)
    owner.http.headers["Accept-Language"] = made_in
    owner.post(f"{trial}start/", repeats=1)
    assert [ended(owner, trial)["variants"][0][key] for key in ("name", "provider")] == [
        "Baseline",
        "Simulator",
    ]
    link = re.search(r"/t/[\w-]+/", owner.post(f"{trial}share/").text)[0]
    for path in (trial, link):
        owner.http.headers["Accept-Language"] = "en"
        for text in (
            "Baseline",
            "Simulator, Chat Completions, Strict mode: Omitted",
            "Mute",
            "missing calls",
        ):
            assert text in owner.get(path).text
        assert "Strict mode: Omitted" in owner.reads(f"{path}?case=1&variant=2")
        owner.http.headers["Accept-Language"] = "ja"
        assert "基準" in owner.get(path).text
        for query in ("", "?case=1&variant=1"):
            assert not re.search("Baseline|Simulator", owner.get(path + query).text)


def test_a_link_and_an_export_say_that_a_case_has_a_past_without_showing_it(owner):
    session = owner.new_session()
    second = owner.run(session, "Weather in Lima?", after=owner.run(session, "A quokka says hello"))
    trial = owner.post(f"/runs/{second}/case/").headers["HX-Redirect"]
    owner.post(f"{trial}start/", repeats=1, title="Later")
    (run,) = ended(owner, trial)["runs"]
    assert (run["after_conversation"], run["expected_match"], run["expected_valid"]) == (
        True,
        "contain",
        "yes",
    )
    link = re.search(r"/t/[\w-]+/", owner.post(f"{trial}share/").text)[0]
    assert "after an earlier conversation" in owner.get(link).text
    assert "quokka" not in owner.get(f"{link}?export=json").text


def test_an_answer_that_no_run_can_reach_is_refused_until_only_calls_are_graded(owner, stand_in):
    session = on_stand_in(owner, stand_in)
    owner.save(session, round_cap="1")
    trial = draft(owner, session, "message,tools,answer,回答\nRain?,get_weather,cloudy,曇り")
    assert "nothing in them is checked: 回答." in owner.reads(trial)
    assert "Grade the calls only" in owner.reads(trial)
    assert "Case 1 expects an answer" in owner.post(f"{trial}start/", expect=422).text
    assert stand_in.bodies == []
    owner.post(f"{trial}settings/", calls_only="on")
    stand_in.will(calls(("get_weather", '{"city": "Oslo"}')), says("No."))
    owner.post(f"{trial}start/", repeats=2, concurrency=1)
    report = ended(owner, trial)
    assert (counts(report), report["runs"][0]["expected_answer"]) == ([1, 1, 0], "")
    for text in ("answer not graded", "nothing in them is checked: 回答."):
        assert text in owner.reads(trial)
    assert "answer contains “cloudy”" in owner.reads(owner.post(f"{trial}copy/").headers["HX-Redirect"])


def test_each_exchange_of_a_check_opens_beside_its_own_setup(owner):
    page = "/providers/simulator/check/"
    owner.post(f"{page}start/", model="simulator")
    eventually(lambda: 'id="rulings"' in owner.get(page).text)
    sessions = set(re.findall(r'href="(/sessions/\d+/)\?run=', owner.get(page).text))
    files = [owner.export(session) for session in sessions]
    assert len(files) > 25
    assert all(file["runs"][-1]["setup"] == file["setup"] for file in files)


def test_a_variant_holds_only_what_was_changed_in_its_form(owner, stand_in):
    session, other = on_stand_in(owner, stand_in), owner.add_provider(stand_in.url)
    owner.save(session, instructions="Old words.\nTwo lines.")
    trial = draft(owner, session)
    drawn = re.search(r'name="baseline_texts" value="(.*?)"', owner.get(trial).text)[1]
    form = {"baseline_texts": drawn, "instructions": "Old words.\r\nTwo lines."}
    owner.save(session, instructions="New words.")
    change = f"{trial}variants/change/"
    owner.post(change, **form, strict="off")
    owner.post(change, **form | {"instructions": "Old words. Two lines."})
    owner.post(change, provider=other)
    gone = owner.post(change, expect=422, **form, strict="off", **{"description.gone": "Typed"})
    assert "no tool or parameter gone" in gone.text
    stand_in.will(*[says("Hi")] * 4)
    owner.post(f"{trial}start/", repeats=1)
    variants = ended(owner, trial)["variants"][1:]
    assert [list(each["changes"]) for each in variants] == [["strict"], ["instructions"], ["provider"]]


def test_resume_goes_on_from_the_calls_that_a_run_had_made(owner, stand_in):
    trial = draft(owner, on_stand_in(owner, stand_in), "message,tools\nRain?,get_weather")
    stand_in.will(calls(("get_weather", '{"city": "Oslo"}')), fails(500), says("No idea."), says("Cloudy."))
    owner.post(f"{trial}start/", repeats=2, concurrency=1)
    assert ended(owner, trial)["variants"][0]["pass_rate"] is None
    owner.post(f"{trial}resume/")
    report = ended(owner, trial)
    assert (counts(report), report["variants"][0]["pass_rate"]) == ([1, 1, 0], 0.5)
    assert stand_in.bodies[3] == stand_in.bodies[1]
    run = re.findall(r"/sessions/\d+/\?run=\d+", owner.get(f"{trial}?case=1&variant=1").text)[-1]
    assert all(text in owner.reads(run) for text in ("Oslo", "HTTP 500", "Cloudy."))


@pytest.mark.parametrize(("count", "is_open"), [(2, True), (40, False)])
def test_a_long_list_of_tools_that_need_a_person_is_folded(owner, count, is_open):
    session = owner.new_session()
    tools = [{"name": f"tool_{number}", "description": f"Does {number}."} for number in range(count)]
    owner.post(f"{session}tools/add/", paste=json.dumps(tools))
    page = owner.get(draft(owner, session)).text
    found = re.search(r"<details([^>]*)>\s*<summary>\s*These tools do not[^<]*<span[^>]*>(\d+)", page)
    assert ("open" in found[1], int(found[2])) == (is_open, count)
