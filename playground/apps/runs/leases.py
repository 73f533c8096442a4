"""Which server process works on a run, a trial or a provider check.

A row that is running has one holder, who renews its lease while alive, and stores work only in a transaction
that has first called `renew`. A row whose lease has run out is abandoned: any process may then close it or
take it up, and its old holder stores nothing more. Others ask a holder to stop by a flag in the row.
"""

import secrets
from datetime import timedelta
from typing import Any, TypeVar

from django.apps import apps
from django.db import connection, models, transaction
from django.utils import timezone

LEASE = timedelta(seconds=10)
THIS_PROCESS = secrets.token_hex(8)
# The fields of a row that nobody holds.
FREE: dict[str, Any] = {"holder": "", "lease_until": None}


class Leased(models.Model):
    """It also has a `status`, which is "running" for as long as someone should be working on it."""

    holder = models.CharField(max_length=32, blank=True)
    lease_until = models.DateTimeField(null=True)
    stop_asked = models.BooleanField(default=False)

    class Meta:
        abstract = True


L = TypeVar("L", bound=Leased)


def held_by(holder: str) -> dict[str, Any]:
    return {"holder": holder, "lease_until": timezone.now() + LEASE}


def running(rows: models.QuerySet[L]) -> models.QuerySet[L]:
    return rows.filter(models.Q(status="running"))


def abandoned(rows: models.QuerySet[L]) -> models.QuerySet[L]:
    return running(rows).exclude(lease_until__gt=timezone.now())


def take(rows: models.QuerySet[L], holder: str) -> bool:
    """Of several who try at once, one succeeds."""
    return bool(abandoned(rows).update(**held_by(holder)))


@transaction.atomic(savepoint=False)
def renew(rows: models.QuerySet[L], holder: str) -> dict[int, bool]:
    """Those that are still the holder's, each with whether it was asked to stop.

    They stay locked to the end of the caller's transaction.
    """
    ours = rows.filter(holder=holder)
    locked = ours.select_for_update(no_key=connection.vendor == "postgresql").order_by("pk")
    found = list(locked.values_list("pk", "stop_asked", "lease_until"))
    worn = timezone.now() + LEASE * 0.8
    if any(until is None or until < worn for _pk, _asked, until in found):
        ours.update(**held_by(holder))
    return {pk: asked for pk, asked, _until in found}


def ask_to_stop(rows: models.QuerySet[L]) -> None:
    running(rows).update(stop_asked=True)


def free_all() -> None:
    """Alone with its database, a process that has just started knows that every holder is gone."""
    for model in apps.get_models():
        if issubclass(model, Leased) and (rows := running(model._base_manager.all())).exists():
            rows.update(**FREE)
