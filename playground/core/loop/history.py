"""Write the next request from the turns so far. However a turn ended, the request is valid."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from playground.core import jsontext
from playground.core.loop.plan import Plan
from playground.core.loop.transcript import CallRecord, Round, Turn
from playground.core.wire.conversation import Call, Item, Message, Origin, Request, Result, ToolChoice


def error_result(message: str) -> str:
    return jsontext.compact({"error": message})


def next_request(plan: Plan, turns: Sequence[Turn], origin: Origin) -> Request:
    items: list[Item] = []
    previous_id = plan.request.previous_response_id
    for turn in turns:
        items += turn.opening
        for round_ in turn.rounds:
            if round_.reply and round_.complete:
                if plan.chained and round_.stored and round_.origin == origin and round_.reply.response_id:
                    items, previous_id = [], round_.reply.response_id
                else:
                    items += _said(round_)
                items += map(_result, round_.calls)
        # What an earlier turn said before it broke off is context for "go on". Its calls never ran.
        last = turn.rounds[-1] if turn.rounds and turn is not turns[-1] else None
        if (
            last
            and last.reply
            and not last.complete
            and (said := (last.reply.text + last.reply.refusal).rstrip())
        ):
            items.append(Message("assistant", said))
    choice = plan.request.tool_choice
    if isinstance(choice, ToolChoice) and is_relaxed(plan, turns[-1]):
        choice = choice.relaxed
    return replace(plan.request, items=tuple(items), tool_choice=choice, previous_response_id=previous_id)


def is_relaxed(plan: Plan, turn: Turn) -> bool:
    choice = plan.request.tool_choice
    forces = isinstance(choice, ToolChoice) and choice.forces
    return forces and not plan.force_every_round and any(round_.complete for round_ in turn.rounds)


def _said(round_: Round) -> Iterator[Item]:
    calls = iter(round_.calls)
    for item in round_.reply.items if round_.reply else ():
        yield _sendable(next(calls).call) if isinstance(item, Call) else item


def _sendable(call: Call) -> Call:
    """The API refuses its own history if a model invented an empty name or one with a dot in it."""
    name = re.sub(r"[^a-zA-Z0-9_-]", "_", call.name)[:128] or "unnamed"
    return call if name == call.name else replace(call, name=name)


def _result(record: CallRecord) -> Result:
    output = record.result
    if record.state == "running" or (record.maybe_ran and record.state != "done"):
        output = error_result("The run was stopped while this call was running. It may have had its effect.")
    elif record.state != "done":
        output = error_result("The run was stopped, so this call was not executed.")
    return Result(record.call.call_id, output, record.call.kind)


def with_unique_ids(calls: list[Call], earlier: Sequence[Item]) -> list[Call]:
    """Results are paired by id, so a missing or repeated one is replaced."""
    taken = {item.call_id for item in earlier if isinstance(item, Call)}
    item_ids = [item.extra.get("id") for item in earlier if isinstance(item, Call)]
    given = {call.call_id for call in calls}
    unique, counter = [], len(taken)
    for call in calls:
        call_id = call.call_id
        while not call_id or call_id in taken or (call_id != call.call_id and call_id in given):
            counter += 1
            call_id = f"call_{counter:04d}"
        taken.add(call_id)
        repeated = "id" in call.extra and call.extra["id"] in item_ids
        item_ids.append(call.extra.get("id"))
        unique.append(
            replace(
                call, call_id=call_id, extra=jsontext.without(call.extra, "id") if repeated else call.extra
            )
        )
    return unique
