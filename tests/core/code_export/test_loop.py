import inspect
import json
from dataclasses import replace

import openai
import pytest

from playground.core.code_export.python import SDK_PARAMETERS
from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import MockSetup
from playground.core.starters import EXAMPLE_OUTPUT_SCHEMA
from tests.core.code_export.running import NASTY, results_in, snippet_of
from tests.core.loop.driving import QUESTION, weather
from tests.standin import Answer, chunk, says

ENDPOINTS = pytest.mark.parametrize("endpoint", ["chat", "responses"])
STREAMED_OR_NOT = pytest.mark.parametrize("stream", [True, False])


def hard_setup(**changes):
    extra = {"top_p": 0.5, "prompt_cache_key": "k", "metadata": {"__proto__": NASTY}}
    setup = weather(
        instructions=NASTY, extra_body=json.dumps(extra), choice="required", timeout="30", **changes
    )
    setup.tools[0].description += NASTY
    return replace(setup, effort="low")


@ENDPOINTS
@STREAMED_OR_NOT
def test_an_export_sends_the_requests_of_the_playground(bench, endpoint, stream):
    setup = hard_setup(endpoint=endpoint, stream=stream)
    bench.compare(setup, f"Weather in Oslo? {NASTY}", QUESTION)
    assert [body["tool_choice"] for body in bench.bodies] == ["required", "auto"]
    assert len(results_in(bench.bodies[1])) - len(results_in(bench.bodies[0])) == 2
    assert bench.keys[-1] == "Bearer test-key"


@ENDPOINTS
@STREAMED_OR_NOT
@pytest.mark.parametrize("language", ["curl"])
def test_curl_sends_the_first_request(bench, endpoint, stream):
    setup = hard_setup(endpoint=endpoint, stream=stream)
    own = bench.conversation(setup, NASTY)
    done = bench.run(setup, NASTY, base_url="http://127.0.0.1/'}$(touch made)")
    assert (done.returncode, bench.bodies) == (0, own.requests[:1])
    assert "get_weather" in done.stdout
    assert not (bench.folder / "made").exists()


def test_a_chain_sends_only_results_and_frees_a_named_choice(bench):
    setup = weather(state="chain", choice="named", forced="get-weather", output="json_schema", stream=False)
    setup.output_schema = EXAMPLE_OUTPUT_SCHEMA
    setup.tools.append(Tool(name="other", source=MockSetup("1")))
    bench.compare(setup, "Weather in Oslo?", QUESTION)
    assert [len(body["input"]) for body in bench.bodies] == [1, 2]


def test_a_choice_forced_every_round_ends_at_the_round_cap(bench):
    setup = weather(endpoint="chat", choice="required", force_every_round=True, round_cap="3")
    bench.compare(replace(setup, model="gpt-4.1"), QUESTION, exit_code=1)
    assert len(bench.bodies) == 3


@ENDPOINTS
def test_a_custom_tool_gets_its_text_and_an_allowed_list_stays(bench, endpoint):
    echo = Tool("echo", "echo", kind="custom", source=MockSetup("Heard {{input}}", format="text"))
    setup = weather(endpoint=endpoint, choice="allowed_required", allowed=["echo"])
    bench.compare(replace(setup, tools=[*setup.tools, echo]), 'Echo "こんにちは"')
    assert results_in(bench.bodies[1]) == ["Heard こんにちは"]


@ENDPOINTS
def test_a_setup_without_tools_has_no_loop(bench, endpoint):
    bench.compare(weather(endpoint=endpoint, tools=[], output="json_object"), "Say hello in JSON")
    assert "HANDLERS" not in bench.snippet.code


@pytest.mark.parametrize(
    ("endpoint", "stream", "fault", "message"),
    [
        ("chat", True, "cut-off", "ended early: length"),
        ("responses", False, "cut-off", "ended early: max_output_tokens"),
        ("chat", False, "refusal", "The model refused"),
        ("responses", True, "refusal", "The model refused"),
        ("chat", True, "dropped-stream", "before the reply was complete"),
        ("responses", True, "dropped-stream", "before the reply was complete"),
        ("responses", True, "rate-limit", "Rate limit reached"),
    ],
)
def test_a_bad_ending_is_a_message_and_runs_no_tool(bench, endpoint, stream, fault, message):
    bench.faults = [fault]
    done = bench.run(weather(endpoint=endpoint, stream=stream))
    assert (done.returncode, len(bench.bodies)) == (1, 1)
    [line] = done.stderr.splitlines()
    assert message in line


