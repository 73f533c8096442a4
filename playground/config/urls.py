from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import include, path


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [
    path("healthz", health, name="health"),
    path("", include("playground.accounts.urls")),
    path("", include("playground.providers.urls")),
    path("", include("playground.workbench.urls")),
    path("", include("playground.authoring.urls")),
    path("", include("playground.diagnosis.urls")),
    path("", include("playground.history.urls")),
    path("", include("playground.sharing.urls")),
    path("", include("playground.teams.urls")),
]
