"""Answer a call with a tool of an MCP server, over streamable HTTP."""

import asyncio
from importlib import import_module
from typing import Any

from playground.core.jsontext import Json
from playground.core.loop.addresses import Network, check_url
from playground.core.loop.hidden_values import refuse_hidden
from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import McpSetup
from playground.core.loop.sources.base import SourceError, ToolFailure
from playground.core.phrases import InputError
from playground.core.secrets.masking import credentials_of
from playground.core.wire.content import Content


class McpServer:
    """Raises InputError if the URL cannot be used, and its methods do if the server fails."""

    def __init__(self, url: str, headers: dict[str, str], network: Network) -> None:
        self.url, self.headers = url.strip(), headers
        check_url(self.url)
        self.reach = network.reach_for(self.url)
        self.secrets = credentials_of(headers, self.url)

    async def tools(self) -> list[Json]:
        await _load_client()
        from playground.core.loop.sources.mcp_client import list_tools

        return await list_tools(self)

    async def call(self, name: str, arguments: Json) -> Content:
        await _load_client()
        from playground.core.loop.sources.mcp_client import call_tool

        return await call_tool(self, name, arguments)


async def _load_client() -> None:
    """The SDK is slow to import, and would hold up every stream on the event loop."""
    await asyncio.to_thread(import_module, "playground.core.loop.sources.mcp_client")


class McpSource:
    kind = "mcp"
    # A server's "read only" is a hint, which nothing enforces.
    has_effects = True

    def __init__(
        self,
        setup: McpSetup,
        tool: Tool,
        headers: dict[str, str],
        network: Network,
        mask_is_text: bool = False,
    ) -> None:
        self._mask_is_text = mask_is_text
        self.name = setup.name.strip() or tool.name.strip()
        try:
            self.server = McpServer(setup.url, headers, network)
        except InputError as error:
            raise SourceError("http_url", error.message) from None

    async def answer(self, arguments: Any) -> Content:
        if not self._mask_is_text:
            refuse_hidden(arguments)
        try:
            return await self.server.call(self.name, arguments)
        except InputError as error:
            raise ToolFailure(error.message.english) from None
