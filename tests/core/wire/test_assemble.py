import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.phrases import InputError
from playground.core.wire.assemble import ReplyReader, assemble
from tests.shared import cases, needs_data, real_traffic


def read(data, size=None):
    reader = ReplyReader()
    size = size or len(data) or 1
    for start in range(0, len(data), size):
        reader.feed(data[start : start + size])
    return reader.finish()


def sse(*events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()


def chat(*deltas, ending="tool_calls"):
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    return sse(*chunks, {"choices": [{"index": 0, "delta": {}, "finish_reason": ending}]})


def piece(arguments, name=None, **entry):
    return {"tool_calls": [{**entry, "function": {"name": name, "arguments": arguments}}]}


def calls_of(reply):
    return [(call.call_id, call.name, call.arguments) for call in reply.calls]


def value_of(arguments):
    try:
        return json.loads(arguments)
    except ValueError:
        return arguments


@pytest.mark.parametrize("case", cases("streams"))
def test_a_stream_is_read_the_same_however_it_is_split(case):
    data, expect = case["sse"].encode(), case["expect"]
    reply = read(data)
    assert (reply.outcome, reply.text) == (expect["outcome"], expect["text"])
    assert [(call.call_id or None, call.name, value_of(call.arguments)) for call in reply.calls] == [
        (call["id"], call["name"], value_of(call["arguments"])) for call in expect["calls"]
    ]
    assert [size for size in (1, 2, 3, 7, 64, 500) if read(data, size) != reply] == []


@pytest.mark.parametrize("case", cases("streams"))
def test_a_stream_reads_the_same_as_people_save_it(case):
    data = case["sse"].encode().replace(b"\r\n", b"\n")
    saved = [
        b"\xef\xbb\xbf" + data,
        data.rstrip(),
        data.replace(b"\n", b"\r"),
        data.replace(b"\n\n", b"\n"),
        data.replace(b"\n", b"\n    "),
        b"HTTP/2 200\r\ncontent-type: text/event-stream\r\n\r\n" + data,
    ]
    assert [assemble(variant)[1] for variant in saved] == [read(data)] * len(saved)


@pytest.mark.parametrize("case", cases("streams"))
def test_a_stream_that_is_cut_off_is_never_complete_with_less_in_it(case):
    data = case["sse"].encode()
    whole = read(data)
    for length in range(0, len(data), 23):
        reply = read(data[:length])
        assert reply.outcome != "complete" or (reply.text, calls_of(reply)) == (whole.text, calls_of(whole))


RECORDED = {
    "llamacpp-chat-call-stream": ("complete", ["Paris"]),
    "llamacpp-chat-flat-tool-500": ("error", []),
    "llamacpp-chat-result-turn": ("complete", []),
    "llamacpp-responses-call": ("complete", ["Paris"]),
    "llamacpp-responses-call-stream": ("complete", ["Paris"]),
    "llamacpp-responses-previous-id-400": ("error", []),
}


@pytest.mark.parametrize("case", cases("recorded"))
def test_what_llama_cpp_sent_is_read(case, request):
    reply = read(case["body"].encode())
    assert read(case["body"].encode(), 5) == reply
    name = request.node.callspec.id
    if name in RECORDED:
        assert (reply.outcome, [json.loads(call.arguments)["city"] for call in reply.calls]) == RECORDED[name]
    elif name.endswith("cut"):
        assert reply.outcome == "truncated"
        assert len({call.call_id for call in reply.calls}) == len(reply.calls) > 1
    else:
        assert reply.text == json.loads(case["body"])["choices"][0]["message"]["content"]


def as_the_sdk_reads(exchange):
    from openai.lib.streaming.chat import ChatCompletionStreamState
    from openai.types.chat import ChatCompletionChunk

    body = exchange["response"]
    if isinstance(body, str):
        events = [json.loads(line[5:]) for line in body.splitlines() if line.startswith("data: {")]
        if exchange["endpoint"] == "responses":
            body = events[-1]["response"]
        else:
            state = ChatCompletionStreamState()
            for event in events:
                state.handle_chunk(ChatCompletionChunk.model_validate(event))
            body = state.current_completion_snapshot.to_dict()
    if exchange["endpoint"] == "chat":
        message, ending = body["choices"][0]["message"], body["choices"][0]["finish_reason"]
        calls = [
            (c["id"], c["function"]["name"], c["function"].get("arguments"))
            for c in message.get("tool_calls") or []
        ]
        return message.get("content") or "", calls, ending != "length"
    output = body["output"]
    text = "".join(part["text"] for item in output if item["type"] == "message" for part in item["content"])
    calls = [
        (item["call_id"], item["name"], item["arguments"])
        for item in output
        if item["type"] == "function_call"
    ]
    return text, calls, body["status"] == "completed"


@needs_data
def test_every_reply_in_real_traffic_is_read():
    for exchange in real_traffic():
        body = exchange["response"]
        data = (body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)).encode()
        text, calls, complete = as_the_sdk_reads(exchange)
        reply = read(data, 11)
        assert reply == read(data)
        assert (reply.text, calls_of(reply)) == (
            text,
            [(i, name, arguments or "{}") for i, name, arguments in calls],
        )
        assert reply.outcome == ("complete" if complete else "truncated")


