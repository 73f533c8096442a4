"""Take someone's request apart into a setup, a history and a message, which Run puts together as it was."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from playground.core import jsontext, limits
from playground.core.doctor.convert import MIX_UPS
from playground.core.doctor.provider_facts import OPENAI
from playground.core.doctor.request import check_request, repair_with
from playground.core.findings import Finding
from playground.core.jsontext import Json
from playground.core.loop.blocks import blocks_of
from playground.core.loop.from_request import setup_from
from playground.core.loop.plan import SetupError, make_plan
from playground.core.loop.recorded import with_recorded_results
from playground.core.loop.request_body import write_body
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import opening_of, split_message
from playground.core.loop.variables import names_in
from playground.core.phrases import InputError, _
from playground.core.text import storable
from playground.core.wire.chat.legacy import modernised
from playground.core.wire.conversation import Endpoint, Item, Message, Origin, Request
from playground.core.wire.requests import read_request
from playground.core.wire.spelling import spelling_of

# These repairs respell a value. They lose nothing either, but wait until a request cannot be read without.
_RESPELLINGS = frozenset({"wrong-type", "missing-key", "invalid-value"})
# Moving one of these drops its members that the endpoint lacks.
_MOVED_IN_PART = ("/reasoning", "/text")


@dataclass(frozen=True)
class Imported:
    setup: Setup
    history: tuple[Item, ...]
    # The last message, if it is the user's and a text box can hold it.
    message: str

    @property
    def opening(self) -> tuple[Item, ...]:
        return opening_of(self.message, self.history) if self.message else self.history


def import_request(body: Any, endpoint: Endpoint) -> Imported:
    """Raises InputError."""
    body, request = _read(body, endpoint)
    if len(request.tools) > limits.MOST_TOOLS:
        raise InputError(_("A session can have at most %(limit)s tools.", limit=limits.MOST_TOOLS))
    if endpoint == "chat" and request.instructions and not request.instructions.strip():
        # Blank instructions are not sent.
        request = replace(
            request, instructions=None, items=(Message("system", request.instructions), *request.items)
        )
    setup = setup_from(request, endpoint)
    if endpoint == "chat" and setup.stream and not body.get("stream_options"):
        extra = jsontext.parse_exact(setup.extra_body or "{}")
        setup.extra_body = jsontext.pretty(extra | {"stream_options": None})
    # A setup that cannot run is still opened, and says why.
    with suppress(SetupError):
        ours = make_plan(replace(setup, model=setup.model.strip() or "-")).request
        written = write_body(replace(ours, items=request.items), Origin(endpoint), OPENAI)
        setup.spelling = spelling_of(body, written.body, endpoint)
    message, history = split_message(request.items)
    # In the message box, a name in braces would be a variable.
    if not message.strip() or "\r" in message or storable(message) != message or names_in(message):
        message, history = "", request.items
    return Imported(with_recorded_results(setup, blocks_of(history)), history, message)


def _read(body: Any, endpoint: Endpoint) -> tuple[Json, Request]:
    """Mixed shapes are put right. Other faults stay, so that the API's refusal can be reproduced."""

    def errors(document: Any, rules: frozenset[str]) -> list[Finding]:
        found = check_request(document, endpoint)
        return [f for f in found if f.severity == "error" and f.rule in rules and f.at not in _MOVED_IN_PART]

    def read_with(rules: frozenset[str]) -> tuple[Json, Request]:
        repaired = repair_with(lambda document: errors(document, rules), body)
        if endpoint == "chat" and isinstance(repaired, dict):
            repaired = modernised(repaired)
        # A setup can only choose among its own tools.
        if faults := errors(repaired, frozenset({"unknown-choice", "choice-kind"})):
            raise InputError(faults[0].message)
        return repaired, read_request(repaired, Origin(endpoint))

    with suppress(InputError):
        return read_with(MIX_UPS)
    try:
        return read_with(MIX_UPS | _RESPELLINGS)
    except InputError as error:
        raise InputError(
            _("The request cannot be opened as it is. %(cause)s Repair that first.", cause=error.message)
        ) from None
