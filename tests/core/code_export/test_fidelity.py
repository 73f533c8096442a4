"""An export does what the page shows: on the other endpoint, after an edit, and with awkward providers."""

import json
from dataclasses import replace

import pytest

from playground.core.doctor.convert import translate
from playground.core.doctor.provider_facts import PROVIDERS
from playground.core.loop.setup import Setup, Tool
from playground.core.loop.source_setups import HttpSetup, MockCase, MockSetup
from playground.core.starters import EXAMPLE_OUTPUT_SCHEMA
from playground.core.wire.conversation import Message, other_endpoint
from playground.core.wire.spelling import Spelling
from tests.core.code_export.running import results_in, snippet_of
from tests.core.loop.driving import QUESTION, weather
from tests.core.loop.test_providers import CALL, TEXT
from tests.standin import Answer, calls, response, says


@pytest.mark.parametrize(
    "changes",
    [
        {"effort": "low", "extra_body": '{"include": ["reasoning.encrypted_content"]}', "choice": "required"},
        {"endpoint": "chat", "extra_body": '{"max_tokens": 400, "seed": 1}'},
    ],
)
def test_the_other_endpoint_gets_the_request_of_both_formats(bench, changes):
    setup = replace(weather(**changes), model="gpt-4.1" if "endpoint" in changes else "gpt-5.4")
    setup.tools[0].name = "get_weather_" + "x" * (0 if "endpoint" in changes else 70)
    own = bench.conversation(setup, QUESTION)
    done = bench.run(setup, endpoint=other_endpoint(setup.endpoint))
    assert done.returncode == 0, done.stderr
    both_formats = translate(own.requests[0], setup.endpoint)
    assert (bench.bodies[0], list(bench.snippet.remarks)) == (both_formats.body, both_formats.remarks)
    assert "sunny" in results_in(bench.bodies[1])[0]


def test_a_chain_reaches_chat_completions_whole(bench):
    setup = weather(state="chain")
    own = bench.conversation(setup, "Weather in Oslo?")
    assert bench.run(setup, earlier=own.turns, endpoint="chat").returncode == 0
    assert "Oslo" in results_in(bench.bodies[0])[0]


def test_the_other_endpoint_keeps_what_the_provider_needs():
    setup = weather(max_tokens="50", extra_body='{"provider": {"sort": "price"}, "stream_options": null}')
    code = snippet_of("curl", setup, provider=PROVIDERS["openrouter"], endpoint="chat").code
    assert ('"sort": "price"' in code, "stream_options" in code) == (True, False)
    assert '"max_tokens": 50' in snippet_of("curl", setup, provider=PROVIDERS["ollama"], endpoint="chat").code


@pytest.mark.parametrize("changes", [{"endpoint": "chat", "choice": "required"}, {"state": "chain"}])
def test_an_edited_result_is_kept(bench, changes):
    setup = weather(**changes)
    [turn] = bench.conversation(setup, "Weather in Oslo?").turns
    turn.rounds[0].calls[0].finish('{"city": "Oslo", "temperature": -40}', "edited")
    done = bench.run(setup, turn)
    assert (done.returncode, len(bench.bodies), "-40" in done.stdout) == (0, 1, True)
    assert "goes on from round 1" in str(bench.snippet.remarks[0])


def test_an_edited_reply_is_kept(bench):
    [turn] = bench.conversation(weather(), "Weather in Oslo?").turns
    last = turn.rounds[-1]
    last.reply, last.edited = replace(last.reply, items=(Message("assistant", "It hails."),)), True
    assert bench.run(weather(), turn).returncode == 0
    assert bench.bodies[0]["input"][-1]["content"] == "It hails."


