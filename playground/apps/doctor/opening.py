"""Make a session of a request, with its tools, settings and history."""

from contextlib import suppress
from typing import Any

from django.db import transaction

from playground.apps.accounts.models import User
from playground.apps.runs.models import Session, Status
from playground.apps.runs.state import title_from
from playground.apps.runs.storing import NewRun, store_runs
from playground.apps.workbench.sessions import create_session
from playground.core import limits
from playground.core.doctor.convert import MIX_UPS
from playground.core.doctor.request import check_request, repair_with
from playground.core.findings import Finding
from playground.core.loop.from_request import setup_from
from playground.core.loop.transcript import split_message
from playground.core.phrases import InputError, _
from playground.core.wire.chat.legacy import modernised
from playground.core.wire.conversation import Endpoint, Message, Origin, Request
from playground.core.wire.requests import read_request

# These repairs respell a value. They lose nothing either, but wait until a request cannot be read without.
_RESPELLINGS = frozenset({"wrong-type", "missing-key", "invalid-value"})
# Moving one of these drops its members that the endpoint lacks.
_MOVED_IN_PART = ("/reasoning", "/text")


def _read(body: Any, endpoint: Endpoint) -> Request:
    """Mixed shapes are put right. Other faults stay, so that the API's refusal can be reproduced."""

    def errors(document: Any, rules: frozenset[str]) -> list[Finding]:
        found = check_request(document, endpoint)
        return [f for f in found if f.severity == "error" and f.rule in rules and f.at not in _MOVED_IN_PART]

    def read_with(rules: frozenset[str]) -> Request:
        repaired = repair_with(lambda document: errors(document, rules), body)
        if endpoint == "chat" and isinstance(repaired, dict):
            repaired = modernised(repaired)
        # A setup can only choose among its own tools.
        if faults := errors(repaired, frozenset({"unknown-choice", "choice-kind"})):
            raise InputError(faults[0].message)
        return read_request(repaired, Origin(endpoint))

    with suppress(InputError):
        return read_with(MIX_UPS)
    try:
        return read_with(MIX_UPS | _RESPELLINGS)
    except InputError as error:
        raise InputError(
            _("The request cannot be opened as it is. %(cause)s Repair that first.", cause=error.message)
        ) from None


@transaction.atomic
def open_request(user: User, body: Any, endpoint: Endpoint) -> Session:
    request = _read(body, endpoint)
    if len(request.tools) > limits.MOST_TOOLS:
        raise InputError(_("A session can have at most %(limit)s tools.", limit=limits.MOST_TOOLS))
    message, history = split_message(request.items)
    asked = (item.text for item in request.items if isinstance(item, Message) and item.role == "user")
    session = create_session(user, setup_from(request, endpoint), message, title_from(next(asked, "")))
    if history:
        store_runs([NewRun(session.pk, session.setup, history, Status.IMPORTED)])
    return session
