"""A trial of 1,000 two-round runs, all stored, against a bare SDK script at the same concurrency."""

import asyncio
import json
import multiprocessing
import socket
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager

import openai
from aiohttp import web

from benchmarks.rig import Figures, cpu_seconds, ms, owner_of_a_server, p95
from playground.core.loop.plan import make_plan
from playground.core.wire.conversation import Origin
from playground.core.wire.requests import write_request
from tests.core.loop.driving import weather
from tests.standin import calls, says

CASES, REPEATS, CONCURRENCY = 20, 50, 16
RUNS = CASES * REPEATS

_CALL = "".join(calls(("get_weather", '{"city": "Tokyo"}')).pieces).encode()
_ANSWER = "".join(says("It is ", "21 ", "degrees ", "and ", "sunny ", "in ", "Tokyo.").pieces).encode()


def _serve(listener: socket.socket) -> None:
    async def answer(request: web.Request) -> web.Response:
        body = _ANSWER if b"tool_call_id" in await request.read() else _CALL
        return web.Response(body=body, content_type="text/event-stream")

    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    web.run_app(app, sock=listener, print=None, access_log=None)


@contextmanager
def _instant_provider() -> Iterator[str]:
    """It calls the tool, then answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = multiprocessing.Process(target=_serve, args=[listener])
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        finally:
            process.kill()


async def _bare_script(url: str) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    body = write_request(make_plan(weather(endpoint="chat")).request, Origin("chat")).body
    client, numbers = openai.AsyncOpenAI(base_url=url, api_key="unused"), iter(range(RUNS))

    async def run() -> None:
        messages: list = [{"role": "user", "content": "Weather in Tokyo?"}]
        async for chunk in await client.chat.completions.create(**body | {"messages": messages}):
            for call in chunk.choices[0].delta.tool_calls or ():
                made = {"id": call.id, "type": "function", "function": call.function.to_dict()}
                result = json.dumps({**json.loads(call.function.arguments), "temperature_c": 21})
                messages.append({"role": "assistant", "tool_calls": [made]})
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        stream = await client.chat.completions.create(**body | {"messages": messages})
        assert "sunny" in "".join([chunk.choices[0].delta.content or "" async for chunk in stream])

    async def work() -> None:
        for _number in numbers:
            await run()

    async with client:
        await run()
        began, used = time.perf_counter(), time.process_time()
        await asyncio.gather(*(work() for _worker in range(CONCURRENCY)))
        return time.perf_counter() - began, time.process_time() - used


def measure() -> Figures:
    with _instant_provider() as url, owner_of_a_server() as owner:
        bare, bare_cpu = asyncio.run(_bare_script(url))
        session = owner.new_session(provider=owner.add_provider(url), endpoint="chat")
        owner.run(session)
        trial = owner.post("/trials/new/", session=session.split("/")[2]).url.path
        rows = [f"Weather in Tokyo on day {day}?,get_weather,sunny" for day in range(CASES)]
        owner.post(f"{trial}cases/change/", pasted="\n".join(["message,tools,answer", *rows]))

        pages = []
        began, used = time.perf_counter(), cpu_seconds(owner)
        owner.post(f"{trial}start/", repeats=REPEATS, concurrency=CONCURRENCY)
        while "HX-Refresh" not in owner.get(f"{trial}progress/").headers:
            asked = time.perf_counter()
            owner.get(session).raise_for_status()
            pages.append(time.perf_counter() - asked)
            time.sleep(0.25)
        taken, cpu = time.perf_counter() - began, cpu_seconds(owner) - used

        asked = time.perf_counter()
        owner.get(trial).raise_for_status()
        results = time.perf_counter() - asked
        [variant] = owner.get(f"{trial}?export=json").json()["variants"]
        assert (variant["passed"], variant["requests"]) == (RUNS, 2 * RUNS)
    return [
        (
            f"{RUNS:,} two-round runs, {CONCURRENCY} at once: bare SDK",
            f"{bare:.1f} s ({bare_cpu:.1f} s of CPU)",
        ),
        ("The same as a trial, all stored", f"{taken:.1f} s ({cpu:.1f} s of CPU), {taken / bare:.2f} times"),
        (
            "The workbench meanwhile: median, 95th percentile",
            f"{ms(statistics.median(pages))}, {ms(p95(pages))}",
        ),
        ("The page of results", ms(results)),
    ]
