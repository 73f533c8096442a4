"""Which tool a call means, where tools have namespaces or arrive during the conversation.

A tool is known by its full name, such as crm.get. Chat Completions has one flat list, in which a tool
keeps its own name unless another has it too.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from playground.core.jsontext import as_list, as_object, as_string
from playground.core.phrases import InputError, _
from playground.core.wire.conversation import (
    Call,
    Item,
    Opaque,
    Origin,
    Request,
    ToolChoice,
    ToolDefinition,
    Transfer,
)
from playground.core.wire.fields import Fields
from playground.core.wire.responses.read import read_tools

LONGEST_FLAT_NAME = 64
_BRING_TOOLS = ("tool_search_output", "additional_tools")
_MOST_NAMED = 12

Tools = Mapping[str, ToolDefinition]


def loaded_tools(items: Iterable[Item]) -> Iterator[ToolDefinition]:
    """Those that a tool search found, or that the app added along the way."""
    for item in items:
        if isinstance(item, Opaque) and item.label in _BRING_TOOLS:
            yield from _inside(item)


def _inside(holder: Opaque) -> Iterator[ToolDefinition]:
    for entry in as_list(holder.extra.get("tools")):
        # What cannot be read cannot be called. The doctor says what is wrong with it.
        with suppress(InputError):
            for tool in read_tools([Fields(entry)], Origin("responses")):
                if isinstance(tool, ToolDefinition):
                    yield tool
                elif tool.label == "namespace" and holder.label != "namespace":
                    yield from _members(tool)


def _members(namespace: Opaque) -> Iterator[ToolDefinition]:
    """Of a namespace that has more to it than a name, a description and tools."""
    name, description = (as_string(namespace.extra.get(key)) for key in ("name", "description"))
    return (replace(tool, namespace=name, namespace_description=description) for tool in _inside(namespace))


def _unlisted(request: Request) -> Iterator[ToolDefinition]:
    for tool in request.tools:
        if isinstance(tool, Opaque) and tool.label == "namespace":
            yield from _members(tool)
    yield from loaded_tools(request.items)


def every_tool(request: Request) -> dict[str, ToolDefinition]:
    """The functions and custom tools that a call can mean, by full name."""
    tools = {tool.full_name: tool for tool in request.tools if isinstance(tool, ToolDefinition)}
    for tool in _unlisted(request):
        tools.setdefault(tool.full_name, tool)
    return tools


def flat_names(tools: Tools) -> dict[str, str]:
    """What Chat Completions calls each tool, by full name."""
    uses = Counter(tool.name for tool in tools.values())
    names = {key: tool.name for key, tool in tools.items() if key == tool.name or uses[tool.name] == 1}
    taken = set(names.values())
    for key, tool in tools.items():
        if key not in names:
            names[key] = _joined(tool.namespace, tool.name, taken)
            taken.add(names[key])
    return names


def _joined(namespace: str, name: str, taken: set[str]) -> str:
    wanted = re.sub(r"[^a-zA-Z0-9_-]", "_", f"{namespace}__{name}")
    joined, number = wanted[:LONGEST_FLAT_NAME], 1
    while joined in taken:
        number += 1
        joined = f"{wanted[: LONGEST_FLAT_NAME - len(str(number)) - 1]}_{number}"
    return joined


def identified(call: Call, tools: Tools) -> Call:
    """With its tool's own name and namespace, if it came from where there are no namespaces."""
    if call.namespace or call.full_name in tools or (call.origin and call.origin.endpoint == "responses"):
        return call
    key = next((key for key, name in flat_names(tools).items() if name == call.name), None)
    return replace(call, name=tools[key].name, namespace=tools[key].namespace) if key else call


def called_tool(call: Call, tools: Tools) -> ToolDefinition | None:
    """Of a call that has been identified."""
    tool = tools.get(call.full_name)
    return tool if tool and tool.name == call.name else None


