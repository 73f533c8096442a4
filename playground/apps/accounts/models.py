import secrets
from functools import cached_property

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from playground.core.loop.addresses import Network


def new_simulator_token() -> str:
    return f"sim-{secrets.token_hex(20)}"


class Role(models.TextChoices):
    OWNER = "owner", _("Owner")
    ADMIN = "admin", _("Admin")
    MEMBER = "member", _("Member")
    LEARNER = "learner", _("Learner")


class User(AbstractBaseUser):
    username = models.CharField(max_length=60)
    # What makes two names the same: see `folded`.
    name_key = models.CharField(max_length=200, unique=True)
    role = models.CharField(max_length=10, choices=Role, default=Role.MEMBER)
    is_active = models.BooleanField(default=True)
    # Counts the times that all their sign-ins and sign-in links were ended.
    epoch = models.PositiveIntegerField(default=0)
    simulator_token = models.CharField(max_length=64, unique=True, default=new_simulator_token)

    objects = BaseUserManager["User"]()
    USERNAME_FIELD = "name_key"

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.username

    def get_session_auth_hash(self) -> str:
        return f"{super().get_session_auth_hash()}:{self.epoch}"

    @property
    def is_owner(self) -> bool:
        return self.role == Role.OWNER

    @property
    def is_admin(self) -> bool:
        return self.role in (Role.OWNER, Role.ADMIN)

    @property
    def is_learner(self) -> bool:
        return self.role == Role.LEARNER

    @cached_property
    def network(self) -> Network:
        if self.is_admin or self.is_learner:
            return Network("private" if self.is_admin else None)
        return Network("public", frozenset(AllowedSite.objects.values_list("site", flat=True)))


class AllowedSite(models.Model):
    """A server on a private network that admins let members reach: scheme, host and port."""

    site = models.CharField(max_length=300, unique=True)

    def __str__(self) -> str:
        return self.site


class SignInAttempt(models.Model):
    name_key = models.CharField(max_length=200)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.name_key


class SignedIn(HttpRequest):
    """A request that the sign-in check has let through."""

    user: User
