import copy
import typing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.core.doctor import vocabulary
from playground.core.doctor.request import check_request, check_tool_name, repair_all
from playground.core.findings import accepted
from tests.core.doctor.bodies import (
    OPEN_SCHEMA,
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
    spoiled,
    turn,
)

C, R = "chat", "responses"
FORCED = {"type": "function", "function": {"name": "weather"}}
SUBSET = {"mode": "auto", "tools": [FORCED]}
FORMAT = {"name": "out", "schema": SCHEMA, "strict": True}
GRAMMAR = {"syntax": "regex", "definition": "a+"}
NAMESPACE = {"type": "namespace", "name": "sky", "description": "", "tools": [flat()]}

# Endpoint, body, place, the API's param, its key phrase.
REPAIRABLE = [
    (C, chat(tools=[flat()]), "/tools/0", "tools[0].function", "Missing required parameter"),
    (
        R,
        responses(tools=[nested()], tool_choice={"type": "function", "name": "weather"}),
        "/tools/0",
        "tools[0].name",
        "Missing required",
    ),
    (C, chat(tools=[{"name": "weather", "parameters": SCHEMA}]), "/tools/0", "tools[0].function", "Missing"),
    (R, responses(tool_choice=FORCED), "/tool_choice", "tool_choice.name", "Missing required"),
    (
        C,
        chat(tool_choice={"type": "allowed_tools", **SUBSET}),
        "/tool_choice",
        "tool_choice.function",
        "Missing",
    ),
    (
        R,
        responses(tool_choice={"type": "allowed_tools", "allowed_tools": SUBSET}),
        "/tool_choice",
        "tool_choice.mode",
        "Missing",
    ),
    (C, chat(tool_choice="weather"), "/tool_choice", "tool_choice", "Invalid value"),
    (C, chat(tool_choice="any"), "/tool_choice", "tool_choice", "Invalid value"),
    (
        R,
        responses(tool_choice={"type": "function", "name": "wether"}),
        "/tool_choice/name",
        "tool_choice",
        "not found in 'tools'",
    ),
    (
        C,
        {"model": "m", "messages": [USER], "parallel_tool_calls": False},
        "/parallel_tool_calls",
        "parallel_tool_calls",
        "only allowed when 'tools'",
    ),
    (R, {"model": "m", "messages": [USER, turn("a"), answer("a")]}, "/messages", None, "has moved to"),
    (C, {"model": "m", "input": "Hi"}, "/input", "input", "Unknown parameter"),
    (C, chat(instructions="Be brief."), "/instructions", "instructions", "Unknown parameter"),
    (R, responses(reasoning_effort="low"), "/reasoning_effort", None, "has moved to"),
    (C, chat(text={"format": {"type": "json_schema", **FORMAT}}), "/text", "text", "Unknown parameter"),
    (C, chat(temprature=1), "/temprature", "temprature", "Unknown parameter"),
    (C, chat(stream="true"), "/stream", "stream", "Invalid type"),
    (R, responses(max_output_tokens=15), "/max_output_tokens", "max_output_tokens", "below minimum"),
    (
        R,
        responses(stream=True, stream_options={"include_usage": True}),
        "/stream_options/include_usage",
        "stream_options.include_usage",
        "Unknown parameter",
    ),
    (R, responses(turn("a"), output("a")), "/input/1/tool_calls", "input[1].tool_calls", "Unknown parameter"),
    (R, responses(call("a"), answer("a")), "/input/2/role", "input[2]", "Invalid value: 'tool'"),
    (C, chat(turn("a"), output("a")), "/messages/2", "messages[2].role", "Missing required"),
    (
        R,
        responses(REASONING | {"status": None}, call("a"), output("a")),
        "/input/1/status",
        "input[1].status",
        "Unknown parameter",
    ),
    (
        C,
        chat(turn("a"), answer("x")),
        "/messages/2/tool_call_id",
        "messages.[2].tool_call_id",
        "not found in 'tool_calls'",
    ),
    (C, chat(turn("a"), USER, answer("a")), "/messages/3", "messages", "must be followed by tool messages"),
    (C, chat(answer("a"), turn("a")), "/messages/1", "messages.[1].role", "must be a response"),
    (
        C,
        chat(turn("a"), answer("a"), turn("a"), USER),
        "/messages/3/tool_calls/0",
        "messages",
        "must be followed",
    ),
    (R, responses(output("a"), call("a")), "/input/1", "input", "No tool call found for"),
    (R, responses(call("a")), "/input/1", "input", "No tool output found for"),
    (
        R,
        responses(call("a", id="fc_1"), output("fc_1")),
        "/input/2/call_id",
        "input",
        "No tool call found for",
    ),
    (
        R,
        responses(call("a"), {"type": "function_call_output", "tool_call_id": "a", "output": ""}),
        "/input/2/tool_call_id",
        "input[2].call_id",
        "Missing",
    ),
    (
        C,
        chat(turn("a", arguments={"city": "Oslo"}), answer("a")),
        "/messages/1/tool_calls/0/function/arguments",
        "messages[1].tool_calls[0].function.arguments",
        "Invalid type",
    ),
    (
        C,
        chat(turn("a"), answer("a", {"degrees": 3})),
        "/messages/2/content",
        "messages[2].content",
        "Invalid type",
    ),
    (
        R,
        responses({"role": "user", "content": [{"type": "text", "text": "x"}]}),
        "/input/1/content/0/type",
        "input[1].content[0].type",
        "Invalid value",
    ),
    (R, responses(REASONING, USER), "/input/1", "input", "without its required following item"),
    (
        R,
        responses(REASONING | {"encrypted_content": None}, call("a"), output("a"), store=False),
        "/input/1",
        "input",
        "Items are not persisted",
    ),
    (
        R,
        responses(call("a"), output("a"), tools=[NAMESPACE]),
        "/input/1",
        "input[1].namespace",
        "Missing namespace for",
    ),
    (
        R,
        responses(tools=[flat(defer_loading=True)]),
        "/tools/0/defer_loading",
        "tools.defer_loading",
        "tool_search",
    ),
    (R, responses(tools=[flat(), {"type": "tool_search"}]), "/tools/1", "tools.tool_search", "deferred"),
    (
        C,
        chat(turn("a", name="a.b"), answer("a"), tools=[nested("a.b")]),
        "/tools/0/function/name",
        "tools[0].function.name",
        "does not match pattern",
    ),
    (
        C,
        chat(tools=[nested("a" * 65)]),
        "/tools/0/function/name",
        "tools[0].function.name",
        "string too long",
    ),
    (
        R,
        responses(tools=[flat(parameters=SCHEMA | {"required": []})]),
        "/tools/0/parameters/properties/city",
        "tools[0].parameters",
        "Invalid schema for function 'weather'",
    ),
    (
        C,
        chat(tools=[nested(strict=False, parameters={"type": "object"})]),
        "/tools/0/function/parameters",
        "tools[0].function.parameters",
        "missing properties",
    ),
    (
        C,
        chat(tools=[{"type": "custom", "custom": {"name": "c", "format": {"type": "grammar", **GRAMMAR}}}]),
        "/tools/0/custom/format",
        "tools[0].custom.format.grammar",
        "Missing",
    ),
    (
        C,
        chat(response_format={"type": "json_schema", **FORMAT}),
        "/response_format",
        "response_format.json_schema",
        "Missing",
    ),
    (
        R,
        responses(text={"format": {"type": "json_schema", "json_schema": FORMAT}}),
        "/text/format",
        "text.format.name",
        "Missing",
    ),
    (
        R,
        responses(instructions="Use JSON", text={"format": {"type": "json_object"}}),
        "/text/format",
        "input",
        "must contain the word 'json'",
    ),
    (C, chat(model="gpt-5.6-sol"), "/model", "reasoning_effort", "Function tools with reasoning_effort"),
    (
        C,
        chat(model="gpt-5.2-2025-12-11", max_tokens=99),
        "/max_tokens",
        "max_tokens",
        "Use 'max_completion_tokens'",
    ),
    (
        R,
        responses(model="gpt-5.4", reasoning={"effort": "low"}, temperature=0),
        "/temperature",
        "temperature",
        "with this model",
    ),
    (
        R,
        responses(model="gpt-6-astra", reasoning={"effort": "none"}),
        "/reasoning/effort",
        "reasoning.effort",
        "with the 'gpt-6-astra' model",
    ),
]
NEEDS_A_PERSON = [
    (C, chat(model="gpt-6-astra"), "/model", "reasoning_effort", "Function tools with reasoning_effort"),
    (C, chat(tools=[nested(f"t{n}") for n in range(129)]), "/tools", "tools", "array too long"),
    (
        C,
        chat(tools=[nested("a.b"), nested("a_b")]),
        "/tools/0/function/name",
        "tools[0].function.name",
        "pattern",
    ),
    (C, chat(tools=[{"type": "web_search"}]), "/tools/0/type", "tools[0].type", "Invalid value"),
    (
        C,
        chat(tools=[nested("clock")], tool_choice=FORCED),
        "/tool_choice/function/name",
        "function_call",
        "no function named",
    ),
    (C, chat(previous_response_id="resp_1"), "/previous_response_id", "previous_response_id", "Unknown"),
    (
        R,
        responses(previous_response_id="resp_1", conversation="conv_1"),
        "/previous_response_id",
        None,
        "exclusive",
    ),
    (
        R,
        responses(previous_response_id="chatcmpl-1"),
        "/previous_response_id",
        "previous_response_id",
        "begins with 'resp'",
    ),
    (
        R,
        responses(
            tools=[
                {
                    "type": "custom",
                    "name": "c",
                    "format": {"type": "grammar", "syntax": "regex", "definition": "(?=a)"},
                }
            ]
        ),
        "/tools/0/format/definition",
        "tools[0].format.definition",
        "grammar",
    ),
    (C, [], "", None, "Invalid type"),
]


