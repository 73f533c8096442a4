"""Tool definitions: their shape, names, schemas and grammars."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from playground.doctor.edits import Path, changing, removing, renaming, setting
from playground.doctor.rules.faults import (
    Findings,
    check_among,
    check_type,
    error,
    invalid,
    invalid_value,
    missing,
    missing_parameter,
    param,
    quoted,
    warning,
    wrong_type,
)
from playground.doctor.rules.schemas import check_schema_at
from playground.doctor.shapes import KINDS, history_of, inside, kind_of, name_of, reshaped
from playground.doctor.vocabulary import HOSTED_TOOLS
from playground.findings import ApiRefusal, Finding, Repair
from playground.jsontext import Json, as_list, as_object, as_string, pointer
from playground.phrases import _
from playground.schemas.strict import Profile
from playground.wire.conversation import ENDPOINT_NAMES, Endpoint

MAX_NAME_LENGTH: dict[Endpoint, int] = {"chat": 64, "responses": 128}
MAX_CHAT_TOOLS = 128
ADVISED_TOOLS = 20

_NOT_IN_A_NAME = re.compile(r"[^a-zA-Z0-9_-]")
_RESPONSES_ONLY = ("defer_loading", "async", "allowed_callers", "output_schema")


def declared_tools(body: Json, endpoint: Endpoint) -> Iterator[tuple[Json, str]]:
    """Every tool the model can see, wherever it is declared, with its namespace."""
    holders = [body, *map(as_object, history_of(body, endpoint)[1])]
    for tool in (as_object(tool) for holder in holders for tool in as_list(holder.get("tools"))):
        yield tool, ""
        if tool.get("type") == "namespace":
            yield from ((as_object(inner), name_of(tool)) for inner in as_list(tool.get("tools")))


def check_tool_name(name: str, endpoint: Endpoint) -> list[Finding]:
    """Findings about the name alone. Their repairs take a name and return one."""
    valid = valid_name(name, endpoint)
    repair = setting((), valid, _("Rename it to %(name)s", name=valid)) if valid.strip("_") else None
    return [replace(finding, at="") for finding in check_name(name, ("name",), endpoint, repair)]


def valid_name(name: str, endpoint: Endpoint) -> str:
    return _NOT_IN_A_NAME.sub("_", name)[: MAX_NAME_LENGTH[endpoint]]


def check_name(name: str, path: Path, endpoint: Endpoint, repair: Repair | None) -> Findings:
    limit = MAX_NAME_LENGTH[endpoint]
    if not name:
        refusal = invalid(path, "empty string. Expected a string with minimum length 1", "empty_string")
        yield error("bad-name", path, _("The name must not be empty."), refusal)
    if found := _NOT_IN_A_NAME.search(name):
        refusal = invalid(path, "string does not match pattern '^[a-zA-Z0-9_-]+$'", "invalid_value")
        message = _(
            'The name %(name)s contains "%(character)s". Only a-z, A-Z, 0-9, _ and - are allowed.',
            name=quoted(name),
            character=found[0],
        )
        yield error("bad-name", path, message, refusal, repair)
    if len(name) > limit:
        complaint = f"string too long. Expected a string with maximum length {limit}"
        message = _(
            "The name has %(length)s characters. %(endpoint)s allows %(limit)s.",
            length=len(name),
            endpoint=ENDPOINT_NAMES[endpoint],
            limit=limit,
        )
        yield error("long-name", path, message, invalid(path, complaint, "string_above_max_length"), repair)


def check_shape(
    rule: str, part: Json, path: Path, kind: str, endpoint: Endpoint, needs: str, wrapper: str = ""
) -> Findings:
    """Nested on Chat Completions, flat on Responses. `needs` is the key that Responses misses first."""
    wrapper = wrapper or kind
    nested = isinstance(part.get(wrapper), dict)
    if endpoint == "chat" and not nested:
        message = _(
            'On Chat Completions these fields go inside "%(key)s". The flat form is for Responses.',
            key=wrapper,
        )
        label, lacks = _('Nest the fields inside "%(key)s"', key=wrapper), wrapper
    elif endpoint == "responses" and nested:
        message = _('Responses has no "%(key)s" wrapper: its fields go beside "type".', key=wrapper)
        label, lacks = _('Move the fields out of "%(key)s"', key=wrapper), needs
    else:
        if "type" not in part:
            yield missing(path, "type", setting((*path, "type"), kind))
        return
    repair = changing(path, lambda old: reshaped(old, kind, endpoint, wrapper), label)
    yield error(
        rule, path, message, missing_parameter((*path, lacks)), repair if nested or needs in part else None
    )


def check_tools(body: Json, endpoint: Endpoint, profile: Profile) -> Findings:
    tools = as_list(body.get("tools"))
    yield from _check_list(tools, ("tools",), endpoint, profile)
    if endpoint == "chat":
        for index, function in enumerate(as_list(body.get("functions"))):
            path = ("functions", index)
            if isinstance(function, dict):
                yield from _check_definition(function, path, "function", endpoint, profile, set())
            else:
                yield wrong_type(path, function, (dict,))
    else:
        yield from _check_deferred(body, tools)
    if endpoint == "chat" and len(tools) > MAX_CHAT_TOOLS:
        complaint = f"array too long. Expected an array with maximum length {MAX_CHAT_TOOLS}"
        message = _(
            "There are %(count)s tools. Chat Completions allows %(limit)s.",
            count=len(tools),
            limit=MAX_CHAT_TOOLS,
        )
        yield error(
            "too-many-tools", ("tools",), message, invalid(("tools",), complaint, "array_above_max_length")
        )
    elif (count := sum(not as_object(tool).get("defer_loading") for tool in tools)) >= ADVISED_TOOLS:
        message = _(
            "There are %(count)s tools. Models choose better among fewer than %(limit)s.",
            count=count,
            limit=ADVISED_TOOLS,
        )
        yield warning("many-tools", ("tools",), message)
    strict = any(inside(as_object(tool), "function")[0].get("strict") is True for tool in tools)
    if strict and profile != "openai" and body.get("parallel_tool_calls") is not False:
        key = "parallel_tool_calls"
        message = _(
            "On Azure and on fine-tuned models, strict is not guaranteed while parallel calls are on."
        )
        yield warning("strict-parallel", (key if key in body else "tools",), message, setting((key,), False))


def _check_list(tools: list[Any], owner: Path, endpoint: Endpoint, profile: Profile) -> Findings:
    taken, seen = set(map(name_of, tools)), set()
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
                yield from _check_definition(fields, at, kind, endpoint, profile, taken)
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
            yield from _check_list(as_list(tool.get("tools")), (*path, "tools"), endpoint, profile)
        else:
            yield from check_among(
                (*path, "type"), tool["type"], KINDS if endpoint == "chat" else KINDS + HOSTED_TOOLS
            )


def _check_definition(
    fields: Json, path: Path, kind: str, endpoint: Endpoint, profile: Profile, taken: set[str]
) -> Findings:
    yield from check_type(fields, path, "name", (str,), required=True)
    yield from check_type(fields, path, "description", (str,))
    name = as_string(fields.get("name"))
    if isinstance(fields.get("name"), str) and (not name or (valid_name(name, endpoint) != name)):
        valid = valid_name(name, endpoint)
        repair = Repair(
            _("Rename it to %(name)s everywhere", name=valid), lambda body: _with_name(body, name, valid)
        )
        free = valid.strip("_") and valid not in taken
        taken.add(valid)
        yield from check_name(name, (*path, "name"), endpoint, repair if free else None)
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
            break


def _with_name(value: Any, old: str, new: str) -> Any:
    """Rename a tool wherever a request names it. Schemas and content are not entered."""
    if isinstance(value, list):
        return [_with_name(entry, old, new) for entry in value]
    if not isinstance(value, dict):
        return value
    holders = (
        "tools",
        "functions",
        "tool_choice",
        "allowed_tools",
        "messages",
        "input",
        "tool_calls",
        "function_call",
        *KINDS,
    )
    result = value | {key: _with_name(value[key], old, new) for key in holders if key in value}
    is_speaker = value.get("role") in ("user", "assistant", "system", "developer")
    return result | {"name": new} if value.get("name") == old and not is_speaker else result


def _check_flags(tool: Json, path: Path, kind: str, endpoint: Endpoint) -> Findings:
    if endpoint == "responses":
        if kind == "function" and tool.get("strict") is None:
            message = _(
                "Without strict, Responses makes the tool strict if it can, and optional fields become "
                "required. Set it to true or false."
            )
            yield warning("strict-omitted", path, message)
        return
    for key in ("strict", "parameters", "description"):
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
    from playground.schemas.grammar import check_grammar

    for finding in [] if faults else check_grammar(grammar["syntax"], grammar["definition"]):
        at = (*path, "definition")
        cause = finding.refusal.message if finding.refusal else "the grammar cannot be compiled."
        refusal = ApiRefusal(f"Invalid grammar: {cause}", param(at), "invalid_value")
        yield replace(
            finding, at=pointer(*at), repair=None, refusal=refusal if finding.severity == "error" else None
        )


def _check_deferred(body: Json, tools: list[Any]) -> Findings:
    searches = [index for index, tool in enumerate(tools) if as_object(tool).get("type") == "tool_search"]
    for index, tool in enumerate(map(as_object, [] if searches else tools)):
        if any(as_object(part).get("defer_loading") for part in (tool, *as_list(tool.get("tools")))):
            path = ("tools", index, "defer_loading") if tool.get("defer_loading") else ("tools", index)
            refusal = ApiRefusal(
                "Invalid Value: 'tools.defer_loading'. Deferred tools require tools.tool_search.",
                "tools.defer_loading",
            )
            message = _(
                "A tool with defer_loading can be found only through a tool_search tool, and there is none."
            )
            repair = changing(
                ("tools",), lambda old: [*old, {"type": "tool_search"}], _("Add a tool_search tool")
            )
            yield error("deferred-without-search", path, message, refusal, repair)
            return
    if searches and not any(tool.get("defer_loading") for tool, _space in declared_tools(body, "responses")):
        for index in (index for index in searches if tools[index].get("execution") != "client"):
            refusal = ApiRefusal(
                "Invalid Value: 'tools.tool_search'. tool_search requires at least one deferred tool.",
                "tools.tool_search",
            )
            message = _("tool_search needs at least one tool with defer_loading.")
            yield error(
                "search-without-deferred",
                ("tools", index),
                message,
                refusal,
                removing(("tools", index), _("Remove the tool_search tool")),
            )
