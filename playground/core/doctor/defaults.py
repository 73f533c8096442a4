"""What one endpoint implies and the other must be told, so that a converted request means the same."""

from dataclasses import replace
from typing import Any

from playground.core.findings import accepted
from playground.core.jsontext import as_list, as_object, as_string, without
from playground.core.phrases import Phrase, _
from playground.core.schemas.strict import check_schema
from playground.core.schemas.tree import map_children, too_deep, types_of
from playground.core.wire.conversation import Opaque, Request, ToolDefinition
from playground.core.wire.namespaces import every_tool

Tool = ToolDefinition | Opaque


def for_responses(request: Request) -> Request:
    tools = tuple(
        replace(tool, strict=bool(tool.strict)) if isinstance(tool, ToolDefinition) else tool
        for tool in request.tools
    )
    cap = request.extra.get("max_tokens")
    if request.max_tokens is None and type(cap) is int:
        request = replace(request, max_tokens=cap, extra=without(request.extra, "max_tokens"))
    return replace(request, tools=tools, store=bool(request.store))


def for_chat(request: Request, notes: list[Phrase]) -> Request:
    """The tools that items brought are listed too, since they have the same default."""
    listed = {tool.full_name for tool in request.tools if isinstance(tool, ToolDefinition)}
    brought = (tool for name, tool in every_tool(request).items() if name not in listed)
    return replace(
        request, tools=tuple(_as_responses_reads_it(tool, notes) for tool in (*request.tools, *brought))
    )


def _as_responses_reads_it(tool: Tool, notes: list[Phrase]) -> Tool:
    """Without strict, Responses closes every object and requires every field, if that makes it strict."""
    if isinstance(tool, Opaque) or tool.kind == "custom" or tool.strict is not None:
        return tool
    if tool.parameters is None:
        return replace(tool, strict=True)
    closed = tool.parameters if too_deep(tool.parameters) else _closed(tool.parameters, "")
    if not accepted(check_schema(closed, strict=True)):
        return replace(tool, strict=False)
    if closed != tool.parameters:
        notes.append(
            _(
                "Changed: the schema of %(name)s is closed and every field is required, which is what "
                "Responses does when strict is omitted.",
                name=tool.full_name,
            )
        )
    return replace(tool, strict=True, parameters=closed)


def _closed(node: Any, at: str) -> Any:
    if not isinstance(node, dict):
        return node
    node = map_children(node, at, _closed)
    if "object" not in types_of(node):
        return node
    required = as_list(node.get("required"))
    listed = set(map(as_string, required))
    if lacking := [name for name in as_object(node.get("properties")) if name not in listed]:
        node = node | {"required": [*required, *lacking]}
    return node | {"additionalProperties": node.get("additionalProperties", False)}
