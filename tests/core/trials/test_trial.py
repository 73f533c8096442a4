import csv
import io
import json
from dataclasses import replace

import pytest

from playground.cli.trial import target_on
from playground.core.loop.outbound import close_clients
from playground.core.loop.setup import Variant
from playground.core.loop.source_setups import AskSetup, HttpSetup, McpSetup
from playground.core.loop.variants import variant_from, varied
from playground.core.phrases import InputError
from playground.core.simulator.server import MemoryStore, Simulator
from playground.core.trials import unattended as waiting
from playground.core.trials.cases import case_from
from playground.core.trials.estimate import estimate
from playground.core.trials.rates import difference, percent, wilson, within_noise
from playground.core.trials.report import Report, column_of
from playground.core.trials.trial import Budget, Runner
from playground.core.trials.unattended import unattended
from playground.core.wire.conversation import Call, Message, Opaque, Result
from tests.core.loop.driving import served_by, simulator, weather
from tests.standin import Answer, calls, chunk, fails, says

PARIS, TOKYO = (("get_weather", json.dumps({"city": city})) for city in ("Paris, France", "Tokyo"))
DONE = says("It is 210 degrees.")


async def measure(connection, setup=None, repeats=1, budget=None, **fields):
    target = target_on(connection, unattended(setup or weather(endpoint="chat")))
    report = Report("", [case_from({"message": "Hi", **fields})], [column_of(Variant(), target)], repeats)
    runner = Runner([target], report.cases, repeats, 1, budget or Budget())
    try:
        await runner.run(lambda outcome, _recording: report.outcomes.append(outcome))
    finally:
        await close_clients()
    return report


def expecting(*cities, **more):
    return {"tools": "get_weather", "arguments": [{"city": city} for city in cities], **more}


@pytest.mark.parametrize(
    ("answers", "fields", "verdict", "reason"),
    [
        ([calls(PARIS, TOKYO), DONE], {"tools": "get_weather"}, "passed", ""),
        ([calls(PARIS), calls(TOKYO), DONE], expecting("tokyo", "paris"), "passed", ""),
        (
            [calls(PARIS, ("get_weather", '{"city": "Paris"}')), DONE],
            expecting("Paris", "France"),
            "passed",
            "",
        ),
        ([calls(PARIS), DONE], expecting("Paris", match="equal"), "failed", "No call of get_weather had"),
        ([calls(PARIS), DONE], expecting("Paris", "Paris"), "failed", "too few times"),
        ([DONE], {"tools": "get_weather"}, "failed", "did not call get_weather"),
        (
            [calls(("search", "{}")), DONE],
            {"tools": "get_weather"},
            "failed",
            "search in place of get_weather",
        ),
        ([calls(PARIS), DONE], {"tools": "none"}, "failed", "not expected"),
        ([DONE], {"tools": "none", "answer": "210  DEGREES"}, "passed", ""),
        ([DONE], {"answer": "21"}, "failed", "does not contain"),
        *(
            ([says(f"It is {said}.")], {"answer": "21"}, "failed", "does not contain")
            for said in ("21.5", "3.21", "-21", "−21", "21,000")
        ),
        *(
            ([says(f"It is {said}.")], {"answer": "21"}, "passed", "")
            for said in ("21", "18-21", "21°C", "20,21")
        ),
        ([says("1,250 in Zürich")], {"answer": "250"}, "failed", "does not contain"),
        ([says("1,250 in Zürich")], {"answer": "rich"}, "failed", "does not contain"),
        ([says("It’s −4")], {"answer": "it's -4"}, "passed", ""),
        ([says("今日は晴れです")], {"answer": "晴れ"}, "passed", ""),
        ([calls(("get_weather", "{}")), DONE], {"tools": "get_weather"}, "failed", "do not fit"),
        ([calls(("get_weather", "{}")), DONE], {"tools": "get_weather", "valid": "no"}, "passed", ""),
        ([says("It is", ending="length")], {}, "failed", ""),
        ([calls(PARIS)] * 8, {}, "failed", "round cap"),
        ([fails(500)], {"tools": "none"}, "error", "HTTP 500"),
        ([calls(PARIS), fails(503)], {"tools": "get_weather"}, "error", "HTTP 503"),
        ([Answer([chunk({"content": "It"})])], {"tools": "none"}, "error", ""),
        ([Answer(["<html>Hello</html>"], headers={})], {"tools": "none"}, "error", ""),
    ],
)
async def test_a_run_is_graded_against_its_case(stand_in, answers, fields, verdict, reason):
    stand_in.will(*answers)
    grade = (await measure(served_by(stand_in), **fields)).outcomes[0].grade
    assert grade.verdict == verdict
    assert reason in str(grade.reason)


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        (HttpSetup(method="POST"), {}),
        (HttpSetup(), {"confirm": True}),
        (HttpSetup(), {"unreviewed": True}),
        (McpSetup(), {}),
        (AskSetup(), {}),
    ],
)
async def test_a_tool_that_needs_a_person_is_mocked_or_stops_the_run(stand_in, source, flags):
    setup = weather(fault="server-error", play=True)
    setup.tools[0] = replace(setup.tools[0], source=source, other_sources=[setup.tools[0].source], **flags)
    for remote in setup.tools[0].remote_sources:
        remote.url = f"{stand_in.root}/tool"
    fields = {"message": "Weather in Tokyo?", "tools": "get_weather"}
    assert (await measure(simulator(), setup, **fields, answer="sunny")).totals[0].tally.passed == 1
    mock = setup.tools[0].mock
    mock.result, mock.cases = "", []
    assert (await measure(simulator(), setup, **fields)).totals[0].tally.passed == 1
    assert (await measure(simulator(), setup, **fields, answer="sunny")).totals[0].tally.undecided == 1
    assert stand_in.seen == []


