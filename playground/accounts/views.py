from django.contrib.auth import login, logout
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from playground.accounts.links import user_of


@login_not_required
@require_GET
def sign_in(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated:
        return redirect("home")
    return render(request, "accounts/sign_in.html", {"expired": "expired" in request.GET})


@login_not_required
@require_GET
def enter(request: HttpRequest, token: str) -> HttpResponse:
    user = user_of(token)
    if user is None:
        return redirect("/sign-in/?expired")
    # Signing in again would change the CSRF token under the tabs that are open.
    if request.user != user:
        login(request, user)
    return redirect("home")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect("sign-in")


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    text = _(
        "This was not saved: the page is out of date, or you are signed out. Copy your edits and reload."
    )
    return HttpResponse(text, status=403, content_type="text/plain")
