"""Making and naming a session."""

from dataclasses import replace

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import get_language
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn, User
from playground.apps.providers.choices import default_choice
from playground.apps.runs.models import Session
from playground.apps.runs.storage.limit import check_storage
from playground.apps.web import cleaned
from playground.apps.workbench.forms import Text
from playground.apps.workbench.saving import session_of
from playground.core import records
from playground.core.loop.setup import Setup
from playground.core.starters import load_starter


class _TitleForm(forms.Form):
    title = Text()

    def clean_title(self) -> str:
        return " ".join(self.cleaned_data["title"].split())[:200]


def create_session(user: User, setup: Setup, message: str, title: str = "") -> Session:
    """On the user's default provider."""
    check_storage(user)
    provider = default_choice(user)
    setup = replace(setup, provider=provider.key, model=setup.model or provider.default_model)
    return user.sessions.create(setup_json=records.dump(setup), message=message, title=title[:200])


@require_GET
def home(request: SignedIn) -> HttpResponse:
    latest = request.user.sessions.filter(kind="").order_by("-updated_at").only("pk", "owner").first()
    return redirect(latest or create_session(request.user, *load_starter("weather", get_language())))


@require_POST
def create(request: SignedIn) -> HttpResponse:
    return redirect(
        create_session(request.user, *load_starter(request.POST.get("starter", ""), get_language()))
    )


@require_POST
def rename(request: SignedIn, session_id: int) -> HttpResponse:
    session = session_of(request, session_id)
    session.title = cleaned(_TitleForm(request.POST))["title"]
    session.save(update_fields=["title"])
    return HttpResponse(status=204)
