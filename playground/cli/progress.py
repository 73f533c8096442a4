"""A progress bar, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_WIDTH = 30


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[], None]]:
    """Yields what to call after each step."""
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
