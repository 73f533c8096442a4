"""Tool definitions: their shape, names, schemas and grammars."""

from dataclasses import replace
from typing import Any

from playground.core.doctor.edits import Path, changing, renaming, setting
from playground.core.doctor.rules.deferred import check_deferred
from playground.core.doctor.rules.faults import (
    Findings,
    check_among,
    check_type,
    error,
    invalid_length,
    invalid_value,
    missing,
    param,
    quoted,
    warning,
    wrong_type,
)
from playground.core.doctor.rules.hosted import check_hosted
from playground.core.doctor.rules.names import Renamer, check_name
from playground.core.doctor.rules.nesting import check_shape
from playground.core.doctor.rules.placement import SCHEMA_KEYWORDS, check_placement
from playground.core.doctor.rules.schemas import check_schema_at
from playground.core.doctor.shapes import KINDS, declared_tools, inside, kind_of, name_of, reshaped
from playground.core.doctor.vocabulary import HOSTED_TOOLS
from playground.core.findings import ApiRefusal
from playground.core.jsontext import Json, as_list, as_object, as_string, pointer
from playground.core.phrases import _
from playground.core.schemas.advice import too_many
from playground.core.schemas.grammar import check_grammar
from playground.core.schemas.strict import Profile
from playground.core.wire.conversation import Endpoint

MAX_CHAT_TOOLS = 128

_RESPONSES_ONLY = ("defer_loading", "async", "allowed_callers", "output_schema")


def check_tools(body: Json, endpoint: Endpoint, profile: Profile) -> Findings:
    tools = as_list(body.get("tools"))
    renamer = Renamer(
        [*(tool for tool, _space in declared_tools(body, endpoint)), *as_list(body.get("functions"))],
        endpoint,
    )
    yield from _check_list(tools, ("tools",), endpoint, profile, renamer)
    if endpoint == "chat":
        for index, function in enumerate(as_list(body.get("functions"))):
            path = ("functions", index)
            if isinstance(function, dict):
                yield from _check_definition(function, path, "function", endpoint, profile, renamer)
            else:
                yield wrong_type(path, function, (dict,))
    else:
        yield from check_deferred(body, tools)
    if endpoint == "chat" and len(tools) > MAX_CHAT_TOOLS:
        message = _(
            "There are %(count)s tools. Chat Completions allows %(limit)s.",
            count=len(tools),
            limit=MAX_CHAT_TOOLS,
        )
        yield error("too-many-tools", ("tools",), message, invalid_length(("tools",), tools, MAX_CHAT_TOOLS))
    elif advice := too_many(sum(not as_object(tool).get("defer_loading") for tool in tools)):
        yield warning("many-tools", ("tools",), advice)
    strict = any(inside(as_object(tool), "function")[0].get("strict") is True for tool in tools)
    if strict and profile != "openai" and body.get("parallel_tool_calls") is not False:
        key = "parallel_tool_calls"
        message = _(
            "On Azure and on fine-tuned models, strict is not guaranteed while parallel calls are on."
        )
        yield warning("strict-parallel", (key if key in body else "tools",), message, setting((key,), False))


def _check_list(
    tools: list[Any], owner: Path, endpoint: Endpoint, profile: Profile, renamer: Renamer
) -> Findings:
    seen = set()
    for index, tool in enumerate(tools):
        path = (*owner, index)
        if not isinstance(tool, dict):
            yield wrong_type(path, tool, (dict,))
            continue
        kind = kind_of(tool)
        if kind in KINDS:
            yield from (shape := list(check_shape("tool-shape", tool, path, kind, endpoint, "name")))
            fields, at = inside(tool, kind, path)
            if "name" in fields or not shape:
                yield from _check_definition(fields, at, kind, endpoint, profile, renamer)
            if not shape:
                yield from _check_flags(tool, path, kind, endpoint)
            if (name := name_of(tool)) and name in seen:
                message = _(
                    "Two tools are named %(name)s, so a call cannot say which it means.", name=quoted(name)
                )
                yield warning("duplicate-name", path, message)
            seen.add(name)
        elif "type" not in tool:
            yield missing(path, "type")
        elif endpoint == "chat" and kind in (*HOSTED_TOOLS, "namespace"):
            message = _("The %(type)s tool exists only on Responses.", type=kind)
            yield error("hosted-tool", (*path, "type"), message, invalid_value((*path, "type"), kind, KINDS))
        elif kind == "namespace" and len(owner) == 1:
            yield from check_type(tool, path, "name", (str,), required=True)
            yield from check_type(tool, path, "tools", (list,), required=True)
            yield from _check_list(as_list(tool.get("tools")), (*path, "tools"), endpoint, profile, renamer)
        elif endpoint == "chat":
            yield from check_among((*path, "type"), tool["type"], KINDS)
        else:
            yield from check_hosted(tool, path)


