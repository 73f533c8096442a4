"""Every kind of edit, in a session with 117 tools and 200 rounds. The figures are the server's CPU time.

The tools are model-written. In number, fields and length they are like those of GitHub's MCP server.
"""

import json
from typing import Any

from benchmarks.storage import after_running, prose
from tests.person import Person

TOOLS, ROUNDS, REPEATS = 117, 200, 5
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


def big_session(owner: Person, endpoint: str, result_length: int, a_run: int) -> str:
    tools = [_tool(number, result_length) for number in range(TOOLS)]
    setup = {"endpoint": endpoint, "instructions": prose(0, 12_000), "tools": tools}
    return after_running(owner, setup, ROUNDS, a_run)
