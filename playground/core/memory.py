"""Remember what was costly to work out, within a number of bytes. `lru_cache` can only count its entries."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Memory(Generic[T]):
    """What was used longest ago goes first. Values are shared between threads, so nobody may change one."""

    def __init__(self, most_bytes: int) -> None:
        self._room = self._most_bytes = most_bytes
        self._entries: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def keep(self, key: Hashable, value: T, size: int) -> T:
        """`size` is about how many bytes the key and the value take."""
        with self._lock:
            if size <= self._most_bytes and key not in self._entries:
                self._entries[key] = value, size
                self._room -= size
                while self._room < 0:
                    self._room += self._entries.popitem(last=False)[1][1]
        return value
