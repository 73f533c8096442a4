"""However a conversation is changed, the next request is valid on both endpoints and says what was typed."""

from copy import deepcopy
from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from playground.core.doctor.request import check_request
from playground.core.loop import editing
from playground.core.loop.blocks import conversation_of
from playground.core.loop.history import next_request
from playground.core.loop.plan import Plan
from playground.core.loop.transcript import CallRecord, Round, Turn
from playground.core.loop.wording import ROLES, CallWording, Wording, wording_of
from playground.core.phrases import InputError
from playground.core.wire.content import ImagePart, TextPart
from playground.core.wire.conversation import Call, Message, Origin, Request, ToolDefinition
from playground.core.wire.reply import Reply
from playground.core.wire.requests import read_request, write_request
from tests.core.doctor.bodies import SCHEMA, answer, call, output, turn

CHAT, RESPONSES = Origin("chat", "p"), Origin("responses", "p")
OFFERED = Request(model="m", tools=(ToolDefinition("weather", parameters=SCHEMA, strict=True),))
IMAGE = {"type": "input_image", "image_url": "data:image/png;base64,AAAA", "detail": "auto"}


def read(*items, origin=RESPONSES):
    return read_request({"messages" if origin is CHAT else "input": list(items)}, origin).items


def thought(name):
    return {"type": "reasoning", "id": f"rs_{name}", "summary": [], "encrypted_content": "abc"}


def spoken(name):
    content = [{"type": "output_text", "text": f"said {name}", "annotations": []}]
    return {"type": "message", "id": f"msg_{name}", "role": "assistant", "content": content}


def called(name, number=1):
    return call(f"{name}{number}", id=f"fc_{name}_{number}", arguments='{"city":"Oslo"}')


def round_of(name, *items):
    reply = Reply("complete", read(*items), response_id=f"resp_{name}")
    records = [CallRecord(each, "done", result="sunny", answered_by="mock") for each in reply.calls]
    return Round(1, RESPONSES, stored=True, reply=reply, calls=records)


def talk():
    """Imported from each format, and then received. An item's id names the reasoning that it needs."""
    pictured = {"role": "user", "content": [{"type": "input_text", "text": "Where?"}, IMAGE]}
    search = {"type": "web_search_call", "id": "ws_d", "status": "completed", "action": {"type": "search"}}
    interleaved = (thought("a"), called("a"), output("a1"), called("a", 2), output("a2"), spoken("a"))
    on_chat = turn("x", "y") | {"reasoning_content": "Hm."}
    return [
        Turn(read(pictured, *interleaved)),
        Turn(read({"role": "user", "content": "Two"}, on_chat, answer("y"), answer("x"), origin=CHAT)),
        Turn(
            (Message("user", "Three"),),
            [
                Round(1, RESPONSES, reply=Reply("error")),
                round_of("b", thought("b"), spoken("b"), called("b"), called("b", 2)),
                round_of("c", thought("c"), spoken("c")),
            ],
        ),
        Turn((Message("user", "Four"),), [round_of("d", thought("d"), search, spoken("d"))]),
    ]


def applied(turns, change):
    before = conversation_of(turns)
    kept, copies = editing.branch_of(before, change(before))
    return [*turns[:kept], *(copy.turn for copy in copies)]


def sent(turns, origin=RESPONSES, chained=False):
    plan = Plan(OFFERED, chained=chained)
    request = next_request(plan, [*turns, Turn((Message("user", "Next"),))], origin)
    return write_request(request, origin).body


def reworded(index, **changes):
    return lambda blocks: editing.edit(blocks, index, replace(wording_of(blocks[index]), **changes), OFFERED)


def with_call(index, arguments=None, result=None):
    def change(blocks):
        first, *rest = wording_of(blocks[index]).calls
        new = replace(first.call, arguments=arguments or first.call.arguments)
        return reworded(index, calls=(CallWording(new, result or first.result, 0), *rest))(blocks)

    return change


def any_change(random, blocks):
    index = random.randrange(len(blocks)) if blocks else 0
    new_calls = [CallWording(Call("", "weather", "{}"), ("rain",)) for _ in range(random.randrange(3))]
    match random.randrange(4) if blocks else 0:
        case 0:
            role = random.choice(ROLES)
            wording = Wording(role, ("typed",), tuple(new_calls) if role == "assistant" else ())
            return editing.insert(blocks, random.randint(0, len(blocks)), wording)
        case 1:
            return editing.delete(blocks, index)
        case 2:
            return editing.move(blocks, index, random.randrange(len(blocks)))
    old = wording_of(blocks[index])
    calls = [
        replace(each, call=replace(each.call, arguments=random.choice([each.call.arguments, '{"city":1}'])))
        for each in old.calls
        if random.random() < 0.8
    ]
    calls += new_calls if old.role == "assistant" else []
    texts = random.choice([old.texts, ("changed",)]) if calls else ("changed",)
    return editing.edit(blocks, index, Wording(old.role, texts, tuple(calls)), OFFERED)


def meaning(blocks):
    """Blocks may join or part when they are read again, so they are left out of it."""
    wordings = list(map(wording_of, blocks))
    texts = [(each.role, text) for each in wordings for text in each.texts if text]
    return texts, [(one.call.arguments, one.result) for each in wordings for one in each.calls]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=True))