def errors(body, endpoint, **options):
    return [finding for finding in check_request(body, endpoint, **options) if finding.severity == "error"]


@pytest.mark.parametrize(("endpoint", "body", "at", "param", "phrase"), REPAIRABLE + NEEDS_A_PERSON)
def test_one_fault_gets_one_error_with_the_apis_words(endpoint, body, at, param, phrase):
    (error,) = errors(body, endpoint)
    assert (error.at, error.refusal.param) == (at, param)
    assert phrase in error.refusal.message
    assert (error.repair is None) == any(body is row[1] for row in NEEDS_A_PERSON)


@pytest.mark.parametrize(("endpoint", "body"), [row[:2] for row in REPAIRABLE])
def test_a_repaired_request_is_accepted(endpoint, body):
    assert errors(repair_all(body, endpoint), endpoint) == []


@pytest.mark.parametrize(
    ("endpoint", "body", "warned"),
    [
        (C, chat(model="gpt-5.4-mini", temperature=0), []),
        (C, chat(model="gpt-6-sol", reasoning_effort="none"), []),
        (C, chat(model="llama", reasoning_effort="high", max_tokens=9, temperature=0), []),
        (C, chat(turn("a", "b"), answer("b"), answer("a")), []),
        (R, responses(call("a"), USER, output("a"), tools=[flat(), flat("a" * 128)]), []),
        (R, responses(output("a"), conversation="conv_1"), []),
        (R, responses(call("a", **{"async": True})), []),
        (C, chat(model="gpt-6.2-terra"), ["tools-need-responses"]),
        (C, chat(model="gpt-5.5"), []),
        (
            C,
            {"model": "gpt-5.6-sol", "messages": [USER], "functions": [nested()["function"]]},
            ["legacy-functions", "reasoning-with-tools"],
        ),
        (
            R,
            responses(model="gpt-5.2", tools=[flat(defer_loading=True), {"type": "tool_search"}]),
            ["feature-refused"],
        ),
        (
            R,
            responses({"type": "function_call_output", "name": "weather", "output": ""}),
            ["result-without-id"],
        ),
        (C, chat(model="gpt-4o"), ["model-shutdown"]),
        (C, chat(model="ft:base:org::1"), ["strict-parallel"]),
        (C, chat(turn("a"), answer("a"), tool_choice="required"), ["forced-after-result"]),
        (C, chat(tools=[nested(), nested()]), ["duplicate-name"]),
        (C, chat(tools=[{"type": "function", "function": {"name": "f"}, "strict": True}]), ["misplaced-key"]),
        (R, responses(tools=[flat(strict=None, parameters=OPEN_SCHEMA)]), ["strict-omitted"]),
        (R, responses(call("a", id="fc_1"), output("a"), model="gpt-6-astra"), ["reasoning-dropped"]),
    ],
)
def test_an_acceptable_request_gets_warnings_at_most(endpoint, body, warned):
    findings = check_request(body, endpoint)
    assert accepted(findings)
    assert [finding.rule for finding in findings] == warned


