"""The images and files that a mock returns. They are part of the setup, so they are kept small."""

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from playground.apps.accounts.models import SignedIn
from playground.apps.runs.media import Figure
from playground.apps.runs.models import Session
from playground.apps.runs.storage.limit import check_storage
from playground.apps.workbench.attachments import uploaded
from playground.apps.workbench.saving import changing, session_of
from playground.core.loop.files import MOCK_FILES_BYTES, check_together, size_of
from playground.core.loop.source_setups import MockSetup
from playground.core.phrases import InputError, _
from playground.core.wire.media import size_text


def _mock_of(session: Session, key: str) -> MockSetup:
    if (tool := session.setup.tool(key)) is None:
        raise Http404
    if mock := tool.source_of(MockSetup):
        return mock
    tool.other_sources.append(mock := MockSetup())
    return mock


@require_http_methods(["GET", "POST"])
def files(request: SignedIn, session_id: int, key: str) -> HttpResponse:
    if upload := request.FILES.get("file"):
        check_storage(request.user)
        _name, part = uploaded(upload)
        with changing(request, session_id) as session:
            if part not in (mock := _mock_of(session, key)).files:
                mock.files += (part,)
            _check_room(session, mock)
    elif removed := request.POST.get("remove"):
        with changing(request, session_id) as session:
            mock = _mock_of(session, key)
            mock.files = tuple(part for part in mock.files if Figure(part, None).key != removed)
    else:
        session = session_of(request, session_id)
    address = f"{reverse('session', args=[session_id])}?"
    figures = [Figure(part, address) for part in _mock_of(session, key).files]
    return render(request, "tools/mock_files.html", {"figures": figures})


def _check_room(session: Session, changed: MockSetup) -> None:
    check_together(len(changed.files), size_of(changed.files))
    mocks = filter(None, (tool.source_of(MockSetup) for tool in session.setup.tools))
    if sum(size_of(mock.files) for mock in mocks) > MOCK_FILES_BYTES:
        limit = size_text(MOCK_FILES_BYTES)
        raise InputError(_("The mocks of a session can hold at most %(limit)s of files.", limit=limit))
