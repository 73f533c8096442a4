import json
import re
import secrets

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from playground.apps.accounts.links import the_owner
from tests.standin import Answer, says


def found(person, **query):
    return {
        int(run_id)
        for run_id in re.findall(
            r'name="run" value="(\d+)"', person.http.get("/sessions/", params=query).text
        )
    }


def test_runs_are_found_by_short_japanese_words_and_by_each_filter(owner):
    japanese = owner.run(owner.new_session(), "札幌の天気は？")
    chat = owner.run(
        owner.new_session(endpoint="chat", model="Small-1", fault="refusal"), "Hello 100%", until="refused"
    )
    assert (
        found(owner, q="札")
        == found(owner, q="天気")
        == found(owner, q="ＣＬＯＵＤＹ 札幌")
        == found(owner, tool="get_weather")
        == {japanese}
    )
    assert (
        found(owner, endpoint="chat")
        == found(owner, model="small")
        == found(owner, outcome="refused")
        == found(owner, q="%")
        == {chat}
    )
    assert found(owner, q="札", endpoint="chat") == found(owner.bring_in(), q="札") == set()


def test_a_deleted_session_comes_back_whole_or_goes_for_good_with_its_links(owner):
    word = secrets.token_hex(4)
    session = owner.new_session()
    owner.run(session, f"Hello {word}")
    link, _id = owner.share(session)
    before = owner.export(session)
    owner.post(f"{session}delete/")
    assert (owner.get(session).status_code, owner.get(link).status_code, found(owner, q=word)) == (
        404,
        404,
        set(),
    )
    owner.post(f"{session}restore/")
    assert (owner.export(session), owner.get(link).status_code) == (before, 200)
    owner.post(f"{session}destroy/", expect=404)
    owner.post(f"{session}delete/")
    owner.post(f"{session}destroy/")
    assert word not in owner.get("/sessions/?deleted").text


def test_an_edited_result_message_or_answer_makes_a_branch_and_keeps_the_original(owner):
    session = owner.new_session()
    original = owner.run(session)
    before = owner.export(session)["runs"][0]
    owner.run(session, again=original, position=0, slot=1, edited="hailstones")
    owner.run(session, again=original, edited="Weather in Lima?")
    reworded = owner.run(session, again=original, position=1, edited="I would rather not say.")
    owner.run(session, "Thanks", after=reworded)
    kept, result, message, answer, after = owner.export(session)["runs"]
    assert kept == before
    assert [call["result"] for call in result["rounds"][0]["record"]["calls"]] == [
        before["rounds"][0]["record"]["calls"][0]["result"],
        "hailstones",
    ]
    assert "hailstones" in result["rounds"][1]["request"]
    assert ("Lima" in message["rounds"][0]["request"], len(answer["rounds"])) == (True, 2)
    assert json.loads(after["rounds"][0]["request"])["input"][-2]["content"] == "I would rather not say."


def test_a_runs_setup_is_restored_and_two_runs_are_compared(owner):
    session = owner.new_session(instructions="Be brief.")
    first = owner.run(session)
    second = owner.run(session, again=first, overwrite=1, instructions="Be lavish.")
    page = owner.get(f"/compare/?run={first}&run={second}").text
    assert re.search(
        r'class="removed">- Instructions: Be brief.*class="added">\+ Instructions: Be lavish', page
    )
    owner.post(f"/runs/{first}/restore/")
    assert owner.export(session)["setup"]["instructions"] == "Be brief."


def test_a_round_trip_and_a_duplicate_lose_nothing(owner, stand_in):
    stand_in.will(Answer([b"\xff\x00 not text"], 502), says("Fine\x00"))
    session = owner.new_session(temperature="not a number", message_typed=1, message="draft")
    owner.run(session, overwrite=1, temperature="", effort="low", both=1)
    owner.save(session, provider=owner.add_provider(stand_in.url), endpoint="chat")
    owner.run(session, "One", until="error")
    owner.run(session, "Two")
    owner.save(session, provider="simulator", extra_body="{broken")
    exported = owner.export(session)
    assert exported["runs"][2]["rounds"][0]["reply_base64"]
    assert owner.export(owner.import_file(exported)) == exported
    duplicate = owner.export(owner.post(f"{session}duplicate/").headers["HX-Redirect"])
    assert duplicate | {"title": exported["title"]} == exported


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda file: file.update(version=3), "Upgrade"),
        (lambda file: file.pop("format"), "not a session file"),
        (lambda file: file["setup"].update(endpoint="other"), "/setup/endpoint"),
        (lambda file: file["setup"].update(novel=1), "/setup/novel"),
        (lambda file: file["runs"][0].update(created_at="0001-01-01T00:00:00+09:00"), "created_at"),
        (lambda file: file["runs"][0].update(parent=1), "/runs/0"),
        (lambda file: file["runs"][0]["rounds"][0]["record"]["calls"].pop(), "/runs/0/rounds/0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_or_newer_file_names_its_fault_and_imports_nothing(owner, change, said):
    session = owner.new_session()
    owner.run(session)
    file = owner.export(session) | {"title": secrets.token_hex(4)}
    change(file)
    assert said in owner.import_file(file, expect=422)
    assert file["title"] not in owner.get("/sessions/").text


def queries_of(client, path):
    client.get(path)
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path).status_code == 200
    return len(queries)


def test_the_list_a_search_and_a_session_take_as_many_queries_however_much_is_stored(owner, client):
    client.force_login(the_owner())
    session = owner.new_session()
    owner.run(session)
    file, counts = owner.export(session), []
    for size in (8, 40):
        runs = [file["runs"][0] | {"id": number, "parent": number - 1 or None} for number in range(1, size)]
        imported = [owner.import_file(file | {"runs": runs}) for _ in range(size // 4)]
        counts.append(
            [queries_of(client, path) for path in ("/sessions/", "/sessions/?q=weather", imported[0])]
        )
    assert counts[0] == counts[1]


def test_a_duplicates_secret_headers_are_its_own(owner, stand_in):
    stand_in.will(Answer(["a"]), Answer(["b"]))
    session = owner.new_session()
    owner.edit_tool(session, source="http", http_url=stand_in.root, headers="X-Key: original")
    owner.run(session, "Weather in Oslo?")
    copy = owner.post(f"{session}duplicate/").headers["HX-Redirect"]
    owner.post(f"/runs/{owner.run_ids(copy)[0]}/restore/")
    owner.edit_tool(copy, headers="X-Key: copy")
    owner.post(f"{copy}delete/")
    owner.post(f"{copy}destroy/")
    owner.run(session, "Weather in Lima?")
    assert stand_in.seen[1].headers["x-key"] == "original"


def test_an_imported_run_that_waits_goes_on_once_its_tool_is_allowed(owner, stand_in):
    stand_in.will(Answer(["booked"]))
    session = owner.new_session()
    owner.edit_tool(session, source="http", http_url=stand_in.root, http_method="POST", confirm="on")
    owner.run(session, "Weather in Oslo?", until="waiting")
    copy = owner.import_file(owner.export(session))
    answer, decision = f"/runs/{owner.run_ids(copy)[0]}/0/answer/", {"slot-0": '{"city": "Oslo"}'}
    assert "someone else" in owner.post(answer, expect=422, **decision).text
    owner.edit_tool(copy, allow=1)
    owner.post(answer, **decision)
    owner.wait(copy, "complete")
    assert len(stand_in.seen) == 1
