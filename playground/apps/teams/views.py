"""The team page, for admins."""

from datetime import timedelta

from django.contrib import messages
from django.db.models import Q, QuerySet, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.links import link_for, public_address
from playground.apps.accounts.middleware import admins_only
from playground.apps.accounts.models import AllowedSite, Role, SignedIn, User
from playground.apps.accounts.signals import access_changed
from playground.apps.providers.models import DailyUse
from playground.apps.providers.offers import today
from playground.apps.runs.actions import stop
from playground.apps.runs.leases import ask_to_stop
from playground.apps.runs.models import Session, Status
from playground.apps.runs.storage.erasing import erase
from playground.apps.teams.forms import InviteForm, RoleForm, SitesForm, roles_given_by
from playground.apps.teams.models import Invite
from playground.apps.trials.models import ProviderCheck, Trial
from playground.apps.web import cleaned, reload_page


def _person(request: SignedIn, user_id: int) -> User:
    """Someone whom this admin may manage."""
    return get_object_or_404(User, pk=user_id, role__in=roles_given_by(request.user))


@require_GET
@admins_only
def page(request: SignedIn) -> HttpResponse:
    recent = DailyUse.objects.filter(day__gt=today() - timedelta(days=30))
    use = recent.values("user__username", "provider_name").annotate(
        today=Sum("tokens", filter=Q(day=today()), default=0), month=Sum("tokens"), sent=Sum("requests")
    )
    context = {
        "people": User.objects.order_by("-is_active", "name_key"),
        "roles": roles_given_by(request.user),
        "invites": Invite.open_ones().filter(role__in=roles_given_by(request.user)).order_by("-pk"),
        "address": public_address(request),
        "use": use.order_by("-month"),
        "sites": "\n".join(AllowedSite.objects.values_list("site", flat=True)),
    }
    return render(request, "teams/page.html", context)


@require_POST
@admins_only
def invite(request: SignedIn) -> HttpResponse:
    Invite.objects.create(inviter=request.user, **cleaned(InviteForm(request.POST, request.user)))
    return reload_page()


@require_POST
@admins_only
def revoke_invite(request: SignedIn, invite_id: int) -> HttpResponse:
    get_object_or_404(Invite, pk=invite_id, role__in=roles_given_by(request.user)).delete()
    return reload_page()


@require_POST
@admins_only
def change_role(request: SignedIn, user_id: int) -> HttpResponse:
    person = _person(request, user_id)
    role = cleaned(RoleForm(request.POST, request.user))["role"]
    if role != person.role:
        if person.is_admin or role == Role.LEARNER:
            _renew_invites(request, Invite.known_to(person).exclude(role__in=(Role.LEARNER, role)))
        person.role = role
        person.save(update_fields=["role"])
        _end_activity(person)
    return reload_page()


@require_POST
@admins_only
def remove(request: SignedIn, user_id: int) -> HttpResponse:
    """Their sessions are kept, so a mistake can be undone. Their links are not."""
    person = _person(request, user_id)
    person.is_active = "restore" in request.POST
    person.epoch += 1
    person.save(update_fields=["is_active", "epoch"])
    if not person.is_active:
        erase(Session.everything.filter(owner=person, kind="snapshot"))
        person.shares.all().delete()
        person.invite_set.all().delete()
        _renew_invites(request, Invite.known_to(person))
        _end_activity(person)
    return reload_page()


def _renew_invites(request: SignedIn, invites: QuerySet[Invite]) -> None:
    """Or the person could join again under another name, with the rights and the allowance that they lost."""
    for renewed in invites:
        renewed.renew()
    if invites:
        text = gettext(
            "The invite links that this person knew have been replaced. Send the new ones to "
            "anyone who has not joined yet."
        )
        messages.success(request, text)


def _end_activity(person: User) -> None:
    """Runs and trials began with the rights that the person had."""
    for jobs in (Trial.objects, ProviderCheck.objects):
        ask_to_stop(jobs.filter(owner=person))
    for session in Session.everything.filter(owner=person, runs__status=Status.RUNNING).distinct():
        stop(session)
    access_changed.send(User)


@require_POST
@admins_only
def reset_link(request: SignedIn, user_id: int) -> HttpResponse:
    person = _person(request, user_id)
    person.set_unusable_password()
    person.epoch += 1
    person.save(update_fields=["password", "epoch"])
    access_changed.send(User)
    link = public_address(request) + link_for(person, once=True, maker=request.user)
    return render(request, "teams/reset_link.html", {"person": person, "link": link})


@require_POST
@admins_only
def allow_sites(request: SignedIn) -> HttpResponse:
    sites = cleaned(SitesForm(request.POST))["sites"]
    AllowedSite.objects.exclude(site__in=sites).delete()
    AllowedSite.objects.bulk_create([AllowedSite(site=site) for site in sites], ignore_conflicts=True)
    messages.success(request, gettext("Saved."))
    return reload_page()
