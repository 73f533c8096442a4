import asyncio
import json
from dataclasses import replace

import pytest
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from pydantic import TypeAdapter

from playground.core import records
from playground.core.doctor.request import check_request
from playground.core.loop.events import Received
from playground.core.loop.execution import Decision, decide
from playground.core.loop.setup import Setup, Tool
from playground.core.loop.source_setups import AskSetup, MockSetup
from playground.core.loop.transcript import Round
from playground.core.starters import EXAMPLE_OUTPUT_SCHEMA, STARTERS, load_starter
from tests.core.loop.driving import Conversation, served_by, simulator, weather
from tests.shared import REQUEST_SCHEMAS, cases, needs_data, wire_faults
from tests.standin import HOLD, Answer, calls, chunk, fails, says

both = pytest.mark.parametrize("endpoint", ["chat", "responses"])
PARIS = '{"city": "Paris"}'
KEY = weather().tools[0].key


def errors_in(request, endpoint):
    return [
        str(finding.message) for finding in check_request(request, endpoint) if finding.severity == "error"
    ]


def results_in(request):
    return {
        message["tool_call_id"]: message["content"]
        for message in request["messages"]
        if message["role"] == "tool"
    }


@both
@pytest.mark.parametrize("stream", [True, False])
async def test_two_parallel_calls_become_an_answer(endpoint, stream):
    talk = Conversation(simulator(), weather(endpoint=endpoint, stream=stream))
    assert await talk.say() == "complete"
    first, second = talk.rounds
    assert [json.loads(record.result)["temperature_c"] for record in first.calls] == [21, 18]
    assert "21" in second.reply.text
    assert "18" in second.reply.text
    assert records.load(records.dump(first), Round) == first


@both
async def test_what_was_not_set_is_not_sent(endpoint):
    talk = Conversation(simulator(), weather(endpoint=endpoint))
    await talk.say()
    own = {"messages", "stream_options"} if endpoint == "chat" else {"input", "store"}
    assert set(talk.requests[0]) == {"model", "tools", "stream", *own}


@both
@pytest.mark.parametrize("name", STARTERS)
async def test_every_starter_runs_to_an_answer_with_no_error_result(name, endpoint):
    setup, message = load_starter(name)
    talk = Conversation(simulator(), replace(setup, model="m", endpoint=endpoint))
    assert await talk.say(message) == "complete"
    made = [record for round_ in talk.rounds for record in round_.calls]
    assert [record.result for record in made if record.failed] == []
    assert {record.call.name for record in made} == {tool.name for tool in setup.tools}
    assert check_request(talk.requests[0], endpoint) == []
    expected = {
        "weather": "21",
        "orders": "A-5031",
        "meeting": "slot-1030",
        "tutor": "[2.0, 3.0]",
        "records": "1250",
    }
    assert expected[name] in "".join(record.result for record in talk.rounds[-2].calls)


CHOICES = [
    ({"choice": "required"}, "required", "required", "auto"),
    (
        {"choice": "named", "forced": KEY},
        {"type": "function", "function": {"name": "get_weather"}},
        {"type": "function", "name": "get_weather"},
        "auto",
    ),
    (
        {"choice": "allowed_required", "allowed": [KEY]},
        {
            "type": "allowed_tools",
            "allowed_tools": {
                "mode": "required",
                "tools": [{"type": "function", "function": {"name": "get_weather"}}],
            },
        },
        {"type": "allowed_tools", "mode": "required", "tools": [{"type": "function", "name": "get_weather"}]},
        None,
    ),
]


@both
@pytest.mark.parametrize(("choice", "on_chat", "on_responses", "relaxed"), CHOICES)
async def test_a_forcing_choice_binds_the_first_round_only(endpoint, choice, on_chat, on_responses, relaxed):
    talk = Conversation(simulator(), weather(endpoint=endpoint, **choice))
    assert await talk.say() == "complete"
    shape = on_chat if endpoint == "chat" else on_responses
    relaxed = relaxed or json.loads(json.dumps(shape).replace("required", "auto"))
    assert [request["tool_choice"] for request in talk.requests] == [shape, relaxed]
    assert [round_.relaxed for round_ in talk.rounds] == [False, True]


