import json

import pytest

from tests.server import command
from tests.standin import calls, fails, says

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOL = {"name": "get_weather", "description": "Get the weather in a city.", "parameters": SCHEMA}
BODY = {
    "model": "small",
    "messages": [{"role": "user", "content": "What's the weather in Paris?"}],
    "tools": [{"type": "function", "function": TOOL}],
}


def trial(*options, **variables):
    return command("trial", "-", *options, stdin=json.dumps(BODY), **variables)


def test_a_request_is_sent_as_it_is_and_errors_are_counted_apart(stand_in, tmp_path):
    stand_in.will(calls(("get_weather", '{"city": "Paris"}')), says("Fine."), says("No."), fails(500))
    options = [
        "--repeat",
        3,
        "--concurrency",
        1,
        "--expect-call",
        "get_weather",
        "--min-pass",
        "0.6",
        "--json",
    ]
    done = trial(*options, OPENAI_BASE_URL=stand_in.url, PLAYGROUND_DATA_DIR=tmp_path / "data")
    (variant,) = json.loads(done.stdout)["variants"]
    assert [variant[name] for name in ("runs", "passed", "failed", "errors")] == [3, 1, 1, 1]
    assert (done.returncode, stand_in.bodies[0]) == (1, BODY)
    assert "passed 50%, below 60%" in done.stderr
    assert not (tmp_path / "data").exists()


def test_one_lucky_run_among_errors_does_not_reach_the_rate(stand_in):
    stand_in.will(calls(("get_weather", '{"city": "Paris"}')), says("Fine."), fails(500), fails(500))
    done = trial("--repeat", 3, "--concurrency", 1, "--min-pass", "90%", OPENAI_BASE_URL=stand_in.url)
    assert done.returncode == 1
    assert "has only 1 of 3 runs graded" in done.stderr


def test_cases_and_variants_are_compared(tmp_path):
    (tmp_path / "cases.csv").write_text("message,tools\nWeather in Oslo?,get_weather\nThanks!,none\n")
    done = trial(
        "--cases", tmp_path / "cases.csv", "--variant", "endpoint=responses", "--variant", "tool_choice=none"
    )
    assert done.returncode == 0
    for text in (
        "within the noise",
        "50 points worse",
        "Case 1: It did not call get_weather.",
        "not a model",
    ):
        assert text in done.stdout


@pytest.mark.parametrize(
    "options",
    [
        ("--repeat", 0),
        ("--min-pass", 90),
        ("--variant", "strict"),
        ("--variant", "model=a,model=b"),
        ("--cases", "missing.csv"),
    ],
)
def test_unusable_options_are_named(options):
    done = trial(*options)
    assert done.returncode == 2
    assert options[0] in done.stderr or options[1] in done.stderr


def test_the_check_gives_each_verdict_with_its_exchange():
    found = json.loads(command("check-provider", "--json").stdout)
    cell = found["endpoints"]["chat"]["parallel_off"]
    assert (cell["verdict"], json.loads(cell["request"])["parallel_tool_calls"]) == ("held", False)
    assert found["requests"] == 34


def test_a_case_that_cannot_pass_is_refused_before_anything_is_sent(stand_in):
    done = trial("--expect-call", "get_wether", "--repeat", 1, "--json", OPENAI_BASE_URL=stand_in.url)
    assert (done.returncode, stand_in.seen) == (2, [])
    assert "Case 1 expects get_wether" in done.stderr
    assert "get_wether" in json.loads(done.stdout)["error"]


def test_an_answer_out_of_reach_is_refused_until_only_calls_are_graded(stand_in, tmp_path):
    (file := tmp_path / "cases.csv").write_text("message,tools,answer,output\nRain?,get_weather,cloudy,x\n")
    options = ["--cases", file, "--repeat", 2, "--concurrency", 1, "--json"]
    done = trial(*options, OPENAI_BASE_URL=stand_in.url)
    assert (done.returncode, stand_in.seen) == (2, [])
    assert "add --calls-only" in done.stderr
    stand_in.will(calls(("get_weather", '{"city": "Oslo"}')), says("Fine."), says("No."))
    done = trial(*options, "--calls-only", OPENAI_BASE_URL=stand_in.url)
    found = json.loads(done.stdout)
    assert (found["variants"][0]["pass_rate"], found["unread_columns"]) == (0.5, ["output"])
    assert "nothing in them is checked: output." in done.stderr
    assert "but not their answer: 1." in done.stderr
