import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from playground.apps.accounts.models import User
from playground.apps.runs.models import Session
from playground.core import records
from playground.core.secrets.redactor import Hidden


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

    def admits(self, user: User | None) -> bool:
        return not self.members_only or user is not None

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

    def admits(self, user: User | None) -> bool:
        """The team shelf is for members, which a learner is not."""
        is_barred = self.on_shelf and user is not None and user.is_learner and user.pk != self.owner_id
        return super().admits(user) and not is_barred

    @property
    def shown(self) -> Session:
        return self.snapshot or self.session

    @staticmethod
    def open_ones() -> "models.QuerySet[Share]":
        return Share.objects.filter(Link.in_force(), session__deleted_at=None)


class HiddenList(models.Model):
    """What was hidden when a snapshot was made. Only its owner sees this, in the preview."""

    snapshot = models.OneToOneField(Session, models.CASCADE, primary_key=True, related_name="+")
    entries_json = models.TextField()

    def __str__(self) -> str:
        return str(self.pk)

    @classmethod
    def keep(cls, snapshot: Session, hidden: list[Hidden]) -> None:
        cls.objects.create(snapshot=snapshot, entries_json=records.dump(hidden, list[Hidden]))

    @classmethod
    def of(cls, snapshot: Session) -> list[Hidden]:
        row = cls.objects.filter(snapshot=snapshot).first()
        return records.load(row.entries_json, list[Hidden]) if row else []
