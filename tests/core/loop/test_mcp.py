import json
from contextlib import closing
from dataclasses import replace

import pytest

from playground.core import limits
from playground.core.loop.addresses import Network
from playground.core.loop.execution import Decision, decide
from playground.core.loop.outbound import close_clients
from playground.core.loop.plan import make_plan, plan_tool
from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import McpSetup
from playground.core.loop.sources import mcp_client
from playground.core.loop.sources.base import ToolFailure
from playground.core.loop.sources.build import Access
from playground.core.loop.sources.mcp import McpServer
from playground.core.phrases import InputError
from playground.core.wire.content import AudioPart, FilePart, ImagePart, TextPart
from tests.core.loop.driving import Conversation, simulator, weather
from tests.mcp_server import TOKEN, TOOLS, McpStandIn
from tests.pictures import PDF, WAV, b64, png, url_of

HEADERS = {"Authorization": f"Bearer {TOKEN}"}
TRUSTED = Access(Network("private"), lambda _tool: HEADERS)


@pytest.fixture(
    scope="module",
    params=[{}, {"handshake_only": True}, {"handshake_only": True, "json_response": True}],
    ids=["current", "handshake-events", "handshake-json"],
)
def running(request):
    with closing(McpStandIn(**request.param)) as stand_in:
        yield stand_in


@pytest.fixture
async def mcp(running):
    running.calls.clear()
    running.paths.clear()
    yield running
    await close_clients()


async def call(url, name, arguments=None, access=TRUSTED):
    source = plan_tool(Tool(name="f", source=McpSetup(url, name=name)), access)[1].source
    return await source.answer(arguments or {})


async def test_every_page_of_tools_is_listed_with_secrets_masked(mcp):
    tools = await McpServer(mcp.url, HEADERS, TRUSTED.network).tools()
    assert [(tool["name"], tool["inputSchema"]) for tool in tools] == [
        (tool.name, tool.input_schema) for tool in TOOLS
    ]
    assert tools[2]["description"] == "Echoes a header, such as [secret]."


async def test_a_list_that_goes_on_too_long_is_refused(mcp, monkeypatch):
    monkeypatch.setattr(mcp_client, "MOST_PAGES", 2)
    with pytest.raises(InputError, match="2 pages"):
        await McpServer(mcp.url, HEADERS, TRUSTED.network).tools()


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("whoami", "You are Bearer [secret]"),
        ("figures", '{"n":1}'),
    ],
)
async def test_a_result_becomes_text(mcp, name, result):
    assert await call(mcp.url, name) == result


async def test_images_sounds_and_resources_become_parts_by_their_bytes(mcp):
    assert await call(mcp.url, "picture") == (
        TextPart("Here."),
        ImagePart(url_of(png())),
        AudioPart(b64(WAV), "wav"),
        FilePart("result.pdf", url_of(PDF, "application/pdf")),
        TextPart("[secret]"),
        TextPart("Left out: 3 B of binary data (image/png), which a model cannot read."),
    )


async def test_a_null_that_only_strict_mode_asked_for_is_left_out(mcp):
    stop = {"city": "Rome", "days": None, "unit": None}
    await call(mcp.url, "weather.get", stop | {"stops": [stop]})
    sent = {"city": "Rome", "unit": None}
    assert mcp.calls == [("weather.get", sent | {"stops": [sent]})]


@pytest.mark.parametrize(
    ("path", "name", "access", "said"),
    [
        ("/mcp", "fail", TRUSTED, r"You are Bearer \[secret\]"),
        ("/mcp", "absent", TRUSTED, r"No such tool for \[secret\]"),
        ("/mcp", "flood", TRUSTED, "longer than 1,000,000"),
        ("/mcp", "whoami", Access(Network("private")), "HTTP 401"),
        ("/mcp", "whoami", replace(TRUSTED, network=Network("public")), "private network"),
        ("/moved", "whoami", TRUSTED, "redirects are not followed"),
        ("/page", "whoami", TRUSTED, "text/html"),
        ("/elsewhere", "whoami", TRUSTED, "HTTP 404"),
    ],
)
async def test_a_failure_is_an_error_result_that_names_its_cause(mcp, path, name, access, said):
    with pytest.raises(ToolFailure, match=said):
        await call(mcp.root + path, name, access=access)
    assert set(mcp.paths) == ({path} if access.network.reach == "private" else set())
    assert len(mcp.calls) <= 1


async def test_a_call_that_hangs_is_given_up(mcp, monkeypatch):
    monkeypatch.setattr(limits, "HTTP_TOOL_SECONDS", 0.5)
    with pytest.raises(ToolFailure, match="did not answer"):
        await call(mcp.url, "hang")


@pytest.mark.parametrize(
    ("fields", "network", "field"),
    [
        ({"unreviewed": True}, Network(), "unreviewed"),
        ({}, Network(None), "http_url"),
        ({"source": McpSetup("mcp")}, Network(), "http_url"),
    ],
)
def test_a_tool_that_may_not_reach_its_server_stays_off(fields, network, field):
    tool = Tool(**{"name": "f", "source": McpSetup("http://127.0.0.1/mcp"), **fields})
    _definition, handler, problems = plan_tool(tool, Access(network))
    assert (handler.source, [problem.field for problem in problems]) == (None, [field])


class Trusted(Conversation):
    @property
    def plan(self):
        return make_plan(self.setup, TRUSTED)


async def test_the_loop_asks_first_and_then_lets_the_server_answer(mcp):
    setup = weather()
    setup.tools[0] = replace(setup.tools[0], source=McpSetup(mcp.url, name="weather.get"), confirm=True)
    talk = Trusted(simulator(), setup)
    assert await talk.say() == "waiting"
    assert mcp.paths == []
    calls = talk.rounds[0].calls
    decide(
        talk.rounds[0], {at: Decision(record.call.arguments) for at, record in enumerate(calls)}, talk.plan
    )
    assert await talk.go_on() == "complete"
    assert [json.loads(record.result) for record in calls] == [
        {"city": city, "sky": "hazy"} for city in ("Tokyo", "Paris")
    ]


@pytest.mark.parametrize(
    ("texts", "value", "result"),
    [
        (["Found 1 row."], {"rows": [7]}, 'Found 1 row.\n{"rows":[7]}'),
        (['{"b": 2, "a": 1}'], {"a": 1, "b": 2}, '{"b": 2, "a": 1}'),
        (["sunny"], {"result": "sunny"}, "sunny"),
        (["1", "2"], {"result": [1, 2]}, "1\n2"),
        ([], {"result": []}, '{"result":[]}'),
    ],
)
async def test_structured_content_is_added_unless_the_text_repeats_it(mcp, texts, value, result):
    assert await call(mcp.url, "figures", {"texts": texts, "value": value}) == result
