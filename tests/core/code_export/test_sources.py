import json
from urllib.parse import parse_qs, unquote

import pytest

from playground.core.loop.setup import Setup, Tool
from playground.core.loop.source_setups import AskSetup, HttpSetup, McpSetup, MockCase, MockSetup, PythonSetup
from playground.core.schemas.importers import read_paste
from playground.core.starters import STARTERS, load_starter
from tests.core.code_export.running import NASTY, comparable, results_in, snippet_of
from tests.standin import Answer, calls, says

OPEN = '{"type": "object", "additionalProperties": true}'
CITY = '{"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}'


def tool(name, source, **fields):
    return Tool(name=name, source=source, **{"parameters": OPEN, "strict": "off"} | fields)


@pytest.fixture
def call(bench, stand_in):
    """Make the model call the tools, in an export or in the playground, and return the results."""

    def run(tools, wanted, *, between=(), own=False, **options):
        bench.url = stand_in.url
        stand_in.will(calls(*((name, json.dumps(given)) for name, given in wanted)), *between, says("Done."))
        setup = Setup(model="m", endpoint="chat", tools=tools)
        if own:
            bench.conversation(setup, "Go")
        else:
            done = bench.run(setup, "Go", **options)
            assert done.returncode == 0, done.stderr
        return results_in(stand_in.bodies[-1])

    return run


def values(results):
    return comparable([{"role": "tool", "content": result} for result in results])


def test_mocks_give_the_results_of_the_playground_under_any_name(call):
    cases = [
        MockCase("n", "2.0", '"two"'),
        MockCase("a.b.0", '"Q"', "{{a}}"),
        MockCase("city", "STRASSE", "[1]"),
        MockCase("n", "true", "null"),
    ]
    mock = '{"__proto__": {{n}}, "k {{city}}": "{{a.b}}/{{gone}}/{{constructor}}", "x": {{gone}}, "t": %s}'
    names = ["class", "get-it", "get_it", "1st", "json", "matches", "REQUEST", "__proto__", "print", "fetch"]
    tools = [
        tool("picky", MockSetup(mock % json.dumps(NASTY), cases=cases)),
        tool("text", MockSetup(f"{NASTY}{{{{city}}}}{NASTY} {{{{it's}}}}", format="text")),
        tool("plain", MockSetup(f"{NASTY}{{{{city}}}}", format="text"), parameters=CITY),
        *(tool(name, MockSetup(f'{{"tool": "{name}"}}')) for name in names),
    ]
    given = [
        {"n": 2},
        {"a": {"b": ["Q"]}},
        {"city": " Straße"},
        {"n": True},
        {"n": 1, "city": NASTY, "a": {"b": [1]}},
    ]
    wanted = [
        *((name, {}) for name in names),
        *(("picky", arguments) for arguments in given),
        ("text", {"city": NASTY, "it's": False}),
        ("plain", {"city": NASTY}),
    ]
    assert values(call(tools, wanted)) == values(call(tools, wanted, own=True))


@pytest.mark.parametrize("own", [False, True])
def test_a_mock_does_not_take_true_for_one_at_any_depth(call, own):
    cases = [MockCase("", '{"n": 1}', "recorded"), MockCase("n", "[1]", "list")]
    picky = tool("same_json", MockSetup("other", format="text", cases=cases))
    wanted = [("same_json", {"n": n}) for n in (1.0, True, [1.0], [True])]
    assert call([picky], wanted, own=own) == ["recorded", "other", "list", "other"]


@pytest.mark.parametrize("language", ["python"])
def test_python_handlers_run_as_they_are_and_keep_their_own_names(call, bench):
    first = (
        "import json\nRATE = 2\n\ndef first(n: Unknown, unit='c'):\n    return {'n': n * RATE, 'unit': unit}"
    )
    codes = {
        "first": first,
        "second": "RATE = 3\r\ndef second(n):\r\n    return f'''{n * RATE}\n  \\\\ \"\"\"'''",
        "main": "from dataclasses import dataclass\n@dataclass\nclass P:\n    x: int\n"
        "def main():\n    return [P(1).x]",
        "slow": "async def slow():\n    return {'set': {1}}",
        "shadow": "def len(x):\n    return 7\ndef shadow():\n    return len('')",
        "broken": "def broken():\n    raise ValueError('no')",
    }
    tools = [tool(name, PythonSetup(code)) for name, code in codes.items()]
    tools.append(tool("RATE", MockSetup("0")))
    wanted = [("first", {"n": 1, "unit": None}), ("second", {"n": 1})]
    wanted += [(name, {}) for name in ("main", "slow", "shadow", "RATE", "broken")]
    *results, failure = call(tools, wanted)
    assert results == call(tools, wanted, own=True)[:-1]
    assert failure == '{"error":"ValueError: no"}'
    assert f"\n{first}\n" in bench.snippet.code


