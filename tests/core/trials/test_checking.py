import json
from dataclasses import replace
from functools import partial

import pytest

from playground.cli.trial import target_on
from playground.core.loop.outbound import close_clients
from playground.core.loop.setup import Setup
from playground.core.simulator.server import MemoryStore, Simulator
from playground.core.trials.checking import check_endpoint, most_requests
from playground.core.trials.unattended import Brake
from tests.core.loop.driving import served_by, simulator
from tests.standin import Answer, calls, fails, says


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
        cells = await check_endpoint(base, partial(target_on, connection), Brake(), exchanges.append)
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


@pytest.mark.parametrize(("status", "verdict"), [(404, "refused"), (401, "inconclusive")])
async def test_a_missing_endpoint_or_a_wrong_key_costs_one_request(stand_in, status, verdict):
    stand_in.will(fails(status))
    assert set((await check(served_by(stand_in), "responses")).values()) == {verdict}
    assert len(stand_in.seen) == 1
