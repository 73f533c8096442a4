"""What the Simulator is going to say, in neither format, and its size in tokens."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import sha256

from playground.core.jsontext import Json, compact
from playground.core.wire.conversation import (
    Call,
    Item,
    Message,
    Opaque,
    Request,
    ToolDefinition,
    ToolKind,
)
from playground.core.wire.namespaces import every_tool, loaded_tools
from playground.core.wire.reply import Usage
from playground.core.wire.tokens import estimated_tokens

MOST_OUTPUT_TOKENS = 16_384
# The API caches a prompt from this size on, in blocks.
_CACHE_FROM, _CACHE_BLOCK = 1024, 128
_TOKEN = re.compile(
    r" ?[A-Za-z]{1,8}| ?[0-9]{1,3}|\s{1,4}|[!-/:-@\[-`{-~]{1,3}|[^\x00-\x7f]{1,2}|.", re.DOTALL
)


@dataclass(frozen=True)
class PlannedCall:
    # The tool's full name, until `addressed` has taken it apart.
    name: str
    arguments: str
    kind: ToolKind = "function"
    call_id: str = ""
    namespace: str = ""


@dataclass(frozen=True)
class PlannedSearch:
    arguments: Json
    found: tuple[ToolDefinition, ...] = ()
    by_client: bool = False
    call_id: str | None = None


@dataclass(frozen=True)
class SimulatedReply:
    text: str = ""
    calls: tuple[PlannedCall, ...] = ()
    reasoning: str = ""
    # The text is a refusal.
    refused: bool = False
    # The token cap ended the last part.
    cut_off: bool = False
    # It comes before the calls.
    search: PlannedSearch | None = None


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def with_call_ids(plan: SimulatedReply, request: Request) -> SimulatedReply:
    """The same conversation gets the same ids, and none that it already holds."""
    taken = [item.call_id for item in request.items if isinstance(item, Call)]
    seed = sha256(compact([taken, [_text(item) for item in request.items]]).encode()).hexdigest()
    ids = (sha256(f"{seed}{index}".encode()).hexdigest()[:24] for index in range(len(plan.calls)))
    calls = (replace(call, call_id=f"call_{digest}") for call, digest in zip(plan.calls, ids, strict=True))
    if plan.search and plan.search.by_client:
        plan = replace(plan, search=replace(plan.search, call_id=f"call_{seed[:24]}"))
    return replace(plan, calls=tuple(calls))


def addressed(plan: SimulatedReply, request: Request) -> SimulatedReply:
    """Gives each call the name and the namespace that its tool is called by."""
    tools = every_tool(request)
    calls = (
        replace(call, name=tool.name, namespace=tool.called_in) if (tool := tools.get(call.name)) else call
        for call in plan.calls
    )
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
    left -= _search_tokens(plan)
    search, calls = plan.search if left >= 0 else None, []
    for call in plan.calls:
        left -= 1  # The name.
        if left >= 0:
            calls.append(replace(call, arguments=take(call.arguments)))
    return replace(
        plan,
        reasoning=reasoning,
        text=text,
        search=search,
        calls=tuple(calls),
        cut_off=plan.cut_off or left < 0,
    )


def usage_of(plan: SimulatedReply, request: Request) -> Usage:
    total, seen_before = estimated_tokens(_seen_at_first(request) + (request.instructions or "")), 0
    was_ours = False
    for item in request.items:
        is_ours = isinstance(item, Call) or (isinstance(item, Message) and item.role == "assistant")
        if is_ours and not was_ours:
            seen_before = total
        total, was_ours = total + estimated_tokens(_text(item)), is_ours
    cached = seen_before - seen_before % _CACHE_BLOCK if seen_before >= _CACHE_FROM else 0
    if plan.search and plan.search.found:
        total += estimated_tokens(compact(_in_full(plan.search.found)))
    reasoning = len(tokens(plan.reasoning))
    visible = len(tokens(plan.text)) + sum(1 + len(tokens(call.arguments)) for call in plan.calls)
    return Usage(total, reasoning + visible + _search_tokens(plan), cached=cached, reasoning=reasoning)


def _search_tokens(plan: SimulatedReply) -> int:
    return 1 + len(tokens(compact(plan.search.arguments))) if plan.search else 0


def _seen_at_first(request: Request) -> str:
    """Of a deferred tool, a model sees its name and description, or only those of its namespace."""
    tools = [tool for tool in request.tools if isinstance(tool, ToolDefinition)]
    headings = dict.fromkeys(
        (tool.namespace, tool.namespace_description) if tool.namespace else (tool.name, tool.description)
        for tool in tools
        if tool.called_in
    )
    return compact([*_in_full(tool for tool in tools if not tool.deferred), *headings])


def _in_full(tools: Iterable[ToolDefinition]) -> list[object]:
    return [(tool.name, tool.description, tool.parameters) for tool in tools]


def _text(item: Item) -> str:
    if isinstance(item, Call):
        return item.name + item.arguments
    if isinstance(item, Opaque) and (loaded := _in_full(loaded_tools([item]))):
        return compact(loaded)
    return item.text