A, B = '{"city":"Oslo"}', '{"city":"Rome"}'
DIALECTS = {
    "nesting that looks like a repeat": (
        [piece('{"a":', "f", index=0, id="1"), piece('{"a":1}', index=0), piece("}", index=0)],
        [("1", "f", '{"a":{"a":1}}')],
    ),
    "a repeat that looks like nesting": (
        [piece('{"a":', "f", index=0, id="1"), piece('{"a":1}', index=0)],
        [("1", "f", '{"a":1}')],
    ),
    "the whole again after the pieces": (
        [piece(A[:5], "f", index=0, id="1"), piece(A[5:], index=0), piece(A, "f", index=0, id="1")],
        [("1", "f", A)],
    ),
    "a placeholder first": (
        [piece("{}", "f", index=0, id="1"), piece(A[:5], index=0), piece(A[5:], index=0)],
        [("1", "f", A)],
    ),
    "no index and no id": (
        [piece(A, "f"), piece(A, "f"), piece(B, "f")],
        [("", "f", A), ("", "f", A), ("", "f", B)],
    ),
    "index 0, no id, in pieces": (
        [piece("", "f", index=0), piece(A, index=0), piece("", "f", index=0), piece(B, index=0)],
        [("", "f", A), ("", "f", B)],
    ),
    "index 0 and one id": (
        [piece(A, "f", index=0, id="1"), piece(B, "f", index=0, id="1")],
        [("1", "f", A), ("1", "f", B)],
    ),
    "index 0, interleaved by id": (
        [
            piece("", "f", index=0, id="1"),
            piece("", "g", index=0, id="2"),
            piece(A, index=0, id="1"),
            piece(B, index=0, id="2"),
        ],
        [("1", "f", A), ("2", "g", B)],
    ),
    "a new id on each piece": (
        [piece(A[:5], "f", index=0, id="1"), piece(A[5:], index=0, id="2")],
        [("1", "f", A)],
    ),
    "a new index on each piece": (
        [piece("", "f", index=0, id="1"), piece(A[:5], index=1), piece(A[5:], index=2)],
        [("1", "f", A)],
    ),
    "the name in pieces": (
        [piece("", "get_", index=0, id="1"), piece("", "time", index=0), piece(A, index=0)],
        [("1", "get_time", A)],
    ),
    "the name and id last": ([piece(A, index=0), piece("", "f", index=0, id="1")], [("1", "f", A)]),
    "the name again at the end": ([piece(A, "f", index=0, id="1"), piece("", "f", index=0)], [("1", "f", A)]),
    "legacy function_call": (
        [{"function_call": {"name": "f", "arguments": A[:5]}}, {"function_call": {"arguments": A[5:]}}],
        [("", "f", A)],
    ),
    "a custom call": (
        [
            {
                "tool_calls": [
                    {"index": 0, "id": "1", "type": "custom", "custom": {"name": "f", "input": "{"}}
                ]
            },
            {"tool_calls": [{"index": 0, "custom": {"input": "{ x"}}]},
        ],
        [("1", "f", "{{ x")],
    ),
}


@pytest.mark.parametrize(("deltas", "calls"), DIALECTS.values(), ids=DIALECTS)
def test_chat_dialects_give_the_calls_that_were_meant(deltas, calls):
    reply = read(chat(*deltas))
    assert (calls_of(reply), reply.outcome) == (calls, "complete")


@given(
    st.recursive(st.integers(), lambda inner: st.dictionaries(st.sampled_from("ab{"), inner), max_leaves=6),
    st.lists(st.integers(1, 30)),
)
def test_honest_pieces_are_joined_wherever_they_are_cut(value, cuts):
    text = json.dumps({"a": value}, separators=(",", ":"))
    edges = sorted({0, len(text), *(cut for cut in cuts if cut < len(text))})
    pieces = [piece(text[start:end], index=0) for start, end in pairwise(edges)]
    assert calls_of(read(chat(piece("", "f", index=0, id="1"), *pieces))) == [("1", "f", text)]


def call_item(call_id, arguments="", **more):
    return {"type": "function_call", "call_id": call_id, "name": "f", "arguments": arguments, **more}


