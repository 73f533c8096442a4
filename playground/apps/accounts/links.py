"""Links that sign someone in: the owner's, and the one that stands in for a reset mail."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.http import HttpRequest
from django.urls import reverse
from django.utils.crypto import salted_hmac

from playground.apps.accounts.models import Role, User

LIFETIME = timedelta(days=1)
# Links that were handed out are signed with this, so it does not follow the module.
_SALT = "playground.accounts.links"


def the_owner() -> User:
    return User.objects.get_or_create(
        role=Role.OWNER, defaults={"username": "owner", "name_key": "owner", "password": "!"}
    )[0]


def link_for(user: User, once: bool, maker: User | None = None) -> str:
    """A link for `once` stops working at the user's next sign-in, and any link when their role changes.

    Its maker could use it too, so it also stops when they are no longer an admin.
    """
    content = [user.pk, once, _fingerprint(user, once), *([maker.pk] if maker else [])]
    return reverse("enter", args=[signing.dumps(content, salt=_SALT)])


def _fingerprint(user: User, once: bool) -> str:
    return salted_hmac(_SALT, f"{user.role} {user.epoch} {user.last_login if once else ''}").hexdigest()[:12]


def user_of(token: str) -> User | None:
    try:
        user_id, once, fingerprint, *maker = signing.loads(token, salt=_SALT, max_age=LIFETIME)
    except signing.BadSignature:
        return None
    admins = User.objects.filter(role__in=(Role.OWNER, Role.ADMIN), is_active=True)
    if maker and not admins.filter(pk__in=maker).exists():
        return None
    user = User.objects.filter(pk=user_id, is_active=True).first()
    return user if user and fingerprint == _fingerprint(user, once) else None


def public_address(request: HttpRequest) -> str:
    return str(settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/"))
