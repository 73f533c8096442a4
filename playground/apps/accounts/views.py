import time

from django.contrib import messages
from django.contrib.auth import login, logout, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import update_last_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from playground.apps.accounts import credentials
from playground.apps.accounts.forms import AccountForm, NameAndPasswordForm
from playground.apps.accounts.links import user_of
from playground.apps.accounts.models import SignedIn, User
from playground.apps.accounts.signals import access_changed
from playground.apps.web import cleaned, local_path, reload_page
from playground.core.phrases import InputError

# For this long after coming in by a link, the old password is not asked for.
_RESET_SECONDS = 3600


@login_not_required
@require_http_methods(["GET", "POST"])
def sign_in(request: HttpRequest) -> HttpResponse:
    context: dict[str, object] = {"expired": "expired" in request.GET}
    if request.method == "POST":
        try:
            login(request, credentials.check(request, **cleaned(NameAndPasswordForm(request.POST))))
        except InputError as error:
            return render(request, "accounts/sign_in.html", {"failure": error.message}, status=422)
    if request.user.is_authenticated and not context["expired"]:
        return redirect(local_path(request.GET.get("next", "")))
    return render(request, "accounts/sign_in.html", context)


@login_not_required
@require_http_methods(["GET", "POST"])
def enter(request: HttpRequest, token: str) -> HttpResponse:
    user = user_of(token)
    if user is None:
        return redirect("/sign-in/?expired")
    # Chat apps fetch a pasted link to preview it, which must not use it up.
    if request.method == "GET" and not user.is_owner:
        return render(request, "accounts/enter.html", {"person": user})
    # Signing in again would change the CSRF token under the tabs that are open.
    if request.user != user or not user.is_owner:
        login(request, user)
        # Whoever was signed in here before no longer is.
        access_changed.send(User)
    else:
        # This is what uses up a link that works once.
        update_last_login(User, user)
    credentials.forget_failures(user)
    request.session["entered_at"] = time.time()
    return redirect("home" if user.is_owner or user.is_learner else "account")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    access_changed.send(User)
    return redirect("sign-in")


@require_http_methods(["GET", "POST"])
def account(request: SignedIn) -> HttpResponse:
    user = request.user
    by_link = time.time() - request.session.get("entered_at", 0) < _RESET_SECONDS
    context: dict[str, object] = {"needs_current": user.has_usable_password() and not by_link}
    if request.method == "GET":
        return render(request, "accounts/account.html", context)
    post = cleaned(AccountForm(request.POST))
    if password := post["password"]:
        if context["needs_current"]:
            credentials.check(request, user.username, post["current"])
        credentials.set_password(user, password)
        # Sign-in links made before now end too.
        user.epoch += 1
    credentials.set_name(user, post["name"])
    user.save(update_fields=["username", "name_key", "password", "epoch"])
    if password:
        credentials.forget_failures(user)
        update_session_auth_hash(request, user)
        request.session.pop("entered_at", None)
        request.session.save()
        access_changed.send(User)
    messages.success(request, _("Saved. Other browsers are signed out.") if password else _("Saved."))
    return reload_page()


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    text = _(
        "This was not saved: the page is out of date, or you are signed out. Copy your edits and reload."
    )
    return HttpResponse(text, status=403, content_type="text/plain; charset=utf-8")
