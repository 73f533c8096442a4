"""Every kind of edit, in a session with 117 tools and 200 rounds. The figures are the server's CPU time.

The tools are model-written. In number, fields and length they are like those of GitHub's MCP server.
"""

import html
import json
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks.page import cold_load
from benchmarks.rig import cpu_seconds, ms, owner_of_a_server, process_of
from benchmarks.storage import after_running, prose
from tests.browser.chromium import launch
from tests.person import Person

TOOLS, ROUNDS, REPEATS = 117, 200, 6
_CALLED = 10
# The endpoint, the length of a result, and the rounds of a run.
CASES = (("chat", 2000, 200), ("responses", 2000, 2), ("chat", 20_000, 2), ("responses", 20_000, 200))
_KINDS: tuple[dict[str, Any], ...] = (
    {"type": "string"},
    {"type": "number", "minimum": 1, "maximum": 100},
    {"type": "string", "enum": ["open", "closed", "merged", "all"]},
    {"type": "array", "items": {"type": "string"}},
    {"type": "boolean", "default": False},
)


def _tool(number: int, result_length: int) -> dict[str, Any]:
    """Open, and with optional fields, so strict mode has several things against each."""
    fields = {
        f"field_{at}" if at else "step": _KINDS[at % 5] | {"description": prose(number * 20 + at, 70)}
        for at in range(2 + number % 9)
    }
    return {
        "key": f"tool-{number}",
        "name": f"tool_{number}",
        "description": prose(-number, 120),
        "parameters": json.dumps({"type": "object", "properties": fields, "required": ["step"]}, indent=2),
        "strict": "omit",
        "source": {"kind": "mock", "format": "text", "result": "{{step}} " + prose(number, result_length)},
    }


def _big_session(owner: Person, endpoint: str, result_length: int, a_run: int) -> str:
    tools = [_tool(number, result_length if number < _CALLED else 100) for number in range(TOOLS)]
    setup = {"model": f"agent-{_CALLED}-0", "endpoint": endpoint, "instructions": prose(0, 12_000)}
    return after_running(owner, setup | {"tools": tools}, ROUNDS, a_run)


class _Page:
    """Posts what the workbench's form posts: every tool's controls, whatever was changed."""

    def __init__(self, owner: Person, session: str) -> None:
        self.owner, self.session, self.strict = owner, session, "omit"
        with closing(owner.server.database()) as database:
            self.first, self.last = database.execute("SELECT min(id), max(id) FROM runs_run").fetchone()

    def post(self, path: str = "save/", strict: str = "", **fields: object) -> str:
        self.strict = strict or self.strict
        controls = {"enabled": ["", "1"], "strict": self.strict, "deferred": ""}
        form = {f"tool-{at}.{name}": value for at in range(TOOLS) for name, value in controls.items()}
        form |= {"overwrite": 1, "after": self.last, **fields}
        return self.owner.post(self.session + path, **form).text

    def wire(self) -> None:
        self.owner.get(f"{self.session}wire/?after={self.last}&view=twin&refresh=1").raise_for_status()


def _cost(owner: Person, action: Callable[[int], object], repeats: int = REPEATS) -> float:
    """The mean, since CPU time is counted in hundredths of a second."""
    before = cpu_seconds(owner)
    for number in range(repeats):
        action(number)
    return (cpu_seconds(owner) - before) / repeats


def _edits(page: _Page, endpoint: str) -> Iterator[tuple[str, float]]:
    owner, post = page.owner, page.post
    endpoints = ("responses", "chat") if endpoint == "chat" else ("chat", "responses")
    # Each changes the first turn, so all 200 rounds are copied into a branch.
    first = {"again": page.first, "block": 0}
    actions: dict[str, Callable[[int], object]] = {
        "Typing": lambda number: post(instructions=prose(number, 12_000)),
        "A tool switched": lambda number: post(**{f"tool-{number}.enabled": ""}),
        "Endpoint and model changed": lambda number: post(endpoint=endpoints[number % 2], model=f"m{number}"),
        "A tool saved": lambda number: owner.post(
            f"{page.session}tools/tool-7/save/", overwrite=1, description=f"Edit {number}"
        ),
        "The wire pane's refresh": lambda _number: page.wire(),
        "A turn added at the end": lambda number: post("write/", new="end", edited=f"Turn {number}"),
        "The first turn edited": lambda number: post("write/", edited=f"Edit {number}", **first),
        "The first turn moved": lambda _number: post("write/", do="down", **first),
        "The first turn deleted": lambda _number: post("write/", do="delete", **first),
    }
    for label, action in actions.items():
        yield label, _cost(owner, action)
    column = re.findall(r'name="column"\s+value="([^"]+)"', post(add_column=1))[-1]
    yield (
        "A column edited",
        _cost(owner, lambda number: post(column=column, **{"column.model": f"m{number}"})),
    )
    post(remove_column=column)
    yield "Strict on for all, the first time", _cost(owner, lambda _number: post(strict="on"), 1)
    yield "Then typing", _cost(owner, actions["Typing"])
    yield "Then the wire pane's refresh", _cost(owner, lambda _number: page.wire())
    fix = html.unescape(re.findall(r'data-fix="(object-open [^"]+)"', post())[0])
    yield "All 117 schemas repaired", _cost(owner, lambda _number: post(fix=fix), 1)


def measure() -> Iterator[tuple[str, str]]:
    for endpoint, result_length, a_run in CASES:
        case = f"{endpoint}, {result_length // 1000} KB results, runs of {a_run} rounds"
        with owner_of_a_server() as owner:
            owner.http.timeout = 600
            session = _big_session(owner, endpoint, result_length, a_run)
            with sync_playwright() as playwright:
                size = cold_load(launch(playwright), owner, session, "#run", times=1).partition(",")[0]
            yield f"Workbench, cold cache ({case})", size
            # The server may still be drawing for the page that has gone.
            while process_of(owner).cpu_percent(0.3) > 5:
                pass
            for label, seconds in _edits(_Page(owner, session), endpoint):
                yield f"{label} ({case})", ms(seconds)
