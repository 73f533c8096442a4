"""Make a tool's result source from its fields."""

from collections.abc import Callable
from dataclasses import dataclass

from playground.jsontext import Json
from playground.loop.addresses import Reach
from playground.loop.setup import Tool
from playground.loop.sources.base import Source
from playground.loop.sources.http import HttpSource
from playground.loop.sources.mock import Mock
from playground.loop.sources.python import PythonSource
from playground.wire.conversation import ToolDefinition

_CUSTOM_SCHEMA: Json = {"properties": {"input": {"type": "string"}}}


@dataclass(frozen=True)
class Access:
    """What the person who runs the tools may reach and use."""

    reach: Reach = "public"
    secret_headers: Callable[[Tool], dict[str, str]] = lambda _tool: {}


def build_source(tool: Tool, definition: ToolDefinition | None, access: Access) -> Source | None:
    parameters = definition.parameters if definition else None
    schema = _CUSTOM_SCHEMA if tool.kind == "custom" else parameters
    match tool.source:
        case "mock":
            return Mock(tool, schema)
        case "python":
            return PythonSource(tool)
        case "http":
            return HttpSource(tool, schema, access.secret_headers(tool), access.reach)
    return None
