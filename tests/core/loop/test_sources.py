import asyncio
import gzip
import json
from dataclasses import replace

import pytest

from playground.core.loop.addresses import Network
from playground.core.loop.execution import Decision, decide
from playground.core.loop.outbound import close_clients
from playground.core.loop.plan import plan_tool
from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import HttpSetup, MockCase, MockSetup, PythonSetup
from playground.core.loop.sources.base import ToolFailure
from playground.core.loop.sources.build import Access
from playground.core.phrases import InputError
from playground.core.schemas.importers import read_paste
from playground.core.wire.content import FilePart, ImagePart
from tests.core.code_export.running import results_in
from tests.core.loop.driving import Conversation, simulator, weather
from tests.pictures import PDF, SVG, png, url_of
from tests.standin import HOLD, Answer

NASTY = 'a"b\\c\n{{n}} &x=1/../#東'
PRIVATE = Access(Network("private"))


async def answer(arguments, access=PRIVATE, **fields):
    _definition, handler, problems = plan_tool(Tool(**{"name": "f", "parameters": "", **fields}), access)
    assert problems == []
    try:
        return await handler.source.answer(arguments)
    finally:
        await close_clients()


def problem(**fields):
    [found] = plan_tool(replace(weather().tools[0], **fields))[2]
    return found.field, str(found.message)


async def test_an_argument_stays_a_value_in_a_json_mock():
    mock = '{"said": "\\"{{text}}\\"!", "t": {{text}}, "n": {{ n }}, "zip": "{{at.zips.0}}", "no": {{x}}}'
    result = await answer({"text": NASTY, "n": 2, "at": {"zips": [7]}}, source=MockSetup(mock))
    assert json.loads(result) == {"said": f'"{NASTY}"!', "t": NASTY, "n": 2, "zip": "7", "no": None}


@pytest.mark.parametrize(
    ("value", "result"), [("TOKYO", "text"), (2.0, "number"), (True, "flag"), (1, "default 1")]
)
async def test_a_mock_takes_the_first_case_that_matches(value, result):
    cases = [MockCase("a", "tokyo", "text"), MockCase("a", "2", "number"), MockCase("a", "true", "flag")]
    assert await answer({"a": value}, source=MockSetup("default {{a}}", format="text", cases=cases)) == result


@pytest.mark.parametrize(
    ("source", "field", "said"),
    [
        (MockSetup('{"a": {{city}},}'), "mock", "column 16"),
        (MockSetup('"{{town}}"'), "mock", "no argument town"),
        (MockSetup("1", cases=[MockCase("city", "Oslo", "{")]), "cases", "Case 1"),
        (PythonSetup("def f():\n  return (\n"), "code", "Line 2"),
        (PythonSetup("x = 1"), "code", "Define a function"),
        (HttpSetup("https://{{city}}.example/"), "http_url", "host"),
        (HttpSetup("file:///etc/passwd"), "http_url", "http://"),
        (HttpSetup("https://me:pw@example.com/"), "http_url", "passwords"),
    ],
)
def test_a_source_that_cannot_work_says_why(source, field, said):
    assert problem(source=source)[0] == field
    assert said in problem(source=source)[1]


async def test_python_gets_arguments_by_name_and_null_leaves_a_default_alone():
    code = "import datetime\nasync def f(a, b=2):\n    return {'sum': a + b, 'on': datetime.date(2027, 1, 2)}"
    assert json.loads(await answer({"a": 1, "b": None}, source=PythonSetup(code))) == {
        "sum": 3,
        "on": "2027-01-02",
    }


async def test_a_pasted_function_is_its_own_handler():
    [tool] = read_paste(
        'from typing import Literal\ndef f(n: int, by: Literal[2, 3] = 2):\n    "Scale."\n    return n * by'
    ).tools
    assert await answer({"n": 4}, source=PythonSetup(tool.handler, tool.function)) == "8"