async def test_a_rate_limit_is_waited_out_as_asked_and_only_that_round_is_sent_again(stand_in, monkeypatch):
    waits = []
    monkeypatch.setattr(waiting.Brake, "hold", lambda _brake, _provider, seconds: waits.append(seconds))
    stand_in.will(calls(PARIS), fails(429, **{"retry-after": "7"}), fails(429), DONE)
    stand_in.will(*[fails(429)] * 6, fails(429, "insufficient_quota"))
    report = await measure(served_by(stand_in), repeats=3)
    graded = [(outcome.grade.verdict, outcome.requests) for outcome in report.outcomes]
    assert graded == [("passed", 4), ("error", 6), ("error", 1)]
    assert waits == [7, 1, 0.5, 1, 2, 4, 8]
    assert stand_in.bodies[1] == stand_in.bodies[3]
    assert report.totals[0].tally.rate.value == 1


async def test_the_token_limit_holds_also_where_no_usage_is_reported(stand_in):
    stand_in.will(*[DONE] * 50)
    report = await measure(served_by(stand_in), repeats=50, budget=Budget(most_tokens=500))
    assert 1 < len(report.outcomes) == len(stand_in.seen) < 6


@pytest.mark.parametrize("reported", ["gpt-6-astra", "a-name-of-its-own"])
async def test_the_cost_limit_holds_at_known_prices(reported):
    usage = {"prompt_tokens": 100_000, "completion_tokens": 200}
    usage["prompt_tokens_details"] = {"cache_write_tokens": 100_000}
    choice = {"index": 0, "message": {"role": "assistant", "content": "Hi"}, "finish_reason": "stop"}
    body = json.dumps({"choices": [choice], "usage": usage, "model": reported}).encode()

    class Priced(Simulator):
        """Answers in this process. The address only chooses the price list."""

        async def handle(self, *request):
            return replace(await super().handle(*request), status=200, body=pieces())

    async def pieces():
        yield body

    connection = replace(simulator(), base_url="https://api.openai.com/v1", simulator=Priced(MemoryStore()))
    budget, setup = (
        Budget(most_dollars=5),
        replace(weather(endpoint="chat", stream=False), model="gpt-6-astra"),
    )
    report = await measure(connection, setup, repeats=50, budget=budget)
    assert (len(report.outcomes), budget.dollars) == (4, pytest.approx(4 * 1.26))


async def test_exported_cells_stay_text(stand_in):
    stand_in.will(says("@SUM(A1)"))
    report = await measure(served_by(stand_in), message='=1+1,"x"\nmore')
    (row,) = csv.DictReader(io.StringIO(report.as_csv().removeprefix("\ufeff")))
    assert (row["message"], row["answer"], row["verdict"]) == ('\'=1+1,"x"\nmore', "'@SUM(A1)", "passed")