@both
async def test_forcing_every_round_ends_at_the_cap_and_the_next_message_is_valid(endpoint):
    talk = Conversation(
        simulator(), weather(endpoint=endpoint, choice="required", force_every_round=True, round_cap="3")
    )
    assert (await talk.say(), len(talk.rounds)) == ("capped", 3)
    talk.setup.choice = ""
    assert await talk.say("And Oslo?") == "complete"


@needs_data
@both
@pytest.mark.parametrize("state", ["replay", "chain"])
async def test_requests_fit_the_sdk_and_the_openapi_description(endpoint, state):
    setup = weather(
        endpoint=endpoint,
        state=state,
        instructions="Be brief.",
        parallel="off",
        effort="low",
        max_tokens="900",
        choice="allowed_required",
        allowed=[KEY],
        output="json_schema",
        output_schema=EXAMPLE_OUTPUT_SCHEMA,
    )
    setup.tools.append(Tool(name="sql", kind="custom", grammar_syntax="regex", grammar="a+"))
    talk = Conversation(simulator(), setup)
    assert await talk.say() == "complete"
    assert await talk.say("And Oslo?") == "complete"
    params = TypeAdapter(
        CompletionCreateParamsStreaming if endpoint == "chat" else ResponseCreateParamsStreaming
    )
    for request in talk.requests:
        assert wire_faults(REQUEST_SCHEMAS[endpoint], request) == []
        # The SDK's lists are checked as they are read.
        checked = params.validate_python(request)
        assert len(list(checked["tools"])) == 2
        assert len(list(checked.get("messages") or checked["input"])) >= 1


async def test_the_endpoint_can_change_in_the_middle_of_a_conversation():
    talk = Conversation(simulator(), weather(effort="low"))
    await talk.say()
    for endpoint, city in (("chat", "Oslo"), ("responses", "Lima")):
        talk.setup.endpoint = endpoint
        assert await talk.say(f"And {city}?") == "complete"
        assert city in talk.rounds[-1].reply.text
    assert "encrypted_content" not in json.dumps(talk.requests[2])
    assert "a reasoning item" in map(str, talk.turns[1].rounds[0].left_out)
    assert "encrypted_content" in json.dumps(talk.requests[4])


async def test_a_chain_sends_only_new_items_with_the_tools_and_instructions_again():
    talk = Conversation(simulator(), weather(instructions="Be brief."))
    await talk.say()
    talk.setup.state = "chain"
    await talk.say("And Oslo?")
    started, chained = talk.requests[2:]
    assert "previous_response_id" not in started
    assert chained["previous_response_id"] == talk.rounds[0].reply.response_id
    assert [item["type"] for item in chained["input"]] == ["function_call_output"]
    assert (chained["tools"], chained["instructions"]) == (started["tools"], "Be brief.")


@pytest.mark.parametrize(
    ("name", "arguments", "choice", "said"),
    [
        ("get_weather", "{'city': 'Paris'}", "", "malformed"),
        ("get_weather", '{"city": NaN}', "", "malformed"),
        ("get_weather", "[]", "", "JSON object"),
        ("get_weather", '{"city": 7}', "", "/city"),
        ("get.forecast", PARIS, "", "No tool is named"),
        ("get_weather", PARIS, "none", "did not allow"),
    ],
)
async def test_a_bad_call_is_never_executed_and_the_model_is_told_why(
    stand_in, name, arguments, choice, said
):
    stand_in.will(calls((name, arguments)), says("Sorry."))
    talk = Conversation(served_by(stand_in), weather(endpoint="chat", choice=choice))
    assert await talk.say() == "complete"
    [result] = results_in(stand_in.bodies[1]).values()
    assert said in json.loads(result)["error"]
    assert errors_in(stand_in.bodies[1], "chat") == []


