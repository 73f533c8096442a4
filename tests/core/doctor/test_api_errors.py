import json

import pytest

from playground.core.doctor.api_errors import explain, explain_error
from playground.core.doctor.request import check_request
from playground.core.wire.reply import ProviderError
from tests.core.doctor.bodies import OPEN_SCHEMA, answer, chat, nested, turn
from tests.core.doctor.test_request import REPAIRABLE

MESSAGE = (
    "Invalid schema for function 'weather': In context=('properties', 'place', 'type', '0'), "
    "'additionalProperties' is required to be supplied and to be false."
)
ERROR = {"error": {"message": MESSAGE, "param": "tools[1].function.parameters", "code": None}}
BODY = chat(
    tools=[nested("clock"), nested(parameters={"type": "object", "properties": {"place": OPEN_SCHEMA}})]
)


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (json.dumps(ERROR, indent=2), None),
        (
            f"Traceback (most recent call last):\n  f({{1: 2}})\nopenai.BadRequestError: Error code: 400 "
            f"- {ERROR}",
            400,
        ),
        (f"BadRequestError: 400 {MESSAGE}\n    at f (a.js:1:1) {{\n  status: 400,\n  code: null\n}}", 400),
        (MESSAGE, None),
    ],
)
def test_an_error_is_read_however_it_was_printed_and_located_by_its_context(text, status):
    explained = explain_error(text, BODY)
    assert (explained.error.message, explained.status) == (MESSAGE, status)
    assert "closed" in str(explained.meaning)
    assert explained.at == "/tools/1/function/parameters/properties/place"


@pytest.mark.parametrize(("endpoint", "body", "at"), [row[:3] for row in REPAIRABLE])
def test_every_refusal_that_the_doctor_predicts_is_explained_and_located(endpoint, body, at):
    refusal = check_request(body, endpoint)[0].refusal
    explained = explain(
        ProviderError(refusal.message, refusal.code or "", refusal.param), 400, body, endpoint
    )
    assert explained.known
    assert at.startswith(explained.at)


def test_among_several_unanswered_calls_the_named_one_is_located():
    text = "An assistant message with 'tool_calls' must be followed by tool messages. No response: call_2"
    assert explain_error(text, chat(turn("a", "b", "call_2"), answer("a"))).at == "/messages/1/tool_calls/2"


def test_an_unknown_error_is_said_to_be_unknown():
    explained = explain_error('{"error": "Out of cheese"}', chat())
    assert (explained.known, explained.at, explained.error.message) == (False, None, "Out of cheese")
