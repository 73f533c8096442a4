import sys

from django.contrib.auth.decorators import login_not_required
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.urls import include, path
from django.utils.translation import gettext
from django.views.defaults import server_error

from playground.apps.heavy.progress import progress
from playground.config.language import choose_language


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


def handler500(request: HttpRequest) -> HttpResponse:
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        text = gettext("This was not saved: the database cannot be reached, or the server's disk is full.")
        return HttpResponse(text, status=503, content_type="text/plain; charset=utf-8")
    return server_error(request)


urlpatterns = [
    path("healthz", health, name="health"),
    path("progress/", progress, name="progress"),
    path("language/<slug:code>/", choose_language, name="language"),
    path("", include("playground.apps.accounts.urls")),
    path("", include("playground.apps.providers.urls")),
    path("", include("playground.apps.workbench.urls")),
    path("", include("playground.apps.tools.urls")),
    path("", include("playground.apps.doctor.urls")),
    path("", include("playground.apps.history.urls")),
    path("", include("playground.apps.sharing.urls")),
    path("", include("playground.apps.teams.urls")),
    path("", include("playground.apps.lessons.urls")),
    path("", include("playground.apps.trials.urls")),
]
