from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from playground.apps.runs.storage import disk

Handler = Callable[[HttpRequest], HttpResponse]


def private_pages(get_response: Handler) -> Handler:
    """Keeps pages out of caches, so that Back never shows a setup that has since changed.

    It is synchronous and first in the list, which runs the whole chain in one thread instead of
    switching threads twice for each middleware.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return middleware


class RoomToDelete(MiddlewareMixin):
    """On a full disk, a person can still sign in and delete something."""

    _ROUTES = frozenset({"enter", "sign-in", "session-delete", "session-destroy", "trial-delete"})

    def process_view(self, request: HttpRequest, *_arguments: object) -> None:
        if request.resolver_match and request.resolver_match.url_name in self._ROUTES:
            disk.use_reserve()
