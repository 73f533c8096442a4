import asyncio
import json

import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import BaseModel, TypeAdapter

from playground.core.schemas.validation import Validator
from playground.core.simulator.faults import FAULTS
from playground.core.simulator.server import MODEL, MemoryStore, Simulator
from playground.core.wire.conversation import ENDPOINT_PATHS, Message, Origin, Request, ToolDefinition
from playground.core.wire.requests import write_request
from tests.core.simulator.toolbox import INT, S, obj, tool
from tests.shared import cases, needs_data, wire_faults

QUESTION = "What's the weather in Tokyo and Paris?"
FUNCTION = {"name": "get_weather", "parameters": obj(city=S), "strict": True}
FLAT, NESTED = [{"type": "function", **FUNCTION}], [{"type": "function", "function": FUNCTION}]
CITIES = ['{"city":"Tokyo"}', '{"city":"Paris"}']
SHAPES = {
    ("chat", False): ("CreateChatCompletionResponse", TypeAdapter(ChatCompletion)),
    ("chat", True): ("CreateChatCompletionStreamResponse", TypeAdapter(ChatCompletionChunk)),
    ("responses", False): ("Response", TypeAdapter(Response)),
    ("responses", True): ("ResponseStreamEvent", TypeAdapter(ResponseStreamEvent)),
}
DIALECTS = ("no-index", "all-index-zero", "no-ids")
both_endpoints = pytest.mark.parametrize("endpoint", ["chat", "responses"])


def body_for(endpoint, message=QUESTION, **settings):
    settings = {"tools": (tool("get_weather", "", city=S),), **settings}
    return write_request(Request(MODEL, items=(Message("user", message),), **settings), Origin(endpoint)).body


async def post(simulator, endpoint, body, fault="", pace=""):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"x-simulator-fault": fault, "x-simulator-pace": pace}
    answer = await simulator.handle("POST", ENDPOINT_PATHS[endpoint], headers, data)
    text = b"".join([chunk async for chunk in answer.body]).decode()
    if "event-stream" not in answer.headers["content-type"]:
        return answer.status, [json.loads(text)]
    return answer.status, [json.loads(line[6:]) for line in text.split("\n") if line.startswith("data: {")]


async def every_kind_of_reply(simulator, endpoint, stream):
    for settings in ({}, {"message": "Hello"}, {"effort": "low"}, {"effort": "low", "max_tokens": 16}):
        status, documents = await post(simulator, endpoint, body_for(endpoint, stream=stream, **settings))
        assert status == 200
        yield documents
    for fault in ("refusal", "cut-off", "unknown-tool"):
        yield (await post(simulator, endpoint, body_for(endpoint, stream=stream), fault))[1]
    if endpoint == "responses" or not stream:
        custom = (ToolDefinition("weather", kind="custom"),)
        yield (await post(simulator, endpoint, body_for(endpoint, stream=stream, tools=custom)))[1]


@pytest.mark.parametrize(("endpoint", "stream"), SHAPES)
async def test_replies_have_the_types_of_the_sdk(simulator, endpoint, stream):
    async for documents in every_kind_of_reply(simulator, endpoint, stream):
        for document in documents:
            assert SHAPES[endpoint, stream][1].validate_python(document)


