"""Stored responses. Each holds only its own items and the id of the one before."""

import json
from collections import OrderedDict
from typing import Protocol

from playground.core.jsontext import Json, compact

MOST_STORED_CHARACTERS = 32_000_000
LONGEST_CHAIN = 2_000


class Store(Protocol):
    async def get(self, response_id: str) -> str | None: ...

    async def put(self, response_id: str, state: str) -> None: ...


class MemoryStore:
    """Forgets the least recently used responses once it holds more than `capacity` characters."""

    def __init__(self, capacity: int = MOST_STORED_CHARACTERS) -> None:
        self._states: OrderedDict[str, str] = OrderedDict()
        self._room = capacity

    async def get(self, response_id: str) -> str | None:
        if response_id in self._states:
            self._states.move_to_end(response_id)
        return self._states.get(response_id)

    async def put(self, response_id: str, state: str) -> None:
        self._room += len(self._states.pop(response_id, "")) - len(state)
        self._states[response_id] = state
        while self._room < 0 and len(self._states) > 1:
            self._room += len(self._states.popitem(last=False)[1])


async def remember(store: Store, response_id: str, previous_id: str | None, items: list[Json]) -> None:
    await store.put(response_id, compact({"previous": previous_id, "items": items}))


async def recall(store: Store, response_id: str) -> list[Json] | None:
    """Every item up to and including that response, or None if a link of the chain is out of reach."""
    links: list[list[Json]] = []
    while len(links) < LONGEST_CHAIN and (text := await store.get(response_id)):
        state = json.loads(text)
        links.append(state["items"])
        if not (response_id := state["previous"]):
            return [item for items in reversed(links) for item in items]
    return None
