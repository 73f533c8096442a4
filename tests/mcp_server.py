"""An MCP server built on the official SDK, on loopback, that lists its tools two to a page."""

import json
import socket
import threading

import anyio
import uvicorn
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from starlette.responses import HTMLResponse, RedirectResponse, Response

from tests.pictures import PDF, WAV, b64, png

TOKEN = "planted-mcp-token"
_FORECAST = {
    "type": "object",
    "properties": {
        "city": {"type": "string", "description": "The name of a city."},
        "days": {"type": "integer"},
        "unit": {"type": ["string", "null"]},
        "stops": {"type": "array", "items": {"$ref": "#"}},
    },
    "required": ["city"],
}
TOOLS = [
    types.Tool(name="weather.get", description="Get the weather in a city.", input_schema=_FORECAST),
    *(
        types.Tool(name=name, description=description, input_schema={"type": "object"})
        for name, description in {
            "fail": "Reports an error.",
            "whoami": f"Echoes a header, such as {TOKEN}.",
            "flood": "Says too much.",
            "hang": "Never answers.",
            "picture": "Gives an image.",
            "figures": "Gives structured content.",
        }.items()
    ),
]


class McpStandIn:
    def __init__(self, handshake_only=False, **options):
        self.calls, self.paths, self._handshake_only = [], [], handshake_only
        server = Server("stand-in", on_list_tools=self._list, on_call_tool=self._call)
        self._app = server.streamable_http_app(**options)
        listener = socket.create_server(("127.0.0.1", 0))
        self.root = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.url = self.root + "/mcp"
        config = uvicorn.Config(self._guard, interface="asgi3", log_config=None, timeout_graceful_shutdown=1)
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def close(self):
        self._server.should_exit = True
        self._thread.join()

    async def _guard(self, scope, receive, send):
        app = self._app
        if scope["type"] == "http":
            self.paths.append(scope["path"])
            headers = dict(scope["headers"])
            if headers.get(b"authorization") != f"Bearer {TOKEN}".encode():
                app = Response(status_code=401)
            elif scope["path"] == "/moved":
                app = RedirectResponse("/mcp")
            elif scope["path"] == "/page":
                app = HTMLResponse("<p>Hello</p>")
            elif self._handshake_only and headers.get(b"mcp-method") == b"server/discover":
                app = Response(status_code=400)
        await app(scope, receive, send)

    async def _list(self, _context, params):
        start = int(params.cursor or 0) if params else 0
        following = str(start + 2) if start + 2 < len(TOOLS) else None
        return types.ListToolsResult(tools=TOOLS[start : start + 2], next_cursor=following)

    async def _call(self, context, params):
        self.calls.append((params.name, params.arguments))
        match params.name:
            case "weather.get":
                text = json.dumps({"city": params.arguments["city"], "sky": "hazy"})
            case "fail" | "whoami":
                text = "You are " + context.request.headers["authorization"]
            case "flood":
                text = "x" * 1_100_000
            case "hang":
                await anyio.sleep_forever()
            case "picture":
                blobs = [
                    types.BlobResourceContents(uri="file:///a", blob=b64(data))
                    for data in (PDF, TOKEN.encode())
                ]
                blocks = [
                    types.TextContent(text="Here."),
                    types.ImageContent(data=b64(png()), mime_type="image/jpeg"),
                    types.AudioContent(data=b64(WAV), mime_type="audio/x-wav"),
                    *(types.EmbeddedResource(resource=blob) for blob in blobs),
                    types.ImageContent(data="AAAA", mime_type="image/png"),
                ]
                return types.CallToolResult(content=blocks)
            case "figures":
                given = params.arguments or {}
                texts = [types.TextContent(text=text) for text in given.get("texts", [])]
                return types.CallToolResult(content=texts, structured_content=given.get("value", {"n": 1}))
            case _:
                raise MCPError(types.INVALID_PARAMS, f"No such tool for {TOKEN}")
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=params.name == "fail")
