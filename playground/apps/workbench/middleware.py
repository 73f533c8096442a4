from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.views.defaults import page_not_found

from playground.apps.runs.state import RunGone
from playground.apps.workbench.saving import EditConflict
from playground.core.loop.plan import SetupError
from playground.core.phrases import InputError


class Refusals(MiddlewareMixin):
    """Views raise these and leave the answer to this. The page shows a plain-text error as a notice."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, EditConflict):
            return render(request, "workbench/conflict.html", status=409)
        if isinstance(error, RunGone):
            # As if it had gone a moment earlier.
            return page_not_found(request, error)
        if isinstance(error, SetupError):
            error = InputError(error.problems[0].message)
        if isinstance(error, InputError):
            return HttpResponse(str(error.message), status=422, content_type="text/plain; charset=utf-8")
        return None
