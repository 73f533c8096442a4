"""Write the next request from the turns so far. However a turn ended, the request is valid."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from playground.core import jsontext
from playground.core.loop.client_items import NOT_ANSWERED, answers_in
from playground.core.loop.plan import Plan
from playground.core.loop.transcript import CallRecord, Turn
from playground.core.wire.assembler import json_state
from playground.core.wire.content import Content, TextPart
from playground.core.wire.conversation import Call, Item, Message, Origin, Request, Result, ToolChoice
from playground.core.wire.reply import Reply


def error_result(message: str) -> str:
    return jsontext.compact({"error": message})


def next_request(plan: Plan, turns: Sequence[Turn], origin: Origin) -> Request:
    items: list[Item] = []
    previous_id, ids = plan.request.previous_response_id, CallIds()
    for turn in turns:
        items += turn.opening
        ids.note(turn.opening)
        for round_ in turn.rounds:
            if round_.reply and round_.complete:
                calls = [record.call for record in round_.tool_calls]
                if plan.chained and round_.stored and round_.origin == origin and round_.reply.response_id:
                    items, previous_id, ids = [], round_.reply.response_id, CallIds(calls)
                else:
                    # In a chain, each round may have used the same ids. Now they meet in one request.
                    calls = ids.claim(calls)
                    items += _said(round_.reply, calls)
                items += map(result_of, round_.tool_calls, calls)
                items += answers_in(round_)
        if turn is not turns[-1] and (said := broken_off(turn)):
            items.append(said)
    choice = plan.request.tool_choice
    if isinstance(choice, ToolChoice) and is_relaxed(plan, turns[-1]):
        choice = choice.relaxed
    return replace(plan.request, items=tuple(items), tool_choice=choice, previous_response_id=previous_id)


def broken_off(turn: Turn) -> Message | None:
    """What a turn said before it broke off is context for "go on". Its calls never ran."""
    last = turn.rounds[-1] if turn.rounds else None
    said = (
        (last.reply.text + last.reply.refusal).rstrip() if last and last.reply and not last.complete else ""
    )
    return Message("assistant", said) if said else None


def is_relaxed(plan: Plan, turn: Turn) -> bool:
    choice = plan.request.tool_choice
    forces = isinstance(choice, ToolChoice) and choice.forces
    return forces and not plan.force_every_round and any(round_.complete for round_ in turn.rounds)


def _said(reply: Reply, calls: list[Call]) -> Iterator[Item]:
    remaining = iter(calls)
    for item in reply.items:
        yield _sendable(next(remaining)) if isinstance(item, Call) else item


def _sendable(call: Call) -> Call:
    """The API refuses its own history if a model invented an empty name or one with a dot in it."""
    name = re.sub(r"[^a-zA-Z0-9_-]", "_", call.name)[:128] or "unnamed"
    return call if name == call.name else replace(call, name=name)


def result_of(record: CallRecord, call: Call) -> Result:
    output = record.result
    if record.state == "running" or (record.maybe_ran and record.state != "done"):
        output = error_result("The run was stopped while this call was running. It may have had its effect.")
    elif record.state != "done":
        output = error_result(NOT_ANSWERED)
    if record.edited_arguments is not None and (record.state in ("running", "done") or record.maybe_ran):
        output = _with_edit(output, record.edited_arguments)
    return Result(call.call_id, output, call.kind)


def _with_edit(output: Content, arguments: str) -> Content:
    """The call itself cannot be corrected: the provider may have stored or signed it."""
    note = "The user changed this call before approving it. It ran with these arguments, not with yours."
    told = f'"note":"{note}","arguments":{_as_json(arguments)}'
    if isinstance(output, str):
        return f'{{{told},"result":{_as_json(output)}}}'
    return (TextPart(f"{{{told}}}"), *output)


def _as_json(text: str) -> str:
    """JSON stays as it is written, since parsing it would round its numbers."""
    return text if json_state(text) == "whole" else jsontext.compact(text)


class CallIds:
    """Results are paired by id, so a missing or repeated one is replaced."""

    def __init__(self, earlier: Iterable[Item] = ()) -> None:
        self._taken: set[str] = set()
        self._item_ids: set[str] = set()
        self.note(earlier)

    def note(self, items: Iterable[Item]) -> None:
        for item in items:
            if isinstance(item, Call | Result):
                self._taken.add(item.call_id)
                self._item_ids.add(str(item.extra.get("id")))

    def claim(self, calls: list[Call]) -> list[Call]:
        given = {call.call_id for call in calls}
        unique, counter = [], len(self._taken)
        for call in calls:
            call_id = call.call_id
            while not call_id or call_id in self._taken or (call_id != call.call_id and call_id in given):
                counter += 1
                call_id = f"call_{counter:04d}"
            if "id" in call.extra and str(call.extra["id"]) in self._item_ids:
                call = replace(call, extra=jsontext.without(call.extra, "id"))
            unique.append(call if call_id == call.call_id else replace(call, call_id=call_id))
            self.note(unique[-1:])
        return unique
