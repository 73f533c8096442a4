import json

import pytest
from openai.types.responses import ResponseInputItem, ResponseOutputItem

from playground.core.doctor.request import check_request, repair_all
from playground.core.loop.execution import Decision, decide
from playground.core.phrases import InputError
from playground.core.trials.cases import Case, case_like
from playground.core.trials.grading import grade
from playground.core.wire.awaited import AWAITED, BLANK_SCREEN
from tests import hosted_items as items
from tests.core.loop.driving import Conversation, served_by, weather
from tests.hosted_items import APPROVAL, AWAITING, COMPUTER, PATCH, SHELL, TOOL_SEARCH, message
from tests.sdk_types import assert_fits, by_type
from tests.server import command
from tests.shared import needs_data, wire_faults
from tests.standin import response

EACH = pytest.mark.parametrize("item", AWAITING, ids=lambda item: item["type"])
APPROVE = {"verdict": "approve", "screenshot": BLANK_SCREEN}
WAYS = pytest.mark.parametrize("typed", [APPROVE, {"verdict": "deny"}, None], ids=["given", "denied", "left"])
CALL = {"type": "function_call", "call_id": "c", "name": "get_weather", "arguments": '{"city": "Oslo"}'}


async def waiting_at(stand_in, *output, **setup):
    conversation = Conversation(served_by(stand_in), weather(**setup))
    stand_in.will(response(*output, store=True), response(message("Done.")))
    assert await conversation.say() == "waiting"
    return conversation


async def next_request(conversation, typed):
    if typed is None:
        assert await conversation.say("Never mind.") == "complete"
    else:
        slot = len(conversation.rounds[0].calls) - 1
        decide(conversation.rounds[0], {slot: Decision("", typed=typed)}, conversation.plan)
        assert await conversation.go_on() == "complete"
    return conversation.requests[-1]


def answers_to(item, body):
    return [entry for entry in body["input"] if entry.get("type") == AWAITED[item["type"]].answer_type]


def errors(body, **options):
    return [found.rule for found in check_request(body, "responses", **options) if found.severity == "error"]


def test_every_item_that_the_sdk_has_an_answer_for_is_awaited():
    inputs = by_type(ResponseInputItem)
    answered = {name for name in by_type(ResponseOutputItem) if f"{name}_output" in inputs}
    assert answered - AWAITED.keys() == {"function_call", "custom_tool_call", "clock_call", "program"}
    assert {item["type"] for item in AWAITING} == AWAITED.keys()
    for item in AWAITING:
        assert_fits(item, ResponseOutputItem)


@EACH
@WAYS
@pytest.mark.parametrize("state", ["replay", "chain"])
async def test_the_next_request_has_one_answer_in_the_shape_of_the_sdk(stand_in, item, typed, state):
    body = await next_request(await waiting_at(stand_in, item, state=state), typed)
    [answer] = answers_to(item, body)
    # The SDK lacks this key, which the API's description requires.
    lacking = "call_id" if item is items.LOCAL_SHELL else ""
    for entry in (entry for entry in body["input"] if "role" not in entry):
        kept = {key: value for key, value in entry.items() if entry is not answer or key != lacking}
        assert_fits(kept, ResponseInputItem)
    assert errors(body, earlier=[item] if state == "chain" else None) == []
    assert ("denied" in json.dumps(body), "not executed" in json.dumps(body)) == (
        typed == {"verdict": "deny"},
        typed is None,
    )


@needs_data
@WAYS
@pytest.mark.parametrize("item", AWAITING[:6], ids=lambda item: item["type"])
async def test_the_next_request_fits_the_description_of_the_api(stand_in, item, typed):
    body = await next_request(await waiting_at(stand_in, item), typed)
    # This version requires a key that does not exist: https://github.com/openai/openai-python/pull/3923
    for answer in answers_to(APPROVAL, body):
        answer["request_id"] = ""
    assert wire_faults("CreateResponse", body) == []


async def test_each_command_gets_its_own_output(stand_in):
    typed = {"verdict": "approve", "stdout0": "a.py", "stderr1": "slow", "exit_code1": "timeout"}
    [answer] = answers_to(SHELL, await next_request(await waiting_at(stand_in, CALL, SHELL), typed))
    assert answer["output"] == [
        {"stdout": "a.py", "stderr": "", "outcome": {"type": "exit", "exit_code": 0}},
        {"stdout": "", "stderr": "slow", "outcome": {"type": "timeout"}},
    ]
    assert answer["max_output_length"] == 4096


