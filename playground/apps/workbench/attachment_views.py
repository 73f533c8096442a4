"""Add, list, show and remove what is attached to a field."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods

from playground.apps.accounts.models import SignedIn
from playground.apps.runs import media
from playground.apps.web import typed, whole_number
from playground.apps.workbench.attachments import attach, part_of, waiting_at
from playground.apps.workbench.saving import session_of
from playground.core.wire.content import file_in


@require_http_methods(["GET", "POST"])
def attachments(request: SignedIn, session_id: int) -> HttpResponse:
    """`?place=…&field=…` names the field on the page, and as it is posted."""
    session, query = session_of(request, session_id), request.GET
    if "show" in query:
        shown = get_object_or_404(session.attachments, pk=whole_number(query.get("show")))
        if (file := file_in(part_of(shown))) is None:
            raise Http404
        return media.response_with(file)
    place = typed(query, "place")[:80]
    if upload := request.FILES.get("file"):
        attach(session, place, upload)
    elif "remove" in request.POST:
        session.attachments.filter(pk=whole_number(request.POST.get("remove"))).delete()
    context = {
        "attachments": waiting_at(session_id, place).defer("part_json"),
        "field": typed(query, "field"),
        "session": session,
    }
    return render(request, "runs/attachments.html", context)
