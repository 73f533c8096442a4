"""Make a session of a request, with its tools, settings and history."""

from typing import Any

from django.db import transaction

from playground import limits, records
from playground.accounts.models import User
from playground.loop.adoption import setup_from
from playground.phrases import InputError, _
from playground.runs.models import PREAMBLE, Session, Status
from playground.runs.searching import index_of
from playground.runs.state import title_from
from playground.wire.chat.legacy import modernised
from playground.wire.conversation import Endpoint, Message, Origin
from playground.wire.requests import read_request
from playground.workbench.sessions import create_session


@transaction.atomic
def open_request(user: User, body: Any, endpoint: Endpoint) -> Session:
    request = read_request(modernised(body) if endpoint == "chat" else body, Origin(endpoint))
    if len(request.tools) > limits.MOST_TOOLS:
        raise InputError(_("A session can have at most %(limit)s tools.", limit=limits.MOST_TOOLS))
    history, message = request.items, ""
    last = history[-1] if history else None
    if isinstance(last, Message) and last.role == "user" and isinstance(last.content, str) and not last.extra:
        history, message = history[:-1], last.content
    asked = (item.text for item in request.items if isinstance(item, Message) and item.role == "user")
    session = create_session(user, setup_from(request, endpoint), message, title_from(next(asked, "")))
    if history:
        run = session.runs.create(
            setup_json=session.setup_json,
            preamble_json=records.dump(history, PREAMBLE),
            model=session.setup.model[:200],
            endpoint=endpoint,
            status=Status.IMPORTED,
        )
        index_of(run, []).save()
    return session