def _check_definition(
    fields: Json, path: Path, kind: str, endpoint: Endpoint, profile: Profile, renamer: Renamer
) -> Findings:
    yield from check_type(fields, path, "name", (str,), required=True)
    yield from check_type(fields, path, "description", (str,))
    name = as_string(fields.get("name"))
    if isinstance(fields.get("name"), str):
        yield from check_name(name, (*path, "name"), endpoint, renamer.repair_for(name))
    if kind == "custom":
        yield from _check_format(fields, path, endpoint)
        return
    yield from check_type(fields, path, "strict", (bool,))
    yield from check_type(fields, path, "parameters", (dict,))
    if isinstance(schema := fields.get("parameters"), dict):
        at = (*path, "parameters")
        refusal = ApiRefusal(
            f"Invalid schema for function '{quoted(name)}'", param(at), "invalid_function_parameters"
        )
        yield from check_schema_at(schema, at, fields.get("strict") is True, profile, refusal)
    elif "parameters" not in fields:
        for key in fields.keys() & {"input_schema", "inputSchema", "schema", "params"}:
            message = _("OpenAI reads a tool's schema from parameters, not from %(key)s.", key=key)
            yield warning("schema-key", (*path, key), message, renaming(path, key, "parameters"))
            return
    yield from check_placement(fields, path, "parameters")


def _check_flags(tool: Json, path: Path, kind: str, endpoint: Endpoint) -> Findings:
    if endpoint == "responses":
        if kind == "function" and tool.get("strict") is None:
            message = _(
                "Without strict, Responses makes the tool strict if it can, and optional fields become "
                "required. Set it to true or false."
            )
            yield warning("strict-omitted", path, message)
        return
    for key in ("strict", "parameters", "description", *SCHEMA_KEYWORDS):
        if key in tool and key not in tool[kind]:
            message = _('%(key)s has no effect here. It belongs inside "%(kind)s".', key=key, kind=kind)
            repair = changing(
                path, lambda old: reshaped(old, kind, "chat"), _('Move it inside "%(key)s"', key=kind)
            )
            yield warning("misplaced-key", (*path, key), message, repair)
    for key in _RESPONSES_ONLY:
        if key in tool or key in tool[kind]:
            yield warning("responses-only", path, _("%(key)s works only on Responses.", key=key))


def _check_format(tool: Json, owner: Path, endpoint: Endpoint) -> Findings:
    yield from check_type(tool, owner, "format", (dict,))
    if not (format_ := as_object(tool.get("format"))):
        return
    path = (*owner, "format")
    if format_.get("type") != "grammar":
        yield from check_among((*path, "type"), format_.get("type"), ("text", "grammar"))
        return
    yield from check_shape("grammar-shape", format_, path, "grammar", endpoint, "syntax")
    grammar, path = inside(format_, "grammar", path)
    faults = [
        *check_type(grammar, path, "definition", (str,), required=True),
        *check_type(grammar, path, "syntax", (str,), required=True),
    ]
    faults = faults or list(check_among((*path, "syntax"), grammar["syntax"], ("lark", "regex")))
    yield from faults
    for finding in [] if faults else check_grammar(grammar["syntax"], grammar["definition"]):
        at = (*path, "definition")
        refusal = finding.refusal and replace(finding.refusal, param=param(at), code="invalid_value")
        yield replace(finding, at=pointer(*at), offer=None, refusal=refusal)