@example(Random(376))
def test_after_any_changes_the_next_request_is_valid_on_both_endpoints(random):
    original = turns = talk()
    for _ in range(random.randint(1, 6)):
        before = conversation_of(turns)
        after = any_change(random, before)
        kept, copies = editing.branch_of(before, after)
        turns = [*turns[:kept], *(copy.turn for copy in copies)]
        assert meaning(conversation_of(turns)) == meaning(after)
    for origin in (CHAT, RESPONSES):
        findings = check_request(sent(turns, origin), origin.endpoint)
        assert [found.rule for found in findings if found.severity == "error"] == []
    ids = [item.get("id", "") for item in sent(turns)["input"]]
    for position, (name, following) in enumerate(pairwise(ids)):
        if name.startswith("rs_"):
            assert following.split("_")[1] == name[3:]
        elif name:
            assert f"rs_{name.split('_')[1]}" in ids[:position]
    assert original == talk()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.randoms(use_true_random=True))
def test_a_chain_never_passes_over_a_change(random):
    turns = applied(talk(), lambda blocks: any_change(random, blocks))
    if previous := sent(turns, chained=True).get("previous_response_id"):
        last = {"resp_b": "fc_b_2", "resp_c": "msg_c", "resp_d": "msg_d"}[previous]
        held, replayed = sent(talk())["input"], sent(turns)["input"]
        end = [item.get("id") for item in held].index(last) + 1
        # A result that stood apart from its call has joined it.
        assert sorted(map(str, replayed[:end])) == sorted(map(str, held[:end]))


def test_a_changed_result_keeps_the_reply_and_its_chain_but_not_the_rounds_after_it():
    turns = applied(talk(), with_call(7, result=("hail",)))
    edited, later = turns[2].rounds
    assert (edited.copied, edited.edited, edited.stored, later.stored) == (True, False, True, False)
    assert [record.answered_by for record in edited.calls] == ["edited", "mock"]
    body = sent(turns, chained=True)
    assert (body["previous_response_id"], body["input"][0]) == ("resp_b", output("b1", "hail"))
    assert [turn.rounds for turn in turns[:2]] == [[], []]


def test_changed_arguments_are_judged_again_and_take_the_replys_reasoning_and_ids_with_them():
    turns = applied(talk(), with_call(7, arguments='{"city":7}'))
    record = turns[2].rounds[0].calls[0]
    assert (turns[2].rounds[0].edited, record.result, len(record.faults)) == (True, "sunny", 1)
    items = sent(turns)["input"]
    start = items.index({"role": "user", "content": "Three"}) + 1
    assert items[start : start + 2] == [
        {"type": "message", "role": "assistant", "content": "said b"},
        call("b1", arguments='{"city":7}'),
    ]
    assert "previous_response_id" not in sent(turns, chained=True)


def test_chat_keeps_its_reasoning_beside_calls_since_some_providers_demand_it():
    messages = sent(applied(talk(), with_call(5, arguments='{"city":"Lima"}')), CHAT)["messages"]
    [message] = [each for each in messages if "Lima" in str(each)]
    assert message["reasoning_content"] == "Hm."


def test_images_and_hosted_items_outlast_an_edit_of_the_text_beside_them():
    turns = applied(applied(talk(), reworded(0, texts=("When?",))), reworded(10, texts=("Found.",)))
    items = sent(turns)["input"]
    assert items[0]["content"] == [{"type": "input_text", "text": "When?"}, IMAGE]
    assert [item.get("id", item.get("content")) for item in items[-4:-1]] == ["rs_d", "ws_d", "Found."]


def test_text_on_both_sides_of_an_image_stays_there():
    parts = (TextPart("a"), ImagePart("https://example.com/1.png"), TextPart("b"))
    [turn_] = applied([Turn((Message("user", parts),))], reworded(0, texts=("a", "c")))
    assert turn_.opening[0].content == (*parts[:2], TextPart("c"))


def test_an_unchanged_wording_changes_nothing():
    blocks = conversation_of(talk())
    for index, block in enumerate(blocks):
        if index != 5:
            assert editing.edit(blocks, index, wording_of(block), OFFERED) is blocks


def test_a_conversation_is_written_from_nothing_and_its_ids_pair_themselves():
    calls = (CallWording(Call("", "weather", "{}"), ("rain",)),) * 2
    blocks = editing.insert([], 0, Wording("assistant", ("",), calls))
    blocks = editing.insert(blocks, 0, Wording("developer", ("Be brief.",)))
    kept, [copy] = editing.branch_of([], blocks)
    assert (kept, sent([copy.turn], CHAT)["messages"][:-1]) == (
        0,
        [
            {"role": "developer", "content": "Be brief."},
            turn("call00001", "call00002"),
            answer("call00001", "rain"),
            answer("call00002", "rain"),
        ],
    )


def test_editing_an_unanswered_call_answers_it_and_a_stray_result_can_be_deleted():
    turns = [Turn(read(output("stray"), {"role": "user", "content": "Hi"}, call("a")))]
    turns = applied(applied(turns, with_call(2, result=("rain",))), lambda blocks: editing.delete(blocks, 0))
    assert sent(turns)["input"][1:3] == [call("a"), output("a", "rain")]


@pytest.mark.parametrize(
    ("wording", "cause"),
    [
        (Wording("user", (" ",)), "Write some text"),
        (Wording("tool", ("x",)), "Choose one of these roles"),
        (Wording("user", ("x",), (CallWording(Call("", "weather", "{}"), ("",)),)), "Only the assistant"),
        (Wording("assistant", ("x",), (CallWording(Call("", " ", "{}"), ("",)),)), "Name the tool"),
    ],
)
def test_what_is_no_message_is_refused(wording, cause):
    blocks = conversation_of(talk())
    untouched = deepcopy(blocks)
    with pytest.raises(InputError, match=cause):
        editing.insert(blocks, 1, wording)
    assert blocks == untouched
