import pytest

from playground.core.doctor.reply import check_reply
from playground.core.wire.conversation import Call, Message, Origin
from playground.core.wire.reply import Reply
from playground.core.wire.requests import read_request
from tests.core.doctor.bodies import SCHEMA, flat, responses

GOOD, BAD = Call("a", "weather", '{"city": "Oslo"}'), Call("b", "weather", '{"city": 1}')
TEXT = Message("assistant", "Sunny.")
CLOCK = {"type": "function", "name": "clock"}
BOTH = [flat(), flat("clock")]
FORMAT = {"format": {"type": "json_schema", "name": "o", "schema": SCHEMA, "strict": True}}


def rules(settings, reply):
    return [
        finding.rule
        for finding in check_reply(read_request(responses(**settings), Origin("responses")), reply)
    ]


@pytest.mark.parametrize(
    ("settings", "items", "expected"),
    [
        ({}, [GOOD, GOOD], []),
        ({"tool_choice": "none"}, [GOOD], ["choice-ignored"]),
        ({"tool_choice": "required"}, [TEXT], ["choice-ignored"]),
        ({"tool_choice": CLOCK, "tools": BOTH}, [TEXT], ["choice-ignored"]),
        ({"tool_choice": CLOCK, "tools": BOTH}, [GOOD], ["choice-ignored"]),
        (
            {"tool_choice": {"type": "allowed_tools", "mode": "auto", "tools": [CLOCK]}},
            [GOOD],
            ["choice-ignored"],
        ),
        ({"parallel_tool_calls": False}, [GOOD, GOOD], ["parallel-ignored"]),
        ({}, [BAD], ["strict-ignored"]),
        ({}, [Call("a", "weather", "{")], ["strict-ignored"]),
        ({"tools": [flat(strict=False)]}, [BAD], []),
        ({}, [Call("a", "moon", "{}")], ["unknown-tool"]),
        ({"text": FORMAT}, [GOOD], []),
        ({"text": FORMAT}, [Message("assistant", "{}")], ["format-ignored"]),
        ({"text": {"format": {"type": "json_object"}}}, [TEXT], ["format-ignored"]),
    ],
)
def test_a_reply_is_held_to_its_request(settings, items, expected):
    assert rules(settings, Reply("complete", tuple(items))) == expected


def test_a_reply_that_was_cut_off_has_broken_no_promise():
    assert rules({"tool_choice": "required", "text": FORMAT}, Reply("truncated", (TEXT,))) == []


def test_omitted_strict_counts_when_the_reply_echoes_it_as_on():
    reply = Reply("complete", (BAD,), echoed_tools=(flat(),))
    assert rules({"tools": [flat(strict=None)]}, reply) == ["strict-ignored"]
