"""Links that sign someone in: the owner's, and the one that stands in for a reset mail."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.http import HttpRequest
from django.urls import reverse

from playground.accounts.models import Role, User

LIFETIME = timedelta(days=1)


def the_owner() -> User:
    return User.objects.get_or_create(
        role=Role.OWNER, defaults={"username": "owner", "name_key": "owner", "password": "!"}
    )[0]


def link_for(user: User, once: bool) -> str:
    """A link for `once` stops working at the user's next sign-in."""
    claims = [user.pk, str(user.last_login)] if once else [user.pk]
    return reverse("enter", args=[signing.dumps(claims, salt=__name__)])


def user_of(token: str) -> User | None:
    try:
        user_id, *last_login = signing.loads(token, salt=__name__, max_age=LIFETIME)
    except signing.BadSignature:
        return None
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if user and last_login in ([], [str(user.last_login)]) else None


def public_address(request: HttpRequest) -> str:
    return str(settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/"))