@ENDPOINTS
def test_bad_calls_get_error_results_and_odd_streams_are_read(bench, endpoint):
    bench.faults = ["malformed-json", "unknown-tool", "no-ids"]
    done = bench.run(weather(endpoint=endpoint))
    results = " ".join(results_in(bench.bodies[-1]))
    assert done.returncode == 0, done.stderr
    assert all(text in results for text in ("are malformed", "No tool is named", "sunny", "cloudy"))


def test_reasoning_and_signatures_go_back_and_tool_choice_is_kept_to(bench, stand_in):
    signed = {
        "id": "call_a",
        "function": {"name": "get_weather", "arguments": '{"city":'},
        "extra_content": {"s": 1},
    }
    pieces = [
        {"reasoning_content": "Let me ", "reasoning_details": [{"type": "reasoning.text", "text": "a"}]},
        {
            "reasoning_content": "look.",
            "reasoning_details": [{"type": "reasoning.text", "text": "b", "signature": "s"}],
        },
        {"tool_calls": [signed]},
        {"tool_calls": [{"function": {"arguments": '"Oslo"}'}}]},
        {"tool_calls": [{"id": "call_b", "function": {"name": "made.up", "arguments": "{}"}}]},
    ]
    stand_in.will(*[Answer([*map(chunk, pieces), chunk(ending="tool_calls")]), says("Done.")] * 2)
    bench.url = stand_in.url
    setup = weather(endpoint="chat", choice="none", output="json_object")
    setup.extra_body = json.dumps({"timeout": 3, "vendor": {"__proto__": {NASTY: [None, True, 1.5]}}})
    own = bench.conversation(setup, QUESTION)
    done = bench.run(setup)
    assert stand_in.bodies[2:] == own.requests
    assert done.returncode == 1
    assert "The answer is not JSON" in done.stderr


@ENDPOINTS
def test_a_web_page_in_place_of_a_reply_is_a_message(bench, stand_in, endpoint):
    stand_in.will(Answer(["<p>Welcome</p>"], headers={"content-type": "text/html"}))
    done = bench.run(weather(endpoint=endpoint, stream=False), OPENAI_BASE_URL=stand_in.url)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "Welcome" in done.stderr


def test_the_key_is_asked_for(bench):
    done = bench.run(weather(), OPENAI_API_KEY="")
    assert (done.returncode, done.stderr) == (1, "Set OPENAI_API_KEY to your API key.\n")


def test_the_environment_overrides_the_base_url(bench, stand_in):
    assert bench.run(weather(), base_url=stand_in.url).returncode == 0
    assert stand_in.url in bench.snippet.code
    assert stand_in.seen == []


def test_a_program_for_an_unnamed_provider_stops_unless_told_where_to_send(bench):
    assert bench.run(weather(), base_url=None).returncode == 0
    assert "OPENAI_BASE_URL=... OPENAI_API_KEY=... " in bench.snippet.usage
    assert "api.openai.com" not in bench.snippet.code
    # With no key either, nothing is sent even if the guard fails.
    done = bench.run(weather(), base_url=None, OPENAI_BASE_URL="", OPENAI_API_KEY="")
    assert (done.returncode != 0, "OPENAI_BASE_URL" in done.stderr) == (True, True)


def test_only_keys_that_the_sdk_has_are_passed_by_name():
    client = openai.OpenAI(api_key="unused")
    for endpoint, create in (
        ("chat", client.chat.completions.create),
        ("responses", client.responses.create),
    ):
        assert set(SDK_PARAMETERS[endpoint]) <= set(inspect.signature(create).parameters)
    assert '"extra_body": {"timeout": 3}' in snippet_of("python", weather(extra_body='{"timeout": 3}')).code


def test_a_base_url_with_a_credential_is_left_out(language):
    assert "example.com" not in snippet_of(language, weather(), base_url="https://example.com/?key=abc").code
