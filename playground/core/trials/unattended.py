"""One run with nobody watching: no tool with effects executes, and a rate limit is waited out."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from playground.core.loop.connection import Connection
from playground.core.loop.events import Ended, Received, RoundStarted
from playground.core.loop.plan import Plan
from playground.core.loop.run import run_loop
from playground.core.loop.setup import Setup, Tool
from playground.core.loop.source_setups import (
    AskSetup,
    HttpSetup,
    RemoteSetup,
)
from playground.core.loop.transcript import Ending, Round, Turn
from playground.core.session_file.format import FiledRound

MOST_RETRIES = 5
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 120
_WORK_SECONDS = 0.02


def needs_a_person(tool: Tool, network: bool = True) -> bool:
    """Only a GET is taken to have no effects: what an MCP server says of its tools is just a claim."""
    source = tool.source
    harmless = network and isinstance(source, HttpSetup) and source.method == "GET" and not tool.unreviewed
    return isinstance(source, AskSetup) or tool.confirm or (isinstance(source, RemoteSetup) and not harmless)


def unattended(setup: Setup, network: bool = True) -> Setup:
    """A tool that needs a person answers with its mock. Without one, the run stops at the call."""
    tools = [
        replace(tool, source=tool.mock or AskSetup(), other_sources=[], confirm=False)
        if needs_a_person(tool, network)
        else tool
        for tool in setup.tools
    ]
    return replace(setup, tools=tools, pace="instant", fault="", play=False)


@dataclass(frozen=True)
class Target:
    """A setup that is ready to run."""

    setup: Setup
    plan: Plan
    connection: Connection
    provider_name: str


@dataclass(frozen=True)
class Recording:
    turn: Turn
    ending: Ending
    rounds: list[FiledRound]


class Brake:
    """A rate limit holds back every run on that provider, not only the one that met it.

    With a fast provider, runs would also keep the interpreter busy all the time, and a server's other
    threads would wait for it after every query. `cpu_share` makes them rest.
    """

    def __init__(self, cpu_share: float = 1) -> None:
        self._until: dict[str, float] = defaultdict(float)
        self._cpu_share = cpu_share
        # When the last rest ends, and the CPU time of the loop's thread when it began.
        self._rested_at = self._cpu_at_rest = 0.0

    @property
    def is_on(self) -> bool:
        return any(until > time.monotonic() for until in self._until.values())

    def hold(self, provider: str, seconds: float) -> None:
        self._until[provider] = max(self._until[provider], time.monotonic() + seconds)

    async def wait(self, provider: str) -> None:
        now, used = time.monotonic(), time.thread_time() - self._cpu_at_rest
        if used > _WORK_SECONDS:
            self._rested_at = max(now, self._rested_at + used / self._cpu_share)
            self._cpu_at_rest += used
        if self._rested_at > now:
            await asyncio.sleep(self._rested_at - now)
        while (left := self._until[provider] - time.monotonic()) > 0:  # noqa: ASYNC110
            # Spread out, or all would meet the limit again together.
            await asyncio.sleep(left * random.uniform(1, 1.25))


async def record(target: Target, turns: Sequence[Turn], brake: Brake) -> Recording:
    """Runs the last turn. A round that met a rate limit stays in it, before its retry."""
    connection = target.connection
    if connection.simulator:
        connection = replace(connection, headers={"x-simulator-pace": "instant"})
    origin = connection.origin(target.setup.endpoint)
    exchanges: list[tuple[RoundStarted, list[Received]]] = []
    ending: Ending = "error"
    for retries in range(MOST_RETRIES + 1):
        await brake.wait(origin.provider)
        async with aclosing(run_loop(target.plan, connection, origin, turns)) as events:
            async for event in events:
                match event:
                    case Received():
                        exchanges[-1][1].append(event)
                    case RoundStarted():
                        await brake.wait(origin.provider)
                        exchanges.append((event, []))
                    case Ended():
                        ending = event.ending
        seconds = _wait_after(turns[-1].rounds[-1], retries)
        if seconds is None or retries == MOST_RETRIES:
            break
        brake.hold(origin.provider, seconds)
    rounds = [
        FiledRound.of(
            started.round,
            started.request,
            b"".join(piece.chunk for piece in pieces),
            [(len(piece.chunk), round(piece.ms, 1)) for piece in pieces],
        )
        for started, pieces in exchanges
    ]
    return Recording(turns[-1], ending, rounds)


def _wait_after(round_: Round, retries: int) -> float | None:
    """None unless it met a limit that waiting lifts."""
    reply = round_.reply
    if round_.status != 429 or reply is None or "insufficient_quota" in str(reply.error):
        return None
    return min(round_.retry_after or FIRST_WAIT_SECONDS * 2.0**retries, LONGEST_WAIT_SECONDS)
