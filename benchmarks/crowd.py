"""Many runs at once, and many viewers of one. Each run streams 50 deltas a second for 20 seconds."""

import asyncio
import re
import time

import aiohttp
import uvloop

from benchmarks.rig import Figures, cpu_seconds, megabytes, ms, owner_of_a_server, p95
from tests.person import Person

_DELTAS = 1000
_MODEL = f"text-{_DELTAS}-50"
_STARTED_WITHIN, _WITHOUT_PAGES, _WITH_PAGES = 4, 3, 8
_STAMP = re.compile(r"@(\d+\.\d+);")


async def _watch(socket: aiohttp.ClientWebSocketResponse, delays: list[tuple[float, float]]) -> int:
    """Returns how many deltas came."""
    seen = set()
    async for frame in socket:
        now = time.time()
        for stamp in set(_STAMP.findall(frame.data)) - seen:
            seen.add(stamp)
            delays.append((now, now - float(stamp)))
        if "status complete" in frame.data:
            break
    return max(len(seen), len(_STAMP.findall(frame.data)))


async def _browse(http: aiohttp.ClientSession, path: str, pages: list[tuple[float, float]]) -> None:
    while True:
        asked = time.time()
        await (await http.get(path, raise_for_status=True)).read()
        pages.append((asked, time.time() - asked))
        await asyncio.sleep(0.1)


async def _crowd(owner: Person, sessions: list[str], watched: list[str]) -> str:
    url = owner.server.url
    headers = {
        "X-CSRFToken": owner.http.headers["X-CSRFToken"],
        "Cookie": "; ".join(map("=".join, owner.http.cookies.items())),
    }
    async with aiohttp.ClientSession(url, headers=headers, connector=aiohttp.TCPConnector(limit=0)) as http:
        sockets = [await http.ws_connect(f"{path}live/", origin=url) for path in watched]
        delays: list[tuple[float, float]] = []
        viewers = [asyncio.create_task(_watch(socket, delays)) for socket in sockets]

        async def start(number: int, session: str) -> None:
            await asyncio.sleep(_STARTED_WITHIN * number / len(sessions))
            (await http.post(f"{session}run/", data={"message": "Go"})).raise_for_status()

        pages: list[tuple[float, float]] = []
        browsing = asyncio.create_task(_browse(http, owner.idle_session, pages))
        await asyncio.gather(*map(start, range(len(sessions)), sessions))
        await asyncio.sleep(1)
        # The load is that of the streams alone.
        browsing.cancel()
        began, cpu = time.time(), cpu_seconds(owner)
        await asyncio.sleep(_WITHOUT_PAGES)
        load = (cpu_seconds(owner) - cpu) / (time.time() - began)
        browsing = asyncio.create_task(_browse(http, owner.idle_session, pages))
        await asyncio.sleep(_WITH_PAGES)
        ended, memory = time.time(), megabytes(owner)
        lost = sum(_DELTAS - count for count in await asyncio.gather(*viewers))
        browsing.cancel()
    delay, page = (p95([took for at, took in each if began <= at <= ended]) for each in (delays, pages))
    slowest = max(took for _at, took in pages)
    return (
        f"{load:.0%} of a core, delay p95 {ms(delay)}, pages p95 {ms(page)} "
        f"(slowest from first start to last end {ms(slowest)}), {memory}, {lost} lost"
    )


def measure() -> Figures:
    figures = []
    with owner_of_a_server() as owner:
        owner.run(owner.new_session())
        owner.idle_session = owner.new_session()
        for count in (50, 200):
            sessions = [owner.new_session(model=_MODEL) for _ in range(count)]
            figures.append((f"{count} runs, a viewer each", uvloop.run(_crowd(owner, sessions, sessions))))
        session = owner.new_session(model=_MODEL)
        link, _id = owner.share(session, live=1)
        figures.append(("One run, 200 viewers", uvloop.run(_crowd(owner, [session], [link] * 200))))
    return figures
