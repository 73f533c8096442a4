"""What one endpoint implies and the other must be told, so that a converted request means the same."""

from collections import Counter
from dataclasses import replace
from typing import Any

from playground.core.findings import accepted
from playground.core.jsontext import Json, as_list, as_object, as_string, without
from playground.core.phrases import Phrase, _
from playground.core.schemas.strict import check_schema
from playground.core.schemas.tree import map_children, too_deep, types_of
from playground.core.wire.conversation import Call, Item, Opaque, Origin, Request, ToolDefinition
from playground.core.wire.fields import Fields, write_definition
from playground.core.wire.responses.read import read_tool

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
    request = _with_every_tool(request, notes)
    tools = tuple(_as_responses_reads_it(tool, notes) for tool in request.tools)
    return replace(request, tools=tools)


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
                name=tool.name,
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


def _with_every_tool(request: Request, notes: list[Phrase]) -> Request:
    """Chat Completions has one flat list, for the tools of namespaces and of items too."""
    found: dict[tuple[str, str], ToolDefinition] = {}
    hosted: list[Tool] = []

    def take(tool: Tool, namespace: str) -> None:
        if isinstance(tool, ToolDefinition):
            first = found.setdefault((namespace, tool.name), tool)
            if write_definition(first) != write_definition(tool):
                notes.append(_("Left out: a second, different tool named %(name)s.", name=tool.name))
        elif tool.label == "namespace":
            name = as_string(tool.extra.get("name"))
            notes.append(_("Left out: the namespace %(name)s. Its tools are carried.", name=name))
            take_from(tool.extra, name)
        else:
            hosted.append(tool)

    def take_from(holder: Json, namespace: str) -> None:
        for fields in Fields(holder).each("tools"):
            take(read_tool(fields, Origin("responses")), namespace)

    for tool in request.tools:
        take(tool, "")
    for item in request.items:
        if isinstance(item, Opaque) and item.label in ("additional_tools", "tool_search_output"):
            take_from(item.extra, "")
    uses = Counter(name for _namespace, name in found)
    new_names = {(space, name): f"{space}__{name}" for space, name in found if space and uses[name] > 1}

    for (_space, name), new in new_names.items():
        notes.append(_("Changed: one of the tools named %(name)s is now %(new)s.", name=name, new=new))

    def renamed(item: Item) -> Item:
        if not isinstance(item, Call):
            return item
        return replace(
            item, name=new_names.get((as_string(item.extra.get("namespace")), item.name), item.name)
        )

    tools = [replace(tool, name=new_names.get(key, tool.name)) for key, tool in found.items()]
    return replace(request, tools=(*tools, *hosted), items=tuple(map(renamed, request.items)))
