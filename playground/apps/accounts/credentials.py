"""Names, passwords, and the throttle on guessing them."""

from datetime import timedelta

from django.contrib.auth import authenticate
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils import timezone

from playground.apps.accounts.models import SignInAttempt, User
from playground.core.phrases import InputError, _
from playground.core.text import folded

WINDOW = timedelta(minutes=15)
# For a name from one address; for an address, which may be a whole class; for a name from anywhere.
MOST_FAILURES = {("name_key", "address"): 5, ("address",): 100, ("name_key",): 50}
_LONGEST_PASSWORD = 500


def set_name(user: User, name: str) -> None:
    name = " ".join(name.split())
    if not 0 < len(name) <= 60 or not name.isprintable():
        raise InputError(_("Enter a name of up to 60 characters."))
    if User.objects.filter(name_key=folded(name)[:200]).exclude(pk=user.pk).exists():
        raise InputError(_("Someone here already has that name. Add an initial or a surname."))
    user.username, user.name_key = name, folded(name)[:200]


def set_password(user: User, password: str) -> None:
    if len(password) > _LONGEST_PASSWORD:
        raise InputError(_("A password can have at most %(limit)s characters.", limit=_LONGEST_PASSWORD))
    try:
        validate_password(password, user)
    except ValidationError as error:
        raise InputError(_("%(cause)s", cause=" ".join(error.messages))) from None
    user.set_password(password)


def check(request: HttpRequest, name: str, password: str) -> User:
    """The user with this name and password. Raises InputError."""
    who = {
        "name_key": folded(" ".join(name.split()))[:200],
        "address": request.META.get("REMOTE_ADDR", "")[:64],
    }
    SignInAttempt.objects.filter(at__lt=timezone.now() - WINDOW).delete()
    # Counted before it is checked, so that guesses sent together do not all get in under the limit.
    attempt = SignInAttempt.objects.create(**who)
    for names, most in MOST_FAILURES.items():
        if SignInAttempt.objects.filter(**{name: who[name] for name in names}).count() > most:
            attempt.delete()
            raise InputError(
                _("Too many failed attempts. Wait 15 minutes, or ask an admin for a reset link.")
            )
    user = authenticate(request, name_key=who["name_key"], password=password[:_LONGEST_PASSWORD])
    if not isinstance(user, User):
        raise InputError(_("That name and password do not match."))
    SignInAttempt.objects.filter(**who).delete()
    return user


def forget_failures(user: User) -> None:
    """Someone who has proved who they are in another way is no longer locked out."""
    SignInAttempt.objects.filter(name_key=user.name_key).delete()
