"""What a check can see of a round: the request that was sent, and the reply that came back."""

from dataclasses import dataclass, field
from typing import Any

from playground.core import jsontext
from playground.core.jsontext import Json, JsonError
from playground.core.loop.transcript import CallRecord, Round
from playground.core.phrases import InputError
from playground.core.wire.conversation import Call, Origin, Result
from playground.core.wire.reply import Reply
from playground.core.wire.requests import read_request


@dataclass(frozen=True)
class Evidence:
    """docs/lessons.md explains each field to the authors of lessons."""

    endpoint: str
    number: int
    run: str
    fault: str
    played: bool
    request: Any
    results: list[Json]
    status: int | None
    outcome: str
    error: str
    text: str
    calls: list[Json] = field(default_factory=list)


def evidence_of(round_: Round, sent: str, run_status: str = "") -> Evidence:
    request, reply = _parsed(sent), round_.reply or Reply("truncated")
    records = round_.calls or [CallRecord(call) for call in reply.calls]
    return Evidence(
        endpoint=round_.origin.endpoint,
        number=round_.number,
        run=run_status,
        fault=round_.fault,
        played=round_.played,
        request=request,
        results=_results_in(request, round_.origin),
        status=round_.status,
        outcome=reply.outcome if round_.reply else "",
        error=reply.error.message if reply.error else "",
        text=reply.text,
        calls=[_asked(record.call) | {"rejected": bool(record.rejection)} for record in records],
    )


def _parsed(text: str) -> Any:
    try:
        return jsontext.parse(text)
    except JsonError:
        return text


def _asked(call: Call) -> Json:
    return {"name": call.full_name, "arguments": _parsed(call.arguments)}


def _results_in(body: Any, origin: Origin) -> list[Json]:
    """Each with the call that its id points at, if that is in the request too."""
    try:
        items = read_request(body, origin).items
    except InputError:
        return []
    calls = {item.call_id: _asked(item) for item in items if isinstance(item, Call)}
    return [calls.get(item.call_id, {}) | {"output": item.text} for item in items if isinstance(item, Result)]
