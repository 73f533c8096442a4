"""Put the Simulator under the official SDK, in the same process and without a socket."""

from collections.abc import AsyncGenerator, AsyncIterator

import httpx2

from playground.core.simulator.server import Simulator


class _Body(httpx2.AsyncByteStream):
    def __init__(self, chunks: AsyncIterator[bytes]) -> None:
        self._chunks = chunks

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._chunks

    async def aclose(self) -> None:
        # A generator that another task is waiting in cannot be closed; it ends with that task.
        if isinstance(self._chunks, AsyncGenerator) and not getattr(self._chunks, "ag_running", False):
            await self._chunks.aclose()


class SimulatorTransport(httpx2.AsyncBaseTransport):
    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        path = request.url.path.removeprefix("/v1/")
        answer = await self._simulator.handle(request.method, path, request.headers, await request.aread())
        return httpx2.Response(answer.status, headers=answer.headers, stream=_Body(answer.body))
