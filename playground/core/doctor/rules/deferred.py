"""Tools that are loaded on demand: defer_loading and tool_search need each other, and hamper tool_choice."""

from typing import Any

from playground.core.doctor.edits import changing, removing
from playground.core.doctor.rules.faults import (
    Findings,
    error,
    quoted,
    warning,
)
from playground.core.doctor.shapes import declared_tools, name_of
from playground.core.findings import ApiRefusal
from playground.core.jsontext import Json, as_list, as_object, as_string
from playground.core.phrases import _
from playground.core.wire.conversation import full_name


def chosen_name(reference: Any) -> str:
    return full_name(as_string(as_object(reference).get("namespace")), name_of(reference))


def check_chosen(body: Json) -> Findings:
    """Warnings only: OpenAI's Agents SDK and Vercel's AI SDK decline these, but the API's docs do not."""
    choice = as_object(body.get("tool_choice"))
    tools = list(declared_tools({"tools": body.get("tools")}, "responses"))
    deferred = {full_name(space, name_of(tool)) for tool, space in tools if tool.get("defer_loading")}
    hidden = deferred | {full_name(space, name_of(tool)) for tool, space in tools if space}
    if (name := chosen_name(choice)) in deferred:
        message = _(
            "%(name)s is deferred, and OpenAI may refuse to force a tool that is not loaded.",
            name=quoted(name),
        )
        yield warning("choice-deferred", ("tool_choice",), message)
    if names := [name for name in map(chosen_name, as_list(choice.get("tools"))) if name in hidden]:
        message = _(
            "allowed_tools lists %(name)s. OpenAI is reported to refuse a tool there that is deferred or in "
            "a namespace.",
            name=quoted(names[0]),
        )
        yield warning("choice-deferred", ("tool_choice",), message)


def check_deferred(body: Json, tools: list[Any]) -> Findings:
    searches = [index for index, tool in enumerate(tools) if as_object(tool).get("type") == "tool_search"]
    for index, tool in enumerate(map(as_object, [] if searches else tools)):
        if any(part.get("defer_loading") for part, _space in declared_tools({"tools": [tool]}, "responses")):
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
                "Invalid Value: 'tools.tool_search'. tools.tool_search requires at least one deferred tool.",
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
