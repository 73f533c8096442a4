"""Links that sign the owner in."""

from datetime import timedelta

from django.core import signing
from django.urls import reverse

from playground.accounts.models import User

LIFETIME = timedelta(days=1)


def owner_link(once: bool = False) -> str:
    """`once` is for handing to a browser, whose command line other users of the machine can read."""
    owner, _created = User.objects.get_or_create(
        role="owner", defaults={"username": "owner", "password": "!"}
    )
    claims = [owner.pk, str(owner.last_login)] if once else [owner.pk]
    return reverse("enter", args=[signing.dumps(claims, salt=__name__)])


def user_of(token: str) -> User | None:
    try:
        user_id, *last_login = signing.loads(token, salt=__name__, max_age=LIFETIME)
    except signing.BadSignature:
        return None
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if user and last_login in ([], [str(user.last_login)]) else None
