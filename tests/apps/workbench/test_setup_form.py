import re

import pytest

from playground.apps.runs.models import Session
from playground.core.loop.source_setups import HttpSetup, McpSetup


def stored(session):
    return Session.objects.get(pk=session.split("/")[2]).setup


def test_only_declared_fields_can_be_posted(owner):
    exported = owner.export(owner.new_session())
    exported["setup"]["tools"][0]["source"] = {"kind": "http", "url": "https://example.com/"}
    exported["setup"]["tools"][0]["other_sources"] = []
    session = owner.import_file(exported)
    before = stored(session)
    assert before.tools[0].unreviewed
    forged = {"unreviewed": "", "key": "other", "secret": "1", "http_secret": "1", "other_sources": "x"}
    owner.edit_tool(session, **forged)
    forged |= {"http_url": "https://example.org/", "confirm": "1", "name": "other"}
    owner.save(session, tools="x", **{f"get-weather.{name}": value for name, value in forged.items()})
    assert stored(session) == before


@pytest.mark.parametrize(
    ("field", "named"),
    [("endpoint", "Endpoint"), ("get-weather.strict", "Strict mode")],
)
def test_a_value_that_is_not_a_choice_is_refused_by_name(owner, field, named):
    session = owner.new_session()
    refusal = owner.save(session, expect=422, instructions="Not kept", **{field: "maybe"})
    assert refusal.text.startswith(f"{named}: ")
    assert stored(session).instructions == ""


def test_text_is_kept_as_it_was_typed(owner):
    session = owner.new_session(instructions=" a\r\nb \n", temperature=" 0. ", stream="")
    setup = stored(session)
    assert (setup.instructions, setup.temperature, setup.stream) == (" a\nb \n", " 0. ", False)


@pytest.mark.parametrize(
    ("endpoint", "names"),
    [
        ("chat", {"max_completion_tokens", "reasoning_effort", "response_format"}),
        ("responses", {"max_output_tokens", "reasoning.effort", "text.format", "store"}),
    ],
)
def test_settings_show_their_names_on_the_chosen_endpoint(owner, endpoint, names):
    page = owner.get(owner.new_session(endpoint=endpoint)).text
    shown = set(re.findall(r'<code translate="no">([\w.]+)', page))
    assert names <= shown
    assert ("store" in shown) == (endpoint == "responses")


def test_the_token_cap_shows_the_name_that_this_provider_gets(owner, stand_in):
    session = owner.new_session(provider=owner.add_provider(stand_in.url), model="small", endpoint="chat")
    assert "Token cap max_tokens" in owner.reads(session)


def test_a_repair_of_the_extra_body_keeps_a_setting_that_was_typed_there(owner):
    session = owner.new_session(endpoint="chat", extra_body='{"verbosity": "low", "top_pp": 1}')
    owner.save(session, fix=re.search(r'data-fix="([^"]*top_pp)"', owner.get(session).text)[1])
    setup = stored(session)
    assert (setup.verbosity, "top_pp" in setup.extra_body) == ("low", False)


def test_each_kind_of_source_keeps_its_own_address(owner):
    session = owner.new_session()
    owner.edit_tool(session, source="http", http_url="https://example.com/a")
    owner.edit_tool(session, source="mcp", shown="http", http_url="https://example.com/b")
    owner.edit_tool(session, source="mock", shown="mcp", http_url="https://example.com/mcp")
    [tool] = stored(session).tools
    assert tool.other_sources == [HttpSetup("https://example.com/b"), McpSetup("https://example.com/mcp")]
    assert len(tool.source.cases) == 2
