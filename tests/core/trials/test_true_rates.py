"""No rate is given in which only failures, or only passes, could count."""

import json
from dataclasses import replace

import pytest

from playground.cli.trial import target_on
from playground.core.loop.source_setups import AskSetup, HttpSetup, McpSetup
from playground.core.phrases import InputError
from playground.core.trials.cases import case_from
from playground.core.trials.grading import Grade
from playground.core.trials.obstacles import NoAnswer, doubts, gradable
from playground.core.trials.report import Column, Report
from playground.core.trials.trial import GradedRun
from playground.core.trials.unattended import unattended
from tests.core.loop.driving import served_by, simulator, weather
from tests.core.trials.test_trial import DONE, PARIS, TOKYO, expecting, measure
from tests.standin import Answer, calls, fails, says

RAIN = {"tools": "get_weather", "arguments": {"city": "Oslo"}, "answer": "cloudy"}
ASK = {"source": AskSetup()}
RIGHT, WRONG = calls(PARIS), says("No idea.")


def setup_with(tool=None, **settings):
    setup = weather(endpoint="chat", **settings)
    setup.tools = [replace(setup.tools[0], **tool or {})]
    return setup


def plans(*setups):
    return [target_on(simulator(), unattended(setup)).plan for setup in setups]


def case(**fields):
    return case_from({"message": "Hi", **fields})


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        (setup_with(ASK), "stops at get_weather"),
        (setup_with({"source": HttpSetup(url="https://tool.example/"), "confirm": True}), "stops at"),
        (setup_with({"source": HttpSetup(url="https://tool.example/", method="POST")}), "stops at"),
        (setup_with({"source": McpSetup(url="https://tool.example/", name="weather")}), "stops at"),
        (setup_with(round_cap="1"), "round cap"),
        (setup_with(choice="required", force_every_round=True), "forced in every round"),
    ],
)
def test_an_answer_that_one_variant_cannot_reach_is_refused_or_skipped_in_all(setup, cause):
    cases, both = [case(tools="none"), case(**RAIN)], plans(setup_with(), setup)
    with pytest.raises(NoAnswer) as refusal:
        gradable(cases, both)
    assert "Variant 2: Case 2 expects an answer" in str(refusal.value.message)
    assert cause in str(refusal.value.message)
    graded = gradable(cases, both, calls_only=True)
    assert (graded[1].answer, graded[1].calls, graded[1].as_written) == ("", cases[1].calls, cases[1])
    assert gradable(cases, both[:1], calls_only=True) == cases


@pytest.mark.parametrize(
    ("setup", "fields", "cause"),
    [
        (setup_with(ASK), {"answer": "cloudy"}, "name the tools"),
        (setup_with(ASK, parallel="off"), expecting("Oslo", "Lima"), "parallel calls are off"),
        (setup_with(parallel="off", round_cap="2"), expecting("Oslo", "Lima", "Rome"), "round cap"),
        (setup_with(), {"tools": "get_weather", "arguments": {"town": "Oslo"}}, "the argument town"),
    ],
)
def test_a_case_whose_calls_cannot_pass_or_be_graded_is_always_refused(setup, fields, cause):
    with pytest.raises(InputError) as refusal:
        gradable([case(**fields)], plans(setup), calls_only=True)
    assert cause in str(refusal.value.message)


def test_a_case_that_cannot_fail_or_may_be_cut_off_is_pointed_out():
    cases = [case(**expecting("Oslo")), case(), case(**expecting("Oslo", "Lima")), case()]
    nothing, several = map(str, doubts(cases, plans(setup_with(ASK))))
    assert nothing.startswith("Case 2 expects nothing")
    assert nothing.endswith("like it: 1.")
    assert several.startswith("Case 3 expects several calls")
    assert list(doubts(cases[::2], plans(setup_with()))) == []


async def tally_of(stand_in, runs, setup=None, **fields):
    stand_in.will(*(answer for run in runs for answer in run))
    return (await measure(served_by(stand_in), setup, len(runs), **fields)).totals[0].tally


async def test_calls_alone_are_graded_where_a_run_stops_at_them(stand_in):
    tally = await tally_of(stand_in, [[RIGHT]] * 16 + [[WRONG]] * 4, setup_with(ASK), **expecting("Paris"))
    assert tally.rate.value == 0.8


async def test_undecided_runs_give_bounds_in_place_of_a_rate(stand_in):
    runs = [[calls(PARIS, TOKYO)], [RIGHT], [RIGHT], [WRONG]]
    tally = await tally_of(stand_in, runs, setup_with(ASK), **expecting("Paris", "Tokyo"))
    assert (tally.rate, tally.bounds) == (None, (0.25, 0.75))


@pytest.mark.parametrize(
    ("runs", "tools", "rate", "bounds"),
    [
        # The provider takes no results, so only runs without a call end well.
        ([[RIGHT, fails(400)]] * 8 + [[WRONG]] * 2, "get_weather", None, (0, 0.8)),
        ([[RIGHT, fails(400)]] + [[WRONG]] * 9, "get_weather", None, (0, 0.1)),
        ([[RIGHT, fails(400)]] * 5 + [[WRONG]] * 5, "none", None, (0.5, 0.5)),
        # Errors that could not have changed it.
        ([[RIGHT, fails(500)]] + [[RIGHT, DONE]] * 6 + [[WRONG]] * 2, "get_weather", 0.75, None),
        ([[fails(500)]] * 8 + [[RIGHT, DONE], [WRONG]], "get_weather", 0.5, None),
    ],
)
async def test_provider_errors_that_strike_one_kind_of_run_give_no_rate(stand_in, runs, tools, rate, bounds):
    tally = await tally_of(stand_in, runs, tools=tools)
    assert (tally.rate and tally.rate.value, tally.bounds) == (rate, bounds)


async def test_a_bad_call_that_the_provider_reports_as_an_error_is_the_models_failure(stand_in):
    error = {"error": {"message": "Failed to call a function.", "code": "tool_use_failed"}}
    thrown_out = Answer([json.dumps(error)], 400, {"content-type": "application/json"})
    tally = await tally_of(stand_in, [[thrown_out], [RIGHT, DONE]], tools="get_weather")
    assert (tally.rate.value, tally.errors) == (0.5, 0)


async def test_a_tools_server_that_is_down_is_not_held_against_the_model(stand_in):
    setup = setup_with({"source": HttpSetup(url=f"{stand_in.root}/tool")})
    runs = [[RIGHT, fails(503), says("Sorry.")], [WRONG]]
    tally = await tally_of(stand_in, runs, setup, tools="get_weather", answer="cloudy")
    assert (tally.undecided, tally.failed, tally.rate) == (1, 1, None)
    assert "HTTP 503" in tally.troubles[0][0]


def test_variants_are_compared_on_the_cases_that_both_had_graded():
    verdicts = {(0, 0): "passed", (0, 1): "failed", (1, 0): "passed", (1, 1): "error"}
    outcomes = [
        GradedRun(*cell, repeat, Grade(verdict), (), "", 1, 1, None, None)
        for cell, verdict in verdicts.items()
        for repeat in range(20)
    ]
    columns = [Column("", "", "m", "chat", False, {})] * 2
    second = Report("", [case(), case()], columns, 20, outcomes).totals[1]
    assert second.gap.value == 0
    assert "graded in both (1)" in str(second.comparison)
