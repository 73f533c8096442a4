import json

import pytest
from openai.types.responses import ResponseInputItem, ResponseOutputItem

from playground.core.wire.assemble import ReplyReader
from playground.core.wire.citations import Citation, citations_in
from playground.core.wire.item_types import ITEM_TYPES, values_at
from tests.hosted_items import message
from tests.sdk_types import by_type, example_of
from tests.standin import chunk, response

SDK_ITEMS = by_type(ResponseInputItem) | by_type(ResponseOutputItem)
NEUTRAL = ("message", "reasoning", "function_call", "custom_tool_call")
CITED = {"url": "https://example.com/a", "title": "A", "start_index": 0, "end_index": 5}


def read(*pieces):
    reader = ReplyReader()
    for piece in pieces:
        reader.feed(piece.encode())
    return reader


def test_the_table_has_every_item_of_the_sdk():
    assert ITEM_TYPES.keys() == {name for name in SDK_ITEMS if name.removesuffix("_output") not in NEUTRAL}


@pytest.mark.parametrize("name", ITEM_TYPES)
def test_each_path_is_one_that_the_sdk_has(name):
    kind, examples = ITEM_TYPES[name], [example_of(SDK_ITEMS[name], choice=choice) for choice in range(18)]
    for path in " ".join((kind.names, kind.asked, kind.got, kind.sources, kind.images)).split():
        assert any(values_at(example, path) for example in examples), path


def test_an_item_is_seen_while_it_arrives():
    item = {"type": "code_interpreter_call", "id": "ci_1", "code": "", "outputs": None}
    events = [
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        {
            "type": "response.code_interpreter_call_code.delta",
            "output_index": 0,
            "item_id": "ci_1",
            "delta": "1 +",
        },
    ]
    reader = read(*(f"data: {json.dumps(event)}\n\n" for event in events))
    assert [(part.kind, part.name, part.text) for part in reader.parts] == [("item", item["type"], "1 +")]
    for piece in response(item | {"code": "1 + 1"}).pieces:
        reader.feed(piece.encode())
    assert [part.text for part in reader.parts] == ["1 + 1"]
    assert reader.finish().items[0].extra == item | {"code": "1 + 1"}


def test_citations_read_alike_on_both_endpoints():
    annotations = [{"type": "url_citation", "url_citation": CITED}]
    chat = read(chunk({"content": "Sunny today."}), chunk({"annotations": annotations}, "stop")).finish()
    responses = read(
        *response(message("Sunny today.", *[{"type": "url_citation", **CITED}] * 2)).pieces
    ).finish()
    for reply in (chat, responses):
        assert citations_in(reply.items, reply.annotations) == [Citation("A", CITED["url"], ("Sunny",))]
    assert chat.items[0].extra == {}
