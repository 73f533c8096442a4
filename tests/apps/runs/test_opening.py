"""A run opens with ordinary items, wherever they came from, and knows which run it was branched from."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from tests.person import Person
from tests.server import ROOT

FIXTURES = ROOT / "tests" / "fixtures"
HISTORY = [
    {"type": "message", "role": "user", "content": "Weather in Oslo?"},
    {"type": "call", "call_id": "c1", "name": "get_weather", "arguments": '{"city":"Oslo"}'},
    {"type": "call", "call_id": "c2", "name": "get_time", "arguments": "{}"},
    {"type": "result", "call_id": "c1", "output": "sleet"},
    {"type": "result", "call_id": "c9", "output": "a stray result"},
    {"type": "message", "role": "assistant", "content": "It is **wet**."},
]


def version_1_file(message):
    file = json.loads((FIXTURES / "v1.session.json").read_bytes())
    file["runs"] = [file["runs"][0] | {"message": message, "preamble": HISTORY}]
    return file


def said(run):
    return [item.get("content") or item["call_id"] for item in run["opening"]]


@pytest.mark.parametrize(("message", "added"), [("And Lima?", ["And Lima?"]), ("", [])])
def test_a_version_1_message_and_its_history_become_one_opening(owner, message, added):
    [run] = owner.export(owner.import_file(version_1_file(message)))["runs"]
    assert said(run) == ["Weather in Oslo?", "c1", "c2", "c1", "c9", "It is **wet**.", *added]


def test_version_1_rows_keep_their_whole_message_and_history(start_server, tmp_path):
    data, message = tmp_path / "server0" / "data", "A long\nmessage. " * 100
    data.mkdir(parents=True)
    with closing(sqlite3.connect(data / "playground.sqlite3", isolation_level=None)) as database:
        database.executescript((FIXTURES / "v1.sqlite3.sql").read_text("utf-8"))
        change = "UPDATE runs_run SET message = ?, preamble_json = ? WHERE id = 1"
        database.execute(change, [message, json.dumps(HISTORY)])
    owner = Person(start_server())
    assert said(owner.export("/sessions/2/")["runs"][0])[-2:] == ["It is **wet**.", message]
    assert "A long message. A long" in owner.reads("/sessions/?session=2")


def test_imported_items_are_drawn_as_cards_with_their_results_and_can_be_searched(owner):
    session = owner.import_file(version_1_file(""))
    page = owner.reads(session)
    assert re.search(r"get_weather .*?c1 {.*?Oslo.*?} .*?Result sleet get_time", page)
    assert "c2 {} It is not among the tools, so its arguments are not checked. No result follows" in page
    assert "c9 Edit Result a stray result" in page
    assert "<strong>wet</strong>" in owner.get(session).text
    assert f"{session}?run=" in owner.get("/sessions/?q=sleet&tool=get_time").text


def test_editing_the_message_keeps_the_items_before_it(owner):
    file = version_1_file("And Lima?")
    file["runs"][0]["preamble"] = [HISTORY[0], HISTORY[-1]]
    session = owner.import_file(file)
    owner.run(session, again=owner.run_ids(session)[0], edited="And Quito?")
    assert said(owner.export(session)["runs"][1]) == ["Weather in Oslo?", "It is **wet**.", "And Quito?"]


def test_a_branch_knows_its_origin_also_after_export_and_import(owner):
    session = owner.new_session()
    first = owner.run(session)
    owner.run(session, "Hello")
    owner.run(session, again=first)
    copy = owner.export(owner.import_file(owner.export(session)))
    assert [run["branched_from"] for run in copy["runs"]] == [None, None, 1]
    copy["runs"][0]["branched_from"] = 3
    assert "/runs/0" in owner.import_file(copy, expect=422)
