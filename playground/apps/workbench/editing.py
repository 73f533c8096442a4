"""Save what a form says into a session's setup, unless another tab got there first."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from typing import Any

from django.core.exceptions import BadRequest
from django.http import QueryDict
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pydantic import ValidationError

from playground.apps.accounts.models import SignedIn
from playground.apps.runs.hub import hub
from playground.apps.runs.models import Session
from playground.apps.runs.state import locked, version_of
from playground.apps.web import typed
from playground.core import records
from playground.core.loop.setup import Setup


class Conflict(Exception):
    """The form was drawn from a version that another tab has since changed."""


def session_of(request: SignedIn, session_id: int) -> Session:
    return get_object_or_404(request.user.sessions, pk=session_id)


def fill(target: Any, post: QueryDict, prefix: str = "") -> None:
    """Set the text and yes/no fields that were posted."""
    for field in fields(target):
        name, current = prefix + field.name, getattr(target, field.name)
        if name in post and field.name not in ("key", "http_secret") and isinstance(current, str | bool):
            setattr(
                target,
                field.name,
                any(post.getlist(name)) if isinstance(current, bool) else typed(post, name),
            )


@contextmanager
def changing(request: SignedIn, session_id: int) -> Iterator[Session]:
    """Saves the session's setup as the block leaves it, and tells other tabs."""
    tab = request.POST.get("tab", "")[:32]
    with locked(session_id):
        session = session_of(request, session_id)
        yield session
        try:
            setup_json = records.dump(records.convert(asdict(session.setup), Setup))
        except ValidationError as error:
            raise BadRequest(error.errors()[0]["msg"]) from None
        if setup_json == session.setup_json:
            return
        session.setup_json, session.edited_by, session.updated_at = setup_json, tab, timezone.now()
        session.save(update_fields=["setup_json", "edited_by", "updated_at"])
    hub.notify(session.pk, {"setup": version_of(session.setup), "tab": tab})


@contextmanager
def unless_changed_elsewhere(request: SignedIn, session: Session, part: Any) -> Iterator[None]:
    """`part` is the setup or the tool that the form shows, and that the block fills from it."""
    before = version_of(part)
    yield
    post = request.POST
    # A tab's own saves may be ahead of the version it has heard of.
    current = post.get("base") == before or (session.edited_by and post.get("tab") == session.edited_by)
    if not current and not post.get("overwrite") and version_of(part) != before:
        raise Conflict
