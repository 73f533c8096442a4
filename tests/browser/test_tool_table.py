"""A hundred tools in one table, and notes of one kind on one line."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.person import Person

OPEN_SCHEMA = json.dumps({"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]})
LONG_NAME = "add_comment_to_pending_pull_request_review"


@pytest.fixture
def catalogue(server, visit):
    owner = Person(server)
    names = ["get_weather", LONG_NAME, *(f"{'list' if n % 2 else 'create'}_thing_{n}" for n in range(98))]
    tools = [
        {
            "key": f"t{n}",
            "name": name,
            "description": f"Does job {n}.",
            "parameters": OPEN_SCHEMA,
            "strict": "omit",
        }
        | {"source": {"kind": "mock", "result": "1"}}
        for n, name in enumerate(names)
    ]
    setup = {"provider": "simulator", "model": "simulator", "pace": "instant", "tools": tools}
    session = owner.import_file({"format": "fc-playground-session", "version": 2, "setup": setup})
    user = visit(server.link)
    user.go(session)
    return user, lambda: owner.export(session)["setup"]


def test_the_rows_that_a_search_shows_are_changed_at_once(catalogue):
    user, stored = catalogue
    user.field("Tool choice").select_option("allowed_auto")
    user.role("searchbox", "Search the tools").fill("LIST thing")
    user.sees("49 found.")
    user.field("Allowed: all that are shown").check()
    user.press("off")
    user.saved()
    expect(user.page.locator(".tools tr:visible")).to_have_count(49)
    user.role("searchbox", "Search the tools").fill("create")
    user.field("Switch on all that are shown").uncheck()
    user.sees("51 of 100 on")
    setup = stored()
    listing = [tool["key"] for tool in setup["tools"] if tool["name"].startswith("list")]
    assert setup["allowed"] == [tool["key"] for tool in setup["tools"] if tool["strict"] == "off"] == listing
    assert {tool["name"][:6] for tool in setup["tools"] if not tool["enabled"]} == {"create"}


def test_a_row_has_its_whole_name_its_tokens_and_its_calls(catalogue):
    user, _stored = catalogue
    name = user.role("link", LONG_NAME)
    assert name.evaluate("link => link.scrollWidth <= link.clientWidth")
    user.run("What's the weather in Tokyo and Paris?")
    expect(user.page.locator("#tool-t0 .tally")).to_have_text(["27", "2"])
    notes = user.page.locator(".turn summary:visible", has_text="strict was omitted")
    expect(notes).to_have_text(["strict was omitted for 100 tools. Responses made 100 of them strict."])


def test_findings_of_one_kind_are_one_note_with_one_repair(catalogue):
    user, stored = catalogue
    user.press("on")
    expect(user.page.locator("#checks .note.error")).to_have_text([re.compile("additionalProperties")])
    user.sees("and 99 more like it", "#checks")
    user.press("Repair all 100")
    expect(user.page.locator("#checks .note.error")).to_have_count(0)
    assert [json.loads(tool["parameters"])["additionalProperties"] for tool in stored()["tools"]] == [
        False
    ] * 100


def test_a_paste_that_is_not_added_yet_outlasts_a_reload(user):
    user.follow(re.compile("Add a tool"))
    user.field("Text to import").fill("def count_sheep(field: str): ...")
    user.page.reload()
    expect(user.field("Text to import")).to_have_value("def count_sheep(field: str): ...")
    expect(user.page.get_by_text("count_sheep").last).to_be_visible()