@pytest.mark.parametrize(
    "head",
    ["class {}(BaseModel):", "@dataclass\nclass {}:", "@dataclasses.dataclass(frozen=True)\nclass {}:"],
)
async def test_a_model_or_dataclass_that_a_pasted_handler_returns_becomes_json(head):
    [tool] = read_paste(
        "import dataclasses\nfrom dataclasses import dataclass\nfrom enum import Enum\nfrom pydantic import BaseModel\n"
        "class Unit(str, Enum):\n    C = 'c'\n"
        f"{head.format('Day')}\n    high: int\n    unit: Unit = Unit.C\n"
        f"{head.format('Report')}\n    city: str\n    days: list[Day]\n    note: str | None = None\n"
        f"{head.format('Nothing')}\n    pass\n"
        "def f(city: str) -> list:\n    return [Report(city=city, days=[Day(high=3)]), Nothing()]"
    ).tools
    assert json.loads(await answer({"city": "Oslo"}, source=PythonSetup(tool.handler, tool.function))) == [
        {"city": "Oslo", "days": [{"high": 3, "unit": "c"}], "note": None},
        {},
    ]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("x = 1\n    return x / 0", "Line 3: ZeroDivisionError"),
        ("while True: pass", "TimeoutError"),
        ("return 'x' * 10**9", "MemoryError"),
        ("return f()", "RecursionError"),
        ("return open(__file__).read()", "Line 2"),
        ("import os\n    return os.environ['PATH']", "Line 3"),
        ("import socket", "ModuleNotFoundError"),
    ],
)
async def test_python_is_confined_and_its_errors_name_their_line(body, said):
    with pytest.raises(ToolFailure, match=said):
        await answer({}, source=PythonSetup(f"def f():\n    {body}"))


async def test_http_encodes_arguments_and_masks_its_secret_headers(stand_in):
    stand_in.will(Answer(["you sent topsecret-123"]))
    access = Access(Network("private"), lambda _tool: {"X-Key": "topsecret-123"})
    url = stand_in.root + "/p/{{n}}?q={{text}}"
    result = await answer(
        {"text": NASTY, "n": "1 2/3"}, access, source=HttpSetup(url, method="POST", body='{"t": "{{text}}"}')
    )
    [seen] = stand_in.seen
    assert seen.path == "/p/1%202%2F3?q=a%22b%5Cc%0A%7B%7Bn%7D%7D%20%26x%3D1%2F..%2F%23%E6%9D%B1"
    assert (seen.body, seen.headers["x-key"], result) == ({"t": NASTY}, "topsecret-123", "you sent [secret]")


@pytest.mark.parametrize(
    ("reply", "argument", "access", "said"),
    [
        (Answer(["gone"], 404), "a", PRIVATE, "HTTP 404: gone"),
        (Answer([], 302, {"location": "/b"}), "a", PRIVATE, "not followed"),
        (Answer(["x" * 1_100_000]), "a", PRIVATE, "longer than"),
        (None, "..", PRIVATE, "another path"),
        (None, "a", Access(Network("public")), "private network"),
    ],
    ids=["status", "redirect", "size", "dots", "reach"],
)
async def test_an_http_failure_is_an_error_result(stand_in, reply, argument, access, said):
    stand_in.will(reply)
    with pytest.raises(ToolFailure, match=said):
        await answer({"a": argument}, access, source=HttpSetup(stand_in.root + "/items/{{a}}"))
    assert len(stand_in.seen) == bool(reply)


@pytest.mark.parametrize(
    ("body", "content_type", "result"),
    [
        (png(), "image/png", (ImagePart(url_of(png())),)),
        (png(700, 700), "text/plain", (ImagePart(url_of(png(700, 700))),)),
        (PDF, "application/octet-stream", (FilePart("result.pdf", url_of(PDF, "application/pdf")),)),
        (SVG, "image/svg+xml", SVG.decode()),
        (b"Not found", "image/png", "Not found"),
        ("東京".encode("shift_jis"), "text/plain; charset=Shift_JIS", "東京"),
        ("東京".encode("utf-16"), "text/csv; charset=utf-16", "東京"),
        (b"caf\xe9", "text/html", "caf\ufffd"),
    ],
    ids=range(8),
)
async def test_an_http_body_is_read_by_its_bytes(stand_in, body, content_type, result):
    stand_in.will(Answer([body], headers={"content-type": content_type}))
    assert await answer({}, source=HttpSetup(stand_in.root)) == result


