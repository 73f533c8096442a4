"""The ASGI application. Django must be set up before this is imported."""

from typing import Any, cast

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.sessions import CookieMiddleware
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.http.request import split_domain_port, validate_host
from django.urls import re_path

from playground.apps.heavy import pool
from playground.apps.runs.hub import hub
from playground.apps.sharing.urls import socket_patterns as shared_sockets
from playground.apps.workbench.urls import socket_patterns as own_sockets
from playground.config.static_files import Message, Receive, Send, with_static_files
from playground.core import limits


async def _refuse(scope: Message, receive: Receive, send: Send) -> None:
    await send({"type": "websocket.close"})


socket_patterns = [*own_sockets, *shared_sockets]
_django: Any = ASGIHandler()
_sockets = CookieMiddleware(URLRouter([*socket_patterns, re_path("", cast(Any, _refuse))]))


async def pages(scope: Message, receive: Receive, send: Send) -> None:
    """Django spools a whole body to disk before it looks at its size, or at who sent it."""
    size = 0
    most = limits.SESSION_FILE_BYTES if scope["path"] == "/sessions/import/" else limits.UPLOAD_BYTES

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size <= most:
            return message
        while message.get("more_body") and size < 4 * most:
            # A browser reads no answer until it has sent everything.
            message = await receive()
            size += len(message.get("body", b""))
        text = f"Too large: a request can have at most {most // 2**20} MB."
        await send(
            {"type": "http.response.start", "status": 413, "headers": [(b"content-type", b"text/plain")]}
        )
        await send({"type": "http.response.body", "body": text.encode()})
        return {"type": "http.disconnect"}

    await _django(scope, counted, send)


async def sockets(scope: Message, receive: Receive, send: Send) -> None:
    """Channels' own check ignores ports, which would let any other local web app in."""
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    host = headers.get(b"host", "")
    origins = (f"http://{host}", f"https://{host}", *settings.CSRF_TRUSTED_ORIGINS)
    trusted = (
        validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
        and headers.get(b"origin") in origins
    )
    await (_sockets if trusted else _refuse)(scope, receive, send)


async def lifespan(scope: Message, receive: Receive, send: Send) -> None:
    await receive()
    pool.allow()
    await hub.open()
    await send({"type": "lifespan.startup.complete"})
    await receive()
    pool.close()
    await hub.close()
    await send({"type": "lifespan.shutdown.complete"})


application = ProtocolTypeRouter(
    {
        "http": with_static_files(pages),
        "websocket": sockets,
        "lifespan": lifespan,
    }
)
