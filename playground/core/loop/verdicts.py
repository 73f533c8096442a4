"""Decide whether a call may be executed, and whether JSON output is what was asked for."""

from functools import lru_cache
from typing import Any

from playground.core import jsontext
from playground.core.grammars.matching import fault_in
from playground.core.jsontext import Json, JsonError
from playground.core.loop.history import error_result
from playground.core.loop.transcript import CallRecord
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.validation import Validator
from playground.core.wire.conversation import Call, OutputFormat, Request, ToolChoice
from playground.core.wire.namespaces import Tools, called_tool, every_tool, flat_names, identified


@lru_cache(maxsize=256)
def _validator(schema_text: str) -> Validator:
    return Validator(jsontext.parse(schema_text))


def validator_for(schema: Json) -> Validator:
    return _validator(jsontext.compact(schema))


def arguments_of(call: Call, text: str | None = None) -> Any:
    text = call.arguments if text is None else text
    return {"input": text} if call.kind == "custom" else jsontext.parse_exact(text)


def judge_call(call: Call, request: Request) -> CallRecord:
    """A rejected call gets its error result here, so that the model can try again."""
    tools = every_tool(request)
    record = CallRecord(identified(call, tools))
    record.rejection = _rejection(record, request, tools)
    if record.rejection:
        record.finish(
            error_result(" ".join([record.rejection.english, *record.faults])), "rejected", failed=True
        )
    return record


def _rejection(record: CallRecord, request: Request, tools: Tools) -> Phrase | None:
    call = record.call
    if (tool := called_tool(call, tools)) is None:
        # The model is told the names that it was sent.
        flat = call.origin and call.origin.endpoint == "chat"
        return _(
            "No tool is named “%(name)s”. The tools are: %(names)s.",
            name=call.full_name[:200],
            names=", ".join(flat_names(tools).values() if flat else tools) or "—",
        )
    if isinstance(request.tool_choice, ToolChoice) and not request.tool_choice.allows(call.full_name):
        return _("tool_choice did not allow %(name)s in this round.", name=call.full_name)
    if call.kind != tool.kind:
        return _(
            "%(name)s is a %(kind)s tool, and was called as the other kind.",
            name=call.full_name,
            kind=tool.kind,
        )
    if call.kind == "custom":
        return _against_grammar(record, jsontext.as_object(tool.format))
    try:
        arguments = arguments_of(call)
    except JsonError as error:
        return _("The arguments are malformed. %(cause)s", cause=error.message)
    if not isinstance(arguments, dict):
        return _("The arguments must be a JSON object.")
    try:
        validator = validator_for(tool.parameters or {})
    except InputError as error:
        return _("The arguments cannot be checked. %(cause)s", cause=error.message)
    if validator.unchecked_patterns:
        record.caveat = _(
            "Not checked: the pattern %(pattern)s", pattern=", ".join(validator.unchecked_patterns)
        )
    record.faults = [str(fault) for fault in validator.faults(arguments)]
    return _("The arguments do not fit the schema.") if record.faults else None


def _against_grammar(record: CallRecord, grammar: Json) -> Phrase | None:
    if grammar.get("type") != "grammar":
        return None
    try:
        fault = fault_in(record.call.arguments, grammar)
    except InputError as error:
        record.caveat = _("The input was not checked against its grammar. %(cause)s", cause=error.message)
        return None
    record.fits_grammar = fault is None
    return fault and _("The input does not fit the grammar. %(cause)s", cause=fault)


def judge_output(text: str, output: OutputFormat | None) -> list[str] | None:
    if output is None or output.type == "text":
        return None
    try:
        schema = output.details.get("schema") if output.type == "json_schema" else {"type": "object"}
        return [
            str(fault) for fault in validator_for(jsontext.as_object(schema)).faults(jsontext.parse(text))
        ]
    except InputError as error:
        return [error.message.english]
