"""Keep a setup's namespaces, deferred tools and tool search in step."""

from contextlib import suppress

from playground.core.loop.from_request import hosted_tool
from playground.core.loop.plan import define_hosted
from playground.core.loop.setup import Setup, Tool
from playground.core.phrases import InputError


def neighbours(setup: Setup, tool: Tool) -> list[Tool]:
    """The other tools of its namespace."""
    namespace = tool.namespace.strip()
    return [
        other
        for other in setup.tools
        if namespace and other is not tool and other.namespace.strip() == namespace
    ]


def join_namespace(setup: Setup, tool: Tool) -> None:
    """A namespace that has a description keeps it."""
    described = (other.namespace_description for other in neighbours(setup, tool))
    tool.namespace_description = next(filter(None, described), tool.namespace_description)
    describe_namespace(setup, tool)


def describe_namespace(setup: Setup, tool: Tool) -> None:
    for other in neighbours(setup, tool):
        other.namespace_description = tool.namespace_description


def searches(tools: list[Tool]) -> list[Tool]:
    """On or off."""
    found = []
    for tool in tools:
        with suppress(InputError):
            if tool.kind == "hosted" and define_hosted(tool).label == "tool_search":
                found.append(tool)
    return found


def add_search(setup: Setup) -> None:
    """One that was switched off comes back as it was written."""
    found = searches(setup.tools)
    if not found:
        setup.tools.append(hosted_tool({"type": "tool_search"}))
    elif not any(tool.enabled for tool in found):
        found[0].enabled = True
