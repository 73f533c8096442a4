"""The form in which a person plays the model."""

from contextlib import suppress

from playground.apps.runs.models import Status
from playground.apps.runs.state import RunState
from playground.core import jsontext
from playground.core.loop.execution import waiting_positions
from playground.core.loop.plan import define
from playground.core.loop.setup import Setup
from playground.core.phrases import InputError
from playground.core.schemas.samples import sample

PLAYED_CALLS = 3


def awaits_reply(state: RunState) -> bool:
    rounds = state.turn.rounds
    return state.run.status == Status.WAITING and not (rounds and waiting_positions(rounds[-1]))


def examples(state: RunState) -> list[tuple[str, str]]:
    return examples_for(state.run.setup)


def examples_for(setup: Setup) -> list[tuple[str, str]]:
    """Each tool's name, with arguments that would fit it."""
    found = []
    for tool in setup.callable_tools:
        with suppress(InputError):
            schema = define(tool).parameters
            arguments = "" if tool.kind == "custom" else jsontext.compact(sample(schema or {}) or {})
            found.append((tool.full_name, arguments))
    return found
