"""Preview what would be shared, and make, update or revoke a link to it."""

from datetime import timedelta
from typing import Any

from django.http import HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.links import public_address
from playground.apps.accounts.models import SignedIn
from playground.apps.accounts.signals import access_changed
from playground.apps.heavy.files import Download
from playground.apps.heavy.jobs import heavy
from playground.apps.runs.models import Session, StoredRound
from playground.apps.runs.session_files import from_file, to_file, to_public_file
from playground.apps.runs.state import Tree, title_from
from playground.apps.runs.storage.erasing import erase
from playground.apps.runs.storage.runs import with_openings
from playground.apps.runs.storage.sizes import is_small
from playground.apps.sharing.forms import LinkForm
from playground.apps.sharing.models import HiddenList, Link, Share
from playground.apps.sharing.offline import offline_page
from playground.apps.sharing.viewing import Viewing
from playground.apps.web import cleaned, go_to, whole_number
from playground.apps.workbench.bench import run_id_in
from playground.apps.workbench.saving import session_of
from playground.apps.workbench.views import save_form
from playground.core.phrases import InputError, _
from playground.core.session_file.format import FiledRound
from playground.core.wire.conversation import Message

# A shorter message may be part of a title by chance.
_SHORTEST_QUOTE = 8
_FEW_ROUNDS = 20


@require_POST
def prepare(request: SignedIn, session_id: int) -> HttpResponse:
    """Freezes the conversation on the screen now, so that the preview is the very thing that is shared."""
    session = save_form(request, session_id)
    after = request.POST.get("after")
    snapshot_id = heavy(request, _freeze, session, after, is_small=is_small(session.pk))
    return go_to(reverse("share-preview", args=[session.pk, snapshot_id]))


def _freeze(session: Session, after: str | None) -> int:
    tree = Tree(session)
    path = tree.leading_to(run_id_in(tree, after))
    run_ids = tree.in_all_columns(path)
    file = to_file(session, run_ids).with_rounds(FiledRound.without_other_branch)
    file.title, file.message = _title_for(session, set(run_ids)), "" if run_ids else file.message
    file, hidden = to_public_file(session, file)
    _drop_unused_snapshots(session)
    snapshot = from_file(session.owner, file, kind="snapshot", source=session)
    HiddenList.keep(snapshot, hidden)
    return snapshot.pk


def _title_for(session: Session, run_ids: set[int]) -> str:
    """A session is named after its first message, which may belong to a conversation that stays private."""
    shared: list[str] = []
    private: set[str] = set()
    for run in with_openings(session.runs.filter(parent=None).order_by("pk")):
        asked = (item.text for item in run.opening if isinstance(item, Message) and item.role == "user")
        if run.pk in run_ids:
            shared += map(title_from, asked)
        else:
            private.update(map(title_from, asked))
    for title in private.difference(shared):
        if title == session.title or (len(title) >= _SHORTEST_QUOTE and title in session.title):
            return next(iter(shared), "")
    return session.title


def _drop_unused_snapshots(session: Session) -> None:
    """Recent ones may still be open as previews."""
    old = timezone.now() - timedelta(hours=1)
    erase(Session.everything.filter(source=session, shown_by=None, updated_at__lt=old))


def _snapshot(request: SignedIn, session_id: int, snapshot_id: int) -> Session:
    return get_object_or_404(Session.everything, source=session_of(request, session_id), pk=snapshot_id)


def _links(request: SignedIn, snapshot: Session) -> dict[str, Any]:
    shares = Share.objects.filter(session=snapshot.source_id or 0).order_by("-pk")
    return {"snapshot": snapshot, "shares": shares, "address": public_address(request)}


@require_GET
def preview(request: SignedIn, session_id: int, snapshot_id: int, live: bool = False) -> HttpResponse:
    snapshot = _snapshot(request, session_id, snapshot_id)
    viewing = Viewing(session_of(request, session_id) if live else snapshot, request.GET)
    hidden = viewing.hidden if live else HiddenList.of(snapshot)
    return viewing.respond(request, "sharing/preview.html", hidden=hidden, **_links(request, snapshot))


@require_POST
def create(request: SignedIn, session_id: int, snapshot_id: int) -> HttpResponse:
    snapshot, post = _snapshot(request, session_id, snapshot_id), request.POST
    if updated := whole_number(post.get("update")):
        share = get_object_or_404(Share, pk=updated, session=session_id, snapshot__isnull=False)
        share.snapshot = snapshot
        share.save(update_fields=["snapshot"])
        _drop_unused_snapshots(share.session)
    elif post.get("audience") == "shelf" and request.user.is_learner:
        raise InputError(_("The team shelf is for members. Ask an admin if you need it."))
    else:
        share = Share.objects.create(
            owner=request.user,
            session_id=session_id,
            snapshot=None if post.get("live") else snapshot,
            on_shelf=post.get("audience") == "shelf",
            **cleaned(LinkForm(post)),
        )
    return render(request, "sharing/links.html", {**_links(request, snapshot), "newest": share})


@require_POST
def revoke(request: SignedIn, link_id: int) -> HttpResponse:
    """An admin can revoke what is on the team shelf."""
    shelved = Link.objects.filter(share__on_shelf=True) if request.user.is_admin else Link.objects.none()
    link = get_object_or_404(shelved | Link.objects.filter(owner=request.user), pk=link_id)
    session_id = Share.objects.filter(pk=link.pk).values_list("session", flat=True).first()
    link.delete()
    if session_id:
        access_changed.send(Link, session=session_id)
    return HttpResponse()


@require_GET
def offline(request: SignedIn, session_id: int, snapshot_id: int) -> HttpResponseBase:
    snapshot = _snapshot(request, session_id, snapshot_id)
    # Every view of every round is drawn, which costs many times as much as copying it.
    small = is_small(snapshot.pk) and StoredRound.objects.filter(run__session=snapshot).count() <= _FEW_ROUNDS
    return heavy(request, _offline_file, snapshot, is_small=small).response()


def _offline_file(snapshot: Session) -> Download:
    page = offline_page(Viewing(snapshot, QueryDict()))
    return Download([page.encode()], snapshot.title, ".html", "text/html")
