"""Run a session file or a request body through the tool loop."""

import asyncio
from argparse import Namespace
from dataclasses import asdict

from playground.cli.assemble import summary, why
from playground.cli.files import for_each, print_json, say
from playground.cli.runnable import default_connection, load_job
from playground.core.jsontext import Json, present
from playground.core.loop.connection import Connection
from playground.core.loop.events import Ended, Received, RoundChanged, RoundStarted
from playground.core.loop.outbound import close_clients
from playground.core.loop.plan import Plan
from playground.core.loop.run import run_loop
from playground.core.loop.transcript import Ending, Round, Turn, split_message
from playground.core.loop.variables import unfilled_names
from playground.core.phrases import InputError, _
from playground.core.secrets.signs import MASK
from playground.core.session_file.reading import is_session_file
from playground.core.wire.conversation import ENDPOINT_NAMES, Opaque, Origin
from playground.core.wire.item_types import asked_in
from playground.core.wire.reply import Part


def main(options: Namespace) -> int:
    connection = default_connection()

    def handle(name: str, text: str) -> int:
        plan, origin, turns = load_job(text, connection, options.message, options.allow_network)
        model, turn = plan.request.model, turns[-1]
        if not options.message and is_session_file(text) and MASK in split_message(turn.opening)[0]:
            raise InputError(
                _("Its message has [secret] in place of a hidden value. Give your own with --message.")
            )
        if unfilled := ", ".join(dict.fromkeys([*plan.unfilled, *unfilled_names(turn.opening)])):
            say(
                f"fc-playground: These variables have no value, and are sent as typed: {unfilled}.",
                error=True,
            )
        provider = "simulator" if connection.simulator else "environment"
        if not options.json:
            where = "the Simulator (rules, not a model)" if connection.simulator else model
            say(f"{ENDPOINT_NAMES[origin.endpoint]} on {where}")
        ending = asyncio.run(_drive(plan, connection, origin, turns, None if options.json else _Printer()))
        if options.json:
            rounds = [_round_summary(round_) for round_ in turn.rounds]
            heading = {"outcome": ending, "text": rounds[-1]["text"], "provider": provider, "model": model}
            print_json({**heading, "endpoint": origin.endpoint, "rounds": rounds})
        if ending != "complete":
            last = turn.rounds[-1]
            cause = " ".join(last.output_faults or []) or (last.reply and why(last.reply))
            if ending == "waiting":
                asked = ", ".join(record.call.full_name for record in last.calls if record.state != "done")
                cause = f"A person must answer {asked}. Only the workbench can ask you."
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
        if round_.reply and all(record.state == "done" for record in round_.tool_calls) and self._parts:
            self._parts = []
            for item in _other_items(round_):
                say(f"  {item['type']} {asked_in(item)[:2000]}".rstrip())
            for record in round_.tool_calls:
                label = (
                    "suggested value, not a real result"
                    if record.answered_by == "suggested"
                    else record.answered_by
                )
                call = record.call
                say(f"  {call.full_name}({call.arguments})\n    -> {record.shown_result}  [{label}]")


async def _drive(
    plan: Plan, connection: Connection, origin: Origin, turns: list[Turn], printer: _Printer | None
) -> Ending:
    ending: Ending = "error"
    try:
        async for event in run_loop(plan, connection, origin, turns):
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


def _other_items(round_: Round) -> list[Json]:
    items = round_.reply.items if round_.reply else ()
    return [item.extra for item in items if isinstance(item, Opaque) and item.label != "reasoning"]


def _round_summary(round_: Round) -> Json:
    assert round_.reply is not None
    described = summary(round_.reply)
    for call, record in zip(described["calls"], round_.calls, strict=False):
        call.update(id=record.call.call_id, result=record.shown_result, source=record.answered_by)
    usage = round_.reply.usage
    return {
        **described,
        "cause": why(round_.reply) or None,
        "usage": usage and asdict(usage),
        "cost": round_.cost,
        **present(waiting_for=[record.item for record in round_.calls if record.item] or None),
    }
