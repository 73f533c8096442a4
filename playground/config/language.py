from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect

from playground.apps.web import local_path

_REMEMBERED_SECONDS = 365 * 24 * 3600


@login_not_required
def choose_language(request: HttpRequest, code: str) -> HttpResponse:
    """Overrides the browser's language, and goes back to the page.

    Django's set_language needs a CSRF token, which would store a session for each reader of a shared page.
    """
    if code not in dict(settings.LANGUAGES):
        raise Http404
    response = HttpResponseRedirect(local_path(request.GET.get("next", "")))
    response.set_cookie(
        settings.LANGUAGE_COOKIE_NAME,
        code,
        max_age=_REMEMBERED_SECONDS,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response
