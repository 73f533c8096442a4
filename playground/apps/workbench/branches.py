"""Go back to an earlier point: edit what was said there, or take its setup."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.runs.models import Run
from playground.apps.runs.state import Tree
from playground.apps.web import go_to, reload_page, whole_number
from playground.apps.workbench.columns import setup_going_on_from
from playground.apps.workbench.editing import changing
from playground.apps.workbench.views import save_form
from playground.core.loop.columns import with_columns_of
from playground.core.loop.transcript import split_message


@require_GET
def edit_form(request: SignedIn, run_id: int) -> HttpResponse:
    """For the run's message; with `position`, that round's text; with `slot` too, that call's result."""
    run = get_object_or_404(Run.visible_to(request.user), pk=run_id)
    place = {name: whole_number(request.GET[name]) for name in ("position", "slot") if name in request.GET}
    text, _earlier = split_message(run.opening)
    try:
        if place:
            round_ = Tree(run.session).load([run.pk])[0].turn.rounds[place["position"]]
            text = (
                round_.calls[place["slot"]].shown_result
                if "slot" in place
                else round_.reply.text
                if round_.reply
                else ""
            )
    except LookupError:
        raise Http404 from None
    return render(request, "workbench/edit.html", {"run": run, "place": place, "text": text})


@require_POST
def restore_setup(request: SignedIn, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run.visible_to(request.user), pk=run_id)
    with changing(request, run.session_id) as session:
        # An imported run names no provider.
        run.setup.provider = run.setup.provider or session.setup.provider
        run.setup.came_masked = session.setup.came_masked
        session.setup = with_columns_of(run.setup, session.setup)
    return reload_page()


@require_POST
def go_on(request: SignedIn, run_id: int) -> HttpResponse:
    """From one of several columns, with its setup."""
    run = get_object_or_404(Run.visible_to(request.user), pk=run_id)
    save_form(request, run.session_id)
    with changing(request, run.session_id) as session:
        session.setup = setup_going_on_from(session.setup, Tree(session), run.pk)
    return go_to(f"{session.get_absolute_url()}?run={run.pk}")
