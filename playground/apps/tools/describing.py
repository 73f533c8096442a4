"""Ask a model to write a tool from a sentence, or from code in any language."""

from contextlib import aclosing

from asgiref.sync import async_to_sync

from playground.apps.providers.choices import ProviderOption
from playground.core.loop.connection import Connection
from playground.core.loop.plan import Plan
from playground.core.loop.run import run_loop
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import Turn
from playground.core.phrases import InputError, _
from playground.core.wire.conversation import Message, Origin, Request

_INSTRUCTIONS = """\
You write one tool definition for OpenAI function calling, from the user's description or source code.
Answer with a single JSON object and nothing else, in this shape:
{"name": "snake_case_verb", "description": "What it does and when to use it.", "parameters": \
{"type": "object", "properties": {"example": {"type": "string", "description": "What it is."}}, \
"required": ["example"], "additionalProperties": false}}
Describe every property. Use an enum where the values are a fixed set. List every property in "required", \
and make an optional one nullable with a type such as ["string", "null"]. Every object has \
"additionalProperties": false. Write descriptions in the user's language."""


def describe(provider: ProviderOption, setup: Setup, wish: str) -> str:
    """The model's answer, for the paste box to read. Raises InputError with the cause."""
    if provider.is_simulator:
        raise InputError(
            _("This needs a model, and the Simulator is not one. Choose a provider in the session's setup.")
        )
    if not wish.strip():
        raise InputError(_("Say what the tool should do, or paste its code."))
    connection = provider.connect()
    store = False if setup.endpoint == "responses" else None
    plan = Plan(
        Request(model=setup.model.strip(), instructions=_INSTRUCTIONS, stream=True, store=store), round_cap=1
    )
    turn = Turn((Message("user", wish),))
    async_to_sync(_ask)(provider.fit(plan), connection, connection.origin(setup.endpoint), turn)
    reply = turn.rounds[-1].reply
    assert reply is not None
    if reply.cause:
        raise InputError(
            _(
                "%(cause)s %(said)s",
                cause=reply.cause,
                said=reply.error.message if reply.error else reply.refusal,
            )
        )
    return reply.text


async def _ask(plan: Plan, connection: Connection, origin: Origin, turn: Turn) -> None:
    async with aclosing(run_loop(plan, connection, origin, [turn])) as events:
        async for _event in events:
            pass
