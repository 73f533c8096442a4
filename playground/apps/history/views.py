from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn
from playground.apps.accounts.signals import access_changed
from playground.apps.history.search import FILTERS, PAGE_SIZE, find_runs, sessions_of, with_last_runs
from playground.apps.providers.models import ToolSecret
from playground.apps.runs import actions
from playground.apps.runs.models import PARTIAL, Run, Session, Status
from playground.apps.runs.storage import disk
from playground.apps.runs.storage.erasing import erase
from playground.apps.runs.storage.limit import storage_use
from playground.apps.runs.storage.runs import distinct_setups
from playground.apps.web import go_to, reload_page, whole_number
from playground.apps.workbench.saving import session_of
from playground.core.loop.setup import Setup
from playground.core.starters import STARTERS
from playground.core.wire.conversation import ENDPOINT_NAMES

_FIRST_NAMED = 5


@require_GET
def index(request: SignedIn) -> HttpResponse:
    query = request.GET
    start = whole_number(query.get("start"))
    context: dict[str, object] = {
        "starters": STARTERS,
        "endpoints": ENDPOINT_NAMES,
        "outcomes": Status.choices,
    }
    used = [name for name in FILTERS if query.get(name, "").strip()]
    # "named" lists all the sessions whose names match, in place of a few of them and the runs.
    if searching := bool(used) and "deleted" not in query and "named" not in query:
        hits = find_runs(request.user, query, start)
        named = sessions_of(request.user, query) if used == ["q"] and not start else Session.objects.none()
        sessions = list(named[:_FIRST_NAMED])
        context |= {"hits": hits[:PAGE_SIZE], "more": len(hits) > PAGE_SIZE, "named": named.count()}
    else:
        sessions = list(sessions_of(request.user, query)[start : start + PAGE_SIZE + 1])
        context["more"] = len(sessions) > PAGE_SIZE
    context |= {"rows": with_last_runs(sessions[:PAGE_SIZE]), "searching": searching}
    context |= {"start": start, "earlier": max(0, start - PAGE_SIZE), "later": start + PAGE_SIZE}
    if undo := whole_number(query.get("undo")):
        context["undo"] = Session.everything.filter(
            owner=request.user, pk=undo, deleted_at__isnull=False
        ).first()
    if "HX-Request" in request.headers:
        return render(request, "history/found.html", context)
    context |= {"storage": storage_use(request.user, afresh=True), "disk_is_full": disk.is_full()}
    return render(request, "history/index.html", context)


@require_POST
def pin(request: SignedIn, session_id: int) -> HttpResponse:
    session = session_of(request, session_id)
    session.pinned = not session.pinned
    session.save(update_fields=["pinned"])
    return reload_page()


@require_POST
def delete(request: SignedIn, session_id: int) -> HttpResponse:
    session = session_of(request, session_id)
    session.deleted_at = timezone.now()
    session.save(update_fields=["deleted_at"])
    actions.stop_running(session)
    access_changed.send(Session, session=session.pk)
    return go_to(f"/sessions/?undo={session.pk}")


def _deleted(request: SignedIn, session_id: int) -> Session:
    return get_object_or_404(
        Session.everything.exclude(kind=PARTIAL), owner=request.user, pk=session_id, deleted_at__isnull=False
    )


@require_POST
def restore(request: SignedIn, session_id: int) -> HttpResponse:
    session = _deleted(request, session_id)
    session.deleted_at = None
    session.save(update_fields=["deleted_at"])
    return go_to("/sessions/")


def _secrets_named(setups: list[Setup]) -> set[str]:
    return {source.secret for setup in setups for tool in setup.tools for source in tool.remote_sources} - {
        ""
    }


@require_POST
def destroy(request: SignedIn, session_id: int) -> HttpResponse:
    """With the snapshots that were made of it, and its tools' secret headers."""
    session = _deleted(request, session_id)
    named = _secrets_named([session.setup, *distinct_setups(session.runs.all())])
    erase(Session.everything.filter(pk=session.pk), request)
    if named:
        # A trial's runs name the same secrets as the session that it was made from.
        of_trials = Run.objects.filter(session__owner=request.user, session__kind="trial")
        unused = named - _secrets_named(distinct_setups(of_trials))
        ToolSecret.objects.filter(owner=request.user, pk__in=unused).delete()
    return reload_page()
