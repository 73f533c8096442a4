import json

import pytest
from openai import BadRequestError
from openai.types.responses import ResponseOutputItem, ResponseStreamEvent

from tests.sdk_types import assert_fits
from tests.shared import needs_data, real_traffic, wire_faults
from tests.toolsets import CLIENT_SEARCH, INVOICE, SEARCH, function, toolset

SEARCHED = ["tool_search_call", "tool_search_output", "function_call"]


async def ask(sdk, tools, said=INVOICE, stream=False, **more):
    if not stream:
        return await sdk.responses.create(model="m", tools=tools, input=said, **more)
    events = [
        event
        async for event in await sdk.responses.create(model="m", tools=tools, input=said, stream=True, **more)
    ]
    # The response around the items has `store`, which the API sends and the SDK's type lacks.
    for event in events[2:-1]:
        assert_fits(event.to_dict(), ResponseStreamEvent)
    assert [event.item for event in events if event.type.endswith("item.done")] == events[-1].response.output
    return events[-1].response


def types(response):
    return [item.type for item in response.output]


def result_of(call):
    return {"type": "function_call_output", "call_id": call.call_id, "output": "paid"}


@pytest.mark.parametrize(
    ("said", "called"),
    [
        (INVOICE, [("billing", "get")]),
        ("Get order A-17.", [("orders", "get")]),
        ("Cancel order A-17.", [("orders", "cancel_order")]),
        ("Get order A-17 and invoice INV-2041.", [("orders", "get"), ("billing", "get")]),
        ("What time is it in Oslo?", [(None, "get_time")]),
    ],
)
async def test_a_call_carries_its_namespace(sdk, said, called):
    assert [(call.namespace, call.name) for call in (await ask(sdk, toolset(), said)).output] == called


@pytest.mark.parametrize("stream", [False, True])
async def test_the_server_loads_a_namespace_and_calls_in_one_reply(sdk, stream):
    tools = toolset(SEARCH)
    first = await ask(sdk, tools, "Get order A-17.", stream)
    search, found, call = first.output
    assert types(first) == SEARCHED
    assert (search.arguments, search.execution, search.call_id) == ({"paths": ["orders"]}, "server", None)
    assert [tool.to_dict() for tool in found.tools] == tools[:1]
    assert [tool.to_dict() for tool in first.tools] == tools
    for item in first.output:
        assert_fits(item.to_dict(), ResponseOutputItem)
    answer = await ask(sdk, tools, [result_of(call)], stream, previous_response_id=first.id)
    assert "paid" in answer.output_text
    again = await ask(sdk, tools, "Cancel order A-17.", stream, previous_response_id=answer.id)
    assert types(again) == ["function_call"]
    other = await ask(sdk, tools, INVOICE, stream, previous_response_id=answer.id)
    assert types(other) == SEARCHED


async def test_the_sdks_stream_helper_reads_a_search(sdk):
    async with sdk.responses.stream(model="m", tools=toolset(SEARCH), input=INVOICE) as stream:
        assert types(await stream.get_final_response()) == SEARCHED


async def test_nothing_is_searched_for_a_tool_that_is_not_deferred(sdk):
    assert types(await ask(sdk, toolset(SEARCH), "What time is it in Oslo?")) == ["function_call"]
    assert types(await ask(sdk, toolset(SEARCH), "Hello")) == ["message"]
    assert types(await ask(sdk, toolset(CLIENT_SEARCH), tool_choice="none")) == ["message"]


@pytest.mark.parametrize("said", [INVOICE, "What is the weather in Oslo?"])
async def test_a_call_that_is_replayed_without_its_namespace_is_refused(sdk, said):
    *search, call = (await ask(sdk, toolset(SEARCH), said)).output
    bare = call.model_dump(exclude={"namespace"}, exclude_none=True)
    with pytest.raises(BadRequestError, match="Missing namespace"):
        await ask(sdk, toolset(SEARCH), [{"role": "user", "content": said}, *search, bare, result_of(call)])


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("listed", [True, False])
async def test_a_client_is_asked_and_only_what_it_finds_is_called(sdk, stream, listed):
    tools, billing = toolset(CLIENT_SEARCH) if listed else [CLIENT_SEARCH], toolset(CLIENT_SEARCH)[2]
    first = await ask(sdk, tools, stream=stream)
    (search,) = first.output
    assert (search.execution, search.arguments) == ("client", {"queries": [INVOICE]})

    async def after(found):
        answer = {
            "type": "tool_search_output",
            "execution": "client",
            "call_id": search.call_id,
            "tools": found,
        }
        return await ask(sdk, tools, [answer], stream, previous_response_id=first.id)

    assert [(call.namespace, call.name) for call in (await after([billing])).output] == [("billing", "get")]
    assert types(await after([])) == ["message"]


async def test_deferred_tools_are_paid_for_only_once_loaded(sdk):
    def with_more(search):
        more = {"defer_loading": True} if search else {}
        tools = [function(f"fn_{number}", "Lorem ipsum. " * 20, "x", **more) for number in range(50)]
        return [
            *toolset(search),
            {"type": "namespace", "name": "etc", "description": "More.", "tools": tools},
        ]

    async def cost(tools, said=INVOICE, **more):
        return (await ask(sdk, tools, said, **more)).usage.input_tokens

    allowed = {"type": "allowed_tools", "mode": "auto", "tools": [{"type": "function", "name": "get_time"}]}
    assert await cost(with_more(None)) == await cost(with_more(None), tool_choice=allowed) > 4000
    assert await cost(with_more(SEARCH)) - await cost(toolset(SEARCH)) < 10
    assert await cost(toolset(SEARCH), "Hello, how are you doing?") < await cost(toolset(SEARCH))


@pytest.mark.parametrize("reference", [{"name": "orders.get"}, {"name": "get", "namespace": "orders"}])
async def test_tool_choice_forces_the_tool_of_one_namespace(sdk, reference):
    (call,) = (await ask(sdk, toolset(), tool_choice={"type": "function", **reference})).output
    assert (call.namespace, call.name) == ("orders", "get")


async def test_a_person_plays_a_deferred_tool_by_its_full_name(sdk):
    played = {"x-simulator-play": json.dumps({"calls": [["orders.get", "{}"]]})}
    reply = await ask(sdk, toolset(SEARCH), extra_headers=played)
    assert (types(reply), reply.output[-1].namespace, reply.output[-1].name) == (SEARCHED, "orders", "get")


@needs_data
@pytest.mark.parametrize("search", [SEARCH, CLIENT_SEARCH])
async def test_a_search_fits_openais_description(sdk, search):
    stream = await sdk.responses.create(model="m", tools=toolset(search), input=INVOICE, stream=True)
    events = [event.to_dict() async for event in stream]
    assert [fault for event in events[2:] for fault in wire_faults("ResponseStreamEvent", event)] == []


@needs_data
async def test_recorded_searches_get_items_of_the_same_kinds(sdk):
    def outline(items):
        kept = (item for item in items if item["type"] not in ("reasoning", "message"))
        return [
            (item["type"], item.get("execution"), item.get("namespace"), item.get("name")) for item in kept
        ]

    compared = 0
    for exchange in real_traffic():
        request, real = exchange["request"], exchange["response"]
        if any(tool["type"] == "tool_search" for tool in request.get("tools", [])):
            ours = (await sdk.responses.create(**request)).to_dict()["output"]
            # The Simulator's rules do not read every message as a model does.
            if "function_call" in {item["type"] for item in ours} & {item["type"] for item in real["output"]}:
                assert outline(ours) == outline(real["output"])
                compared += 1
    assert compared >= 3
