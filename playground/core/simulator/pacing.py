"""Hand out the frames of a reply at the pace that was asked for."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass

from playground.core.jsontext import Json, compact

# Seconds between two deltas, and for a whole reply at most.
_TIMING = {"instant": (0.0, 0.0), "natural": (0.03, 3.0), "slow": (0.3, 60.0)}
_SHORTEST_SLEEP = 0.01
_FRAMES_PER_TURN = 32


@dataclass(frozen=True)
class Frame:
    data: bytes
    is_delta: bool = False


def event(data: Json, *, is_delta: bool = False, name: str = "") -> Frame:
    head = f"event: {name}\n" if name else ""
    return Frame(f"{head}data: {compact(data)}\n\n".encode(), is_delta)


def _gap(pace: str, deltas: int) -> float:
    gap, longest = _TIMING[pace]
    return min(gap, longest / max(deltas, 1))


async def streamed(frames: list[Frame], pace: str) -> AsyncIterator[bytes]:
    gap, owed = _gap(pace, sum(frame.is_delta for frame in frames)), 0.0
    for count, frame in enumerate(frames, 1):
        yield frame.data
        owed += gap * frame.is_delta
        if owed >= _SHORTEST_SLEEP:
            await asyncio.sleep(owed)
            owed = 0.0
        elif count % _FRAMES_PER_TURN == 0:
            await asyncio.sleep(0)


async def whole(data: bytes, pace: str = "instant", deltas: int = 0) -> AsyncIterator[bytes]:
    await asyncio.sleep(_gap(pace, deltas) * deltas)
    yield data
