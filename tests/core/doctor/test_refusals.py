"""The predicted errors, held to the words, param and code that public reports quote."""

import json

import pytest

from playground.core.doctor.api_errors import explain
from playground.core.doctor.convert import convert
from playground.core.doctor.intake import examine
from playground.core.doctor.request import check_request, repair_all
from playground.core.findings import accepted
from playground.core.phrases import InputError
from playground.core.wire.reply import ProviderError
from tests.core.doctor.bodies import SCHEMA, USER, answer, call, chat, flat, nested, responses, turn

C, R = "chat", "responses"
MISSING = "missing_required_parameter"
FORCED = {"type": "function", "name": "clock"}
SEARCH = [flat(defer_loading=True), {"type": "tool_search"}]
IMAGE = {"type": "image_url", "image_url": {"url": "data:,"}}
NO_CONTENT = "Invalid value for 'content': expected a string, got null."

# Endpoint, body, a part of the message, param, code.
QUOTED = [
    (C, {"messages": [USER]}, "you must provide a model parameter", None, None),
    (R, {"input": "Hi"}, "Missing required parameter: 'model'.", "model", MISSING),
    (R, responses(model=""), "The requested model '' does not exist.", "model", "model_not_found"),
    (R, responses(input=[]), 'One of "input" or "previous_response_id"', None, MISSING),
    (C, chat(messages=[]), "minimum length 1, but got an empty array instead.", "messages", "empty_array"),
    (C, chat(model="gpt-4o", thinking=True), "Unrecognized request argument supplied: thinking", None, None),
    (R, responses(max_tokens=99), "Unknown parameter: 'max_tokens'.", "max_tokens", "unknown_parameter"),
    (R, responses(response_format={"type": "text"}), "moved to 'text.format'", None, "unsupported_parameter"),
    (C, chat(temperature=3), "a value <= 2, but got 3 instead.", "temperature", "decimal_above_max_value"),
    (C, chat(seed=1.5), "expected an integer, but got a decimal number instead.", "seed", "invalid_type"),
    (C, chat(verbosity="x"), "are: 'low', 'medium', and 'high'.", "verbosity", "invalid_value"),
    (C, chat(tools=[{"type": "mcp"}]), "are: 'function' and 'custom'.", "tools[0].type", "invalid_value"),
    (R, responses(tools=[flat("a.b")]), "Expected a string that matches", "tools[0].name", "invalid_value"),
    (
        R,
        responses(text={"format": {"type": "json_schema", "name": "a" * 65, "schema": SCHEMA}}),
        "maximum length 64, but got a string with length 65 instead.",
        "text.format.name",
        "string_above_max_length",
    ),
    (R, responses(text={"format": {"type": "json_object"}}), "Response input messages must", "input", None),
    (C, chat(tool_choice={"type": "any"}), "Missing required", "tool_choice.function", MISSING),
    (R, responses(tool_choice=FORCED), "Tool choice 'function' not found in", "tool_choice", None),
    (R, responses(tool_choice=FORCED, tools=[]), "'function' must be specified with", "tool_choice", None),
    (
        R,
        responses(tool_choice={"type": "allowed_tools", "mode": "auto", "tools": [FORCED]}),
        "Tool choice 'clock' not found in",
        "tool_choice",
        None,
    ),
    (C, chat({"role": "user"}), NO_CONTENT, "messages.[1].content", None),
    (C, chat(turn("a"), answer("a", None)), NO_CONTENT, "messages.[2].content", None),
    (C, chat({"role": "developer"}), "Missing required parameter", "messages[1].content", MISSING),
    (C, chat(turn("a"), answer(None)), "must have a 'tool_call_id'.", "messages.[2].tool_call_id", None),
    (C, chat({"role": "function", "content": ""}), "must have a 'name'.", "messages.[1].name", None),
    (C, chat(answer("a")), "a response to a preceeding message", "messages.[1].role", None),
    (
        C,
        chat(turn("a"), answer("a", {})),
        "a string or array of objects",
        "messages[2].content",
        "invalid_type",
    ),
    (C, chat(turn("a"), answer("a", [{"high": 3}])), "Missing", "messages[2].content[0].type", MISSING),
    (
        C,
        chat(turn("a"), answer("a", [IMAGE])),
        "role 'tool' contains an image",
        "messages[2]",
        "invalid_value",
    ),
    (R, responses({"role": "ai", "content": ""}), "Invalid value: 'ai'.", "input[1]", "invalid_value"),
    (R, responses({"content": ""}), "Invalid value: ''.", "input[1]", "invalid_value"),
    (R, responses({"type": "note"}), "Invalid value: 'note'.", "input[1]", "invalid_value"),
    (
        R,
        responses({"role": "assistant", "content": [{"type": "input_text", "text": ""}]}),
        "Invalid value: 'input_text'. Supported values are: 'output_text' and 'refusal'.",
        "input[1].content[0]",
        "invalid_value",
    ),
    (
        R,
        responses({"type": "custom_tool_call", "call_id": "a", "name": "c", "input": ""}),
        "No tool output found for custom tool call a.",
        "input",
        None,
    ),
    (
        R,
        responses({"type": "custom_tool_call_output", "call_id": "a", "output": ""}),
        "No tool call found for custom tool call output with call_id a.",
        "input",
        None,
    ),
    (
        R,
        responses(call("a"), {"type": "function_call_output", "name": "weather", "output": ""}),
        "No tool output found for function call a.",
        "input",
        None,
    ),
    (
        R,
        responses(previous_response_id="msg_1"),
        "begins with 'resp'.",
        "previous_response_id",
        "invalid_value",
    ),
    (R, responses(tools=SEARCH[1:]), "tools.tool_search requires at least one", "tools.tool_search", None),
    (C, chat(model="gpt-4o", reasoning_effort="low"), "argument supplied: reasoning_effort", None, None),
    (
        C,
        chat(model="gpt-5.5", reasoning_effort="low"),
        "or set reasoning_effort to",
        "reasoning_effort",
        None,
    ),
    (C, chat(model="gpt-5.5", temperature=0), "Only the default (1)", "temperature", "unsupported_value"),
    (C, chat(model="gpt-5", logprobs=True), "Unsupported parameter", "logprobs", "unsupported_parameter"),
    (C, chat(model="o3", stop="x"), "Unsupported parameter", "stop", "unsupported_parameter"),
    (R, responses(model="gpt-5", top_p=0.5), "Unsupported parameter: 'top_p'", "top_p", None),
    (
        R,
        responses(model="gpt-5", top_logprobs=1),
        "reasoning models",
        "top_logprobs",
        "unsupported_parameter",
    ),
    (
        R,
        responses(model="gpt-5.6-luna", reasoning={"effort": "minimal"}),
        "'minimal' is not supported with the 'gpt-5.6-luna' model.",
        "reasoning.effort",
        "unsupported_value",
    ),
    (R, responses(model="gpt-5.1", tools=SEARCH), "is not supported with gpt-5.1.", "tools", None),
    (R, responses(model="gpt-5.4-nano", tools=SEARCH), "is not supported with gpt-5.4-nano.", "tools", None),
    (
        R,
        responses(model="gpt-5.5", tools=[flat(**{"async": True})]),
        "Async tools are not supported with gpt-5.5.",
        "tools",
        "unsupported_value",
    ),
]


@pytest.mark.parametrize(("endpoint", "body", "words", "param", "code"), QUOTED)
def test_a_refusal_is_the_one_that_reports_quote_and_is_explained(endpoint, body, words, param, code):
    (refusal,) = [finding.refusal for finding in check_request(body, endpoint) if finding.refusal]
    assert words in refusal.message
    assert (refusal.param, refusal.code) == (param, code)
    assert explain(ProviderError(refusal.message, code or "", param), 400, body, endpoint).known


def test_an_unrecognized_argument_is_located_by_its_message():
    error = ProviderError("Unrecognized request argument supplied: thinking")
    assert explain(error, 400, chat(thinking=True), C).at == "/thinking"


def test_a_result_that_is_a_list_of_records_is_serialised():
    body = chat(turn("a"), answer("a", [{"high": 3}]), tools=[nested()])
    assert accepted(check_request(repair_all(body, C), C))


def test_a_result_that_names_only_its_tool_is_examined_and_stops_a_conversion_with_a_message():
    body = responses({"type": "function_call_output", "name": "weather", "output": ""})
    assert accepted(examine(json.dumps(body)).findings)
    with pytest.raises(InputError, match="call_id"):
        convert(body, C)
