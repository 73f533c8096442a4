"""What the holder of a link can do, and the team shelf."""

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn, User
from playground.apps.heavy.files import Download
from playground.apps.heavy.jobs import heavy
from playground.apps.runs.models import Session
from playground.apps.runs.session_files import download_of, from_elsewhere
from playground.apps.runs.storage.sizes import is_small
from playground.apps.sharing.models import Link, Share
from playground.apps.sharing.viewing import Viewing, title_of
from playground.apps.tools.models import LibraryTool

MOST_ON_SHELF = 500


def turned_away(request: HttpRequest, link: Link | None) -> HttpResponse | None:
    """`link` is None if the token is unknown or no longer in force; the answer does not say which."""
    if link is None:
        return render(request, "sharing/gone.html", status=404)
    if link.admits(request.user if isinstance(request.user, User) else None):
        return None
    return _for_members(request) if request.user.is_authenticated else redirect_to_login(request.path)


def _for_members(request: HttpRequest) -> HttpResponse:
    return render(request, "sharing/for_members.html", status=403)


@login_not_required
@require_GET
def page(request: HttpRequest, token: str) -> HttpResponseBase:
    share = Share.open_ones().filter(token=token).first()
    if (refusal := turned_away(request, share)) or not share:
        return refusal or HttpResponse(status=404)
    if "file" in request.GET:
        return heavy(request, _export, share.shown, is_small=is_small(share.shown.pk)).response()
    return Viewing(share.shown, request.GET).respond(request, "sharing/page.html", share=share)


def _export(shown: Session) -> Download:
    return download_of(Viewing(shown, QueryDict()).file())


@require_POST
def fork(request: SignedIn, token: str) -> HttpResponse:
    share = get_object_or_404(Share.open_ones(), token=token)
    if not share.admits(request.user):
        return _for_members(request)
    return redirect(heavy(request, _fork, request.user, share.shown, is_small=is_small(share.shown.pk)))


def _fork(user: User, shown: Session) -> str:
    return from_elsewhere(user, Viewing(shown, QueryDict()).file()).get_absolute_url()


@require_GET
def shelf(request: SignedIn) -> HttpResponse:
    if request.user.is_learner:
        return render(request, "sharing/for_members.html")
    shares = (
        Share.open_ones().filter(on_shelf=True).select_related("owner", "session", "snapshot").order_by("-pk")
    )
    shares = shares.defer("session__setup_json", "snapshot__setup_json")
    tools = LibraryTool.open_to(request.user).filter(on_shelf=True)
    context = {
        "shares": [(share, title_of(share.shown)) for share in shares[:MOST_ON_SHELF]],
        "tools": tools[:MOST_ON_SHELF],
    }
    return render(request, "sharing/shelf.html", context)
