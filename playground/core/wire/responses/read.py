"""Read a Responses request."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from playground.core.jsontext import Json, as_list, as_object, as_string
from playground.core.phrases import InputError, _
from playground.core.wire.content_json import read_content
from playground.core.wire.conversation import (
    Call,
    Item,
    Message,
    Opaque,
    Origin,
    OutputFormat,
    Request,
    Result,
    ToolChoice,
    ToolDefinition,
    ToolKind,
    full_name,
)
from playground.core.wire.fields import Fields, carried, read_definition, subset_choice
from playground.core.wire.hosted_tools import FORCEABLE


def read_request(body: Any, origin: Origin) -> Request:
    fields = Fields(body)
    if isinstance(fields.rest.get("input"), str):
        fields.rest["input"] = [{"role": "user", "content": fields.rest["input"]}]
    text, reasoning = fields.maybe_inside("text"), fields.maybe_inside("reasoning")
    output, verbosity, effort = _read_output(text), text.take("verbosity", str), reasoning.take("effort", str)
    fields.put_back("text", text)
    fields.put_back("reasoning", reasoning)
    return Request(
        model=fields.take("model", str),
        instructions=fields.take("instructions", str),
        items=tuple(read_item(item, origin) for item in fields.each("input")),
        tools=read_tools(fields.each("tools"), origin),
        tool_choice=_read_choice(fields, origin),
        parallel=fields.take("parallel_tool_calls", bool),
        output=output,
        stream=fields.take("stream", bool),
        max_tokens=fields.take("max_output_tokens", int),
        effort=effort,
        verbosity=verbosity,
        temperature=fields.take("temperature", float, int),
        store=fields.take("store", bool),
        previous_response_id=fields.take("previous_response_id", str),
        **carried(fields, origin),
    )


def read_tools(entries: Iterable[Fields], origin: Origin) -> tuple[ToolDefinition | Opaque, ...]:
    """A namespace gives its tools, each of which knows it."""
    tools: list[ToolDefinition | Opaque] = []
    for fields in entries:
        if _is_reference(fields.rest):
            tools.append(_read_tool(fields, origin))
        elif is_plain_namespace(fields.rest):
            name, description = fields.need("name", str), fields.take("description", str)
            members = (_read_tool(member, origin) for member in fields.each("tools"))
            tools += (replace(tool, namespace=name, namespace_description=description) for tool in members)
        else:
            tools.append(Opaque(str(fields.rest.get("type")), **carried(fields, origin)))
    return tuple(tools)


def is_plain_namespace(tool: Json) -> bool:
    """Its tools can stand for it, and nothing is lost."""
    members = as_list(tool.get("tools"))
    return (
        tool.get("type") == "namespace"
        and tool.keys() <= {"type", "name", "description", "tools"}
        and bool(as_string(tool.get("name")) and members)
        and all(map(_is_reference, members))
    )


def _read_tool(fields: Fields, origin: Origin) -> ToolDefinition:
    definition = read_definition(fields.take("type", str), fields)
    deferred = fields.rest.get("defer_loading") is True and fields.take("defer_loading", bool)
    return ToolDefinition(**definition, deferred=deferred, **carried(fields, origin))


def _read_choice(request: Fields, origin: Origin) -> ToolChoice | Opaque | None:
    value = request.take("tool_choice", str, dict)
    if value is None or value in ("auto", "required", "none"):
        return value and ToolChoice(value)
    fields = Fields(value, "/tool_choice")
    if _is_reference(value):
        return ToolChoice("named", (_read_reference(fields),))
    if value.get("type") in FORCEABLE:
        return ToolChoice("named", hosted=(value,))
    if value.get("type") == "allowed_tools":
        listed = fields.each("tools")
        hosted = tuple(entry.rest for entry in listed if not _is_reference(entry.rest))
        tools = tuple(_read_reference(entry) for entry in listed if _is_reference(entry.rest))
        return subset_choice(fields.need("mode", str), tools, hosted)
    return Opaque(str(value.get("type")), **carried(fields, origin))


def _is_reference(value: Any) -> bool:
    return as_object(value).get("type") in ("function", "custom")


def _read_reference(fields: Fields) -> tuple[ToolKind, str]:
    return fields.need("type", str), full_name(fields.take("namespace", str) or "", fields.need("name", str))


def _read_output(text: Fields) -> OutputFormat | None:
    fields = text.maybe_inside("format")
    if not fields.rest:
        return None
    kind = fields.need("type", str)
    if kind not in ("text", "json_object", "json_schema"):
        raise InputError(_("%(at)s must be text, json_object or json_schema.", at=f"{fields.at}/type"))
    return OutputFormat(kind, fields.rest)


def read_item(fields: Fields, origin: Origin) -> Item:
    item_type = fields.rest.get("type") or ("message" if "role" in fields.rest else "item_reference")
    kind: ToolKind = "custom" if str(item_type).startswith("custom") else "function"
    if item_type in ("function_call", "custom_tool_call"):
        del fields.rest["type"]
        call_id, name = fields.need("call_id", str), fields.need("name", str)
        arguments = fields.need("input" if kind == "custom" else "arguments", str)
        namespace = fields.take("namespace", str) or ""
        return Call(call_id, name, arguments, kind, namespace=namespace, **carried(fields, origin))
    if item_type in ("function_call_output", "custom_tool_call_output"):
        del fields.rest["type"]
        output = read_content(fields.need("output", str, list), "responses", "tool")
        return Result(fields.need("call_id", str), output, kind, **carried(fields, origin))
    if item_type == "message":
        fields.rest.pop("type", None)
        content, role = fields.need("content", str, list), fields.need("role", str)
        return Message(role, read_content(content, "responses", role), **carried(fields, origin))
    return Opaque(str(item_type), **carried(fields, origin))
