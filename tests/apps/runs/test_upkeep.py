import asyncio
from types import SimpleNamespace

import pytest

from playground.apps.runs.upkeep import keep_packing


@pytest.mark.parametrize("turns", range(4))
async def test_packing_stops_when_it_is_cancelled_just_as_a_round_finishes(turns):
    writer = SimpleNamespace(finished_round=asyncio.Event())
    task = asyncio.create_task(keep_packing(writer))
    await asyncio.sleep(0.01)
    writer.finished_round.set()
    for _ in range(turns):
        await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task], timeout=5)
    assert task.cancelled()
