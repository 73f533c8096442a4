from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from playground.apps.accounts.models import SignedIn


class SignInRequired(LoginRequiredMiddleware):
    """Every view needs a user unless it says otherwise."""

    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> Any:
        if "HX-Request" in request.headers:
            # Leaving the page would lose what was typed.
            text = _("You are signed out, so this was not saved. Copy your edits, then reload to sign in.")
            return HttpResponse(text, status=401, content_type="text/plain")
        return super().handle_no_permission(request, view_func)


def admins_only(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def guarded(request: SignedIn, **arguments: Any) -> HttpResponse:
        if not request.user.is_admin:
            raise Http404
        return view(request, **arguments)

    return guarded
