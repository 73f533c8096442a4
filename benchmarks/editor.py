"""From an edit to its findings, and the workbench with many tools, through the real server."""

import html
import json
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

import httpx2
import psutil

from tests.server import Server

REPEATS = 10
TOOLS = 128
_KINDS: tuple[dict[str, Any], ...] = (
    {"type": "string"},
    {"type": "integer", "minimum": 0},
    {"type": ["string", "null"], "format": "date"},
    {"type": "boolean"},
    {"type": "number"},
)


def schema_with(count: int, description: str = "") -> dict[str, Any]:
    """The last field is not required, so there is a fault to find."""
    fields: dict[str, dict[str, Any]] = {
        f"field_{at}": _KINDS[at % len(_KINDS)] | {"description": f"Value number {at}."}
        for at in range(count)
    }
    fields["field_0"]["description"] += description
    return {"type": "object", "properties": fields, "required": [*fields][:-1], "additionalProperties": False}


def _timed(server: Server, action: Callable[[int], object]) -> str:
    """Each repeat is given its number, so that it can send what no cache has seen."""
    process = psutil.Process(server.process.pid)
    action(0)
    # A new server is still loading its libraries in the background.
    while process.cpu_percent(0.3) > 5:
        pass
    waits, cpu_before = [], sum(process.cpu_times()[:2])
    for number in range(1, REPEATS + 1):
        began = time.perf_counter()
        action(number)
        waits.append(time.perf_counter() - began)
    cpu = (sum(process.cpu_times()[:2]) - cpu_before) / REPEATS
    return f"{statistics.median(waits) * 1000:.0f} ms ({cpu * 1000:.0f} ms of server CPU)"


def _post(client: httpx2.Client, url: str, **fields: str) -> httpx2.Response:
    return client.post(url, data={"tab": "benchmark", "overwrite": "1", **fields}).raise_for_status()


def _found(pattern: str, text: str) -> str:
    found = re.search(pattern, text, re.DOTALL)
    assert found, pattern
    return html.unescape(found[1])


def _edits(server: Server, client: httpx2.Client, count: int, target: int) -> Iterator[tuple[str, str]]:
    session = _post(client, "/sessions/new/", starter="weather").url.path
    url = _found(r'href="([^"]+/tools/[\w-]+/)"', client.get(session).text) + "save/"
    texts = [json.dumps(schema_with(count, "!" * number), indent=2) for number in range(REPEATS + 1)]
    # What the page holds between edits.
    page = {"source": "ask"}

    def edit(**fields: str) -> None:
        reply = _post(client, url, **page | fields).text
        assert "1 fault" in reply
        page["rows"] = _found(r'name="rows" value="([^"]*)"', reply)
        page["parameters"] = _found(r'<textarea id="parameters"[^>]*>\n([^<]*)', reply)

    label = f"{count:,} fields (target {target} ms)"
    yield f"JSON edit to findings, {label}", _timed(server, lambda number: edit(parameters=texts[number]))
    row = next(iter(json.loads(page["rows"])["places"]))
    yield (
        f"Field edit to findings, {label}",
        _timed(server, lambda number: edit(**{f"{row}.description": f"Edit {number}"})),
    )
    yield (
        f"Field rename to findings, {label}",
        _timed(server, lambda number: edit(**{f"{row}.name": f"renamed_{number}"})),
    )


def _workbench(server: Server, client: httpx2.Client) -> Iterator[tuple[str, str]]:
    session = _post(client, "/sessions/new/", starter="weather").url.path
    tools = [
        {"name": f"report_{at}", "description": f"Files report {at}.", "parameters": schema_with(8, str(at))}
        for at in range(TOOLS - 1)
    ]
    _post(client, session + "tools/add/", paste=json.dumps(tools), strict="1")
    _post(client, session + "save/", pace="instant")

    def run(number: int) -> None:
        _post(client, session + "run/", message=f"What's the weather in Tokyo? ({number})")
        # Asking costs the server too, so it is done seldom.
        while 'data-status="complete"' not in client.get(session).text:
            time.sleep(0.1)

    actions: dict[str, Callable[[int], object]] = {
        "Workbench page": lambda _number: client.get(session).raise_for_status(),
        "Workbench save": lambda number: _post(client, session + "save/", instructions=f"Be brief {number}."),
        "Two-round Simulator run, until its page shows it": run,
    }
    for label, action in actions.items():
        yield f"{label}, {TOOLS} tools", _timed(server, action)


def measure() -> list[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder)
        try:
            with closing(server.client()) as client:
                return [
                    *_edits(server, client, 50, 50),
                    *_edits(server, client, 5000, 500),
                    *_workbench(server, client),
                ]
        finally:
            server.stop()
