"""Duplicate, export and import a session. A large one is heavy work."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn, User
from playground.apps.heavy.files import Download, Upload
from playground.apps.heavy.jobs import heavy
from playground.apps.providers.tool_secrets import copy_secret
from playground.apps.runs.models import Session
from playground.apps.runs.session_files import download_of, from_elsewhere, from_file, to_file, to_public_file
from playground.apps.runs.storage.sizes import SMALL_BYTES, is_small
from playground.apps.web import go_to
from playground.apps.workbench.saving import session_of
from playground.core import jsontext
from playground.core.phrases import InputError, _
from playground.core.secrets.redactor import Hidden
from playground.core.session_file.reading import read_file, spelled_bytes


@require_POST
def duplicate(request: SignedIn, session_id: int) -> HttpResponse:
    session = session_of(request, session_id)
    return go_to(heavy(request, _duplicate, session, is_small=is_small(session.pk)))


def _duplicate(session: Session) -> str:
    file = to_file(session)
    file.title = (gettext("Copy of %(title)s") % {"title": session})[:200]
    copies: dict[str, str] = {}
    for source in (source for setup in file.setups for tool in setup.tools for source in tool.remote_sources):
        if source.secret not in copies:
            copies[source.secret] = copy_secret(session.owner, source)
        source.secret = copies[source.secret]
    return from_file(session.owner, file).get_absolute_url()


@require_GET
def export(request: SignedIn, session_id: int) -> HttpResponseBase:
    session = session_of(request, session_id)
    found = heavy(request, _export, session, "review" in request.GET, is_small=is_small(session.pk))
    if isinstance(found, Download):
        return found.response()
    title, hidden = found
    return render(request, "history/export.html", {"session": session, "title": title, "hidden": hidden})


def _export(session: Session, review: bool) -> Download | tuple[str, list[Hidden]]:
    """The file, or for a review its title and what it hides."""
    file, hidden = to_public_file(session)
    return (file.title, hidden) if hidden and review else download_of(file)


@require_POST
def import_file(request: SignedIn) -> HttpResponse:
    if not (file := request.FILES.get("file")):
        raise InputError(_("Choose a session file."))
    upload = Upload(file)
    small = upload.size < SMALL_BYTES and spelled_bytes(jsontext.decode(upload.read())) < 8 * SMALL_BYTES
    return go_to(heavy(request, _import, request.user, upload, is_small=small))


def _import(user: User, upload: Upload) -> str:
    return from_elsewhere(user, read_file(jsontext.decode(upload.read()))).get_absolute_url()
