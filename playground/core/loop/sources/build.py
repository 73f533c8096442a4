"""Make a tool's result source from its fields."""

from collections.abc import Callable
from dataclasses import dataclass, field

from playground.core.jsontext import Json
from playground.core.loop.addresses import Network, site_of
from playground.core.loop.setup import REMOTE_SOURCES, Tool
from playground.core.loop.sources.base import Source, SourceError
from playground.core.loop.sources.http import HttpSource
from playground.core.loop.sources.mcp import McpSource
from playground.core.loop.sources.mock import Mock
from playground.core.loop.sources.python import PythonSource
from playground.core.phrases import _
from playground.core.wire.conversation import ToolDefinition

_CUSTOM_SCHEMA: Json = {"properties": {"input": {"type": "string"}}}


@dataclass(frozen=True)
class Access:
    """What the person who runs the tools may reach and use."""

    network: Network = field(default_factory=Network)
    secret_headers: Callable[[Tool], dict[str, str]] = lambda _tool: {}


def build_source(tool: Tool, definition: ToolDefinition | None, access: Access) -> Source | None:
    parameters = definition.parameters if definition else None
    schema = _CUSTOM_SCHEMA if tool.kind == "custom" else parameters
    if tool.unreviewed and tool.source in REMOTE_SOURCES:
        message = _(
            "It came from someone else, and sends requests to %(site)s. Open it to allow that.",
            site=site_of(tool.http_url),
        )
        raise SourceError("unreviewed", message)
    match tool.source:
        case "mock":
            return Mock(tool, schema)
        case "python":
            return PythonSource(tool)
        case "http":
            return HttpSource(tool, schema, access.secret_headers(tool), access.network)
        case "mcp":
            return McpSource(tool, access.secret_headers(tool), access.network)
    return None
