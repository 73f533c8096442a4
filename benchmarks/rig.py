"""A real server with the stand-in as its provider, and ways to take figures from it."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil

from benchmarks.standin import stand_in
from tests.person import Person
from tests.server import Server

Figures = list[tuple[str, str]]


@contextmanager
def owner_of_a_server() -> Iterator[Person]:
    with stand_in() as url, tempfile.TemporaryDirectory() as folder:
        server = Server(folder, OPENAI_BASE_URL=url, PLAYGROUND_MODEL="text-20-0")
        try:
            yield Person(server)
        finally:
            server.stop()
            print(server.log, end="")


def process_of(owner: Person) -> psutil.Process:
    return psutil.Process(owner.server.process.pid)


def cpu_seconds(owner: Person) -> float:
    return sum(process_of(owner).cpu_times()[:2])


def megabytes(owner: Person) -> str:
    return f"{process_of(owner).memory_info().rss / 1e6:.0f} MB"


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def p95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20)[-1]


def median_time(action: Callable[[], object], times: int = 9) -> float:
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        action()
        taken.append(time.perf_counter() - began)
    return statistics.median(taken)
