"""Make a trial of a session: an empty one, or with a run as a case or the columns as variants."""

from dataclasses import replace

from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.runs.models import Run, Session, Status
from playground.apps.runs.rewriting import Conversation
from playground.apps.runs.state import Tree
from playground.apps.runs.storage.limit import check_storage
from playground.apps.trials.drafting import editing
from playground.apps.trials.models import Stage, Trial
from playground.apps.web import go_to, whole_number
from playground.apps.workbench.block_form import target_in
from playground.apps.workbench.saving import run_of, session_of
from playground.apps.workbench.views import save_form
from playground.core import records
from playground.core.loop.columns import column_setup
from playground.core.loop.history import next_request
from playground.core.loop.offered import offered_by
from playground.core.loop.plan import Plan
from playground.core.loop.variants import (
    variant_from,
)
from playground.core.phrases import InputError, _
from playground.core.trials.cases import Case, case_at, case_like
from playground.core.trials.grading import trouble_in
from playground.core.wire.conversation import Origin, Request


def _new_draft(session: Session) -> Trial:
    check_storage(session.owner)
    title = session.title or gettext("Untitled trial")
    return Trial.objects.create(
        owner=session.owner, session=session, title=title, setup_json=records.dump(session.setup)
    )


@require_POST
def create(request: SignedIn) -> HttpResponse:
    return redirect(_new_draft(session_of(request, whole_number(request.POST.get("session")))))


@require_POST
def case_of_run(request: SignedIn, run_id: int) -> HttpResponse:
    """Goes into the session's latest draft, so that several runs can be collected into one trial."""
    run = run_of(request, run_id)
    save_form(request, run.session_id)
    is_block = "position" in request.POST or "block" in request.POST
    case = _case_of_block(run, request.POST) if is_block else _case_of_run(run)
    with editing(request, _draft_of(run.session).pk) as trial:
        if case not in trial.cases:
            trial.cases.append(case)
    return go_to(trial.get_absolute_url())


@require_POST
def variants_of_columns(request: SignedIn, session_id: int) -> HttpResponse:
    """Into the same draft as the cases that are made of the session's runs."""
    session = save_form(request, session_id)
    for key in session.setup.columns:
        column_setup(session.setup, key)
    variants = [
        variant_from({"name": each.name, **each.changes})
        for each in session.setup.columns.values()
        if each.changes
    ]
    if not variants:
        raise InputError(_("No column differs from the setup yet."))
    with editing(request, _draft_of(session).pk) as trial:
        for variant in variants:
            if all(variant.changes != other.changes for other in trial.variants):
                trial.variants.append(variant)
    return go_to(trial.get_absolute_url())


def _draft_of(session: Session) -> Trial:
    drafts = Trial.objects.filter(owner=session.owner, session=session, status=Stage.DRAFT)
    return drafts.order_by("pk").last() or _new_draft(session)


def _case_of_block(run: Run, post: QueryDict) -> Case:
    values = post.copy()
    values["again"] = str(run.pk)
    target = target_in(run.session, values)
    return case_at(target.conversation.blocks, target.index or 0, offered_by(run.session.setup))


def _case_of_run(run: Run) -> Case:
    if run.status == Status.IMPORTED:
        blocks = Conversation(run.session, Tree(run.session), run.pk).blocks
        asked = [index for index, block in enumerate(blocks) if block.role == "user"]
        if asked:
            return case_at(blocks, asked[-1], offered_by(run.setup, run.opening))
    tree = Tree(run.session)
    *earlier, own = (state.turn for state in tree.load(tree.leading_to(run.pk)))
    before = [*earlier, replace(own, rounds=[])]
    opening = next_request(Plan(Request()), before, Origin(run.setup.endpoint)).items
    case = case_like(opening, own.rounds)
    if case.calls is None and own.rounds and (trouble := trouble_in(own.rounds[-1])):
        raise InputError(
            _("This run failed, so it does not show which calls to expect. %(cause)s", cause=trouble)
        )
    return case