@pytest.mark.parametrize("said", ["no", "yes"])
async def test_a_safety_check_is_acknowledged_only_by_the_person(stand_in, said):
    typed = APPROVE | {"check0": said, "screenshot": BLANK_SCREEN.rstrip("=") + "A" * 50_000}
    body = await next_request(await waiting_at(stand_in, COMPUTER), typed)
    assert answers_to(COMPUTER, body)[0]["output"]["image_url"] == typed["screenshot"]
    assert ("acknowledged_safety_checks" in answers_to(COMPUTER, body)[0]) == (said == "yes")


@pytest.mark.parametrize(
    ("item", "typed", "cause"),
    [
        (APPROVAL, {}, "Choose"),
        (SHELL, APPROVE | {"exit_code0": "ok"}, "whole number"),
        (PATCH, APPROVE | {"status": "maybe"}, "completed, failed"),
        (COMPUTER, APPROVE | {"screenshot": "it worked"}, "Attach a screenshot"),
        (TOOL_SEARCH, APPROVE | {"tools": "{}"}, "list of tools"),
    ],
)
async def test_a_bad_answer_is_refused_and_the_run_waits_on(stand_in, item, typed, cause):
    conversation = await waiting_at(stand_in, item)
    with pytest.raises(InputError, match=cause):
        decide(conversation.rounds[0], {0: Decision("", typed=typed)}, conversation.plan)
    assert (await conversation.go_on(), len(conversation.requests)) == ("waiting", 1)


@pytest.mark.parametrize(
    "output",
    [
        [SHELL, {"type": "shell_call_output", "call_id": "call_sh", "output": []}],
        [SHELL | {"environment": {"type": "container_reference", "container_id": "c"}}],
        [TOOL_SEARCH | {"execution": "server", "call_id": None}],
    ],
)
async def test_what_the_provider_ran_itself_does_not_wait(stand_in, output):
    stand_in.will(response(*output, message("Done.")))
    assert await Conversation(served_by(stand_in), weather()).say() == "complete"


async def test_a_round_that_was_stored_as_complete_is_still_answered(stand_in):
    conversation = await waiting_at(stand_in, APPROVAL)
    conversation.rounds[0].calls.clear()
    assert answers_to(APPROVAL, await next_request(conversation, None))[0]["approve"] is False


@pytest.mark.parametrize("calls", [None, ()])
async def test_a_trial_does_not_count_it_as_a_pass(stand_in, calls):
    conversation = await waiting_at(stand_in, APPROVAL)
    assert grade(Case((), calls), conversation.rounds, "waiting").verdict == "undecided"
    assert case_like((), conversation.rounds).calls is None


def test_a_command_ends_as_waiting(stand_in):
    stand_in.will(response(SHELL), response(SHELL))
    body = json.dumps({"model": "m", "input": "List it.", "stream": True, "tools": [{"type": "shell"}]})
    as_json, plain = (
        command("run", *options, "-", stdin=body, OPENAI_BASE_URL=stand_in.url, OPENAI_API_KEY="k")
        for options in (["--json"], [])
    )
    printed = json.loads(as_json.stdout)
    assert (as_json.returncode, printed["outcome"], printed["rounds"][0]["waiting_for"]) == (
        1,
        "waiting",
        [SHELL],
    )
    assert (plain.returncode, "shell_call ls -l" in plain.stdout) == (1, True)
    assert "waiting. A person must answer shell_call." in plain.stderr


@EACH
def test_the_doctor_pairs_an_item_with_its_answer(item):
    item = {key: value for key, value in item.items() if key != "created_by"}
    body = {"model": "m", "input": [{"role": "user", "content": "Go."}, item]}
    assert errors(body) == ["missing-answer"]
    repaired = repair_all(body, "responses")
    assert (errors(repaired), len(repaired["input"])) == ([], 3)
    del repaired["input"][1]
    assert errors(repaired) == ["orphan-answer"]
    assert errors(repaired | {"previous_response_id": "resp_1"}) == []
