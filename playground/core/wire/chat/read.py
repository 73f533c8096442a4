"""Read a Chat Completions request."""

from collections.abc import Iterator
from typing import Any

from playground.core.jsontext import as_object, as_string, without
from playground.core.phrases import InputError, _
from playground.core.wire.content import with_refusal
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
)
from playground.core.wire.fields import Fields, carried, read_definition, subset_choice

# Where compatible servers put reasoning, which they want back in the same place.
REASONING_KEYS = ("reasoning_content", "reasoning", "reasoning_details")


def read_request(body: Any, origin: Origin) -> Request:
    fields = Fields(body)
    items = list(_read_messages(fields.each("messages"), origin))
    output = _read_output(fields)
    instructions = None
    first = items[0] if items else None
    # In JSON mode it stays a message: Responses does not look for the word "json" in instructions.
    liftable = not (output and output.type == "json_object") and len(items) > 1
    if liftable and isinstance(first, Message) and first.role == "system" and not first.extra:
        instructions = as_string(first.content) or None
    return Request(
        model=fields.take("model", str),
        instructions=instructions,
        items=tuple(items[1:] if instructions else items),
        tools=tuple(read_tool(tool, origin) for tool in fields.each("tools")),
        tool_choice=_read_choice(fields, origin),
        parallel=fields.take("parallel_tool_calls", bool),
        output=output,
        stream=fields.take("stream", bool),
        max_tokens=fields.take("max_completion_tokens", int),
        effort=fields.take("reasoning_effort", str),
        verbosity=fields.take("verbosity", str),
        temperature=fields.take("temperature", float, int),
        store=fields.take("store", bool),
        **carried(fields, origin),
    )


def read_tool(fields: Fields, origin: Origin) -> ToolDefinition | Opaque:
    if fields.rest.get("type") not in ("function", "custom"):
        return Opaque(str(fields.rest.get("type")), **carried(fields, origin))
    kind = fields.take("type", str)
    inner = fields.inside(kind)
    definition = read_definition(kind, inner)
    if grammar := as_object(as_object(definition.get("format")).get("grammar")):
        definition["format"] = {"type": "grammar", **grammar}
    fields.put_back(kind, inner)
    return ToolDefinition(**definition, **carried(fields, origin))


def _read_choice(request: Fields, origin: Origin) -> ToolChoice | Opaque | None:
    value = request.take("tool_choice", str, dict)
    if value is None or value in ("auto", "required", "none"):
        return value and ToolChoice(value)
    fields = Fields(value, "/tool_choice")
    if value.get("type") in ("function", "custom"):
        return ToolChoice("named", (_read_reference(fields),))
    if value.get("type") != "allowed_tools":
        return Opaque(str(value.get("type")), **carried(fields, origin))
    subset = fields.inside("allowed_tools")
    tools = tuple(map(_read_reference, subset.each("tools")))
    return subset_choice(subset.need("mode", str), tools)


def _read_reference(fields: Fields) -> tuple[ToolKind, str]:
    kind = _take_kind(fields)
    return kind, fields.inside(kind).need("name", str)


def _take_kind(fields: Fields) -> ToolKind:
    return "custom" if fields.take("type", str) == "custom" else "function"


def _read_output(request: Fields) -> OutputFormat | None:
    fields = request.maybe_inside("response_format")
    if not fields.rest:
        return None
    kind = fields.need("type", str)
    if kind not in ("text", "json_object", "json_schema"):
        raise InputError(_("%(at)s must be text, json_object or json_schema.", at=f"{fields.at}/type"))
    return OutputFormat(kind, fields.need("json_schema", dict) if kind == "json_schema" else {})


def _read_messages(messages: list[Fields], origin: Origin) -> Iterator[Item]:
    kinds: dict[str, ToolKind] = {}
    for fields in messages:
        if fields.rest.get("role") == "function":
            yield Opaque("function", **carried(fields, origin))
            continue
        role = fields.need("role", str)
        content = read_content(fields.take("content", str, list) or "", "chat", role)
        if role == "tool":
            call_id = fields.need("tool_call_id", str)
            yield Result(call_id, content, kinds.get(call_id, "function"), **carried(fields, origin))
        elif role == "assistant":
            calls = [_read_call(call, origin) for call in fields.each("tool_calls")]
            kinds.update((call.call_id, call.kind) for call in calls)
            if reasoning := {key: fields.rest[key] for key in REASONING_KEYS if fields.rest.get(key)}:
                yield Opaque("reasoning", extra=reasoning, origin=origin)
            content = with_refusal(content, fields.take("refusal", str) or "")
            extra = without(fields.rest, *reasoning)
            if content or extra or not calls:
                yield Message(role, content, extra=extra, origin=origin)
            yield from calls
        else:
            yield Message(role, content, **carried(fields, origin))


def _read_call(fields: Fields, origin: Origin) -> Call:
    kind = _take_kind(fields)
    inner = fields.inside(kind)
    name = inner.need("name", str)
    arguments = inner.need("input" if kind == "custom" else "arguments", str)
    fields.put_back(kind, inner)
    return Call(fields.need("id", str), name, arguments, kind, **carried(fields, origin))