@pytest.mark.parametrize("case", cases("streams"))
async def test_every_stream_case_leads_to_a_valid_next_request(stand_in, case):
    endpoint, expect = case["endpoint"], case["expect"]
    stand_in.will(Answer([case["sse"]]), Answer([case["sse"]]), fails(500))
    names = ("get_weather", "get_time", "ping")
    tools = [Tool(name=name, parameters="", strict="off", source=MockSetup("1")) for name in names]
    talk = Conversation(served_by(stand_in), Setup(model="m", endpoint=endpoint, tools=tools, round_cap="1"))
    for _ in range(3):
        await talk.say()
    ran = len(expect["calls"]) if expect["outcome"] == "complete" else 0
    assert [record.result for record in talk.turns[0].rounds[0].calls] == ["1"] * ran
    last = stand_in.bodies[-1]
    assert errors_in(last, endpoint) == []
    answered = [
        item.get("tool_call_id") or item["call_id"]
        for item in last.get("messages") or last["input"]
        if "tool_call_id" in item or "output" in item
    ]
    assert len(set(answered)) == len(answered) == 2 * ran
    assert all(text in stand_in.seen[1].content.decode() for text in expect.get("replay_must_contain", []))


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (fails(401), "did not accept the key"),
        (fails(404, "The model `m` does not exist"), "no such model"),
        (fails(429, **{"retry-after": "7"}), "wait 7 s."),
        (fails(503), "failed on its side"),
        (fails(307, location="/elsewhere"), "redirects"),
        (Answer(["<html>Sign in</html>"], headers={"content-type": "text/html"}), "web page"),
        (Answer([chunk({"content": "Hm"}), HOLD]), "silent for 1 seconds"),
        (Answer([chunk({"content": "Hm"})], headers={"content-length": "999"}), "connection broke"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_failure_names_its_cause_is_not_retried_unseen_and_can_be_retried(stand_in, answer, said):
    stand_in.will(calls(("get_weather", PARIS)), answer, says("Cloudy."))
    talk = Conversation(served_by(stand_in), weather(endpoint="chat", timeout="1"))
    assert await talk.say() == "error"
    assert said in str(talk.rounds[1].reply.cause)
    assert len(stand_in.seen) == 2
    assert await talk.go_on() == "complete"
    assert stand_in.seen[1].content == stand_in.seen[2].content
    assert [round_.number for round_ in talk.rounds] == [1, 2, 2]


async def test_cancelling_closes_the_upstream_request_and_keeps_what_arrived(stand_in):
    stand_in.will(says("Once upon", HOLD), says("a time."))
    talk = Conversation(served_by(stand_in), weather(endpoint="chat"))
    task = asyncio.create_task(talk.say())
    while not any(isinstance(event, Received) for event in talk.events):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    task.cancel()
    await asyncio.wait([task])
    assert stand_in.hung_up.wait(5)
    assert (talk.rounds[0].reply.outcome, talk.rounds[0].reply.text) == ("truncated", "Once upon")
    assert await talk.say("Go on") == "complete"
    assert stand_in.bodies[1]["messages"][1] == {"role": "assistant", "content": "Once upon"}


async def test_a_server_that_keeps_the_connection_open_after_its_ending_does_not_hold_the_run(stand_in):
    stand_in.will(Answer([*says("Hi").pieces, HOLD]))
    assert await Conversation(served_by(stand_in), weather(endpoint="chat")).say() == "complete"


@both
async def test_endless_whitespace_in_json_mode_is_cut_off(endpoint):
    connection = simulator(**{"x-simulator-fault": "endless-whitespace"})
    talk = Conversation(connection, weather(endpoint=endpoint, output="json_object", tools=[]))
    assert await talk.say("Answer in JSON") == "truncated"
    assert "whitespace" in str(talk.rounds[0].reply.cause)


@pytest.mark.parametrize(
    ("text", "ending"),
    [('{"answer": "yes"}', "complete"), ('{"answer": 1}', "invalid"), ("Sure!", "invalid")],
)
async def test_json_output_is_checked(stand_in, text, ending):
    stand_in.will(says(text))
    setup = weather(endpoint="chat", output="json_schema", output_schema=EXAMPLE_OUTPUT_SCHEMA)
    assert await Conversation(served_by(stand_in), setup).say() == ending


async def test_ask_me_waits_and_goes_on_with_the_typed_results():
    talk = Conversation(simulator(), weather(endpoint="chat"))
    talk.setup.tools[0].use(AskSetup)
    assert await talk.say() == "waiting"
    decide(talk.rounds[0], {1: Decision("hail")}, talk.plan)
    assert await talk.go_on() == "waiting"
    decide(talk.rounds[0], {0: Decision("fog"), 1: Decision("too late")}, talk.plan)
    assert await talk.go_on() == "complete"
    assert results_in(talk.requests[1]) == dict(
        zip([r.call.call_id for r in talk.rounds[0].calls], ["fog", "hail"], strict=True)
    )


async def test_the_environments_key_and_headers_go_to_no_other_provider(stand_in, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "from-the-environment")
    monkeypatch.setenv(
        "OPENAI_CUSTOM_HEADERS", "Authorization: Bearer from-the-environment\nX-A: from-the-environment"
    )
    stand_in.will(Answer(says("Hi").pieces, headers={"set-cookie": "who=me"}), says("Hi"))
    talk = Conversation(served_by(stand_in), weather(endpoint="chat"))
    await talk.say()
    await talk.say()
    assert "from-the-environment" not in str([seen.headers for seen in stand_in.seen])
    assert not {"authorization", "cookie"} & stand_in.seen[1].headers.keys()


async def test_an_echoed_key_is_masked_before_anyone_sees_it(stand_in):
    stand_in.will(fails(401, "Incorrect key sk-test-0123456789"))
    talk = Conversation(served_by(stand_in, authorization="Bearer sk-test-0123456789"), weather())
    await talk.say()
    assert stand_in.seen[0].headers["authorization"] == "Bearer sk-test-0123456789"
    assert (talk.rounds[0].masked, talk.rounds[0].reply.error.message) == (True, "Incorrect key [secret]")
    assert "0123456789" not in repr(talk.events)


@pytest.mark.parametrize(
    ("limit", "value", "said"),
    [("ROUND_SECONDS", 0.2, "went on for over"), ("REPLY_BYTES", 2000, "larger than")],
)
async def test_a_reply_that_trickles_or_never_ends_is_cut_off_and_kept(
    stand_in, monkeypatch, limit, value, said
):
    def forever():
        while not stand_in.released.wait(0.005):
            yield chunk({"content": "on "})

    stand_in.will(Answer(forever()))
    monkeypatch.setattr(f"playground.core.limits.{limit}", value)
    talk = Conversation(served_by(stand_in), weather(endpoint="chat"))
    assert await talk.say() in ("truncated", "error")
    assert (said in str(talk.rounds[0].reply.cause), talk.rounds[0].reply.text[:6]) == (True, "on on ")


@pytest.mark.parametrize("body", ['{"detail": "Not loaded"}', '{"message": "Not loaded"}', "Not loaded"])
async def test_a_refusal_is_quoted_whatever_its_shape(stand_in, body):
    stand_in.will(Answer([body], 422))
    talk = Conversation(served_by(stand_in), weather())
    await talk.say()
    assert talk.rounds[0].reply.error.message == "Not loaded"


async def test_a_label_or_a_placeholder_key_is_not_masked_out_of_replies(stand_in):
    stand_in.will(calls(("get_weather", '{"city": "anything"}')), says("Done"))
    talk = Conversation(
        served_by(stand_in, authorization="Bearer anything", kind="function"), weather(endpoint="chat")
    )
    await talk.say()
    assert (talk.rounds[0].masked, talk.rounds[0].calls[0].call.arguments) == (False, '{"city": "anything"}')


async def test_a_cancelled_reply_runs_no_call(stand_in):
    stand_in.will(calls(("get_weather", PARIS), ending="cancelled"))
    talk = Conversation(served_by(stand_in), weather(endpoint="chat"))
    assert (await talk.say(), talk.rounds[0].calls) == ("truncated", [])


async def test_what_responses_made_of_a_tool_is_recorded_when_it_is_news():
    setup = weather(endpoint="responses")
    setup.tools[0].strict = "omit"
    talk = Conversation(simulator(), setup)
    await talk.say()
    await talk.say()
    setup.tools[0].description = "Another description"
    await talk.say()
    echoes = [[len(each.reply.echoed_tools) for each in turn.rounds] for turn in talk.turns]
    assert echoes == [[1, 0], [0, 0], [1, 0]]