@pytest.mark.parametrize(
    ("body", "content_type", "status"),
    [
        (gzip.compress(b"text"), "text/plain", 200),
        (b"PK\x03\x04\0\0", "application/zip", 200),
        (b"\xfe\xed\xfa", "", 200),
        (png(), "image/png", 404),
    ],
    ids=range(4),
)
async def test_other_binary_data_is_a_failure_and_is_not_decoded(stand_in, body, content_type, status):
    stand_in.will(Answer([body], status, {"content-type": content_type}))
    with pytest.raises(ToolFailure, match=rf"^HTTP {status}: \d+ K?B of binary data [ -~]+$"):
        await answer({}, source=HttpSetup(stand_in.root))


def posting_to(stand_in, **fields):
    setup = weather(endpoint="chat")
    setup.tools[0] = replace(
        setup.tools[0], source=HttpSetup(stand_in.root + "/{{city}}", method="POST"), **fields
    )
    return Conversation(simulator(), setup)


async def test_parallel_calls_run_at_once_and_an_interrupted_effect_is_not_repeated_unasked(stand_in):
    stand_in.will(Answer([HOLD]), Answer([HOLD]), Answer(["done"]))
    talk = posting_to(stand_in)
    task = asyncio.create_task(talk.say())
    async with asyncio.timeout(10):
        while len(stand_in.seen) < 2:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    task.cancel()
    await asyncio.wait([task])
    assert await talk.go_on() == "waiting"
    assert [(record.state, record.maybe_ran) for record in talk.rounds[0].calls] == [("confirming", True)] * 2
    assert len(stand_in.seen) == 2


async def test_a_call_can_be_approved_with_edits_or_denied(stand_in):
    stand_in.will(Answer(["mild"]))
    talk = posting_to(stand_in, confirm=True)
    assert await talk.say() == "waiting"
    with pytest.raises(InputError, match="/city"):
        decide(talk.rounds[0], {0: Decision('{"city": 1}'), 1: Decision("", denied=True)}, talk.plan)
    assert [record.state for record in talk.rounds[0].calls] == ["confirming"] * 2
    decide(talk.rounds[0], {0: Decision('{"city": "Kyoto"}'), 1: Decision("", denied=True)}, talk.plan)
    assert await talk.go_on() == "complete"
    assert [seen.path for seen in stand_in.seen] == ["/Kyoto"]
    assert [record.result for record in talk.rounds[0].calls] == [
        "mild",
        '{"error":"The user denied this call."}',
    ]


@pytest.mark.parametrize(
    ("typed", "sent"),
    [
        ("limit={{none}}&q={{text}}&page={{absent}}", "q=a%26b"),
        ("tag={{list}}&fixed=&e={{empty}}", "tag=x&tag=2&tag=true&fixed="),
        ("a={{zero}}&b={{no}}&c={{blank}}&d=p-{{none}}", "a=0&b=false&c=&d=p-"),
        ("limit={{none}}", ""),
    ],
)
async def test_a_null_parameter_is_left_out_and_a_list_is_repeated(stand_in, typed, sent):
    stand_in.will(Answer(["ok"]))
    arguments = {"none": None, "text": "a&b", "list": ["x", None, 2, True], "empty": []}
    source = HttpSetup(f"{stand_in.root}/p?{typed}#top", "POST", typed, "form")
    await answer(arguments | {"zero": 0, "no": False, "blank": ""}, source=source)
    [seen] = stand_in.seen
    assert (seen.path, seen.content.decode()) == (f"/p?{sent}".rstrip("?"), sent)


@pytest.mark.parametrize("changes", [{"endpoint": "chat"}, {}, {"state": "chain"}])
async def test_the_model_is_told_of_an_edited_approval(changes):
    setup = weather(**changes)
    setup.tools[0].confirm = True
    talk = Conversation(simulator(), setup)
    assert await talk.say() == "waiting"
    unchanged = json.dumps(json.loads(talk.rounds[0].calls[1].call.arguments), indent=1)
    decide(talk.rounds[0], {0: Decision('{"city": "Oslo"}'), 1: Decision(unchanged)}, talk.plan)
    assert await talk.go_on() == "complete"
    edited, plain = map(json.loads, results_in(talk.requests[1]))
    assert "The user changed this call" in edited["note"]
    assert (edited["arguments"], edited["result"]["city"], plain["city"]) == (
        {"city": "Oslo"},
        "Oslo",
        "Paris",
    )
    assert talk.rounds[1].reply.text.startswith("Weather for Oslo")
