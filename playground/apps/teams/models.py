import secrets

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone

from playground.apps.accounts.models import Role, User


def new_token() -> str:
    return secrets.token_urlsafe(24)


class Invite(models.Model):
    token = models.CharField(max_length=64, unique=True, default=new_token)
    inviter = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    role = models.CharField(max_length=10, choices=Role)
    seats = models.PositiveIntegerField()
    taken = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField()
    landing = models.CharField(max_length=500)
    joined = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+")

    def __str__(self) -> str:
        return f"{self.role} {self.taken}/{self.seats}"

    def get_absolute_url(self) -> str:
        return reverse("join", args=[self.token])

    @staticmethod
    def open_ones() -> "models.QuerySet[Invite]":
        """An invite is only as good as its inviter's role."""
        by_right = Q(inviter__role=Role.OWNER) | Q(inviter__role=Role.ADMIN) & ~Q(role=Role.ADMIN)
        return Invite.objects.filter(
            by_right, inviter__is_active=True, taken__lt=F("seats"), expires_at__gt=timezone.now()
        )

    @staticmethod
    def known_to(person: User) -> "models.QuerySet[Invite]":
        """An admin has seen them all. A seat taken before joining was recorded may be anyone's."""
        invites = Invite.open_ones()
        if person.is_admin:
            return invites.filter(~Q(role=Role.ADMIN) | Q(joined=person)).distinct()
        if Invite.objects.filter(joined=person).exists():
            return invites.filter(joined=person)
        return invites.annotate(recorded=models.Count("joined")).filter(taken__gt=F("recorded"))

    def renew(self) -> None:
        self.token = new_token()
        self.save(update_fields=["token"])
