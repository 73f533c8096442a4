"""Make a session of a request, with its tools, settings and history."""

from typing import Any

from django.db import transaction

from playground.apps.accounts.models import User
from playground.apps.runs.models import Session, Status
from playground.apps.runs.state import title_from
from playground.apps.runs.storage.new_runs import NewRun, store_runs
from playground.apps.workbench.sessions import create_session
from playground.core.loop.importing import import_request
from playground.core.wire.conversation import Endpoint, Message


@transaction.atomic
def open_request(user: User, body: Any, endpoint: Endpoint) -> Session:
    imported = import_request(body, endpoint)
    asked = (item.text for item in imported.opening if isinstance(item, Message) and item.role == "user")
    session = create_session(user, imported.setup, imported.message, title_from(next(asked, "")))
    # A request may have no items at all, when the provider holds its prompt or its conversation.
    if imported.history or not imported.message:
        store_runs([NewRun(session.pk, session.setup, imported.history, Status.IMPORTED)])
    return session
