"""Serves static/. Our own scripts and styles have no build step, so they are compressed as they are sent."""

import gzip
from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import Any

from django.conf import settings
from servestatic import ServeStaticASGI

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]

_OWN_TEXT = ("/static/css/", "/static/js/")


def with_static_files(pages: Application) -> Application:
    files = ServeStaticASGI(pages, root=settings.STATIC_FOLDER, prefix="static/", max_age=0)

    async def serve(scope: Message, receive: Receive, send: Send) -> None:
        is_own_text = scope["method"] == "GET" and scope["path"].startswith(_OWN_TEXT)
        takes_gzip = is_own_text and b"gzip" in dict(scope["headers"]).get(b"accept-encoding", b"")
        await files(scope, receive, _compressing(send) if takes_gzip else send)

    return serve


def _compressing(send: Send) -> Send:
    start: Message = {}
    chunks: list[bytes] = []

    async def compressed(message: Message) -> None:
        if message.get("status") == 200:
            start.update(message)
        elif not start:
            await send(message)
        else:
            chunks.append(message.get("body", b""))
            if not message.get("more_body"):
                body = _gzipped(b"".join(chunks))
                headers = [
                    (name, value) for name, value in start["headers"] if name.lower() != b"content-length"
                ]
                headers += [
                    (b"content-length", b"%d" % len(body)),
                    (b"content-encoding", b"gzip"),
                    (b"vary", b"Accept-Encoding"),
                ]
                await send(start | {"headers": headers})
                await send({"type": "http.response.body", "body": body})

    return compressed


@lru_cache(maxsize=100)
def _gzipped(text: bytes) -> bytes:
    return gzip.compress(text, mtime=0)
