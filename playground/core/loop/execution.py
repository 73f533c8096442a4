"""Give each call of a round its one result: from its source, or from a person."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass, field, replace

from playground.core import jsontext, limits
from playground.core.loop.client_items import DENIED, decided
from playground.core.loop.events import RoundChanged
from playground.core.loop.history import error_result
from playground.core.loop.plan import Handler, Plan
from playground.core.loop.sources.base import Source, ToolFailure, check_length
from playground.core.loop.sources.mock import Mock
from playground.core.loop.transcript import CallRecord, Round
from playground.core.loop.verdicts import arguments_of, judge_call
from playground.core.phrases import InputError, _
from playground.core.wire.content import ContentPart, with_files

logger = logging.getLogger(__name__)


def assign(record: CallRecord, plan: Plan) -> None:
    """Decide who answers a call that may be executed."""
    handler = plan.handlers.get(record.call.full_name, Handler())
    if record.state == "ready" and _source_for(record, plan) is None:
        record.state = "asking"
    elif record.state == "ready" and handler.confirm:
        record.state = "confirming"


def _source_for(record: CallRecord, plan: Plan) -> Source | None:
    handler = plan.handlers.get(record.call.full_name, Handler())
    mock = handler.source
    if (
        isinstance(mock, Mock)
        and mock.is_partial
        and mock.result_for(arguments_of(record.call, record.edited_arguments)) is None
    ):
        return handler.otherwise
    return handler.source


async def execute(round_: Round, plan: Plan) -> AsyncGenerator[RoundChanged, None]:
    """Run every call that is ready, all at once."""
    ready: list[tuple[CallRecord, Source]] = []
    for record in round_.calls:
        source = _source_for(record, plan) if record.state in ("ready", "running") else None
        if source and record.state == "running" and source.has_effects:
            record.state, record.maybe_ran = "confirming", True
            yield RoundChanged(round_)
        elif source and record.state in ("ready", "running"):
            record.state = "running"
            ready.append((record, source))
        elif record.state in ("ready", "running"):
            # Its tool has been set to "ask me" since.
            record.state = "asking"
            yield RoundChanged(round_)
    if not ready:
        return
    effects = any(source.has_effects for _record, source in ready)
    yield RoundChanged(round_, store_first=effects)
    tasks = {asyncio.create_task(answer(record, source, round_.started_at)) for record, source in ready}
    try:
        while tasks:
            _done, tasks = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            yield RoundChanged(round_, store_first=effects or not tasks)
    finally:
        for task in tasks:
            task.cancel()


async def answer(record: CallRecord, source: Source, round_began: float) -> None:
    record.started_ms = (time.time() - round_began) * 1000
    began = time.monotonic()
    try:
        result = await source.answer(arguments_of(record.call, record.edited_arguments))
        check_length(result)
        record.finish(result, source.kind)
    except ToolFailure as failure:
        record.finish(error_result(str(failure)), source.kind, failed=True)
    except Exception:
        logger.exception("The %s source of a tool failed", source.kind)
        record.finish(error_result("The tool failed unexpectedly."), source.kind, failed=True)
    record.ms = (time.monotonic() - began) * 1000


@dataclass(frozen=True)
class Decision:
    """A person's word on a waiting call: its result, or the arguments to run it with."""

    text: str
    denied: bool = False
    # The version of the result source that the person saw, if known.
    shown_source: str = ""
    # For an item that awaits the client: its verdict and its blanks.
    typed: Mapping[str, str] = field(default_factory=dict)
    # They follow a result.
    files: tuple[ContentPart, ...] = ()


def decide(round_: Round, decisions: dict[int, Decision], plan: Plan) -> None:
    """Apply decisions by the position of their calls. Raises InputError, having changed nothing."""
    for decision in decisions.values():
        if sum(map(len, (decision.text, *decision.typed.values()))) > limits.RESULT_CHARACTERS:
            raise InputError(
                _("A result can have at most %(limit)s characters.", limit=f"{limits.RESULT_CHARACTERS:,}")
            )
    waiting = [
        (round_.calls[index], _as_result(round_.calls[index], decisions[index]))
        for index in waiting_positions(round_)
        if index in decisions
    ]
    for record, decision in waiting:
        if record.state == "confirming" and not decision.denied:
            verdict = judge_call(
                replace(record.call, arguments=decision.text), replace(plan.request, tool_choice=None)
            )
            if verdict.rejection:
                faults = " ".join(verdict.faults)
                raise InputError(
                    _(
                        "%(name)s: %(cause)s %(faults)s",
                        name=record.call.full_name,
                        cause=verdict.rejection,
                        faults=faults,
                    )
                )
    for record, decision in waiting:
        if record.item and decision.denied:
            record.finish(decision.text, "denied", failed=True)
        elif record.state == "asking":
            record.finish(with_files(decision.text, decision.files), "person")
        elif decision.denied:
            earlier = (
                " An earlier attempt was interrupted, and may have had its effect."
                if record.maybe_ran
                else ""
            )
            record.edited_arguments = record.edited_arguments if record.maybe_ran else None
            record.finish(error_result(f"{DENIED}{earlier}"), "denied", failed=True)
        else:
            # Compared as text, because to Python true is 1.
            edited, given = (
                jsontext.compact(arguments_of(record.call, text)) for text in (decision.text, None)
            )
            record.state, record.edited_arguments = "ready", decision.text if edited != given else None


def _as_result(record: CallRecord, decision: Decision) -> Decision:
    if record.item is None:
        return decision
    answer, denied = decided(record.item, decision.typed, decision.files)
    return Decision(jsontext.compact(answer), denied)


def waiting_positions(round_: Round) -> list[int]:
    return [index for index, record in enumerate(round_.calls) if record.state in ("asking", "confirming")]
