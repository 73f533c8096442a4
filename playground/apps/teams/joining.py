"""Join by an invite."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import IntegrityError, transaction
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from playground.apps.accounts import credentials
from playground.apps.accounts.forms import NameAndPasswordForm
from playground.apps.accounts.models import User
from playground.apps.teams.models import Invite
from playground.apps.web import cleaned
from playground.core.phrases import InputError, _


@login_not_required
@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    # People come back by the link they were sent, also once its seats are gone.
    if request.user.is_authenticated and (known := Invite.objects.filter(token=token).first()):
        return redirect(known.landing)
    invite = Invite.open_ones().filter(token=token).first()
    if invite is None:
        return render(request, "teams/join.html", status=404)
    if request.method == "GET":
        return render(request, "teams/join.html", {"invite": invite})
    try:
        login(request, _take_seat(invite, **cleaned(NameAndPasswordForm(request.POST))))
    except InputError as error:
        return render(request, "teams/join.html", {"invite": invite, "failure": error.message}, status=422)
    return redirect(invite.landing)


def _take_seat(invite: Invite, name: str, password: str) -> User:
    user = User(role=invite.role)
    credentials.set_name(user, name)
    if user.is_learner:
        user.set_unusable_password()
    else:
        credentials.set_password(user, password)
    try:
        with transaction.atomic():
            if not Invite.objects.filter(pk=invite.pk, taken__lt=F("seats")).update(taken=F("taken") + 1):
                raise InputError(_("The last seat of this invite has just been taken."))
            user.save()
            invite.joined.add(user)
    except IntegrityError:
        raise InputError(_("Someone here already has that name. Add an initial or a surname.")) from None
    return user
