"""The tool loop. It goes on from the rounds so far, so starting, retrying and resuming are one thing."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing
from dataclasses import replace

from playground.core import jsontext
from playground.core.doctor.provider_facts import TOKEN_CAP_KEYS
from playground.core.doctor.reply import check_reply
from playground.core.jsontext import Json
from playground.core.loop.client_items import records_for
from playground.core.loop.connection import Connection
from playground.core.loop.events import Ended, Event, RoundChanged, RoundStarted
from playground.core.loop.exchange import STOPPED, exchange
from playground.core.loop.execution import assign, execute, waiting_positions
from playground.core.loop.history import CallIds, is_relaxed, next_request
from playground.core.loop.metering import Ticket, least_tokens
from playground.core.loop.plan import Plan
from playground.core.loop.prices import cost_of
from playground.core.loop.request_body import write_body
from playground.core.loop.transcript import Ending, Round, Turn
from playground.core.loop.verdicts import judge_call, judge_output
from playground.core.phrases import InputError, Phrase, _
from playground.core.wire.assemble import ReplyReader
from playground.core.wire.conversation import Item, Origin, Request, ToolDefinition
from playground.core.wire.reply import Part, Reply

_BROKEN_PROMISES = ("choice-ignored", "parallel-ignored", "strict-ignored")


async def run_loop(
    plan: Plan, connection: Connection, origin: Origin, turns: Sequence[Turn]
) -> AsyncGenerator[Event, None]:
    """Drive the last of `turns` to its end, adding rounds to it."""
    turn, directions = turns[-1], plan.directions
    while True:
        last = turn.rounds[-1] if turn.rounds else None
        if last and last.complete:
            async with aclosing(execute(last, plan)) as changes:
                async for change in changes:
                    yield change
            if ending := _ending_after(last, plan):
                yield Ended(ending)
                return

        if directions.play and directions.played is None:
            yield Ended("waiting")
            return

        request = next_request(plan, turns, origin)
        earlier = (
            next_request(replace(plan, chained=False), turns, origin).items if plan.chained else request.items
        )
        written = write_body(request, origin, connection.facts)
        round_ = Round(
            number=1 + sum(earlier.complete for earlier in turn.rounds),
            origin=origin,
            started_at=time.time(),
            relaxed=is_relaxed(plan, turn),
            left_out=written.left_out,
            fault=directions.fault,
            played=directions.played is not None,
        )
        turn.rounds.append(round_)
        body = jsontext.compact(written.body).encode()
        reader = ReplyReader(origin.provider)
        directed = replace(connection, headers={**connection.headers, **directions.headers})
        directions = directions.spent()
        yield RoundStarted(round_, body, reader.parts)
        try:
            ticket = await connection.meter.admit(written.body, len(body)) if connection.meter else None
            async with aclosing(exchange(directed, plan, round_, body, reader, ticket)) as chunks:
                async for chunk in chunks:
                    yield chunk
            await _wait_for_grammars(round_, request, earlier)
        except InputError as refusal:
            ticket, round_.sent, round_.reply = None, False, Reply("error", cause=refusal.message)
        finally:
            reply = round_.reply = round_.reply or Reply("truncated", cause=STOPPED)
            round_.stored = reply.stored and written.body.get("store") is not False
            _judge(round_, request, plan, earlier)
            round_.reply = replace(reply, echoed_tools=_new_echoes(round_, reply, request, turns))
            round_.ignored += _ignored_settings(round_, reply, written.body, plan)
        if ticket:
            await _settle(ticket, round_, reply, len(body), reader.parts)
        if reply.usage and connection.base_url.startswith("https:"):
            model = reply.model or request.model or ""
            round_.cost = await asyncio.to_thread(cost_of, reply.usage, model, connection.base_url)
        yield RoundChanged(round_)
        if reply.outcome != "complete":
            yield Ended(reply.outcome)
            return


async def _settle(ticket: Ticket, round_: Round, reply: Reply, size: int, parts: list[Part]) -> None:
    if reply.usage:
        await ticket.settle(reply.usage.input + reply.usage.output)
    elif not round_.sent or (round_.status or 0) >= 300:
        await ticket.settle(0)
    elif (output := least_tokens(parts)) > ticket.cap:
        await ticket.settle(size + output)


def _ignored_settings(round_: Round, reply: Reply, body: Json, plan: Plan) -> Iterator[Phrase]:
    if plan.chained and round_.complete and not round_.stored:
        yield _(
            "The provider does not say that it stored this reply, so the next request sends it again "
            "instead of its id."
        )
    for key in TOKEN_CAP_KEYS:
        # The cap is for each of n answers, and some providers leave reasoning out of it.
        cap, usage = body.get(key), reply.usage
        if type(cap) is int and usage and body.get("n", 1) == 1 and usage.output - usage.reasoning > cap > 0:
            yield _(
                "The reply has %(count)s tokens although %(key)s is %(cap)s.",
                count=usage.output,
                key=key,
                cap=cap,
            )


async def _wait_for_grammars(round_: Round, request: Request, earlier: Sequence[Item]) -> None:
    """Checking a custom tool's input can take seconds, so a thread does it first. Verdicts are remembered."""
    reply = round_.reply
    if reply and round_.complete and (calls := [call for call in reply.calls if call.kind == "custom"]):
        known = replace(request, items=(*earlier, *reply.items))
        # Nobody may see a complete round whose calls have not been judged.
        round_.reply = None
        try:
            await asyncio.to_thread(lambda: [judge_call(call, known) for call in calls])
            round_.reply = reply
        finally:
            round_.reply = round_.reply or replace(reply, outcome="truncated", cause=STOPPED)


def _new_echoes(round_: Round, reply: Reply, request: Request, turns: Sequence[Turn]) -> tuple[Json, ...]:
    """What the API made of the tools that left strict to it. Each reply repeats them all, so once will do."""
    if round_.number > 1 or not reply.echoed_tools:
        return ()
    omitted = [
        tool.full_name for tool in request.tools if isinstance(tool, ToolDefinition) and tool.strict is None
    ]
    replies = (each.reply for turn in turns[:-1] for each in turn.rounds if each.reply)
    said = {jsontext.as_string(tool.get("name")): tool for each in replies for tool in each.echoed_tools}
    return tuple(
        tool for tool in reply.echoed_tools if tool.get("name") in omitted and tool != said.get(tool["name"])
    )


def _judge(round_: Round, request: Request, plan: Plan, earlier: Sequence[Item]) -> None:
    if round_.reply is None:
        return
    # The cards and the output's own check already say the other things.
    round_.ignored = [
        found.message for found in check_reply(request, round_.reply) if found.rule in _BROKEN_PROMISES
    ]
    if not round_.complete:
        return
    # A provider that keeps the conversation knows a call only by the id it gave.
    calls = CallIds(() if plan.chained and round_.stored else request.items).claim(round_.reply.calls)
    # A search may have loaded a tool in this very reply, or in a part of a chain that is not sent again.
    known = replace(request, items=(*earlier, *round_.reply.items))
    round_.calls = [judge_call(call, known) for call in calls]
    for record in round_.calls:
        assign(record, plan)
    round_.calls += records_for(round_.reply)
    if not round_.calls:
        round_.output_faults = judge_output(round_.reply.text, request.output)


def _ending_after(round_: Round, plan: Plan) -> Ending | None:
    if not round_.calls:
        return "invalid" if round_.output_faults else "complete"
    if waiting_positions(round_):
        return "waiting"
    # A branch sends at least one request, however late it begins.
    return "capped" if round_.number >= plan.round_cap and not round_.copied else None
