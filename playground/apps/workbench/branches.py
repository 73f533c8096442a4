"""Go back to the setup of an earlier run."""

from django.http import HttpResponse
from django.views.decorators.http import require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.runs.state import Tree
from playground.apps.web import go_to, reload_page
from playground.apps.workbench.columns import setup_going_on_from
from playground.apps.workbench.saving import changing, run_of
from playground.apps.workbench.views import save_form
from playground.core.loop.columns import with_columns_of


@require_POST
def restore_setup(request: SignedIn, run_id: int) -> HttpResponse:
    run = run_of(request, run_id)
    with changing(request, run.session_id) as session:
        # An imported run names no provider.
        run.setup.provider = run.setup.provider or session.setup.provider
        run.setup.came_masked = session.setup.came_masked
        session.setup = with_columns_of(run.setup, session.setup)
    return reload_page()


@require_POST
def go_on(request: SignedIn, run_id: int) -> HttpResponse:
    """From one of several columns, with its setup."""
    run = run_of(request, run_id)
    save_form(request, run.session_id)
    with changing(request, run.session_id) as session:
        session.setup = setup_going_on_from(session.setup, Tree(session), run.pk)
    return go_to(f"{session.get_absolute_url()}?run={run.pk}")
