"""Big jobs as many short writes. SQLite has one writer, and everybody's runs wait for it."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.db import connection, transaction

T = TypeVar("T")

MOST_ROWS = 400
MOST_BYTES = 2**20
_NOTICED_SECONDS = 0.01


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


@contextmanager
def short_write() -> Iterator[None]:
    """Rests afterwards: those who wait for SQLite poll it, and would never find it free."""
    with transaction.atomic(savepoint=False):
        began = time.monotonic()
        yield
    held = time.monotonic() - began
    if held > _NOTICED_SECONDS and connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(min(held, 0.1))
