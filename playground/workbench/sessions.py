"""The list of sessions, and making, naming and deleting one."""

from dataclasses import replace

from django.core.paginator import Paginator
from django.db.models import Count, Max
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from playground import records
from playground.accounts.models import SignedIn, User
from playground.loop.setup import Setup
from playground.providers.choices import default_choice
from playground.runs.hub import hub
from playground.runs.models import Run, Session
from playground.starters import STARTERS, load_starter
from playground.workbench.editing import session_of, typed

PAGE_SIZE = 50


def create_session(user: User, setup: Setup, message: str, title: str = "") -> Session:
    """On the user's default provider."""
    provider = default_choice(user)
    setup = replace(setup, provider=provider.key, model=setup.model or provider.default_model)
    return user.sessions.create(setup_json=records.dump(setup), message=message, title=title[:200])


@require_GET
def home(request: SignedIn) -> HttpResponse:
    latest = request.user.sessions.order_by("-updated_at").only("pk", "owner").first()
    return redirect(latest or create_session(request.user, *load_starter("weather")))


@require_GET
def index(request: SignedIn) -> HttpResponse:
    sessions = request.user.sessions.order_by("-updated_at").defer("setup_json", "message")
    page = Paginator(sessions, PAGE_SIZE).get_page(request.GET.get("page"))
    tallies = Run.objects.filter(session__in=[session.pk for session in page]).values("session")
    counts = {row["last"]: row["count"] for row in tallies.annotate(count=Count("pk"), last=Max("pk"))}
    last_runs = {
        run.session_id: run for run in Run.objects.filter(pk__in=counts).defer("setup_json", "message")
    }
    rows = [(session, run := last_runs.get(session.pk), counts[run.pk] if run else 0) for session in page]
    return render(request, "workbench/sessions.html", {"page": page, "rows": rows, "starters": STARTERS})


@require_POST
def create(request: SignedIn) -> HttpResponse:
    return redirect(create_session(request.user, *load_starter(request.POST.get("starter", ""))))


@require_POST
def rename(request: SignedIn, session_id: int) -> HttpResponse:
    session = session_of(request, session_id)
    session.title = " ".join(typed(request.POST, "title").split())[:200]
    session.save(update_fields=["title"])
    return HttpResponse(status=204)


@require_POST
def delete(request: SignedIn, session_id: int) -> HttpResponse:
    session_of(request, session_id).delete()
    hub.stop(session_id)
    hub.redraw(session_id)
    return HttpResponse(headers={"HX-Refresh": "true"})
