from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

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
