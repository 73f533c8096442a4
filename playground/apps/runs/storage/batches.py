"""Big jobs as many short writes. SQLite has one writer, and everybody's runs wait for it."""

import json
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db import connection, transaction
from django.db.models.expressions import RawSQL

from playground.apps.heavy import pool

T = TypeVar("T")

MOST_ROWS = 400
MOST_BYTES = 2**20
_NOTICED_SECONDS = 0.01
# At first SQLite polls at least every 25 ms, and a write that began just before the gap takes some of it.
_CYCLE_SECONDS, _GAP_SECONDS = 0.1, 0.035


def batches(
    values: Iterable[T], size_of: Callable[[T], int] = lambda _value: 0, most: int = MOST_ROWS
) -> Iterator[list[T]]:
    batch: list[T] = []
    size = 0
    for value in values:
        batch.append(value)
        size += size_of(value)
        if len(batch) >= most or size >= MOST_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def among(ids: Collection[int]) -> Collection[int] | RawSQL:
    """For an `__in` filter of any length. SQLite takes only so many variables."""
    if len(ids) <= MOST_ROWS or connection.vendor != "sqlite":
        return ids
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(list(ids))])


@contextmanager
def short_write() -> Iterator[None]:
    """Leaves gaps: those who wait for SQLite poll it, and would never find it free."""
    is_shared = connection.vendor == "sqlite" and not connection.in_atomic_block
    if is_shared and pool.is_this_process:
        # By the clock, so that all workers leave the same gap.
        left = _CYCLE_SECONDS - time.time() % _CYCLE_SECONDS
        if left < _GAP_SECONDS:
            time.sleep(left)
    with transaction.atomic(savepoint=False):
        began = time.monotonic()
        yield
    held = time.monotonic() - began
    if is_shared and held > (_GAP_SECONDS / 2 if pool.is_this_process else _NOTICED_SECONDS):
        time.sleep(min(held, 0.1))
