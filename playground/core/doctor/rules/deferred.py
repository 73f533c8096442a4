"""Tools that are loaded on demand: defer_loading and tool_search need each other."""

from typing import Any

from playground.core.doctor.edits import changing, removing
from playground.core.doctor.rules.faults import (
    Findings,
    error,
)
from playground.core.doctor.shapes import declared_tools
from playground.core.findings import ApiRefusal
from playground.core.jsontext import Json, as_object
from playground.core.phrases import _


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
