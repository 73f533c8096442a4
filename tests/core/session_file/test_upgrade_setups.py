import json

import pytest

from playground.core import records
from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import AskSetup, HttpSetup, McpSetup, MockCase, MockSetup, PythonSetup
from playground.core.phrases import InputError
from playground.core.session_file.reading import read_file
from playground.core.session_file.redaction import SessionRedactor, received_tool
from playground.core.session_file.upgrade import setups

URL = "https://example.com/?api_key=typed-secret-01"
EVERY_KIND = {
    "mock": "sunny",
    "mock_format": "text",
    "cases": [{"argument": "city", "equals": "Oslo", "result": "snow"}],
    "code": "def f(): pass",
    "http_url": URL,
    "http_method": "POST",
    "http_body": "token=typed-secret-02",
    "http_body_format": "form",
    "http_secret": "7",
}
TYPED = [
    HttpSetup(URL, "POST", "token=typed-secret-02", "form", secret="7"),
    MockSetup("sunny", "text", [MockCase("city", "Oslo", "snow")]),
    PythonSetup("def f(): pass"),
]


def read(**fields):
    file = {"format": "fc-playground-session", "version": 1, "setup": {"tools": [fields]}}
    return read_file(json.dumps(file)).setup.tools[0]


@pytest.mark.parametrize("in_use", [AskSetup(), *TYPED])
def test_a_version_1_tool_keeps_what_was_typed_for_every_kind(in_use):
    tool = read(source=in_use.kind, **EVERY_KIND)
    assert (tool.source, tool.other_sources) == (in_use, [source for source in TYPED if source != in_use])
    stored = json.loads(records.dump(tool))
    assert setups.tool(stored) == stored


@pytest.mark.parametrize("fields", [{"source": "mcp"}, {"source": "mock", "mcp_name": "weather.get"}])
def test_the_shared_address_and_its_headers_go_to_one_source(fields):
    tool = read(**EVERY_KIND, **fields)
    assert tool.source_of(McpSetup) == McpSetup(URL, fields.get("mcp_name", ""), secret="7")
    assert tool.source_of(HttpSetup) == HttpSetup("", "POST", "token=typed-secret-02", "form")


@pytest.mark.parametrize(
    "fields",
    [
        {"source": "ftp"},
        {"source": ["mock"]},
        {"mock": None},
        {"source": {"kind": "mock"}, "mock": "1"},
        {"source": {"kind": "mock"}, "other_sources": [{"kind": "mock"}]},
    ],
)
def test_a_broken_source_is_refused_with_its_place(fields):
    with pytest.raises(InputError, match="/setup/tools/0"):
        read(**fields)


def test_switching_the_kind_and_back_loses_nothing():
    tool = read(source="http", **EVERY_KIND)
    before = records.dump(tool)
    for kind in (McpSetup, AskSetup, PythonSetup, MockSetup, HttpSetup):
        tool.use(kind)
    assert records.dump(tool) == before


def test_a_source_that_is_not_in_use_is_hidden_from_others_too():
    tool = Tool(other_sources=[TYPED[0], McpSetup(URL, secret="8")])
    assert "typed-secret" not in records.dump(SessionRedactor().tool(tool))
    for handed_over in (SessionRedactor().tool(tool), received_tool(tool)):
        assert [source.secret for source in handed_over.remote_sources] == ["", ""]
    assert received_tool(tool).unreviewed
    assert [source.secret for source in tool.remote_sources] == ["7", "8"]