@needs_data
@pytest.mark.parametrize(("endpoint", "stream"), SHAPES)
async def test_replies_follow_the_openapi_description(simulator, endpoint, stream):
    async for documents in every_kind_of_reply(simulator, endpoint, stream):
        # One of each run of like deltas is enough.
        for document in {json.dumps([d.get("type"), len(str(d)) // 20]): d for d in documents}.values():
            assert wire_faults(SHAPES[endpoint, stream][0], document) == []


async def test_the_sdk_runs_a_loop_on_chat(sdk):
    messages = [{"role": "user", "content": QUESTION}]
    async with sdk.chat.completions.stream(model=MODEL, messages=messages, tools=NESTED) as stream:
        streamed = (await stream.get_final_completion()).choices[0].message
    message = (
        (await sdk.chat.completions.create(model=MODEL, messages=messages, tools=NESTED)).choices[0].message
    )
    assert [call.function.arguments for call in streamed.tool_calls] == CITIES
    assert [call.id for call in streamed.tool_calls] == [call.id for call in message.tool_calls]
    messages += [message.to_dict()]
    messages += [{"role": "tool", "tool_call_id": call.id, "content": "21 °C"} for call in message.tool_calls]
    chunks = await sdk.chat.completions.create(model=MODEL, messages=messages, tools=NESTED, stream=True)
    text = "".join([chunk.choices[0].delta.content or "" async for chunk in chunks])
    assert text == "Weather for Tokyo: 21 °C.\n\nWeather for Paris: 21 °C."


def results_for(response):
    calls = [item for item in response.output if item.type == "function_call"]
    return [{"type": "function_call_output", "call_id": call.call_id, "output": "21 °C"} for call in calls]


async def test_the_sdk_runs_a_loop_on_responses_by_replay(sdk):
    asked = {"model": MODEL, "tools": FLAT, "store": False, "reasoning": {"effort": "low"}}
    async with sdk.responses.stream(input=QUESTION, **asked) as stream:
        assert [item.arguments for item in (await stream.get_final_response()).output[1:]] == CITIES
    first = await sdk.responses.create(input=QUESTION, **asked)
    assert "“weather”" in first.output[0].summary[0].text
    assert first.output[0].encrypted_content
    assert 0 < first.usage.output_tokens_details.reasoning_tokens < first.usage.output_tokens
    items = [{"role": "user", "content": QUESTION}, *(item.to_dict() for item in first.output)]
    assert (
        "Paris: 21 °C" in (await sdk.responses.create(input=items + results_for(first), **asked)).output_text
    )
    with pytest.raises(openai.BadRequestError) as refused:
        await sdk.responses.create(input="And Osaka?", previous_response_id=first.id, **asked)
    assert refused.value.code == "previous_response_not_found"


async def test_the_id_of_a_chat_completion_is_refused_as_the_doctor_predicts(sdk):
    with pytest.raises(openai.BadRequestError, match="begins with 'resp'"):
        await sdk.responses.create(model=MODEL, input=QUESTION, previous_response_id="chatcmpl-1")


async def test_a_chain_remembers_and_each_link_stores_only_its_own_items(sdk, store):
    response = await sdk.responses.create(model=MODEL, tools=FLAT, input=QUESTION)
    sizes, ids = set(), set()
    for _turn in range(4):
        chained = {"model": MODEL, "tools": FLAT}
        answer = await sdk.responses.create(
            input=results_for(response), previous_response_id=response.id, **chained
        )
        response = await sdk.responses.create(input="And Osaka?", previous_response_id=answer.id, **chained)
        assert [item.arguments for item in response.output] == ['{"city":"Osaka"}']
        sizes.add(len(await store.get(response.id)))
        ids.add(response.output[0].call_id)
    assert (len(sizes), len(ids)) == (1, 4)
    with pytest.raises(openai.BadRequestError, match="No tool output found"):
        await sdk.responses.create(input="Well?", previous_response_id=response.id, **chained)


async def test_the_memory_store_forgets_what_was_used_least_recently():
    store = MemoryStore(capacity=8)
    await store.put("a", "1234")
    await store.put("b", "1234")
    await store.get("a")
    await store.put("c", "1234")
    assert [await store.get(key) for key in "abc"] == ["1234", None, "1234"]


class Event(BaseModel):
    name: str
    date: str
    participants: list[str]


async def test_the_parse_helpers_get_values_from_the_message(sdk):
    said = [{"role": "user", "content": "Alice and Bob are going to a science fair on 2027-03-05."}]
    expected = Event(name="science fair", date="2027-03-05", participants=["Alice", "Bob"])
    assert (await sdk.responses.parse(model=MODEL, input=said, text_format=Event)).output_parsed == expected
    completion = await sdk.chat.completions.parse(model=MODEL, messages=said, response_format=Event)
    assert completion.choices[0].message.parsed == expected


async def test_omitted_strict_is_echoed_as_responses_makes_it(sdk):
    loose = {"type": "object", "properties": {"city": S, "days": INT}, "required": ["city"]}
    tools = [{"type": "function", "name": "get_weather", "parameters": loose}]
    response = await sdk.responses.create(model=MODEL, input="Weather in Oslo", tools=tools)
    arguments, echoed = json.loads(response.output[0].arguments), response.tools[0]
    assert (echoed.strict, echoed.parameters["required"]) == (True, ["city", "days"])
    assert Validator(loose).faults(arguments) == Validator(echoed.parameters).faults(arguments) == []


async def test_a_token_cap_cuts_the_reply_off(sdk):
    response = await sdk.responses.create(model=MODEL, input="Hello", max_output_tokens=16)
    assert (response.incomplete_details.reason, response.usage.output_tokens) == ("max_output_tokens", 16)
    messages = [{"role": "user", "content": QUESTION}]
    reply = await sdk.chat.completions.create(
        model=MODEL, messages=messages, tools=NESTED, max_completion_tokens=3
    )
    assert reply.choices[0].finish_reason == "length"
    assert [call.function.arguments for call in reply.choices[0].message.tool_calls] == ['{"city']


async def test_the_model_is_listed(sdk):
    assert [model.id async for model in sdk.models.list()] == [MODEL]


@pytest.mark.parametrize("case", cases("requests"))
async def test_requests_are_refused_as_the_api_refuses_them(simulator, case):
    status, _documents = await post(simulator, case["endpoint"], case["body"])
    accepted = case["expect"]["accepted"] and "previous_response_id" not in case["body"]
    assert status == (200 if accepted else 400)


@both_endpoints
@pytest.mark.parametrize("data", [b"", b"[]", b"\xff", b"{", b"[" * 5000, b'{"model": NaN}', b"{}"])
async def test_a_malformed_body_gets_a_400(simulator, endpoint, data):
    status, (document,) = await post(simulator, endpoint, data)
    assert (status, document["error"]["type"]) == (400, "invalid_request_error")


KEYS = st.sampled_from(
    ["type", "properties", "required", "items", "enum", "anyOf", "$ref", "city", "name", "default"]
)
JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.sampled_from(["", "#", "object", "array", "string", "city"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=8,
)


@given(st.sampled_from(["chat", "responses"]), st.data(), JUNK, st.text(max_size=30))
def test_no_body_raises(endpoint, data, junk, text):
    tools = (ToolDefinition("get_weather", None, {"type": "object", "properties": {"city": junk}}),)
    body = body_for(endpoint, f"weather {text}", tools=tools)
    body[data.draw(st.sampled_from([*body, "tool_choice", "stream_options", "max_tokens", "user"]))] = junk
    fault = data.draw(st.sampled_from(["", "invalid-arguments"]))
    assert asyncio.run(post(Simulator(MemoryStore()), endpoint, body, fault))[0] in (200, 400)


async def first_call(simulator, fault):
    _status, (reply,) = await post(simulator, "chat", body_for("chat", "Hello"), fault)
    return reply["choices"][0]["message"]["tool_calls"][0]["function"]


async def test_faults_of_a_call_bring_about_a_call(simulator):
    assert (await first_call(simulator, "malformed-json"))["arguments"].endswith(",}")
    assert (await first_call(simulator, "invalid-arguments"))["arguments"] == '{"city":12345}'
    assert (await first_call(simulator, "unknown-tool"))["name"] == "imaginary_get_weather"
    assert (await first_call(simulator, "endless-calls"))["name"] == "get_weather"
    assert not (await first_call(simulator, "cut-off"))["arguments"].endswith("}")


@both_endpoints
async def test_http_faults_and_unknown_ones_get_their_status(simulator, endpoint):
    for fault, expected in {"rate-limit": 429, "server-error": 500, "gremlins": 400}.items():
        status, (document,) = await post(simulator, endpoint, body_for(endpoint), fault)
        assert status == expected
    assert all(name in document["error"]["message"] for name in FAULTS)


async def test_endless_whitespace_runs_to_the_cap(simulator):
    _status, (reply,) = await post(simulator, "chat", body_for("chat", max_tokens=500), "endless-whitespace")
    assert reply["choices"][0]["message"]["content"].strip() == "{"
    assert reply["usage"]["completion_tokens"] == 500


@both_endpoints
async def test_a_dropped_stream_stops_inside_the_arguments(simulator, endpoint):
    _status, events = await post(simulator, endpoint, body_for(endpoint, stream=True), "dropped-stream")
    assert "arguments" in json.dumps(events[-1])
    assert "delta" in json.dumps(events[-1])


async def test_dialects_change_how_calls_are_told_apart(simulator):
    openings = {}
    for fault in DIALECTS:
        _status, chunks = await post(simulator, "chat", body_for("chat", stream=True), fault)
        calls = [
            call for c in chunks if c["choices"] for call in c["choices"][0]["delta"].get("tool_calls", [])
        ]
        openings[fault] = [(call.get("index"), "id" in call) for call in calls if "type" in call]
    assert list(openings.values()) == [[(None, True)] * 2, [(0, True)] * 2, [(0, False), (1, False)]]


@pytest.mark.parametrize(
    ("pace", "shortest", "longest"), [("", 0, 0), ("natural", 2, 3.01), ("slow", 30, 60.01)]
)
async def test_a_long_reply_asks_for_a_bounded_wait(simulator, monkeypatch, pace, shortest, longest):
    waits = []

    async def note(seconds):
        waits.append(seconds)

    monkeypatch.setattr(asyncio, "sleep", note)
    await post(simulator, "chat", body_for("chat", stream=True, max_tokens=2000), "endless-whitespace", pace)
    assert waits
    assert shortest <= sum(waits) <= longest
