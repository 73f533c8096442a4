"""Make a tool's result source from its fields."""

from collections.abc import Callable
from dataclasses import dataclass, field

from playground.core.jsontext import Json
from playground.core.loop.addresses import Network, site_of
from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import (
    HttpSetup,
    McpSetup,
    MockSetup,
    PythonSetup,
    RemoteSetup,
)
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
    secret_headers: Callable[[RemoteSetup], dict[str, str]] = lambda _source: {}
    # Whether a call may send [secret].
    mask_is_text: bool = False


def build_source(tool: Tool, definition: ToolDefinition | None, access: Access) -> Source | None:
    parameters = definition.parameters if definition else None
    schema = _CUSTOM_SCHEMA if tool.kind == "custom" else parameters
    if tool.unreviewed and isinstance(tool.source, RemoteSetup):
        message = _(
            "It came from someone else, and sends requests to %(site)s. Open it to allow that.",
            site=site_of(tool.source.url),
        )
        raise SourceError("unreviewed", message)
    match source := tool.source:
        case MockSetup():
            return Mock(source, schema)
        case PythonSetup():
            return PythonSource(source, tool)
        case HttpSetup():
            return HttpSource(
                source, schema, access.secret_headers(source), access.network, access.mask_is_text
            )
        case McpSetup():
            return McpSource(source, tool, access.secret_headers(source), access.network, access.mask_is_text)
    return None
