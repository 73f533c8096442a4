import json
from dataclasses import replace
from functools import partial

import pytest

from playground.cli.trial import target_on
from playground.core.loop.outbound import close_clients
from playground.core.loop.setup import Setup
from playground.core.simulator.server import MemoryStore, Simulator
from playground.core.trials.checking import check_provider, most_requests
from tests.core.loop.driving import served_by, simulator
from tests.core.loop.test_providers import TEXT
from tests.standin import Answer, calls, fails, response, says


class Gateway(Simulator):
    """Drops some keys of each request on its way."""

    def __init__(self, dropped):
        super().__init__(MemoryStore())
        self.dropped = dropped

    async def handle(self, method, path, headers, body):
        kept = {key: value for key, value in json.loads(body).items() if key not in self.dropped}
        return await super().handle(method, path, headers, json.dumps(kept).encode())


async def check(connection, endpoint="chat"):
    exchanges, base = [], Setup(model="m", endpoint=endpoint, max_tokens="500")
    try:
        cells = await check_provider([base], partial(target_on, connection), exchanges.append)
    finally:
        await close_clients()
    assert len(exchanges) <= most_requests(endpoint)
    assert {probe for cell in cells for probe in cell.probes} <= {exchange.probe for exchange in exchanges}
    return {cell.rule: cell.verdict for cell in cells}


CHOICES = [f"choice_{form}" for form in ("none", "required", "named", "allowed_auto", "allowed_required")]


@pytest.mark.parametrize(
    ("endpoint", "dropped", "ignored"),
    [
        ("chat", [], []),
        ("responses", [], []),
        ("chat", ["tool_choice"], CHOICES),
        ("responses", ["parallel_tool_calls"], ["parallel_off"]),
        ("chat", ["response_format"], ["json_object", "json_schema"]),
        ("chat", ["stream_options"], ["stream_usage"]),
        ("responses", ["previous_response_id"], ["previous_response_id"]),
    ],
)
async def test_exactly_the_settings_that_a_gateway_drops_are_ignored(endpoint, dropped, ignored):
    found = await check(replace(simulator(), simulator=Gateway(dropped)), endpoint)
    assert {rule: verdict for rule, verdict in found.items() if verdict != "held"} == dict.fromkeys(
        ignored, "ignored"
    )


async def test_a_chain_is_tried_even_if_no_reply_says_that_it_was_stored(stand_in):
    stand_in.will(*[response(TEXT, store=False, usage={"input_tokens": 9, "output_tokens": 1})] * 30)
    assert (await check(served_by(stand_in), "responses"))["previous_response_id"] == "ignored"
    assert stand_in.bodies[-1]["previous_response_id"] == "resp_1"


async def test_a_model_that_never_calls_is_not_credited_with_restraint(stand_in):
    stand_in.will(*[says("Hello")] * 20)
    found = await check(served_by(stand_in))
    assert {
        found[rule] for rule in ("calls", "parallel_off", "choice_none", "choice_allowed_auto", "strict")
    } == {"inconclusive"}


async def test_arguments_outside_a_strict_schema_show_that_it_is_ignored(stand_in):
    stand_in.will(*[calls(("get_weather", '{"city": "Paris", "unit": "kelvin"}'))] * 20)
    assert (await check(served_by(stand_in)))["strict"] == "ignored"


async def test_a_reply_at_the_token_cap_proves_nothing_though_it_is_called_complete(stand_in):
    choice = {"index": 0, "message": {"role": "assistant", "content": "Well"}, "finish_reason": "stop"}
    body = json.dumps({"choices": [choice], "usage": {"prompt_tokens": 9, "completion_tokens": 500}})
    stand_in.will(*[Answer([body], headers={"content-type": "application/json"})] * 20)
    assert (await check(served_by(stand_in)))["choice_required"] == "inconclusive"


async def test_a_model_that_takes_no_temperature_is_checked_without(stand_in):
    stand_in.will(
        fails(400, "Unsupported parameter: temperature"), *[calls(("get_weather", '{"city": "Paris"}'))] * 20
    )
    assert (await check(served_by(stand_in)))["calls"] == "held"
    assert ["temperature" in body for body in stand_in.bodies[:3]] == [True, False, False]


@pytest.mark.parametrize(("status", "requests"), [(404, 2), (400, 3), (401, 1)])
async def test_a_wrong_model_address_or_key_says_nothing_of_any_rule(stand_in, status, requests):
    stand_in.will(*[fails(status, "The model `m` does not exist.")] * 20)
    assert set((await check(served_by(stand_in), "responses")).values()) == {"inconclusive"}
    assert len(stand_in.seen) == requests


class Picky(Simulator):
    """Answers with a 404 where the path or the body has a certain text."""

    def __init__(self, unwanted):
        super().__init__(MemoryStore())
        self.unwanted = unwanted

    async def handle(self, method, path, headers, body):
        refused = self.unwanted in path or self.unwanted in body.decode()
        return await super().handle(method, "nowhere" if refused else path, headers, body)


async def test_a_provider_that_takes_no_tools_has_refused_only_that():
    found = await check(replace(simulator(), simulator=Picky('"tools"')))
    assert [rule for rule, verdict in found.items() if verdict == "refused"] == ["calls"]
    assert (found["choice_none"], found["json_schema"]) == ("inconclusive", "held")


async def test_an_endpoint_is_refused_if_the_other_one_answers():
    connection = replace(simulator(), simulator=Picky("responses"))
    bases = [Setup(model="m", endpoint=endpoint) for endpoint in ("chat", "responses")]
    cells = await check_provider(bases, partial(target_on, connection), lambda _exchange: None)
    await close_clients()
    assert {(cell.endpoint, cell.verdict) for cell in cells} == {("chat", "held"), ("responses", "refused")}
