"""The workbench page, and what its forms and buttons do."""

import re
import secrets

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_POST

from playground import limits
from playground.accounts.models import SignedIn
from playground.findings import accepted
from playground.loop.execution import Decision
from playground.loop.setup import Setup
from playground.phrases import InputError, _
from playground.runs import actions
from playground.runs.models import Run, Session
from playground.runs.state import Tree
from playground.workbench.bench import Bench, run_id_in
from playground.workbench.editing import changing, fill, session_of, typed, unless_changed_elsewhere
from playground.workbench.starters import EXAMPLE_OUTPUT_SCHEMA
from playground.workbench.wire import wire_context


@require_GET
def page(request: SignedIn, session_id: int) -> HttpResponse:
    session = session_of(request, session_id)
    tree = Tree(session)
    path = [] if "new" in request.GET else tree.through(run_id_in(tree, request.GET.get("run")))
    bench = Bench(session, tree, path[-1] if path else None, session.message)
    context = {"bench": bench, "session": session, "tab": secrets.token_hex(8)}
    return render(request, "workbench/page.html", context | wire_context(bench, request.GET))


@require_GET
def setup_pane(request: SignedIn, session_id: int) -> HttpResponse:
    """For a tab that hears of another tab's edit."""
    session = session_of(request, session_id)
    tree = Tree(session)
    return _saved(request, Bench(session, tree, run_id_in(tree, request.GET.get("after")), session.message))


@require_POST
def save(request: SignedIn, session_id: int) -> HttpResponse:
    session = _save(request, session_id)
    tree = Tree(session)
    bench = Bench(session, tree, run_id_in(tree, request.POST.get("after")), typed(request.POST, "message"))
    return _saved(request, bench)


def _saved(request: SignedIn, bench: Bench, **more: object) -> HttpResponse:
    return render(request, "workbench/saved.html", {"bench": bench, "session": bench.session, **more})


def _save(request: SignedIn, session_id: int) -> Session:
    post = request.POST
    with changing(request, session_id) as session:
        with unless_changed_elsewhere(request, session, session.setup):
            _fill_setup(session.setup, request)
        # Only a tab in which it was typed saves the message.
        if post.get("message_typed"):
            session.message = typed(post, "message")
            session.save(update_fields=["message"])
    return session


def _fill_setup(setup: Setup, request: SignedIn) -> None:
    post = request.POST
    fill(setup, post)
    if "allowed" in post:
        setup.allowed = [key for key in post.getlist("allowed") if key]
    for tool in setup.tools:
        fill(tool, post, f"{tool.key}.")
        if strict := post.get("strict_for_all"):
            tool.strict = strict  # type: ignore[assignment]
    if post.get("parallel_off"):
        setup.parallel = "off"
    if setup.output == "json_schema" and "output_schema" not in post and not setup.output_schema:
        setup.output_schema = EXAMPLE_OUTPUT_SCHEMA
    if setup.choice == "named" and not setup.forced:
        setup.forced = next((tool.key for tool in setup.tools if tool.enabled), "")


@require_POST
def run(request: SignedIn, session_id: int) -> HttpResponse:
    """Saves the form first, so what runs is what is on the screen."""
    post = request.POST
    session = _save(request, session_id)
    tree = Tree(session)
    after, message = run_id_in(tree, post.get("after")), typed(post, "message")
    if again := run_id_in(tree, post.get("again")):
        after, message = tree.parents[again], Run.objects.values_list("message", flat=True).get(pk=again)
    if not message.strip():
        raise InputError(_("Write a message first."))
    if len(message) > limits.MESSAGE_CHARACTERS:
        raise InputError(
            _("A message can have at most %(limit)s characters.", limit=f"{limits.MESSAGE_CHARACTERS:,}")
        )
    bench = Bench(session, tree, after, message)
    if not bench.preview or not (post.get("anyway") or accepted(bench.preview.findings)):
        return _saved(request, bench, blocked=True, again=again)
    untitled = not session.title
    actions.start(session, bench.preview.prepared, bench.states, message, again=bool(again))
    if not again and session.message == message:
        Session.objects.filter(pk=session.pk).update(message="")
    context = {"bench": bench, "session": session, "named": untitled}
    response = render(request, "workbench/started.html", context)
    response["HX-Replace-Url"] = session.get_absolute_url()
    return response


@require_POST
def stop(request: SignedIn, session_id: int) -> HttpResponse:
    actions.stop(session_of(request, session_id))
    return HttpResponse(status=204)


def _run_of(request: SignedIn, run_id: int) -> Run:
    return get_object_or_404(Run, pk=run_id, session__owner=request.user)


@require_POST
def retry(request: SignedIn, run_id: int) -> HttpResponse:
    actions.retry(_run_of(request, run_id))
    return HttpResponse(status=204)


@require_POST
def answer(request: SignedIn, run_id: int, position: int) -> HttpResponse:
    post = request.POST
    slots = [name.removeprefix("slot-") for name in post if re.fullmatch(r"slot-[0-9]{1,4}", name)]
    decisions = {
        int(slot): Decision(typed(post, f"slot-{slot}"), post.get(f"verdict-{slot}") == "deny")
        for slot in slots
    }
    actions.answer(_run_of(request, run_id), position, decisions)
    return HttpResponse(status=204)
