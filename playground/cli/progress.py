"""Showing how far a command is."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from playground.core.phrases import Phrase
from playground.core.progress import watching_progress

_WIDTH = 30
_LINE_SECONDS = 1


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[], None]]:
    """Shown only on a terminal. Yields what to call after each step."""
    done, shown = -1, sys.stderr.isatty()

    def step() -> None:
        nonlocal done
        done += 1
        if shown:
            bar = "#" * (_WIDTH * done // total)
            print(f"\r[{bar:-<{_WIDTH}}] {done}/{total}", end="", file=sys.stderr, flush=True)

    step()
    try:
        yield step
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def progress_lines() -> AbstractContextManager[None]:
    """A line every second, which suits a service's log too. Quick work prints nothing."""
    printed = time.monotonic()

    def watcher(what: Phrase, done: int, total: int) -> None:
        nonlocal printed
        if time.monotonic() - printed >= _LINE_SECONDS:
            printed = time.monotonic()
            print(f"{what.english}: {done:,} of {total:,}", flush=True)

    return watching_progress(watcher)