def event(name, **fields):
    return {"type": f"response.{name}", **fields}


COMPLETED = event("completed", response={"status": "completed"})
ITEM_DIALECTS = {
    "only the final response": [
        event("completed", response={"output": [call_item("1", A), call_item("2", B)]})
    ],
    "only .done, all index 0": [
        event("output_item.done", output_index=0, item=call_item("1", A, id="x")),
        event("output_item.done", output_index=0, item=call_item("2", B, id="y")),
        COMPLETED,
    ],
    "one item id for both": [
        event("output_item.added", output_index=0, item=call_item("1", id="x")),
        event("output_item.added", output_index=1, item=call_item("2", id="x")),
        event("function_call_arguments.delta", output_index=0, item_id="x", delta=A),
        event("function_call_arguments.delta", output_index=1, item_id="x", delta=B),
        COMPLETED,
    ],
    "ids that change on each event": [
        event("output_item.added", output_index=0, item=call_item("1", id="a")),
        event("function_call_arguments.delta", output_index=0, item_id="b", delta=A),
        event("output_item.done", output_index=0, item=call_item("1", A, id="c")),
        event("completed", response={"output": [call_item("1", A, id="d"), call_item("2", B, id="e")]}),
    ],
    "arguments only on .added": [
        event("output_item.added", output_index=0, item=call_item("1", A)),
        event("output_item.added", output_index=1, item=call_item("2", B)),
        COMPLETED,
    ],
}


@pytest.mark.parametrize("events", ITEM_DIALECTS.values(), ids=ITEM_DIALECTS)
def test_responses_dialects_give_the_calls_that_were_meant(events):
    reply = read(sse(*events))
    assert (calls_of(reply), reply.outcome) == ([("1", "f", A), ("2", "f", B)], "complete")


def test_streamed_reasoning_details_go_back_as_one_signed_block():
    details = [{"text": "Let "}, {"text": "me see."}, {"signature": "c2ln"}]
    deltas = [{"reasoning_details": [{"type": "reasoning.text", "index": 0, **detail}]} for detail in details]
    reply = read(chat(*deltas, ending="stop"))
    assert reply.reasoning == "Let me see."
    assert reply.items[0].extra == {
        "reasoning_details": [
            {"type": "reasoning.text", "index": 0, "text": "Let me see.", "signature": "c2ln"}
        ]
    }


@pytest.mark.parametrize(
    ("data", "outcome", "cause"),
    [
        (b"<!doctype html><title>Sign in</title>", "error", "web page"),
        (b"", "truncated", "empty"),
        (b'{"choices": [{"mess', "truncated", "middle"),
        (b'{"status": "ok"}', "error", "neither"),
        (chat({"content": "a"})[:-30], "truncated", "ending"),
        (b"data: {oops\n\n" + chat({"content": "a"}, ending="stop"), "error", "not JSON"),
        (b"data: " + b'{"a":' * 5000 + b"\n\n", "error", "neither"),
        (chat({"content": "a"}, ending="content_filter"), "refused", "filter"),
        (chat(piece('{"a": "b', "f", index=0, id="1")), "truncated", "middle"),
        (sse(event("completed", response={"status": "incomplete"})), "truncated", "not finished"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_names_its_cause(data, outcome, cause):
    reply = read(data)
    assert reply.outcome == outcome
    assert cause in str(reply.cause)


def test_a_file_that_is_no_reply_is_refused():
    with pytest.raises(InputError, match="No Chat Completions or Responses reply"):
        assemble(b'{"model": "gpt-5.4", "messages": []}')


KEYS = [
    "choices",
    "delta",
    "message",
    "tool_calls",
    "function",
    "name",
    "arguments",
    "index",
    "id",
    "type",
    "item",
    "output",
    "content",
]
KEYS += [
    "response",
    "output_index",
    "item_id",
    "call_id",
    "error",
    "usage",
    "summary",
    "reasoning_details",
    "text",
    "finish_reason",
]
WORDS = ["function_call", "message", "reasoning", "\ud83c", "{", "response.completed"]
WORDS += [f"response.{name}" for name in ("output_item.added", "output_item.done", "output_text.delta")]
VALUES = st.recursive(
    st.none() | st.integers(0, 1) | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=5),
    max_leaves=12,
)


@given(st.sampled_from([{"choices": []}, event("created")]), st.lists(VALUES, max_size=4))
def test_any_json_gives_a_reply_that_can_be_stored(first, values):
    events = [
        wrapped
        for value in values
        for wrapped in (value, {"choices": [{"delta": value}]}, event("output_item.done", item=value))
    ]
    reply = read(sse(first, *events))
    assert (reply.text + reply.reasoning + str(calls_of(reply))).encode()