def with_namespaces(request: Request) -> Request:
    """Responses refuses a call to a tool in a namespace, or to a deferred one, without that namespace.

    It lacks one if it was typed, was made on Chat Completions, or was made before its tool was moved.
    One that was pasted in this format stays as it is, so that the refusal can be reproduced.
    """
    tools = {tool.full_name: tool for tool in request.tools if isinstance(tool, ToolDefinition)}
    if not any(tool.namespace or tool.deferred for tool in tools.values()):
        return request
    by_flat_name = {name: tools[key] for key, name in flat_names(tools).items()}

    def complete(item: Item) -> Item:
        if not isinstance(item, Call) or item.namespace or item.origin == Origin("responses"):
            return item
        tool = by_flat_name.get(item.name)
        return replace(item, name=tool.name, namespace=tool.called_in) if tool else item

    return replace(request, items=tuple(map(complete, request.items)))


def flattened(request: Request, transfer: Transfer) -> Request:
    """For Chat Completions: every tool in one list, with calls and tool_choice renamed to match."""
    if request.origin and request.origin.endpoint == "chat":
        return request
    listed = [tool for tool in request.tools if isinstance(tool, ToolDefinition)]
    unlisted = list(_unlisted(request))
    calls = (item for item in request.items if isinstance(item, Call))
    if not (
        unlisted
        or any(tool.namespace or tool.deferred for tool in listed)
        or any(call.namespace for call in calls)
    ):
        return request
    tools = every_tool(request)
    names = flat_names(tools)
    taken = set(names.values())
    for tool in (*listed, *unlisted):
        if _essence(tool) != _essence(tools[tool.full_name]):
            transfer.leave(_("a second, different tool named %(name)s", name=tool.full_name))
    _tell_losses(tools, names, transfer)

    def flat(item: Item) -> Item:
        if not isinstance(item, Call) or not item.namespace:
            return item
        # A call to a tool that is gone must not pass for a call to another.
        gone = _joined(item.namespace, item.name, taken) if item.name in taken else item.name
        return replace(item, name=names.get(item.full_name, gone), namespace="")

    choice = request.tool_choice
    if isinstance(choice, ToolChoice):
        choice = replace(choice, tools=tuple((kind, names.get(key, key)) for kind, key in choice.tools))
    functions = (
        replace(tool, name=names[key], namespace="", namespace_description=None, deferred=False)
        for key, tool in tools.items()
    )
    others = (tool for tool in request.tools if isinstance(tool, Opaque) and tool.label != "namespace")
    return replace(
        request, tools=(*functions, *others), items=tuple(map(flat, request.items)), tool_choice=choice
    )


def _essence(tool: ToolDefinition) -> object:
    """A tool search gives back a definition with strict filled in, and its schema closed."""
    return (
        tool.kind,
        tool.description or "",
        tool.format,
        sorted(as_object(as_object(tool.parameters).get("properties"))),
    )


def _tell_losses(tools: Tools, names: Mapping[str, str], transfer: Transfer) -> None:
    if spaces := list(dict.fromkeys(tool.namespace for tool in tools.values() if tool.namespace)):
        transfer.leave(
            _(
                "the namespaces %(names)s and their descriptions (their tools are sent in one list)",
                names=_some(spaces),
            )
            if spaces[1:]
            else _(
                "the namespace %(name)s and its description (its tools are sent without it)", name=spaces[0]
            )
        )
    if renamed := [f"{key} → {names[key]}" for key, tool in tools.items() if names[key] != tool.name]:
        transfer.leave(
            _("the names of tools that share a name (sent instead: %(renamed)s)", renamed=_some(renamed))
        )
    if any(tool.deferred for tool in tools.values()):
        transfer.leave(_("defer_loading (every tool is sent in full, and is paid for in each round)"))


def _some(names: list[str]) -> str:
    return ", ".join([*names[:_MOST_NAMED], "…"] if names[_MOST_NAMED:] else names)
