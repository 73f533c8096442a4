"""An imported request is sent as it was, and its tools answer as they did."""

import json
from dataclasses import replace

import pytest

from playground.core import records
from playground.core.doctor.provider_facts import OPENAI, UNLISTED, facts_at
from playground.core.loop.history import next_request
from playground.core.loop.importing import import_request
from playground.core.loop.plan import make_plan
from playground.core.loop.request_body import write_body
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import Turn
from playground.core.wire.conversation import Message, Origin
from playground.core.wire.requests import endpoint_of
from playground.core.wire.spelling import Respelling, Spelling
from tests.core.doctor.bodies import (
    REASONING,
    SCHEMA,
    USER,
    answer,
    call,
    chat,
    flat,
    nested,
    output,
    responses,
    turn,
)
from tests.shared import CASES, needs_data, real_traffic

# A setup cannot hold a mix of the two formats, so these are put right as they are opened.
MIXED = {
    *("chat-flat-tool-choice", "chat-flat-tool-definition", "llamacpp-chat-flat-tool-500"),
    *("responses-chat-style-response-format", "responses-nested-tool-definition"),
    "responses-output-is-an-object",
}
CASE_FILES = [path for path in sorted(CASES.glob("re*/*.json")) if path.stem not in MIXED]
OTHER_SPELLINGS = [
    chat(max_tokens=50),
    chat(max_completion_tokens=50, max_tokens=None, n=None, stream=None, temperature=None),
    chat(max_completion_tokens=50, max_tokens=60),
    chat(max_tokens=0, temperature=3, reasoning_effort="extreme"),
    chat(stream=True),
    chat(stream=True, stream_options=None),
    chat(stream=False, stream_options={"include_usage": True}),
    chat(tools=[], response_format={"type": "text"}, store=True),
    chat(response_format={"type": "json_schema", "json_schema": {"name": "out", "schema": SCHEMA}}),
    chat(turn("a") | {"content": "", "refusal": None}, answer("a", ""), turn("b"), answer("b")),
    chat(tools=[nested(description=None, strict=None, parameters=None)]),
    chat(messages=[{"role": "system", "content": " "}, USER]),
    chat(messages=[{"role": "system", "content": "A\r\nB"}, {"role": "user", "content": " C\r\n"}]),
    responses(
        input="Hello", instructions=None, text={"format": {"type": "text"}}, reasoning={"effort": None}
    ),
    responses(input=[USER | {"type": "message"}], store=False, previous_response_id="resp_1"),
    responses(input=[output("a")], previous_response_id="resp_1"),
    responses({"type": "item_reference", "id": "fc_1"}, output("a")),
    responses(REASONING | {"status": "completed"}, call("a", id="fc_1"), output("a"), store=True),
    responses(tools=[{"type": "custom", "name": "c", "format": {"type": "text"}}], metadata={}),
    responses(
        tools=[flat("a"), flat("b")],
        tool_choice={
            "type": "allowed_tools",
            "mode": "auto",
            "tools": [{"type": "function", "name": name} for name in "ba"],
        },
    ),
    {"model": "m", "prompt": {"id": "pmpt_1"}},
]


def sent(body, provider=UNLISTED, endpoint=None, more=(), **changes):
    imported = import_request(body, endpoint or endpoint_of(body))
    setup = replace(records.load(records.dump(imported.setup), Setup), **changes)
    origin = Origin(setup.endpoint, "p")
    request = next_request(make_plan(setup), [Turn((*imported.opening, *more))], origin)
    return write_body(request, origin, provider).body


def as_json(body):
    """Unlike ==, it tells false from 0."""
    return json.dumps(json.loads(json.dumps(body), parse_int=float), sort_keys=True, indent=1)


@needs_data
def test_all_real_traffic_is_sent_as_it_was():
    for exchange in real_traffic():
        body, provider = exchange["request"], facts_at(f"https://{exchange['host']}")
        assert as_json(sent(body, provider, exchange["endpoint"])) == as_json(body)


@pytest.mark.parametrize("path", CASE_FILES, ids=lambda path: path.stem)
def test_each_case_is_sent_as_it_was_with_its_faults(path):
    case = json.loads(path.read_bytes())
    body = case.get("request") or case["body"]
    assert as_json(sent(body, endpoint="chat" if "chat" in case["endpoint"] else "responses")) == as_json(
        body
    )


@pytest.mark.parametrize("provider", [OPENAI, UNLISTED], ids=["openai", "unlisted"])
@pytest.mark.parametrize("body", OTHER_SPELLINGS)
def test_other_spellings_are_kept(body, provider):
    assert as_json(sent(body, provider)) == as_json(body)


def test_max_tokens_is_the_token_cap_on_both_endpoints():
    assert sent(chat(max_tokens=50), max_tokens="70")["max_tokens"] == 70
    setup = replace(import_request(chat(max_tokens=50), "chat").setup, endpoint="responses")
    body = write_body(make_plan(setup).request, Origin("responses"), OPENAI).body
    assert (body["max_output_tokens"], "max_tokens" in body) == (50, False)


def test_a_spelling_gives_way_to_any_change():
    body = sent(responses(input="Hello", stream=False), more=[Message("user", "More")], stream=True)
    assert (body["stream"], len(body["input"])) == (True, 2)


def test_a_spelling_from_a_file_cannot_say_anything():
    forged = (
        Respelling(("model",), "other"),
        Respelling(("user",), "x"),
        Respelling(("tools",), left_out=True),
    )
    assert sent(chat(), spelling=Spelling("chat", of_body=forged)) == chat()


def test_recorded_results_answer_the_same_arguments_word_for_word_and_no_others():
    history = [
        *(call("a", arguments='{"city":"Oslo","days":1}'), output("a", "rain")),
        *(call("b", arguments='{"days": 1, "city": "Oslo"}'), output("b", "{{city}}: sleet")),
        *(call("c", arguments='{"city":"Lima"}'), output("c", [{"type": "input_image", "file_id": "f"}])),
        *(call("d", arguments='{"city":'), output("d", "malformed")),
    ]
    setup = import_request(responses(*history, tools=[flat(), flat("other")]), "responses").setup
    handlers = make_plan(setup).handlers
    mock = handlers["weather"].source
    assert mock.result_for({"city": "Oslo", "days": 1.0}) == "{{city}}: sleet"
    others = [{"city": "Oslo"}, {"city": "Oslo", "days": True}, {"city": "oslo", "days": 1}, {"city": "Lima"}]
    assert list(map(mock.result_for, others)) == [None] * 4
    assert handlers["other"].source is None


def test_the_later_recorded_result_counts_however_its_arguments_were_spelled():
    history = [
        *(call("a", arguments='{"at":{"lat":1,"lon":2}}'), output("a", "rain")),
        *(call("b", arguments='{"at":{"lon":2.0,"lat":1}}'), output("b", "sleet")),
    ]
    setup = import_request(responses(*history, tools=[flat()]), "responses").setup
    assert make_plan(setup).handlers["weather"].source.result_for({"at": {"lat": 1, "lon": 2}}) == "sleet"
