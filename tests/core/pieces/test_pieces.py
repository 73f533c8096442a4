import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.pieces.cuts import cuts_in
from playground.core.pieces.piece import distinct, in_pieces, rewriter

LAYOUTS = {"compact": {"separators": (",", ":")}, "spaced": {}, "indented": {"indent": 2}}
AWKWARD = ['"', "\\", ",", ":", "},{", '},{"a', '}],"a', '"tools":', ', "', "\n", "é", " ", "a" * 700]

strings = st.lists(st.sampled_from(AWKWARD), max_size=12).map("".join)
documents = st.recursive(
    strings,
    lambda inner: (
        st.lists(inner, max_size=5)
        | st.dictionaries(st.sampled_from(["a", "text", "tools"]) | strings, inner, max_size=5)
    ),
    max_leaves=25,
)


def prose(seed, length):
    return random.Random(seed).randbytes(length // 2).hex(" ", 3)[:length]


def tools(count):
    return [{"name": f"tool_{n}", "description": prose(n, 300), "parameters": {}} for n in range(count)]


def room(texts):
    return sum(len(piece.data) + 16 * len(piece.parts) for piece in distinct(texts))


@given(st.lists(st.sampled_from([*map(str.encode, AWKWARD), b"\xff", b"data: ", b'{"a":"', b"x" * 5000])))
def test_any_bytes_come_back_exactly(fragments):
    for data in (b"".join(fragments), b"{" + b"".join(fragments)):
        assert bytes(in_pieces(data)) == data


@given(st.lists(documents, max_size=6), st.sampled_from(list(LAYOUTS.values())))
def test_no_cut_falls_inside_a_string(document, layout):
    data = json.dumps(document, ensure_ascii=False, **layout).encode()
    insides = [range(found.start() + 2, found.end() - 1) for found in re.finditer(rb'"(\\.|[^"\\])*"', data)]
    assert [cut for cut in cuts_in(data) if any(cut in inside for inside in insides)] == []


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("result_length", [40, 3000])
def test_growing_requests_take_room_in_step_with_the_conversation(layout, result_length):
    items, requests, catalogue = [], [], tools(60)
    for number in range(300):
        items.append({"type": "function_call", "call_id": f"call_{number}", "arguments": "{}"})
        items.append({"call_id": f"call_{number}", "output": prose(number, result_length)})
        body = json.dumps({"input": items, "tools": catalogue}, **LAYOUTS[layout]).encode()
        requests.append(in_pieces(body))
    assert room(requests) < len(body) + 300 * 4000


def test_a_stream_that_repeats_its_tools_and_text_keeps_them_once():
    def stream(number):
        text = prose(-number - 1, 20_000)
        response = {"id": f"resp_{number}", "instructions": prose(0.5, 9000), "tools": tools(60), "top_p": 1}
        events = [{"response": response}] * 2 + [{"text": text, "n": 1}, {"part": {"text": text}}]
        events.append({"response": {"output": [{"content": [{"text": text}]}], **response}})
        return in_pieces("".join(f"data: {json.dumps(event)}\n\n" for event in events).encode())

    assert room(map(stream, range(2))) - room([stream(0)]) < 20_000 + 5000


def test_rewriting_changes_only_the_pieces_that_hold_the_text():
    items = [{"output": prose(number, 2000) + ("hunter2" if number == 7 else "")} for number in range(100)]
    text = in_pieces(json.dumps(items).encode())
    hidden = rewriter(lambda data: data.replace(b"hunter2", b"[secret]"))(text)
    assert bytes(hidden) == bytes(text).replace(b"hunter2", b"[secret]")
    assert room([text, hidden]) - room([text]) < 4000
    assert not any(b"hunter2" in piece.data for piece in distinct([hidden]))
