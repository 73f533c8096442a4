"""What the Simulator is going to say, in neither format, and its size in tokens."""

import re
from dataclasses import dataclass, replace
from hashlib import sha256

from playground.core.jsontext import compact
from playground.core.wire.conversation import (
    Call,
    Item,
    Message,
    Request,
    ToolDefinition,
    ToolKind,
)

MOST_OUTPUT_TOKENS = 16_384
# The API caches a prompt from this size on, in blocks.
_CACHE_FROM, _CACHE_BLOCK = 1024, 128
_TOKEN = re.compile(
    r" ?[A-Za-z]{1,8}| ?[0-9]{1,3}|\s{1,4}|[!-/:-@\[-`{-~]{1,3}|[^\x00-\x7f]{1,2}|.", re.DOTALL
)


@dataclass(frozen=True)
class PlannedCall:
    name: str
    arguments: str
    kind: ToolKind = "function"
    call_id: str = ""


@dataclass(frozen=True)
class SimulatedReply:
    text: str = ""
    calls: tuple[PlannedCall, ...] = ()
    reasoning: str = ""
    # The text is a refusal.
    refused: bool = False
    # The token cap ended the last part.
    cut_off: bool = False


@dataclass(frozen=True)
class Usage:
    input: int
    cached: int
    output: int
    reasoning: int


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def with_call_ids(plan: SimulatedReply, request: Request) -> SimulatedReply:
    """The same conversation gets the same ids, and none that it already holds."""
    taken = [item.call_id for item in request.items if isinstance(item, Call)]
    seed = sha256(compact([taken, [_text(item) for item in request.items]]).encode()).hexdigest()
    ids = (sha256(f"{seed}{index}".encode()).hexdigest()[:24] for index in range(len(plan.calls)))
    calls = (replace(call, call_id=f"call_{digest}") for call, digest in zip(plan.calls, ids, strict=True))
    return replace(plan, calls=tuple(calls))


def capped(plan: SimulatedReply, cap: int | None) -> SimulatedReply:
    """Reasoning is paid for first, as in the API, and may leave nothing for the rest."""
    left = MOST_OUTPUT_TOKENS if cap is None else min(cap, MOST_OUTPUT_TOKENS)

    def take(text: str) -> str:
        nonlocal left
        pieces = tokens(text)
        kept = pieces[: max(left, 0)]
        left -= len(pieces)
        return "".join(kept)

    reasoning, text = take(plan.reasoning), take(plan.text)
    calls = []
    for call in plan.calls:
        left -= 1  # The name.
        if left >= 0:
            calls.append(replace(call, arguments=take(call.arguments)))
    return replace(plan, reasoning=reasoning, text=text, calls=tuple(calls), cut_off=plan.cut_off or left < 0)


def usage_of(plan: SimulatedReply, request: Request) -> Usage:
    tools = [(t.name, t.description, t.parameters) for t in request.tools if isinstance(t, ToolDefinition)]
    total, seen_before = _estimate(compact(tools) + (request.instructions or "")), 0
    was_ours = False
    for item in request.items:
        is_ours = isinstance(item, Call) or (isinstance(item, Message) and item.role == "assistant")
        if is_ours and not was_ours:
            seen_before = total
        total, was_ours = total + _estimate(_text(item)), is_ours
    cached = seen_before - seen_before % _CACHE_BLOCK if seen_before >= _CACHE_FROM else 0
    reasoning = len(tokens(plan.reasoning))
    visible = len(tokens(plan.text)) + sum(1 + len(tokens(call.arguments)) for call in plan.calls)
    return Usage(total, cached, reasoning + visible, reasoning)


def _estimate(text: str) -> int:
    return 3 + len(text.encode()) // 4


def _text(item: Item) -> str:
    if isinstance(item, Call):
        return item.name + item.arguments
    return item.text
