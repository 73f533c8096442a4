"""The items that opened a run, drawn as a reply is: what was said, then each call with its result."""

from dataclasses import dataclass

from playground.apps.runs.models import Run
from playground.core.loop.blocks import blocks_of
from playground.core.loop.offered import offered_by, records_of
from playground.core.loop.transcript import CallRecord
from playground.core.wire.conversation import Call, Message, Opaque, Request


@dataclass(frozen=True)
class DrawnBlock:
    number: int
    role: str
    said: list[Message | Opaque]
    calls: list[CallRecord]


def opening_blocks(run: Run) -> list[DrawnBlock]:
    """Calls are judged by the run's own tools. Most runs have none, and their setups are not read."""
    has_calls = any(isinstance(item, Call) for item in run.opening)
    offered = offered_by(run.setup, run.opening) if has_calls else Request()
    return [
        DrawnBlock(block.place.number, block.role, block.said, records_of(block, offered))
        for block in blocks_of(run.opening)
    ]