@pytest.mark.parametrize("language", ["python"])
def test_pasted_functions_give_what_they_give_in_the_playground(call):
    pasted = read_paste(
        "from dataclasses import dataclass\nfrom enum import Enum\n"
        "class Unit(str, Enum):\n    C = 'c'\n    F = 'f'\n@dataclass\nclass Report:\n    degrees: int\n"
        "@tool('a')\ndef read(unit: Unit):\n    return [_degrees(unit is Unit.F), unit]\n"
        "@tool('b')\ndef report():\n    return Report(_degrees(False))\n"
        "def _degrees(imperial):\n    return 50 if imperial else 10"
    )
    tools = [tool(each.definition.name, PythonSetup(each.handler, each.function)) for each in pasted.tools]
    wanted = [("a", {"unit": "f"}), ("b", {})]
    assert call(tools, wanted) == call(tools, wanted, own=True) == ['[50, "f"]', '{"degrees": 10}']


@pytest.mark.parametrize("language", ["python"])
def test_parallel_calls_run_at_the_same_time(call):
    code = "import threading\nBOTH = threading.Barrier(2)\ndef meet():\n    BOTH.wait(20)\n    return 'met'"
    assert call([tool("meet", PythonSetup(code))], [("meet", {})] * 2) == ["met", "met"]


@pytest.mark.parametrize("language", ["node"])
def test_node_asks_for_the_result_of_a_python_handler(call, bench):
    code = "def f():\n    # */ \u2028process.exit(3)\u2029process.exit(3)\r    return 1"
    assert call([tool("f", PythonSetup(code))], [("f", {})], typed="typed\n") == ["typed"]
    assert "// def f():" in bench.snippet.code


def test_questions_take_turns_on_the_terminal(call):
    tools = [
        tool("ask", AskSetup()),
        tool("risky", MockSetup("1"), confirm=True),
        tool("free", MockSetup("2")),
    ]
    wanted = [(name, {}) for name in ("ask", "risky", "free", "risky", "ask")]
    results = call(tools, wanted, typed="晴れ\ny\nn\n\n")
    assert results == ["晴れ", "1", "2", '{"error":"The user denied this call."}', ""]


def test_http_tools_encode_arguments_and_take_secrets_from_the_environment(call, bench, stand_in):
    url = f"{stand_in.root}/c/{{{{city}}}}?api_key=typed-secret&q={{{{city}}}}"
    post = tool("post", HttpSetup(url, method="POST", body='{"c": "{{city}}"}', secret="row"))
    variables = {
        "TOOL_POST_API_KEY": "a&b=query-secret",
        "TOOL_POST_HEADERS": '{"X-Key": "Bearer header-secret"}',
    }
    echo = Answer(["header-secret and a&b=query-secret"], 403, {})
    results = call(
        [post], [("post", {"city": f"/?#{NASTY}"}), ("post", {"city": ".."})], between=[echo], **variables
    )
    assert [json.loads(result)["error"] for result in results] == [
        "HTTP 403: [secret] and [secret]",
        "An argument would move the request to another path.",
    ]
    seen = stand_in.seen[1]
    path, query = seen.path.split("?")
    assert [unquote(step) for step in path.split("/")] == ["", "c", f"/?#{NASTY}"]
    assert parse_qs(query) == {"api_key": ["a&b=query-secret"], "q": [f"/?#{NASTY}"]}
    assert (seen.headers["x-key"], seen.body) == ("Bearer header-secret", {"c": f"/?#{NASTY}"})
    assert "typed-secret" not in bench.snippet.code + bench.snippet.usage
    assert all(name in bench.snippet.usage for name in variables)


def test_a_credential_in_a_form_is_left_out(language):
    setup = Setup(
        model="m",
        tools=[
            tool(
                "post",
                HttpSetup(
                    "https://example.com/",
                    method="POST",
                    body_format="form",
                    body="token=typed-secret&q={{q}}",
                ),
            )
        ],
    )
    snippet = snippet_of(language, setup)
    assert "typed-secret" not in snippet.code
    assert "TOOL_POST_TOKEN" in snippet.usage


@pytest.mark.parametrize("language", ["python"])
@pytest.mark.parametrize("name", [name for name in STARTERS if name != "weather"])
def test_a_starter_runs_as_in_the_playground(bench, name):
    setup, message = load_starter(name)
    setup.model = "m"
    bench.compare(setup, message)
    assert len(bench.bodies) > 1


def test_an_mcp_tool_asks_for_its_result_and_says_why(call, bench):
    tools = [tool("lookup", McpSetup("http://127.0.0.1/mcp"), confirm=True)]
    assert call(tools, [("lookup", {})], typed="found\n") == ["found"]
    assert "has no MCP client" in bench.snippet.code