def test_the_estimate_counts_requests_and_prices_known_models():
    priced = replace(simulator(), base_url="https://api.openai.com/v1", simulator=None)
    targets = [target_on(priced, replace(weather(), model=model)) for model in ("gpt-4o", "home-made")]
    cases = [case_from({"message": "Hi", "tools": tools}) for tools in ("none", "get_weather")]
    guess = estimate(Runner(targets, cases, 10))
    assert (guess.runs, guess.requests, guess.most_requests, guess.unpriced) == (40, 60, 320, ["home-made"])
    assert 0.01 < guess.dollars < 0.1


@pytest.mark.parametrize(
    ("tools", "settings"),
    [
        ("get_weather", {"choice": "none"}),
        ("none", {"choice": "required"}),
        ("get_weather", {"choice": "required", "force_every_round": True}),
    ],
)
async def test_the_estimate_follows_tool_choice(tools, settings):
    setup = replace(weather(), **settings)
    report = await measure(simulator(), setup, message="Weather in Oslo?", tools=tools)
    guess = estimate(Runner([target_on(simulator(), setup)], report.cases, 1))
    assert guess.requests == report.outcomes[0].requests


@pytest.mark.parametrize("endpoint", ["chat", "responses"])
@pytest.mark.parametrize(("message", "tools"), [("Weather in Oslo?", "get_weather"), ("Thank you!", "none")])
async def test_the_estimate_is_a_little_above_what_is_used(endpoint, message, tools):
    setup = weather(endpoint=endpoint)
    report = await measure(simulator(), setup, message=message, tools=tools)
    guess = estimate(Runner([target_on(simulator(), setup)], report.cases, 1))
    assert 1 <= guess.tokens / report.outcomes[0].tokens < 1.7


def test_the_estimate_counts_what_the_model_reads():
    def tokens(setup, *preamble):
        case = case_from({"message": "Hi", "tools": "get_weather"}, preamble)
        return estimate(Runner([target_on(simulator(), setup)], [case], 1)).tokens

    setup = weather()
    plain = tokens(setup)
    reasoning = Opaque("reasoning", extra={"encrypted_content": "x" * 4000})
    earlier = Message("user", "Hi"), reasoning, Call("c" * 40, "get_weather", "{}"), Result("c" * 40, "Fine")
    assert plain < tokens(setup, *earlier) < plain + 50
    setup.tools[0].mock.result = json.dumps("x" * 4000)
    assert tokens(setup) > plain + 900


async def test_a_csv_without_runs_still_has_its_header():
    report = await measure(simulator())
    header = report.as_csv().splitlines()[0]
    assert header.removeprefix("\ufeff").replace('"', "").split(",") == list(report.as_json(True)["runs"][0])
    assert replace(report, outcomes=[]).as_csv().splitlines() == [header]


def test_a_variant_changes_only_what_it_names():
    setup = weather()
    changes = {"strict": False, "tool_choice": "get_weather", "description.get_weather.city": "A town."}
    changed = varied(setup, variant_from(changes))
    assert (changed.choice, changed.forced, changed.tools[0].strict) == ("named", "get-weather", "off")
    assert json.loads(changed.tools[0].parameters)["properties"]["city"] == {
        "type": "string",
        "description": "A town.",
    }
    assert setup == weather()
    assert varied(setup, Variant()) == setup


@pytest.mark.parametrize(
    "changes", [{}, {"colour": "red"}, {"strict": "maybe"}, {"tool_choice": "x"}, {"description.x": ""}]
)
def test_a_variant_that_makes_no_sense_is_refused(changes):
    with pytest.raises(InputError):
        varied(weather(), variant_from(changes))


def test_intervals_and_differences_have_their_textbook_values():
    rate = wilson(81, 263)
    assert (rate.low, rate.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert (wilson(0, 20).low, wilson(20, 20).high, wilson(0, 0)) == (0, 1, None)
    gap = difference(wilson(56, 70), wilson(48, 80))
    assert (gap.low, gap.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)
    assert not within_noise(gap)
    assert within_noise(difference(wilson(9, 10), wilson(7, 10)))


@pytest.mark.parametrize(
    ("share", "text"), [(1, "100%"), (0.996, "99.6%"), (0.9999, ">99.9%"), (0.0001, "<0.1%"), (0, "0%")]
)
def test_a_rate_is_never_rounded_to_all_or_nothing(share, text):
    assert percent(share) == text
