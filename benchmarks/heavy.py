"""One person's jobs on a session of 39,000 runs, and how long they hold up everybody else.

Beside each job, someone opens a page, a reply streams, and a writer asks for the database, again and again.
"""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from benchmarks.rig import Figures, ms, owner_of_a_server, process_of
from tests.many_runs import many_runs
from tests.person import Person, eventually

RUNS = int(os.environ.get("RUNS", "39000"))


def _longest(step: Callable[[], object], done: threading.Event) -> float:
    longest = 0.0
    while not done.wait(0.02):
        began = time.perf_counter()
        step()
        longest = max(longest, time.perf_counter() - began)
    return longest


def _write(person: Person) -> None:
    with closing(person.server.database()) as database:
        database.execute("PRAGMA busy_timeout = 60000")
        database.execute("BEGIN IMMEDIATE")


def _ask(person: Person, query: str) -> int:
    with closing(person.server.database()) as database:
        return database.execute(query).fetchone()[0]


def _unstored(person: Person, done: threading.Event) -> float:
    """The most that kill -9 could have lost: the longest time between two writes of the stream."""
    longest, last, since = 0.0, 0, time.perf_counter()
    while not done.wait(0.01):
        if (newest := _ask(person, "SELECT max(id) FROM runs_segment")) != last:
            last, since = newest, time.perf_counter()
        longest = max(longest, time.perf_counter() - since)
    return longest


def _cpu(person: Person) -> tuple[float, float]:
    """Of the server, and of its workers once they have gone."""
    eventually(lambda: not process_of(person).children())
    times = process_of(person).cpu_times()
    return times.user + times.system, times.children_user + times.children_system


def _beside(other: Person, job: Callable[[], object]) -> tuple[object, str]:
    session, done = other.new_session(model="text-20000-20"), threading.Event()
    before = _cpu(other)[1]
    run_id = other.start(session, "Go on.")
    eventually(lambda: _ask(other, f"SELECT count(*) FROM runs_segment WHERE run_id = {run_id}"))
    with ThreadPoolExecutor() as pool:
        page = pool.submit(_longest, lambda: other.get("/account/").raise_for_status(), done)
        write = pool.submit(_longest, lambda: _write(other), done)
        unstored = pool.submit(_unstored, other, done)
        began = time.perf_counter()
        try:
            result = job()
        finally:
            done.set()
        taken = time.perf_counter() - began
    assert _ask(other, f"SELECT status = 'running' FROM runs_run WHERE id = {run_id}")
    other.post(f"{session}stop/")
    return result, (
        f"{taken:.1f} s ({_cpu(other)[1] - before:.1f} s of a worker's CPU); at worst a page took "
        f"{ms(page.result())}, a write waited {ms(write.result())}, and a stream was unstored for "
        f"{ms(unstored.result())}"
    )


def measure() -> Figures:
    with owner_of_a_server() as owner:
        other, figures = Person(owner.server), []
        owner.http.timeout = 600
        content = many_runs(owner, RUNS)

        def timed(label: str, job: Callable[[], object]) -> object:
            result, figure = _beside(other, job)
            figures.append((label, figure))
            return result

        def destroy() -> None:
            owner.post(f"{session}delete/")
            owner.post(f"{session}destroy/")

        timed("No job, to compare", lambda: time.sleep(5))
        label = f"Import {RUNS:,} runs ({len(content) / 1e6:.0f} MB)"
        session = timed(label, lambda: owner.import_file(content))
        timed("Open them", lambda: owner.get(session).raise_for_status())
        timed("Duplicate them", lambda: owner.post(f"{session}duplicate/"))
        timed("Export them", lambda: owner.get(f"{session}export/").raise_for_status())
        timed("Delete them for good", destroy)
        return figures
