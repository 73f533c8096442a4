"""The workbench page, and the saving of its setup."""

import secrets

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.runs import media
from playground.apps.runs.models import Session
from playground.apps.runs.state import Tree
from playground.apps.web import typed
from playground.apps.workbench.bench import Bench, run_id_in
from playground.apps.workbench.columns import ColumnList, fill_columns
from playground.apps.workbench.fixes import repaired_setup
from playground.apps.workbench.saving import changing, session_of, unless_changed_elsewhere
from playground.apps.workbench.setup_form import fill_setup
from playground.apps.workbench.wire import pane_for


@require_GET
def page(request: SignedIn, session_id: int) -> HttpResponse:
    """As with a link, the page's images and files have its address."""
    session = session_of(request, session_id)
    if "media" in request.GET:
        return media.response_with(media.find(session, request.GET))
    return _workbench(request, session)


@gzip_page
def _workbench(request: SignedIn, session: Session) -> HttpResponse:
    """With a hundred tools, the page is larger than all its scripts and styles."""
    return render(request, "workbench/page.html", page_context(request, session))


def page_context(request: SignedIn, session: Session) -> dict[str, object]:
    tree = Tree(session)
    path = [] if "new" in request.GET else tree.through(run_id_in(tree, request.GET.get("run")))
    bench = Bench(session, tree, path[-1] if path else None, session.message)
    pane = None if bench.is_long else pane_for(bench, request.GET)
    return {
        "bench": bench,
        "session": session,
        "tab": secrets.token_hex(8),
        "pane": pane,
        "listed": ColumnList(session, bench.providers, request.GET),
    }


@require_GET
def setup_pane(request: SignedIn, session_id: int) -> HttpResponse:
    """For a tab that hears of another tab's edit."""
    session = session_of(request, session_id)
    tree = Tree(session)
    return saved(request, Bench(session, tree, run_id_in(tree, request.GET.get("after")), session.message))


@require_POST
def save(request: SignedIn, session_id: int) -> HttpResponse:
    session = save_form(request, session_id)
    tree = Tree(session)
    after, message = run_id_in(tree, request.POST.get("after")), typed(request.POST, "message")
    if fix := request.POST.get("fix"):
        with changing(request, session_id) as session:
            if preview := Bench(session, tree, after, message).preview:
                session.setup = repaired_setup(preview, fix)
    return saved(request, Bench(session, tree, after, message))


def saved(request: SignedIn, bench: Bench, **more: object) -> HttpResponse:
    listed = ColumnList(bench.session, bench.providers, request.POST or request.GET)
    return render(
        request, "workbench/saved.html", {"bench": bench, "session": bench.session, "listed": listed, **more}
    )


def save_form(request: SignedIn, session_id: int) -> Session:
    post = request.POST
    with changing(request, session_id) as session:
        with unless_changed_elsewhere(request, session, session.setup):
            fill_setup(session.setup, post)
            fill_columns(session, post)
        # Only a tab in which it was typed saves the message.
        if post.get("message_typed"):
            session.message = typed(post, "message")
            session.save(update_fields=["message"])
    return session
