"""Run a request body through the tool loop."""

import asyncio
from argparse import Namespace
from dataclasses import asdict, replace

from playground.commands.assemble import summary, why
from playground.commands.files import for_each, print_json, say
from playground.jsontext import Json
from playground.loop.connection import SIMULATOR_URL, Connection, environment_model, from_environment
from playground.loop.events import Ended, Received, RoundChanged, RoundStarted
from playground.loop.outbound import close_clients
from playground.loop.plan import Handler, Plan
from playground.loop.run import run_loop
from playground.loop.sources.base import Suggestion
from playground.loop.transcript import Ending, Round, Turn
from playground.phrases import InputError, _
from playground.schemas.importers.loose import parse_loose
from playground.simulator.server import MODEL, Simulator
from playground.simulator.state import MemoryStore
from playground.wire.conversation import ENDPOINT_NAMES, Origin, ToolDefinition
from playground.wire.reply import Part
from playground.wire.requests import endpoint_of, read_request


def main(options: Namespace) -> int:
    connection = from_environment() or Connection(SIMULATOR_URL, simulator=Simulator(MemoryStore()))

    def handle(name: str, text: str) -> int:
        body = parse_loose(text)
        origin = connection.origin(endpoint_of(body))
        request = read_request(body, origin)
        if not request.items:
            raise InputError(_("It is not a request body: it has no messages and no input."))
        model = request.model or (MODEL if connection.simulator else environment_model())
        handlers = {
            tool.name: Handler(Suggestion()) for tool in request.tools if isinstance(tool, ToolDefinition)
        }
        plan = Plan(replace(request, model=model), handlers, chained=bool(request.previous_response_id))
        turn = Turn(request.items)
        provider = "simulator" if connection.simulator else "environment"
        if not options.json:
            where = "the Simulator (rules, not a model)" if connection.simulator else model
            say(f"{ENDPOINT_NAMES[origin.endpoint]} on {where}")
        ending = asyncio.run(_drive(plan, connection, origin, turn, None if options.json else _Printer()))
        if options.json:
            rounds = [_round_summary(round_) for round_ in turn.rounds]
            heading = {"outcome": ending, "text": rounds[-1]["text"], "provider": provider, "model": model}
            print_json({**heading, "endpoint": origin.endpoint, "rounds": rounds})
        if ending != "complete":
            last = turn.rounds[-1]
            cause = " ".join(last.output_faults or []) or (last.reply and why(last.reply))
            say(
                f"fc-playground: {ending}. {cause or f'Still calling tools after {last.number} rounds.'}",
                error=True,
            )
        return 0 if ending == "complete" else 1

    return for_each(options.files, options.json, handle)


class _Printer:
    """Prints text as it arrives, and each call with its result."""

    def __init__(self) -> None:
        self._parts: list[Part] = []
        self._seen: dict[Part, int] = {}
        self._open_line = False

    def start(self, event: RoundStarted) -> None:
        self._parts = event.parts
        say(f"\nRound {event.round.number}{' (tool_choice relaxed to auto)' if event.round.relaxed else ''}")

    def catch_up(self) -> None:
        for part in self._parts:
            if part.kind in ("text", "refusal") and (new := part.pieces[self._seen.get(part, 0) :]):
                say("".join(new), end="")
                self._seen[part], self._open_line = len(part.pieces), True

    def changed(self, round_: Round) -> None:
        self.catch_up()
        if self._open_line:
            say("")
            self._open_line = False
        if all(record.state == "done" for record in round_.calls) and self._parts:
            self._parts = []
            for record in round_.calls:
                label = (
                    "suggested value, not a real result"
                    if record.answered_by == "suggested"
                    else record.answered_by
                )
                say(f"  {record.call.name}({record.call.arguments})\n    -> {record.result}  [{label}]")


async def _drive(
    plan: Plan, connection: Connection, origin: Origin, turn: Turn, printer: _Printer | None
) -> Ending:
    ending: Ending = "error"
    try:
        async for event in run_loop(plan, connection, origin, [turn]):
            match event:
                case Ended():
                    ending = event.ending
                case RoundStarted() if printer:
                    printer.start(event)
                case Received() if printer:
                    printer.catch_up()
                case RoundChanged() if printer:
                    printer.changed(event.round)
    finally:
        await close_clients()
    return ending


def _round_summary(round_: Round) -> Json:
    assert round_.reply is not None
    described = summary(round_.reply)
    for call, record in zip(described["calls"], round_.calls, strict=False):
        call.update(id=record.call.call_id, result=record.result, source=record.answered_by)
    usage = round_.reply.usage
    return {
        **described,
        "cause": why(round_.reply) or None,
        "usage": usage and asdict(usage),
        "cost": round_.cost,
    }