def test_azure_is_warned_of_strict_with_parallel_calls_until_they_are_off():
    assert [finding.rule for finding in check_request(chat(), C, profile="azure")] == ["strict-parallel"]
    assert check_request(chat(parallel_tool_calls=False), C, profile="azure") == []


def test_results_are_matched_against_the_stored_items_when_those_are_known():
    earlier = [USER, call("old"), output("old"), call("a"), call("b")]

    def rules(*items):
        body = responses(input=list(items), previous_response_id="resp_1")
        return [finding.rule for finding in errors(body, R, earlier=earlier)]

    assert rules(output("a"), output("b")) == []
    assert rules(output("a")) == ["missing-tool-result"]
    assert rules(output("a"), output("b"), output("x")) == ["orphan-tool-result"]


def test_many_faults_are_all_reported_and_all_repaired():
    history = [
        part
        for n in range(150)
        for part in (turn(f"a{n}", f"b{n}"), answer(f"a{n}", {"n": n}), USER, answer(f"x{n}"))
    ]
    body = chat(*history, tools=[flat(f"t.{n}") for n in range(100)])
    assert len(errors(body, C)) == 3 * 150 + 2 * 100
    repaired = repair_all(body, C)
    assert errors(repaired, C) == []
    assert repaired["messages"][2] == answer("a0", '{"n":0}')


