import logging

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext

from playground.phrases import InputError
from playground.workbench.editing import Conflict

logger = logging.getLogger(__name__)


class Refusals(MiddlewareMixin):
    """Views raise these and leave the answer to this. The page shows a plain-text error as a notice."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Conflict):
            return render(request, "workbench/conflict.html", status=409)
        if isinstance(error, InputError):
            return HttpResponse(str(error.message), status=422, content_type="text/plain; charset=utf-8")
        if isinstance(error, OperationalError | InterfaceError):
            logger.error("The database failed: %s", error)
            text = gettext(
                "This was not saved: the database cannot be reached, or the server's disk is full."
            )
            return HttpResponse(text, status=503, content_type="text/plain; charset=utf-8")
        return None
