import pytest

from playground.core.phrases import InputError
from playground.core.wire.conversation import Origin
from playground.core.wire.requests import endpoint_of, read_request, write_request
from tests.core.doctor.bodies import REASONING, USER, answer, call, chat, output, responses, turn
from tests.shared import REQUEST_SCHEMAS, needs_data, real_traffic, wire_faults

CHAT, RESPONSES = Origin("chat"), Origin("responses")


def moved(body, origin, destination):
    return write_request(read_request(body, origin), destination)


@needs_data
def test_real_traffic_is_recognised_and_written_back_with_nothing_left_out():
    for exchange in real_traffic():
        body, home = exchange["request"], Origin(exchange["endpoint"])
        assert endpoint_of(body) == home.endpoint
        written = moved(body, home, home)
        assert written.left_out == []
        assert moved(written.body, home, home).body == written.body
        assert {key for key, value in body.items() if value} <= written.body.keys()


def test_chat_gets_one_message_for_a_turn_and_its_results_directly_after():
    body = responses(call("a"), call("b"), USER, output("a"), output("b"))
    assert moved(body, RESPONSES, CHAT).body["messages"] == [
        USER,
        turn("a", "b"),
        answer("a"),
        answer("b"),
        USER,
    ]


def test_reasoning_returns_only_to_the_provider_it_came_from():
    body = responses(REASONING, call("a"), output("a"))
    home = Origin("responses", "home")
    assert moved(body, home, home).body == body
    elsewhere = moved(body, home, Origin("responses", "other"))
    assert REASONING not in elsewhere.body["input"]
    assert list(map(str, elsewhere.left_out)) == ["a reasoning item"]


def test_a_pasted_request_names_no_provider_so_its_reasoning_goes_to_the_chosen_one():
    body = responses(REASONING, call("a"), output("a"))
    assert moved(body, RESPONSES, Origin("responses", "chosen")).body == body


def test_in_json_mode_the_system_message_stays_a_message():
    messages = [{"role": "system", "content": "Answer in JSON."}, USER]
    assert moved(chat(messages=messages), CHAT, RESPONSES).body["instructions"] == "Answer in JSON."
    assert (
        moved(chat(messages=messages, response_format={"type": "json_object"}), CHAT, RESPONSES).body["input"]
        == messages
    )


@needs_data
def test_images_files_and_custom_tools_go_there_and_back():
    parts = [
        {"type": "image_url", "image_url": {"url": "https://example.test/a.png", "detail": "low"}},
        {"type": "file", "file": {"file_id": "f"}},
    ]
    grammar = {"type": "grammar", "grammar": {"syntax": "regex", "definition": "a+"}}
    calls = [{"id": "a", "type": "custom", "custom": {"name": "c", "input": "aa"}}]
    body = chat(
        {"role": "user", "content": parts},
        turn() | {"tool_calls": calls},
        answer("a"),
        tools=[{"type": "custom", "custom": {"name": "c", "format": grammar}}],
    )
    there = moved(body, CHAT, RESPONSES).body
    assert wire_faults(REQUEST_SCHEMAS["responses"], there) == []
    assert there["input"][-1]["type"] == "custom_tool_call_output"
    assert moved(there, RESPONSES, CHAT).body == body


def test_a_part_of_the_wrong_shape_is_named():
    with pytest.raises(InputError, match="/messages/1/tool_calls/0/function/arguments must be a string"):
        read_request(chat(turn("a", arguments={})), CHAT)
