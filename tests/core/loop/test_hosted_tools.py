import json
import re
from dataclasses import replace
from typing import Literal, get_args, get_origin

import pytest
from openai.types.responses import Tool as SdkTool
from openai.types.responses.response import ToolChoice as SdkChoice
from pydantic import TypeAdapter

from playground.core.code_export.export import LANGUAGES
from playground.core.doctor.request import check_hosted_tool
from playground.core.doctor.rules.hosted import HOSTED_KEYS, REQUIRED_KEYS
from playground.core.loop.from_request import hosted_tool, setup_from
from playground.core.loop.hosted_starters import HOSTED_STARTERS
from playground.core.loop.plan import SetupError, make_plan
from playground.core.loop.setup import Setup, Tool
from playground.core.wire.conversation import Origin
from playground.core.wire.requests import read_request, write_request
from tests.core.code_export.running import snippet_of
from tests.sdk_types import assert_fits, by_type, members

SDK_TOOLS = {name: model for name, model in by_type(SdkTool).items() if "name" not in model.model_fields}
MCP = {"type": "mcp", "server_label": "wiki", "server_url": "https://example.com/mcp"}
SEARCH = {"type": "web_search"}
PING = {"type": "function", "name": "ping", "parameters": {"type": "object"}, "strict": False}


def written(setup):
    return write_request(make_plan(setup).request, Origin(setup.endpoint, "somewhere"))


def test_the_list_has_every_hosted_tool_of_the_sdk():
    assert {SDK_TOOLS[name] for name in HOSTED_STARTERS} == set(SDK_TOOLS.values())


@pytest.mark.parametrize("kind", HOSTED_STARTERS)
def test_a_starter_is_valid_and_can_be_forced(kind):
    tool = hosted_tool(HOSTED_STARTERS[kind].json)
    body = written(Setup(model="m", tools=[tool], choice="named", forced=tool.key)).body
    assert_fits(body["tools"][0], SdkTool)
    assert check_hosted_tool(body["tools"][0]) == []
    assert kind in json.dumps(body["tool_choice"])
    if kind != "web_search":
        TypeAdapter(SdkChoice).validate_python(body["tool_choice"], extra="forbid")


@pytest.mark.parametrize("kind", SDK_TOOLS)
def test_the_doctor_knows_the_keys_that_the_sdk_does(kind):
    fields = {name: field for name, field in SDK_TOOLS[kind].model_fields.items() if name != "type"}
    assert HOSTED_KEYS[kind].keys() == fields.keys()
    assert set(REQUIRED_KEYS.get(kind, ())) == {name for name in fields if fields[name].is_required()}
    for name, words in HOSTED_KEYS[kind].items():
        if isinstance(words, list):
            [literal] = members(fields[name].annotation)
            assert (get_origin(literal), list(get_args(literal))) == (Literal, words)


@pytest.mark.parametrize(
    ("tool", "rule", "at"),
    [
        ({"type": "file_search"}, "missing-key", ""),
        ({"type": "websearch"}, "invalid-value", "/type"),
        ({**SEARCH, "search_context_size": "huge"}, "invalid-value", "/search_context_size"),
        ({**SEARCH, "filter": {}}, "hosted-key", "/filter"),
        ({"type": "mcp", "server_label": "a"}, "missing-key", ""),
        ({**MCP, "require_approval": False}, "wrong-type", "/require_approval"),
    ],
)
def test_a_fault_is_found_at_its_place(tool, rule, at):
    assert [(found.rule, found.at) for found in check_hosted_tool(tool)] == [(rule, at)]


@pytest.mark.parametrize(
    ("choice", "setting"),
    [
        (SEARCH, "named"),
        ({"type": "mcp", "server_label": "wiki"}, "named"),
        ({"type": "mcp", "server_label": "wiki", "name": "ask"}, ""),
        ({"type": "allowed_tools", "mode": "auto", "tools": [SEARCH]}, "allowed_auto"),
        (
            {
                "type": "allowed_tools",
                "mode": "required",
                "tools": [{"type": "function", "name": "ping"}, SEARCH],
            },
            "allowed_required",
        ),
    ],
)
def test_an_imported_request_keeps_its_tools_in_order_and_its_choice(choice, setting):
    body = {"model": "m", "input": [], "tools": [SEARCH, PING, MCP], "tool_choice": choice, "store": False}
    setup = setup_from(read_request(body, Origin("responses")), "responses")
    assert [(tool.name, tool.kind) for tool in setup.tools] == [
        ("web_search", "hosted"),
        ("ping", "function"),
        ("wiki", "hosted"),
    ]
    assert (setup.choice, bool(setup.extra_body)) == (setting, not setting)
    assert written(setup).body == body


def test_chat_completions_leaves_it_out_and_says_so():
    search = hosted_tool(SEARCH)
    alone = written(Setup(model="m", endpoint="chat", tools=[search], choice="required", parallel="on"))
    assert not alone.body.keys() & {"tools", "tool_choice", "parallel_tool_calls"}
    assert "the web_search tool" in [what.english for what in alone.left_out]
    tools = [search, Tool(name="web_search")]
    forced = written(Setup(model="m", endpoint="chat", tools=tools, choice="named", forced=search.key))
    assert (len(forced.body["tools"]), forced.body["tool_choice"]) == (1, "none")


def test_one_in_the_extra_body_is_still_sent():
    extra = json.dumps({"tools": [SEARCH], "tool_choice": SEARCH})
    body = written(Setup(model="m", tools=[hosted_tool(MCP)], extra_body=extra)).body
    assert (body["tools"], body["tool_choice"]) == ([MCP, SEARCH], SEARCH)


@pytest.mark.parametrize("text", ["", "{", "[]", "{}", '{"type": 1}', json.dumps(PING)])
def test_json_that_is_no_hosted_tool_blocks_the_run(text):
    with pytest.raises(SetupError) as raised:
        make_plan(Setup(model="m", tools=[Tool(key="k", kind="hosted", definition=text)]))
    assert [(problem.tool, problem.field) for problem in raised.value.problems] == [("k", "definition")]


@pytest.mark.parametrize("endpoint", ["chat", "responses"])
def test_the_newer_settings_reach_the_exports_of_both_endpoints(endpoint):
    setup = Setup(model="m", max_tool_calls="3", reasoning_summary="auto", verbosity="low")
    assert written(setup).body["max_tool_calls"] == 3
    assert "max_tool_calls" not in written(replace(setup, endpoint="chat")).body
    assert (
        setup_from(read_request(written(setup).body, Origin("responses")), "responses").max_tool_calls == "3"
    )
    for language in LANGUAGES:
        snippet = snippet_of(language, setup, endpoint=endpoint)
        said = " ".join(remark.english for remark in snippet.remarks)
        assert re.search(r'verbosity"?: "low"', snippet.code)
        for sent, named in ((r'max_tool_calls"?: 3', "max_tool_calls"), (r'summary"?: "auto"', "summary")):
            assert (bool(re.search(sent, snippet.code)), named in said) == (
                endpoint != "chat",
                endpoint == "chat",
            )