def test_a_tool_name_is_checked_and_repaired_on_its_own():
    (finding,) = check_tool_name("get weather", C)
    assert finding.repair.apply("get weather") == "get_weather"
    assert [len(check_tool_name("a" * 100, endpoint)) for endpoint in (C, R)] == [1, 0]
    assert not accepted(check_tool_name("", C))


@given(spoiled, st.sampled_from([C, R]))
def test_any_json_is_checked_and_repaired_without_raising_or_being_changed(body, endpoint):
    before = copy.deepcopy(body)
    for finding in check_request(body, endpoint):
        assert str(finding.message)
        assert (finding.refusal is not None) == (finding.severity == "error")
        if finding.repair:
            finding.repair.apply(body)
    repair_all(body, endpoint)
    assert body == before


def test_the_known_keys_and_types_are_those_of_the_installed_sdk():
    from openai.types.chat import ChatCompletionStreamOptionsParam, completion_create_params
    from openai.types.responses import (
        ResponseInputItemParam,
        ResponseTextConfigParam,
        ToolParam,
        response_create_params,
    )
    from openai.types.shared_params import Reasoning, ReasoningEffort

    def keys(params):
        return set(params.__annotations__)

    def literals(hint):
        return (
            {hint}
            if isinstance(hint, str)
            else {name for inner in typing.get_args(hint) for name in literals(inner)}
        )

    def types(union):
        return {
            name
            for member in typing.get_args(union)
            for name in literals(typing.get_type_hints(member)["type"])
        }

    assert set(vocabulary.REQUEST_KEYS[C]) == keys(completion_create_params.CompletionCreateParamsStreaming)
    assert set(vocabulary.REQUEST_KEYS[R]) == keys(response_create_params.ResponseCreateParamsStreaming)
    assert set(vocabulary.NESTED_KEYS[C]["stream_options"]) == keys(ChatCompletionStreamOptionsParam)
    assert {key: set(inner) for key, inner in vocabulary.NESTED_KEYS[R].items()} == {
        "stream_options": keys(response_create_params.StreamOptions),
        "reasoning": keys(Reasoning),
        "text": keys(ResponseTextConfigParam),
    }
    assert set(vocabulary.EFFORTS) == literals(ReasoningEffort)
    assert {*vocabulary.HOSTED_TOOLS, "function", "custom", "namespace"} == types(ToolParam)
    assert {*vocabulary.ITEM_KEYS, *vocabulary.OTHER_ITEMS} == types(ResponseInputItemParam)
