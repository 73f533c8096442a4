"""Save what a form says into a session's setup, unless another tab got there first."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.http import QueryDict
from django.shortcuts import get_object_or_404
from django.utils import timezone

from playground.apps.accounts.models import SignedIn
from playground.apps.runs.approvals import follow_tools
from playground.apps.runs.hub import hub
from playground.apps.runs.models import Run, Session
from playground.apps.runs.state import locked, version_of
from playground.apps.web import typed
from playground.core import records
from playground.core.loop.hidden_values import forget_filled


class EditConflict(Exception):
    """The form was drawn from a version that another tab has since changed."""


def session_of(request: SignedIn, session_id: int) -> Session:
    return get_object_or_404(request.user.sessions, pk=session_id)


def run_of(request: SignedIn, run_id: int) -> Run:
    return get_object_or_404(Run.visible_to(request.user), pk=run_id)


def tab_in(post: QueryDict) -> str:
    """The name of the tab that posted a form, as it can be stored."""
    return typed(post, "tab")[:32]


@contextmanager
def changing(request: SignedIn, session_id: int) -> Iterator[Session]:
    """Saves the session's setup as the block leaves it, and tells other tabs."""
    tab = tab_in(request.POST)
    with locked(session_id):
        session = session_of(request, session_id)
        before = session.setup_json or records.dump(session.setup)
        yield session
        forget_filled(session.setup)
        setup_json = records.dump(session.setup)
        if setup_json == before:
            return
        session.setup_json, session.edited_by, session.updated_at = setup_json, tab, timezone.now()
        session.save(update_fields=["setup_json", "edited_by", "updated_at"])
    hub.notify(session.pk, {"setup": version_of(session.setup), "tab": tab})
    follow_tools(session)


@contextmanager
def unless_changed_elsewhere(request: SignedIn, session: Session, part: Any) -> Iterator[None]:
    """`part` is the setup or the tool that the form shows, and that the block fills from it."""
    before = version_of(part)
    yield
    post = request.POST
    # A tab's own saves may be ahead of the version it has heard of.
    current = post.get("base") == before or (session.edited_by and tab_in(post) == session.edited_by)
    if not current and not post.get("overwrite") and version_of(part) != before:
        raise EditConflict
