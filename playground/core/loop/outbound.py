"""The one door to the network, for providers and tools alike.

The address is checked as the socket opens, so a name cannot resolve to one address for the check and to
another for the request. No redirect is followed and no cookie kept. Each reach has its own pool,
because a pooled connection is not checked again.
"""

import asyncio
import socket
import urllib.request
import weakref
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy

import aiohttp
import httpx2
import yarl

from playground.core import limits
from playground.core.loop.addresses import Reach, refusal_for
from playground.core.phrases import Phrase, _


class NetworkFault(httpx2.TransportError):
    """Its cause never names the host, which may be private."""

    def __init__(self, cause: Phrase) -> None:
        super().__init__(cause.english)
        self.cause = cause


class Unreached(NetworkFault):
    """Nothing was sent."""


_ssl_context = cache(httpx2.create_ssl_context)


class _Door(httpx2.AsyncBaseTransport):
    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        self._direct = self._session(reach)
        # The admin chose the proxy, so it may be on a private network.
        self._proxied = self._session("private")
        self._proxies = urllib.request.getproxies_environment()

    @staticmethod
    def _session(reach: Reach) -> aiohttp.ClientSession:
        def open_socket(found: aiohttp.AddrInfoType) -> socket.socket:
            if refusal := refusal_for(str(found[4][0]), reach):
                raise Unreached(refusal)
            return socket.socket(found[0], found[1], found[2])

        connector = aiohttp.TCPConnector(limit=0, ssl=_ssl_context(), socket_factory=open_socket)
        return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        silence = request.extensions.get("timeout", {}).get("read")
        with _explained(silence):
            proxy = await self._proxy_for(request.url)
            response = await (self._proxied if proxy else self._direct).request(
                request.method,
                yarl.URL(str(request.url), encoded=True),
                headers=[pair for pair in request.headers.multi_items() if pair[0] != "accept-encoding"],
                data=await request.aread() or None,
                proxy=proxy,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(connect=limits.CONNECT_SECONDS, sock_read=silence),
            )
        # aiohttp decompresses, so that the size limit counts what is really read.
        headers = [pair for pair in response.raw_headers if pair[0].lower() != b"content-encoding"]
        body = _Body(response, request.extensions.get("most_bytes", limits.REPLY_BYTES), silence)
        return httpx2.Response(response.status, headers=headers, stream=body)

    async def _proxy_for(self, url: httpx2.URL) -> str | None:
        proxy = self._proxies.get(url.scheme) or self._proxies.get("all")
        if not proxy or url.host in ("localhost", "127.0.0.1", "::1"):
            return None
        if urllib.request.proxy_bypass_environment(url.netloc.decode(), self._proxies):  # type: ignore[attr-defined]
            return None
        try:
            found = await asyncio.get_running_loop().getaddrinfo(url.host, None)
        except socket.gaierror:
            # Behind some proxies only the proxy can resolve names. Then nothing can be checked.
            if self._reach == "public":
                raise
            found = []
        for entry in found:
            if refusal := refusal_for(str(entry[4][0]), self._reach):
                raise Unreached(refusal)
        return proxy if "://" in proxy else f"http://{proxy}"

    async def aclose(self) -> None:
        await self._direct.close()
        await self._proxied.close()


class _Body(httpx2.AsyncByteStream):
    def __init__(self, response: aiohttp.ClientResponse, most_bytes: int, silence: float | None) -> None:
        self._response, self._most_bytes, self._silence = response, most_bytes, silence

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        with _explained(self._silence):
            async for chunk in self._response.content.iter_chunked(2**15):
                size += len(chunk)
                if size > self._most_bytes:
                    raise NetworkFault(
                        _("The reply is larger than %(limit)s bytes.", limit=f"{self._most_bytes:,}")
                    )
                yield chunk

    async def aclose(self) -> None:
        # Closes the connection if the body was not read to its end.
        self._response.release()


@contextmanager
def _explained(silence: float | None) -> Iterator[None]:
    try:
        yield
    except aiohttp.ConnectionTimeoutError:
        raise Unreached(
            _("Timed out: no connection within %(seconds)s seconds.", seconds=limits.CONNECT_SECONDS)
        ) from None
    except aiohttp.ServerTimeoutError:
        raise NetworkFault(
            _("Timed out: the server was silent for %(seconds)s seconds.", seconds=int(silence or 0))
        ) from None
    except (aiohttp.ClientProxyConnectionError, aiohttp.ClientHttpProxyError):
        raise Unreached(_("The proxy could not be reached, or refused the request.")) from None
    except aiohttp.ClientConnectorCertificateError:
        raise Unreached(
            _("The server's certificate is not trusted. SSL_CERT_FILE can name a CA bundle.")
        ) from None
    except aiohttp.ClientSSLError:
        raise Unreached(
            _("TLS failed. If the server speaks plain HTTP, start the URL with http://.")
        ) from None
    except (aiohttp.ClientConnectorDNSError, socket.gaierror, UnicodeError):
        raise Unreached(_("The host name was not found. Check the URL and the network.")) from None
    except aiohttp.ClientConnectorError:
        raise Unreached(
            _("Could not connect. Check that the server is running and the URL is right.")
        ) from None
    except aiohttp.InvalidURL:
        raise Unreached(_("The URL is not valid.")) from None
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError):
        raise NetworkFault(_("The connection broke before the reply was whole.")) from None


_clients: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, dict[Reach, httpx2.AsyncClient]]
_clients = weakref.WeakKeyDictionary()


def client_over(transport: httpx2.AsyncBaseTransport) -> httpx2.AsyncClient:
    no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
    return httpx2.AsyncClient(transport=transport, trust_env=False, cookies=no_cookies, timeout=None)


def client_for(reach: Reach) -> httpx2.AsyncClient:
    clients = _clients.setdefault(asyncio.get_running_loop(), {})
    if reach not in clients:
        clients[reach] = client_over(_Door(reach))
    return clients[reach]


async def close_clients() -> None:
    for client in _clients.pop(asyncio.get_running_loop(), {}).values():
        await client.aclose()
