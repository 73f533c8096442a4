"""What a command can run: a session file or a request body, with nobody there to ask."""

from dataclasses import replace

from playground.cli.files import say
from playground.core.loop.addresses import Network
from playground.core.loop.blocks import awaits_reply, blocks_of
from playground.core.loop.connection import SIMULATOR_URL, Connection, environment_model, from_environment
from playground.core.loop.hidden_values import masks_in
from playground.core.loop.plan import Handler, Plan, SetupError, make_plan
from playground.core.loop.recorded import recorded_cases
from playground.core.loop.setup import Setup
from playground.core.loop.source_setups import (
    AskSetup,
    MockSetup,
    RemoteSetup,
)
from playground.core.loop.sources.base import Source, Suggestion
from playground.core.loop.sources.build import Access
from playground.core.loop.sources.mock import Mock
from playground.core.loop.transcript import Turn, opening_of
from playground.core.loop.variables import refilled, typed_message
from playground.core.phrases import InputError, _
from playground.core.schemas.importers.loose import parse_loose
from playground.core.session_file.reading import is_session_file, read_file
from playground.core.session_file.redaction import received
from playground.core.simulator.server import MODEL, Simulator
from playground.core.simulator.state import MemoryStore
from playground.core.wire.conversation import Origin
from playground.core.wire.namespaces import every_tool
from playground.core.wire.requests import endpoint_of, read_request, write_request
from playground.core.wire.spelling import spelling_of

Runnable = tuple[Plan, Origin, list[Turn]]


def simulator_connection() -> Connection:
    return Connection(SIMULATOR_URL, simulator=Simulator(MemoryStore()))


def default_connection() -> Connection:
    return from_environment() or simulator_connection()


def plan_of(setup: Setup) -> Plan:
    try:
        return make_plan(setup, Access(Network("private")))
    except SetupError as error:
        raise InputError(_("Its setup cannot run. %(cause)s", cause=str(error))) from None


def load_job(
    text: str, connection: Connection, message: str | None = None, allow_network: bool = False
) -> Runnable:
    """The last turn is the one to run."""
    if is_session_file(text):
        return _of_session(text, connection, message, allow_network)
    body = parse_loose(text)
    origin = connection.origin(endpoint_of(body))
    request = read_request(body, origin)
    if not request.items and not message:
        raise InputError(_("It is neither a session file nor a request body with messages or input."))
    spelling = spelling_of(body, write_request(request, origin).body, origin.endpoint)
    request = replace(request, model=request.model or default_model(connection), spelling=spelling)
    recorded = {
        name: Mock(MockSetup(cases=cases), None)
        for name, cases in recorded_cases(blocks_of(request.items)).items()
    }
    handlers = {name: _unattended(recorded.get(name)) for name in every_tool(request)}
    plan = Plan(request, handlers, chained=bool(request.previous_response_id))
    return plan, origin, [Turn(opening_of(message or "", request.items))]


def _unattended(source: Source | None) -> Handler:
    return Handler(source or Suggestion(), otherwise=Suggestion())


def default_model(connection: Connection) -> str:
    return MODEL if connection.simulator else environment_model()


def _of_session(text: str, connection: Connection, message: str | None, allow_network: bool) -> Runnable:
    """Sends the message that was being typed, or else a draft as it stands, or the last message again."""
    file = received(read_file(text))
    setup = file.setup
    if setup.model.strip() in ("", MODEL):
        setup.model = default_model(connection)
    for tool in setup.tools:
        tool.unreviewed = False
        if isinstance(tool.source, RemoteSetup) and not allow_network:
            tool.use(AskSetup)
    plan = plan_of(setup)
    handlers = {name: _unattended(handler.source) for name, handler in plan.handlers.items()}
    leads = [run for run in file.runs if run.beside is None]
    turns = [run.turn for run in file.leading_to(leads[-1].id if leads else None)]
    if (message := message or file.message).strip():
        turns.append(Turn((typed_message(message, setup.variables),)))
    elif leads and leads[-1].status == "draft":
        if not awaits_reply(turns):
            raise InputError(_("The session has no message. Give one with --message."))
        turns.append(Turn(()))
    elif turns:
        turns[-1] = Turn(refilled(turns[-1].opening, setup.variables))
    else:
        raise InputError(_("The session has no message. Give one with --message."))
    if masks_in(turns[:-1]):
        say(
            "fc-playground: Its conversation has [secret] where a value was hidden, and is sent so.",
            error=True,
        )
    return replace(plan, handlers=handlers), connection.origin(setup.endpoint), turns
