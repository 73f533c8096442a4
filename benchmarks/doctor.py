"""Check and convert a long request: as a function, through the page and through the command."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.rig import Figures, median_time, ms, owner_of_a_server
from playground.core.doctor.intake import examine
from tests.server import as_process

SIZES = ((200, 50), (2000, 500))


def request_of(messages: int, tools: int) -> str:
    """For Responses, since Chat Completions refuses more than 128 tools."""
    fields = {f"field_{n}": {"type": "string", "description": f"What field {n} holds."} for n in range(5)}
    schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    items: list[Any] = []
    for turn in range(messages // 4):
        call_id, arguments = f"call_{turn}", json.dumps(dict.fromkeys(fields, "a value"))
        items += [
            {"role": "user", "content": f"Please look up order {turn} and say when it arrives."},
            {
                "type": "function_call",
                "call_id": call_id,
                "name": f"tool_{turn % tools}",
                "arguments": arguments,
            },
            {"type": "function_call_output", "call_id": call_id, "output": '{"status": "shipped"}'},
            {"role": "assistant", "content": f"Order {turn} has shipped and arrives on Friday."},
        ]
    tool = {"type": "function", "description": "Look up an order.", "parameters": schema, "strict": True}
    listed = [tool | {"name": f"tool_{n}"} for n in range(tools)]
    return json.dumps({"model": "gpt-5.4", "input": items, "tools": listed}, indent=2)


def _as_function(text: str) -> None:
    assert "messages" in examine(text).converted("chat").body


def _through_page(client: Any, text: str) -> None:
    assert 'id="converted-text"' in client.post("/doctor/check/", data={"text": text, "convert": "1"}).text


def _through_command(text: str) -> None:
    assert as_process("convert", "--to", "chat", "-", stdin=text).returncode == 0


def measure() -> Figures:
    with owner_of_a_server() as owner:
        ways: dict[str, Callable[[str], None]] = {
            "as a function": _as_function,
            "through the page": partial(_through_page, owner.http),
            "through the command": _through_command,
        }
        return [
            (
                f"Check and convert {messages:,} messages and {tools} tools, {way}",
                ms(median_time(partial(work, request_of(messages, tools)), 5)),
            )
            for messages, tools in SIZES
            for way, work in ways.items()
        ]
