"""The room that a long conversation with 60 tools takes: stored, exported, shared, forked and offline."""

import json
import random
import threading
import time
from collections.abc import Iterator
from contextlib import closing

from benchmarks.rig import owner_of_a_server, process_of
from tests.person import Person, eventually

_WORDS = [random.Random(seed).randbytes(2 + seed % 4).hex() for seed in range(5000)]


def prose(seed: int, length: int) -> str:
    return " ".join(random.Random(seed).choices(_WORDS, k=length // 6))[:length]


def agent_session(owner: Person, endpoint: str, rounds: int, result_length: int, a_run: int = 200) -> str:
    """Each round calls another tool, whose result is new. A run is at most 200 rounds."""
    field = {"type": "string", "description": prose(-1, 150)}
    parameters = {
        "type": "object",
        "properties": dict.fromkeys(("step", "b", "c"), field),
        "required": ["step"],
    }
    tools = [
        {
            "key": f"tool-{number}",
            "name": f"tool_{number}",
            "description": prose(number + 100, 300),
            "parameters": json.dumps(parameters, indent=2),
            "strict": "off",
            "source": {
                "kind": "mock",
                "format": "text",
                "result": "{{step}} " + prose(number, result_length),
            },
        }
        for number in range(60)
    ]
    setup = {"model": "agent-60-0", "endpoint": endpoint, "tools": tools}
    return after_running(owner, setup, rounds, min(a_run, rounds))


def after_running(owner: Person, setup: dict, rounds: int, a_run: int) -> str:
    """A server's first session, once all its rounds have run and are packed."""
    setup = setup | {"round_cap": str(a_run)}
    session = owner.import_file({"format": "fc-playground-session", "version": 2, "setup": setup})
    last = ""
    for _ in range(rounds // a_run):
        last = owner.start(session, "Go on.", after=last)
        eventually(lambda: _count(owner, "runs_run WHERE status = 'running'") == 0, 1800)
    eventually(lambda: _count(owner, "runs_storedround WHERE record_key IS NULL") == 0)
    assert _count(owner, "runs_storedround") == rounds
    return session


def _count(owner: Person, rows: str) -> int:
    with closing(owner.server.database()) as database:
        return database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


def _pages(owner: Person, kind: str = "page_count") -> float:
    with closing(owner.server.database()) as database:
        return database.execute(
            f"SELECT {kind} * page_size / 1e6 FROM pragma_{kind}, pragma_page_size"
        ).fetchone()[0]


def _in_use(owner: Person) -> float:
    return _pages(owner) - _pages(owner, "freelist_count")


def _memory(owner: Person) -> float:
    server = process_of(owner)
    return sum(process.memory_info().rss for process in (server, *server.children(recursive=True))) / 1e6


def _export(owner: Person, session: str) -> tuple[bytes, str]:
    samples, done = [_memory(owner)], threading.Event()

    def sample() -> None:
        while not done.wait(0.01):
            samples.append(_memory(owner))

    threading.Thread(target=sample).start()
    began = time.perf_counter()
    content = owner.get(f"{session}export/").content
    done.set()
    return (
        content,
        f"in {time.perf_counter() - began:.1f} s, with {max(samples) - samples[0]:.0f} MB more memory",
    )


def _offline(owner: Person, session: str) -> str:
    preview, began = owner.preview(session), time.perf_counter()
    content = owner.get(f"{preview}offline/").content
    return f"offline file {len(content) / 1e6:.1f} MB in {time.perf_counter() - began:.1f} s"


def measure() -> Iterator[tuple[str, str]]:
    """It takes minutes, so each row is printed as it comes."""
    for rounds, result_length in ((100, 20_000), (200, 20_000), (200, 1000), (2000, 1000)):
        for endpoint in ("chat", "responses"):
            with owner_of_a_server() as owner:
                owner.http.timeout = 600
                session = agent_session(owner, endpoint, rounds, result_length)
                stored, (content, cost) = _pages(owner), _export(owner, session)
                found = [f"database {stored:.1f} MB", f"export {len(content) / 1e6:.1f} MB {cost}"]
                before = _in_use(owner)
                link = owner.share(session)[0]
                found.append(f"share {_in_use(owner) - before:.2f} MB")
                before = _in_use(owner)
                owner.post(f"{link}fork/")
                found.append(f"fork {_in_use(owner) - before:.2f} MB")
                if rounds <= 200:
                    found.append(_offline(owner, session))
                owner.import_file(content)
                yield f"{rounds:,} rounds, {result_length // 1000} KB results, {endpoint}", "; ".join(found)
