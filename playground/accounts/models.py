import secrets

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.http import HttpRequest

from playground.loop.addresses import Reach


def new_simulator_token() -> str:
    return f"sim-{secrets.token_hex(20)}"


class User(AbstractBaseUser):
    username = models.CharField(max_length=150, unique=True)
    role = models.CharField(max_length=10, default="member")
    is_active = models.BooleanField(default=True)
    simulator_token = models.CharField(max_length=64, unique=True, default=new_simulator_token)

    objects = BaseUserManager["User"]()
    USERNAME_FIELD = "username"

    def __str__(self) -> str:
        return self.username

    @property
    def is_owner(self) -> bool:
        return self.role == "owner"

    @property
    def reach(self) -> Reach:
        return "private" if self.is_owner else "public"


class SignedIn(HttpRequest):
    """A request that the sign-in check has let through."""

    user: User
