from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.doctor.convert import convert
from playground.core.doctor.request import check_request
from playground.core.findings import accepted
from playground.core.phrases import InputError
from playground.core.wire.conversation import (
    Call,
    Message,
    Origin,
    Result,
    ToolDefinition,
    other_endpoint,
    text_of,
)
from playground.core.wire.requests import read_request
from tests.core.doctor.bodies import (
    OPEN_SCHEMA,
    SCHEMA,
    USER,
    answer,
    call,
    chat,
    flat,
    nested,
    output,
    responses,
    spoiled,
    turn,
)
from tests.shared import REQUEST_SCHEMAS, needs_data, real_traffic, wire_faults


def meaning(body, endpoint):
    request = read_request(body, Origin(endpoint))
    items = request.items
    return {
        "said": [("system", request.instructions)] * bool(request.instructions)
        + [(item.role, item.text) for item in items if isinstance(item, Message) and item.text],
        "calls": [(item.call_id, item.name, item.arguments) for item in items if isinstance(item, Call)],
        "results": sorted((item.call_id, text_of(item.output)) for item in items if isinstance(item, Result)),
        "tools": {
            tool.name: (
                tool.description,
                tool.parameters,
                endpoint == "responses" if tool.strict is None else tool.strict,
            )
            for tool in request.tools
            if isinstance(tool, ToolDefinition)
        },
        "settings": (request.tool_choice, request.parallel, request.output, request.max_tokens),
        "stored": bool(request.store),
    }


def left_out(written):
    return " | ".join(map(str, written.remarks))


@needs_data
def test_all_real_traffic_converts_to_valid_requests_that_mean_the_same():
    for line, exchange in enumerate(real_traffic(), 1):
        body, source = exchange["request"], exchange["endpoint"]
        to = other_endpoint(source)
        written = convert(body, to)
        # Another provider took a strict schema that OpenAI would not. It is carried as it is.
        was_faulty = exchange["host"] != "api.openai.com" and not accepted(check_request(body, source))
        carried_fault = was_faulty and "Still to be repaired" in left_out(written)
        assert accepted(check_request(written.body, to)) or carried_fault, line
        assert wire_faults(REQUEST_SCHEMAS[to], written.body) == [], line
        before, after = meaning(body, source), meaning(written.body, to)
        assert before.pop("tools").items() <= after.pop("tools").items(), line
        if "carried as a user message" in left_out(written):
            assert all(any(text in said for _role, said in after["said"]) for _id, text in before["results"])
        elif "The model is told so" in left_out(written):
            for (_id, text), (_same, told) in zip(before.pop("results"), after.pop("results"), strict=True):
                assert told == text or (text in told and "was left out, because" in told), line
            assert before == after, line
        else:
            assert before == after, line


words = st.text(min_size=1, max_size=8)


@st.composite
def chat_requests(draw):
    messages = [{"role": "system", "content": text} for text in draw(st.lists(words, max_size=2))]
    for number in range(draw(st.integers(1, 3))):
        content = draw(words | words.map(lambda text: [{"type": "text", "text": text}]))
        messages.append({"role": "user", "content": content})
        if ids := [f"c{number}{n}" for n in range(draw(st.integers(0, 3)))]:
            messages.append(turn(*ids, arguments=draw(words)) | {"content": draw(st.none() | words)})
            messages += [answer(id_, draw(st.text(max_size=5))) for id_ in draw(st.permutations(ids))]
        messages += [{"role": "assistant", "content": text} for text in draw(st.lists(words, max_size=2))]
    forced = {"type": "function", "function": {"name": "weather"}}
    subset = {"type": "allowed_tools", "allowed_tools": {"mode": "required", "tools": [forced]}}
    optional = {
        "tool_choice": st.sampled_from(["auto", "none", "required", forced, subset]),
        "parallel_tool_calls": st.booleans(),
        "store": st.booleans(),
        "stream": st.booleans(),
        "max_completion_tokens": st.integers(16, 99),
        "response_format": st.just({"type": "json_schema", "json_schema": {"name": "o", "schema": SCHEMA}}),
    }
    tool = nested(strict=draw(st.none() | st.booleans()), description=draw(words))
    return chat(tools=[tool], **draw(st.fixed_dictionaries({}, optional=optional))) | {"messages": messages}


