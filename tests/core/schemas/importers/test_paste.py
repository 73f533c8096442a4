import json

import pytest

from playground.core.phrases import InputError
from playground.core.schemas.importers import read_paste
from playground.core.schemas.validation import Validator
from playground.core.wire.conversation import ToolDefinition
from tests.shared import needs_data, real_traffic

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "additionalProperties": False}
NAMED = {"name": "weather", "description": "Now."}
LEGACY = {**NAMED, "parameters": SCHEMA}
CHAT = {"type": "function", "function": LEGACY}


def definitions(text):
    return [tool.definition for tool in read_paste(text if isinstance(text, str) else json.dumps(text)).tools]


@pytest.mark.parametrize(
    "paste",
    [
        CHAT,
        [{"type": "function", **LEGACY}],
        {"model": "m", "messages": [], "functions": [LEGACY]},
        {"type": "custom", **NAMED, "input_schema": SCHEMA},
        {"jsonrpc": "2.0", "result": {"tools": [{**NAMED, "inputSchema": SCHEMA}]}},
        {"model": "m", "input": "", "tools": [CHAT, {"type": "mcp"}]},
        f"tools = [{CHAT!r}]",
        f"import openai\nS = {SCHEMA!r}\nopenai.chat(tools=[dict(**{NAMED!r}, parameters=S)])",
        f"const reply = await ai.create({{\n  model,\n  tools: [{json.dumps(CHAT)}],\n}});",
        f"curl https://example.com -d '{json.dumps({'tools': [CHAT]})}'",
        f"Here is the tool:\n{json.dumps(CHAT)}\nHave fun.",
        f"Try:\n```sh\npip install x\n```\n```json\n{json.dumps(CHAT)}\n```\n"
        'It gets\n```\n{"city": "Oslo"}\n```',
    ],
)
def test_every_shape_gives_the_same_tool(paste):
    assert definitions(paste) == [ToolDefinition("weather", "Now.", SCHEMA)]


@needs_data
def test_real_requests_give_their_tools_unchanged():
    for line in real_traffic():
        tools = [
            tool.get("function", tool) for tool in line["request"]["tools"] if tool["type"] == "function"
        ]
        found = {tool.name: (tool.parameters, tool.strict) for tool in definitions(line["request"])}
        assert all(found[tool["name"]] == (tool.get("parameters"), tool.get("strict")) for tool in tools)


def test_a_custom_tool_keeps_its_grammar():
    grammar = {"syntax": "regex", "definition": "a+"}
    [tool] = definitions(
        {"type": "custom", "custom": {"name": "c", "format": {"type": "grammar", "grammar": grammar}}}
    )
    assert (tool.kind, tool.format) == ("custom", {"type": "grammar", **grammar})


def test_a_schema_is_named_by_its_title():
    schema = {"title": "Get weather", **SCHEMA}
    assert definitions(schema) == [ToolDefinition("Get_weather", None, schema)]


def test_what_is_left_out_or_renamed_is_noted():
    pasted = read_paste(json.dumps([{**LEGACY, "cache_control": {}}, {"type": "web_search_20250305"}, NAMED]))
    assert [tool.definition.name for tool in pasted.tools] == ["weather", "weather_2"]
    assert all(
        word in " ".join(map(str, pasted.notes))
        for word in ("cache_control", "web_search_20250305", "weather_2")
    )


def test_an_example_gives_a_schema_that_it_fits():
    example = {"name": "Ann", "type": "object", "on": "2027-01-31", "rows": [{"n": 1, "x": None}, {"n": 1.5}]}
    [tool] = definitions(example)
    fields = tool.parameters["properties"]
    assert Validator(tool.parameters).faults(example) == []
    assert (fields["on"]["format"], fields["rows"]["items"]["required"]) == ("date", ["n"])
    assert fields["rows"]["items"]["properties"]["n"] == {"type": "number"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"type": "object", "properties": {},\n"required": ["a" "b"]}', "Line 2.*comma"),
        ("Get the weather for a city", "Found no tool"),
        ('{"model": "m", "messages": []}', "no tools"),
        ('[{"type": "function", "function": {"parameters": {}}}]', "name is missing"),
        ('{"tools": [{"name": "a", "description": "b"}],\n oops}', "Line 2"),
        ('{"city": "a"\n"n": 1}', "Line 2"),
        ('{"city": "a",\n"city": "b"}', "twice"),
        ("Code:\n```python\ndef f(a: int):\n  return (\n```", "Line 4"),
        ('import x\ntools = [{"name": "a",\n "parameters": load()}]', "Line 3.*load"),
    ],
)
def test_what_is_no_tool_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_paste(text)