def test_arguments_are_judged_as_in_the_playground(bench, stand_in):
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {
            "amount": {"type": "number", "maximum": 100, "multipleOf": 0.01},
            "to": {"$ref": "#/$defs/name"},
            "day": {"type": ["string", "null"], "format": "date"},
        },
        "required": ["amount"],
        "additionalProperties": False,
        "$defs": {"name": {"type": "string", "pattern": "^[a-z\\-]+$"}},
    }
    good = [{"amount": 19.99, "to": "a-b", "day": "2027-01-04"}, {"amount": 1, "day": None}]
    wrong = [{"amount": "5"}, {"amount": 500}, {"amount": 0.001}, {"to": "B"}, {"day": "soon"}, {"x": 1}]
    given = [*good, {}, *({"amount": 1} | change for change in wrong)]
    stand_in.will(*[calls(*(("pay", json.dumps(each)) for each in given)), says("Done.")] * 2)
    bench.url = stand_in.url
    pay = Tool(name="pay", parameters=json.dumps(schema), strict="off", source=MockSetup("paid", "text"))
    setup = Setup(model="m", endpoint="chat", tools=[pay])
    bench.conversation(setup, "Go")
    done = bench.run(setup, "Go")
    assert done.returncode == 0, done.stderr
    for body in stand_in.bodies[1::2]:
        assert results_in(body)[:2] == ["paid", "paid"]
        assert ["do not fit the schema" in result for result in results_in(body)[2:]] == [True] * 7
    assert {"python": "jsonschema", "node": "ajv ajv-formats"}[bench.language] in bench.snippet.usage


def test_json_output_is_held_to_its_schema(bench, stand_in):
    stand_in.will(says("[]"))
    setup = weather(endpoint="chat", tools=[], output="json_schema", output_schema=EXAMPLE_OUTPUT_SCHEMA)
    done = bench.run(setup, OPENAI_BASE_URL=stand_in.url)
    assert (done.returncode, "does not fit its schema" in done.stderr) == (1, True)


def test_what_only_the_final_response_has_goes_back_to_a_server_that_stores_nothing(bench, stand_in):
    bare = {"type": "reasoning", "id": "rs_1", "summary": []}
    first = response(bare | {"encrypted_content": "sealed"}, CALL, streamed=[bare, CALL], store=False)
    stand_in.will(first, response(CALL), response(TEXT))
    done = bench.run(weather(state="chain"), OPENAI_BASE_URL=stand_in.url)
    assert done.returncode == 0, done.stderr
    last = stand_in.bodies[-1]
    assert ("previous_response_id" in last, last["input"][1]) == (
        False,
        bare | {"encrypted_content": "sealed"},
    )
    assert len({item["call_id"] for item in last["input"][2:]}) == 2


def test_null_and_list_parameters_are_sent_as_in_the_playground(bench, stand_in):
    typed = "limit={{limit}}&tag={{tags}}&kind=x-{{limit}}&on={{on}}&gone={{gone}}"
    sources = [
        HttpSetup(f"{stand_in.root}/a?{typed}", "POST", typed, "form"),
        HttpSetup(f"{stand_in.root}/b?l={{{{limit}}}}"),
    ]
    tools = [Tool(name=f"t{n}", parameters="", source=source) for n, source in enumerate(sources)]
    arguments = json.dumps({"limit": None, "tags": ["a&b", None, 2], "on": False})
    stand_in.will(calls(("t0", arguments), ("t1", arguments)), Answer(["ok"]), Answer(["ok"]), says("Done."))
    done = bench.run(Setup(model="m", endpoint="chat", tools=tools), OPENAI_BASE_URL=stand_in.url)
    assert done.returncode == 0, done.stderr
    sent = "tag=a%26b&tag=2&kind=x-&on=false"
    assert sorted((seen.path, seen.content.decode()) for seen in stand_in.seen[1:3]) == [
        (f"/a?{sent}", sent),
        ("/b", ""),
    ]


def test_a_recorded_result_answers_the_same_arguments(bench):
    setup = weather(spelling=Spelling("responses", plain_input=True))
    setup.tools[0].source = MockSetup(cases=[MockCase("", '{"city": "Oslo"}', '{{city}} is "wet"')])
    done = bench.run(setup, "Weather in Oslo?")
    assert (done.returncode, results_in(bench.bodies[1])) == (0, ['{{city}} is "wet"']), done.stderr
