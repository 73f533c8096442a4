"""Long work says how far it is, without knowing who is watching: a terminal, a page or nobody."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from playground.core.phrases import Phrase

T = TypeVar("T")

# What is being done, how much of it is done, and how much there is: 0 where that is not known.
Watcher = Callable[[Phrase, int, int], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report_progress(what: Phrase, done: int, total: int) -> None:
    if watcher := _watcher.get():
        watcher(what, done, total)


def counted(what: Phrase, values: Collection[T]) -> Iterator[T]:
    for done, value in enumerate(values):
        report_progress(what, done, len(values))
        yield value


@contextmanager
def watching_progress(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
