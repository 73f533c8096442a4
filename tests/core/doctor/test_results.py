import pytest

from playground.core.doctor.request import check_request, repair_all
from tests.core.doctor.bodies import USER, answer, call, chat, output, responses, turn

SHAPES = [
    {"role": "function", "name": "weather", "content": "sunny"},
    {"role": "function", "content": "sunny"},
    {"role": "function", "tool_call_id": "a", "content": "sunny"},
    {"role": "user", "tool_call_id": "a", "content": "sunny"},
    {"role": "assistant", "call_id": "a", "content": "sunny"},
    {"role": "ipython", "content": "sunny"},
    {"role": "function_call_output", "call_id": "a", "output": "sunny"},
    {"type": "tool_result", "call_id": "a", "output": "sunny"},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "sunny"}]},
]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_result_in_another_shape_is_kept_and_gets_no_placeholder(shape):
    assert repair_all(chat(turn("a"), shape), "chat") == chat(turn("a"), answer("a"))
    assert repair_all(responses(call("a"), shape), "responses") == responses(call("a"), output("a"))


def test_results_without_ids_answer_the_calls_of_their_tool_in_order():
    first, second = ({"role": "function", "name": "weather", "content": text} for text in ("1", {"c": 2}))
    repaired = repair_all(chat(turn("a", "b", "c"), first, answer("b"), USER, second), "chat")
    assert repaired == chat(turn("a", "b", "c"), answer("a", "1"), answer("b"), answer("c", '{"c":2}'), USER)


def test_what_else_the_message_said_follows_its_result():
    text = {"type": "text", "text": "And Lima?"}
    mixed = {"role": "user", "content": [*SHAPES[-1]["content"], text]}
    assert repair_all(chat(turn("a"), mixed), "chat") == chat(
        turn("a"), answer("a"), USER | {"content": [text]}
    )


def test_the_role_function_still_answers_a_function_call():
    old = {"role": "assistant", "function_call": {"name": "weather", "arguments": "{}"}}
    assert check_request(chat(old, SHAPES[0]), "chat") == []


@pytest.mark.parametrize(
    "entries", [(turn("a"), USER, answer("typo")), (turn("a", "b"), {"role": "function", "content": "sunny"})]
)
def test_a_result_that_may_be_a_calls_is_neither_dropped_nor_made_up(entries):
    body = chat(*entries)
    assert repair_all(body, "chat") == body
    assert check_request(body, "chat")[0].severity == "error"


def test_a_part_in_the_other_format_is_respelled():
    image = USER | {"content": [{"type": "input_image", "image_url": "https://example.test/a.png"}]}
    [part] = repair_all(chat(image), "chat")["messages"][1]["content"]
    assert part == {"type": "image_url", "image_url": {"url": "https://example.test/a.png"}}
