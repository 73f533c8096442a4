"""Server CPU for a whole run (request, reading, storing, a viewer) over the SDK just iterating it."""

import asyncio
import time

import openai

from benchmarks.rig import Figures, cpu_seconds, owner_of_a_server
from tests.person import frames_until


async def _sdk_seconds(base_url: str, endpoint: str, model: str, times: int) -> float:
    async with openai.AsyncOpenAI(base_url=base_url, api_key="unused") as sdk:

        async def iterate(name: str) -> None:
            if endpoint == "chat":
                stream = await sdk.chat.completions.create(model=name, messages=[], stream=True)
            else:
                stream = await sdk.responses.create(model=name, input="", stream=True)
            async for _event in stream:
                pass

        await iterate("text-20-0")
        began = time.process_time()
        for _ in range(times):
            await iterate(model)
        return time.process_time() - began


def measure() -> Figures:
    figures = []
    with owner_of_a_server() as owner:
        owner.run(owner.new_session())
        for kind in ("text", "arguments"):
            for count, times in ((5000, 8), (50_000, 2)):
                parts = []
                for endpoint in ("chat", "responses"):
                    model = f"{kind}-{count}-0"
                    session = owner.new_session(model=model, endpoint=endpoint, round_cap=1)
                    with owner.watch(session) as socket:
                        began = cpu_seconds(owner)
                        for number in range(times):
                            owner.post(f"{session}run/", message=f"Go {number}")
                            frames_until(socket, "status complete" if kind == "text" else "status capped")
                        ours = cpu_seconds(owner) - began
                    theirs = asyncio.run(
                        _sdk_seconds(owner.server.variables["OPENAI_BASE_URL"], endpoint, model, times)
                    )
                    parts.append(
                        f"{endpoint} {ours / theirs:.2f}× ({ours / times / count * 1e6:.0f} µs a delta)"
                    )
                figures.append((f"{count:,} {kind} deltas: CPU over the SDK's", ", ".join(parts)))
    return figures
