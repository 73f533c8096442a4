import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from playground.apps.runs.models import Session


def new_token() -> str:
    return secrets.token_urlsafe(24)


class Link(models.Model):
    """An unguessable address for something read-only. Revoking it deletes it."""

    token = models.CharField(max_length=64, unique=True, default=new_token)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="shares")
    members_only = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"link {self.pk}"

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @staticmethod
    def in_force() -> models.Q:
        return models.Q(owner__is_active=True) & (
            models.Q(expires_at=None) | models.Q(expires_at__gt=timezone.now())
        )


class Share(Link):
    session = models.ForeignKey(Session, models.CASCADE, related_name="shares")
    # A live link has none, and shows the session itself.
    snapshot = models.ForeignKey(Session, models.CASCADE, null=True, related_name="shown_by")
    on_shelf = models.BooleanField(default=False)

    def get_absolute_url(self) -> str:
        return reverse("shared", args=[self.token])

    @property
    def shown(self) -> Session:
        return self.snapshot or self.session

    @staticmethod
    def open_ones() -> "models.QuerySet[Share]":
        return Share.objects.filter(Link.in_force(), session__deleted_at=None)
