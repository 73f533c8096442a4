"""The workbench page, and what its forms and buttons do."""

import json
import re
import secrets
from dataclasses import replace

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
from playground.runs.preparation import Preview, prepare
from playground.runs.state import Tree
from playground.starters import EXAMPLE_OUTPUT_SCHEMA
from playground.wire.conversation import other_endpoint
from playground.workbench.bench import Bench, run_id_in
from playground.workbench.editing import changing, fill, session_of, typed, unless_changed_elsewhere
from playground.workbench.wire import pane_for


@require_GET
def page(request: SignedIn, session_id: int) -> HttpResponse:
    session = session_of(request, session_id)
    tree = Tree(session)
    path = [] if "new" in request.GET else tree.through(run_id_in(tree, request.GET.get("run")))
    bench = Bench(session, tree, path[-1] if path else None, session.message)
    context = {"bench": bench, "session": session, "tab": secrets.token_hex(8)}
    return render(request, "workbench/page.html", context | {"pane": pane_for(bench, request.GET)})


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
    after, message = run_id_in(tree, request.POST.get("after")), typed(request.POST, "message")
    bench = Bench(session, tree, after, message)
    if fix := request.POST.get("fix"):
        with changing(request, session_id) as session:
            checks = Bench(session, tree, after, message).checks
            session.setup = next(
                (check.setup for check in checks if check.name == fix and check.setup), session.setup
            )
        bench = Bench(session, tree, after, message)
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
    preamble_json = ""
    if again := run_id_in(tree, post.get("again")):
        repeated = Run.objects.defer("setup_json").get(pk=again)
        after, message, preamble_json = repeated.parent_id, repeated.message, repeated.preamble_json
    if not message.strip() and not preamble_json:
        raise InputError(_("Write a message first."))
    if len(message) > limits.MESSAGE_CHARACTERS:
        raise InputError(
            _("A message can have at most %(limit)s characters.", limit=f"{limits.MESSAGE_CHARACTERS:,}")
        )
    bench = Bench(session, tree, after, message, repeated.preamble if again else ())
    if not bench.preview:
        return _saved(request, bench, blocked=True)
    previews = [bench.preview]
    if post.get("both") or again in tree.companions:
        other = replace(session.setup, endpoint=other_endpoint(session.setup.endpoint))
        previews.append(Preview(prepare(request.user, other), bench.preview.turns))
    if not post.get("anyway") and not all(accepted(preview.findings) for preview in previews):
        anyway = json.dumps({"anyway": 1, "again": again or "", "both": post.get("both", "")})
        errors = [found for found in previews[-1].findings if found.severity == "error"]
        other_errors = errors if accepted(bench.preview.findings) else []
        return _saved(request, bench, blocked=True, anyway=anyway, other_errors=other_errors)
    untitled = not session.title
    actions.start(
        session, [preview.prepared for preview in previews], bench.states, message, preamble_json, bool(again)
    )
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
