"""The MCP SDK's client, with all its traffic sent through the one door to the network."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

import anyio
import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from playground.core import jsontext, limits
from playground.core.jsontext import Json, as_list, as_object
from playground.core.loop.files import FILE_BYTES, check_together, known_part, size_of, unusable
from playground.core.loop.outbound import NetworkFault, client_for, client_over
from playground.core.loop.sources.base import ToolFailure, check_length
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.nullable import is_nullable
from playground.core.schemas.tree import local_pointer, required_of, value_at
from playground.core.secrets.masking import mask_text
from playground.core.wire.content import Content, ContentPart, TextPart, as_plain_text, files_of
from playground.core.wire.media import Embedded, as_text

if TYPE_CHECKING:
    from playground.core.loop.sources.mcp import McpServer

MOST_LISTED_TOOLS = 1000
MOST_PAGES = 200
LISTING_BYTES = 8_000_000
_LONGEST_COMPLAINT = 2000

# The SDK logs what it cannot read, and a server may echo a secret there.
for _name in ("mcp", "client"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)


class _Relay(httpx2.AsyncBaseTransport):
    """Remembers what went wrong, as the SDK reports most faults as a closed connection."""

    def __init__(self, server: "McpServer") -> None:
        self._server = server
        self.most_bytes = LISTING_BYTES
        self.fault: Phrase | None = None
        self.status = 200

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        request.extensions["most_bytes"] = self.most_bytes
        try:
            response = await client_for(self._server.reach).send(request, stream=True)
            if httpx2.codes.is_redirect(response.status_code):
                await response.aclose()
                raise NetworkFault(
                    _("HTTP %(status)s: redirects are not followed.", status=response.status_code)
                )
        except NetworkFault as fault:
            self.note(request, fault)
            raise
        if request.method == "POST":
            self.status = response.status_code
        return httpx2.Response(response.status_code, headers=response.headers, stream=_Body(self, response))

    def note(self, request: httpx2.Request, fault: NetworkFault) -> None:
        # The other methods listen for notices and say goodbye, which no result depends on.
        if request.method == "POST":
            self.fault = fault.cause


class _Body(httpx2.AsyncByteStream):
    def __init__(self, relay: _Relay, response: httpx2.Response) -> None:
        self._relay, self._response = relay, response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._response.aiter_raw():
                yield chunk
        except NetworkFault as fault:
            self._relay.note(self._response.request, fault)
            raise

    async def aclose(self) -> None:
        await self._response.aclose()


@asynccontextmanager
async def _connected(server: "McpServer") -> AsyncIterator[tuple[Client, _Relay]]:
    relay = _Relay(server)
    http = client_over(relay)
    http.headers.update(server.headers)
    transport = streamable_http_client(server.url, http_client=http, max_sse_event_size=None)
    try:
        with anyio.fail_after(limits.HTTP_TOOL_SECONDS):
            # Checking a result against the server's schema would run the server's patterns here.
            async with Client(transport, cache=None, validate_tool_results=False) as client:
                yield client, relay
    except Exception as error:
        raise InputError(relay.fault or _cause_of(error, relay.status, server.secrets)) from None


def _cause_of(error: BaseException, status: int, secrets: list[str]) -> Phrase:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, InputError):
        return error.message
    if isinstance(error, TimeoutError):
        return _("The server did not answer within %(seconds)s seconds.", seconds=limits.HTTP_TOOL_SECONDS)
    if status in (401, 403):
        return _("HTTP %(status)s: the server refused access. Check the secret headers.", status=status)
    # Only the server's own errors are quoted: a parser's cuts text short, where a secret escapes its mask.
    if not isinstance(error, MCPError) or error.code == types.PARSE_ERROR:
        return _("The server's reply is not MCP over streamable HTTP. Check the URL.")
    said = mask_text(error.message, secrets)[:_LONGEST_COMPLAINT]
    if status >= 400:
        return _("HTTP %(status)s from the MCP server: %(said)s", status=status, said=said)
    return _("The MCP request failed: %(said)s", said=said)


async def _listed(client: Client) -> list[types.Tool]:
    tools: dict[str, types.Tool] = {}
    cursor, size = None, 0
    for _page in range(MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        size += len(page.model_dump_json(exclude_none=True))
        if len(tools) > MOST_LISTED_TOOLS or size > LISTING_BYTES:
            break
        if not (cursor := page.next_cursor):
            return list(tools.values())
    raise InputError(
        _(
            "The server's list is longer than %(tools)s tools, %(pages)s pages or %(bytes)s bytes.",
            tools=f"{MOST_LISTED_TOOLS:,}",
            pages=MOST_PAGES,
            bytes=f"{LISTING_BYTES:,}",
        )
    )


async def list_tools(server: "McpServer") -> list[Json]:
    async with _connected(server) as (client, _relay):
        tools = await _listed(client)
    found = [
        {"name": tool.name, "description": tool.description or "", "inputSchema": tool.input_schema}
        for tool in tools
    ]
    return as_list(jsontext.parse(mask_text(jsontext.compact(found), server.secrets)))


async def call_tool(server: "McpServer", name: str, arguments: Json) -> Content:
    async with _connected(server) as (client, relay):
        if "null" in jsontext.compact(arguments):
            schema = next((tool.input_schema for tool in await _listed(client) if tool.name == name), {})
            arguments = _without_unwanted_nulls(arguments, [schema], schema)
        # Room for one file of the largest size, in base64.
        relay.most_bytes = FILE_BYTES * 3 // 2
        result = await client.call_tool(name, arguments)
    check_length(given := tuple(_parts_of(result)))
    parts = [
        TextPart(mask_text(part.text, server.secrets)) if isinstance(part, TextPart) else part
        for part in given
    ]
    if result.is_error:
        raise ToolFailure(as_plain_text(tuple(parts))[:_LONGEST_COMPLAINT] or "The tool failed.")
    if files := files_of(tuple(parts)):
        check_together(len(files), size_of(files))
        return tuple(parts)
    return "\n".join(part.text for part in parts if isinstance(part, TextPart))


def _parts_of(result: types.CallToolResult) -> list[ContentPart]:
    parts = list(map(_part_of, result.content))
    texts = [part.text for part in parts if isinstance(part, TextPart)]
    structured = result.structured_content
    if structured is not None and not (texts and _is_repeated(structured, texts)):
        parts.append(TextPart(jsontext.compact(structured)))
    return parts


def _is_repeated(structured: Any, texts: list[str]) -> bool:
    """The Python SDK puts what is not an object under "result", and gives a list one block for each entry."""
    values = list(map(_value_of, texts))
    inner = structured["result"] if list(as_object(structured)) == ["result"] else structured
    return any(form in (texts, values) or form in texts or form in values for form in (structured, inner))


def _value_of(text: str) -> Any:
    try:
        return jsontext.parse(text)
    except jsontext.JsonError:
        return text


def _part_of(block: types.ContentBlock) -> ContentPart:
    match block:
        case (
            types.TextContent(text=text)
            | types.EmbeddedResource(resource=types.TextResourceContents(text=text))
        ):
            return TextPart(text)
        case types.ResourceLink():
            return TextPart(f"[{block.name}]({block.uri})")
        case types.EmbeddedResource(resource=types.BlobResourceContents() as resource):
            return _part_of_bytes(resource.blob, resource.mime_type or "")
        case types.ImageContent() | types.AudioContent():
            return _part_of_bytes(block.data, block.mime_type)
    return TextPart(f"[{block.type}] was left out.")


def _part_of_bytes(encoded: str, claimed_type: str) -> ContentPart:
    if not (data := Embedded(encoded, 0, claimed_type).data):
        return TextPart(f"Left out: a block ({claimed_type[:100]}) that is empty or is not base64.")
    text = as_text(data)
    return known_part(data, claimed_type) or TextPart(text or f"Left out: {unusable(data, claimed_type)}.")


def _without_unwanted_nulls(value: Any, schemas: list[Any], root: Json) -> Any:
    """Strict mode says "not given" with null, which the server's own schema may not allow."""
    if not isinstance(value, dict | list):
        return value
    forms = _forms(schemas, root)
    if isinstance(value, list):
        return [_without_unwanted_nulls(item, [form.get("items") for form in forms], root) for item in value]
    given = {}
    for name, inner in value.items():
        owners = [form for form in forms if name in as_object(form.get("properties"))]
        fields = [owner["properties"][name] for owner in owners]
        optional = owners and not any(name in required_of(owner) for owner in owners)
        if inner is not None or not optional or any(map(is_nullable, _forms(fields, root))):
            given[name] = _without_unwanted_nulls(inner, fields, root)
    return given


def _forms(schemas: list[Any], root: Json) -> list[Json]:
    """With the alternatives, parts and definitions that describe the same value."""
    found: dict[int, Json] = {}
    waiting = list(schemas)
    while waiting:
        if isinstance(schema := waiting.pop(), dict) and id(schema) not in found:
            found[id(schema)] = schema
            waiting += [part for key in ("anyOf", "oneOf", "allOf") for part in as_list(schema.get(key))]
            if (at := local_pointer(schema.get("$ref"))) is not None:
                waiting.append(value_at(root, at))
    return list(found.values())
