"""An approval runs what its card showed, and the card shows the tool's present result source."""

import re

import pytest

from tests.standin import Answer

APPROVE = {"slot-0": '{"city": "Oslo"}', "verdict-0": "approve"}


@pytest.fixture
def waiting(owner, stand_in):
    session = owner.new_session()
    owner.edit_tool(session, source="http", http_method="POST", http_url=f"{stand_in.root}/old", confirm="on")
    owner.run(session, "Weather in Oslo?", until="waiting")
    stand_in.will(Answer(["sunny"]))
    page = owner.get(session).text
    assert f"POST {stand_in.root}/old" in page
    return session, answer_url(page), shown_source(page)


def answer_url(page):
    return re.search(r'id="answers-[^>]*hx-post="([^"]+)"', page)[1]


def shown_source(page):
    return {"source-0": re.search(r'name="source-0"\s+value="(\w+)"', page)[1]}


def test_a_corrected_url_is_shown_and_used(owner, stand_in, waiting):
    session, url, old = waiting
    owner.edit_tool(session, http_url=f"{stand_in.root}/new")
    assert "has changed" in owner.post(url, expect=422, **APPROVE, **old).text
    page = owner.get(session).text
    assert (f"POST {stand_in.root}/new" in page, stand_in.seen) == (True, [])
    owner.post(url, **APPROVE, **shown_source(page))
    owner.wait(session, "complete")
    assert [seen.path for seen in stand_in.seen] == ["/new"]


def test_a_source_that_is_now_broken_runs_nothing_and_can_be_denied(owner, stand_in, waiting):
    session, url, old = waiting
    owner.edit_tool(session, http_url="not a url")
    assert "get_weather" in owner.post(url, expect=422, **APPROVE, **old).text
    owner.post(url, **APPROVE | {"verdict-0": "deny"}, **old)
    owner.wait(session, "complete")
    assert stand_in.seen == []


def test_a_tool_that_is_now_answered_by_hand_asks_for_its_result(owner, stand_in, waiting):
    session, url, _old = waiting
    owner.edit_tool(session, source="ask")
    owner.post(url, **APPROVE, **shown_source(owner.get(session).text))
    owner.wait(session, "waiting")
    assert ("Result of call 1" in owner.reads(session), stand_in.seen) == (True, [])


def test_a_url_that_was_corrected_while_the_run_was_stopped_is_shown_before_it_is_used(
    owner, stand_in, waiting
):
    session, url, old = waiting
    owner.post(f"{session}stop/")
    owner.edit_tool(session, http_url=f"{stand_in.root}/new")
    owner.post(re.search(r'hx-post="([^"]*retry/)"', owner.get(session).text)[1])
    owner.wait(session, "waiting")
    owner.post(url, expect=422, **APPROVE, **old)
    assert (f"POST {stand_in.root}/new" in owner.get(session).text, stand_in.seen) == (True, [])