@given(chat_requests())
def test_there_and_back_keeps_the_meaning(body):
    there = convert(body, "responses")
    back = convert(there.body, "chat")
    assert meaning(body, "chat") == meaning(there.body, "responses") == meaning(back.body, "chat")
    assert there.remarks == back.remarks == []
    assert convert(back.body, "responses").body == there.body


@given(spoiled, st.sampled_from(["chat", "responses"]))
def test_any_json_converts_or_is_refused_with_a_message(body, to):
    with suppress(InputError):
        assert isinstance(convert(body, to).body, dict)


def test_omitted_strict_is_spelled_out_as_each_endpoint_reads_it():
    assert convert(chat(tools=[nested(strict=None)]), "responses").body["tools"][0]["strict"] is False
    free = {"type": "object", "properties": {}, "additionalProperties": True}
    tools = [flat("a", strict=None, parameters=OPEN_SCHEMA), flat("b", strict=None, parameters=free)]
    written = convert(responses(tools=tools), "chat")
    assert written.body["tools"] == [nested("a"), nested("b", strict=False, parameters=free)]
    assert "the schema of a is closed" in left_out(written)


def test_the_deprecated_functions_and_max_tokens_are_carried():
    history = [
        {"role": "assistant", "function_call": {"name": "f", "arguments": "{}"}},
        {"role": "function", "name": "f", "content": "1"},
    ]
    body = {
        "model": "m",
        "messages": [USER, *history],
        "functions": [{"name": "f"}],
        "function_call": {"name": "f"},
        "max_tokens": 50,
    }
    written = convert(body, "responses").body
    assert written["input"][1:] == [call("call_legacy_1", name="f"), output("call_legacy_1", "1")]
    assert (written["tool_choice"], written["max_output_tokens"]) == ({"type": "function", "name": "f"}, 50)


def test_a_chain_and_a_hosted_tool_are_named_as_left_out_and_the_result_is_kept():
    written = convert(
        responses(output("a"), previous_response_id="resp_1", tools=[{"type": "web_search"}]), "chat"
    )
    assert "previous_response_id" in left_out(written)
    assert "web_search" in left_out(written)
    assert written.body["messages"][-1]["content"].endswith("sunny")


def test_tools_of_one_name_in_two_namespaces_stay_apart():
    spaces = [{"type": "namespace", "name": name, "tools": [flat()]} for name in ("sky", "sea")]
    body = convert(responses(call("a", namespace="sea"), output("a"), tools=spaces), "chat").body
    assert body["tools"] == [nested("sky__weather"), nested("sea__weather")]
    assert body["messages"][1] == turn("a", name="sea__weather")


def test_what_must_change_to_be_accepted_is_changed_and_said():
    written = convert(responses(model="gpt-5.6-sol", reasoning={"effort": "high"}), "chat")
    assert written.body["reasoning_effort"] == "none"
    assert "reasoning_effort" in left_out(written)
    assert "Use Responses" in left_out(convert(responses(model="gpt-6-astra"), "chat"))


def test_faults_that_converting_cures_are_no_obstacle():
    body = chat(tools=[flat()], model="gpt-5.4", reasoning_effort="high")
    assert check_request(convert(body, "responses").body, "responses") == []
    assert convert(body, "chat").body["tools"] == [nested()]


@pytest.mark.parametrize(
    ("body", "named"),
    [(chat(turn("a")), "/messages/1/tool_calls/0"), (chat(3), "/messages/1"), ([], "object")],
)
def test_other_faults_are_refused_by_name(body, named):
    with pytest.raises(InputError, match=named):
        convert(body, "responses")


@pytest.mark.parametrize("store", [{}, {"store": True}, {"store": False}])
def test_chat_is_told_about_storing_only_if_the_source_was(store):
    assert convert(responses(**store), "chat").body == chat(**store)
