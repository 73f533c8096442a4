from contextlib import suppress
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from playground.apps.providers.choices import ProviderOption
from playground.apps.runs.leases import Leased
from playground.apps.runs.models import Run, Session
from playground.apps.runs.storage.erasing import erase
from playground.apps.sharing.models import Link
from playground.core import records
from playground.core.loop.connection import origin_of
from playground.core.loop.setup import Setup, Variant
from playground.core.phrases import InputError
from playground.core.trials.cases import Case
from playground.core.trials.checking import Cell
from playground.core.trials.report import Column, Report
from playground.core.trials.trial import DEFAULT_CONCURRENCY, GradedRun
from playground.core.trials.variables import with_variables

CASES, VARIANTS, COLUMNS, CELLS = list[Case], list[Variant], list[Column], list[Cell]


class Stage(models.TextChoices):
    DRAFT = "draft", _("Draft")
    RUNNING = "running", _("Running")
    COMPLETE = "complete", _("Complete")
    CANCELLED = "stopped", _("Cancelled")
    SPENT = "capped", _("Spending limit reached")
    INTERRUPTED = "interrupted", _("Interrupted")
    FAILED = "error", _("Failed")


class Job(Leased):
    """Background work that one server process at a time holds a lease on."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    status = models.CharField(max_length=12, choices=Stage, default=Stage.DRAFT, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)
    # Why it failed.
    problem = models.TextField(blank=True)

    class Meta:
        abstract = True

    @property
    def is_running(self) -> bool:
        return self.status == Stage.RUNNING


class Trial(Job):
    title = models.CharField(max_length=200)
    # A draft follows this session's setup, and starting freezes it.
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="+")
    repeats = models.PositiveIntegerField(default=10)
    concurrency = models.PositiveIntegerField(default=DEFAULT_CONCURRENCY)
    most_dollars = models.FloatField(null=True, default=5)
    most_tokens = models.BigIntegerField(null=True)
    # Where no run can reach a case's answer, its calls are graded in place of refusing it.
    calls_only = models.BooleanField(default=False)
    # Spent so far, also on runs that were later tried again.
    dollars = models.FloatField(default=0)
    tokens = models.BigIntegerField(default=0)
    planned = models.PositiveIntegerField(default=0)
    rate_limited = models.BooleanField(default=False)
    columns_json = models.TextField(default="[]")
    variants_json = models.TextField(default="[]")
    setup_json = models.TextField()
    cases_json = models.TextField(default="[]")

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("trial", args=[self.pk])

    @transaction.atomic
    def delete(self, *arguments: Any, **options: Any) -> Any:
        # Stopped first, so that no batch of runs arrives between the two deletions.
        Trial.objects.filter(pk=self.pk).update(holder="")
        erase(Session.everything.filter(hosting__trial=self))
        return super().delete(*arguments, **options)

    @cached_property
    def followed(self) -> Session | None:
        return Session.objects.filter(pk=self.session_id or 0).first()

    @cached_property
    def setup(self) -> Setup:
        following = self.status == Stage.DRAFT and self.followed
        return following.setup if following else records.load(self.setup_json, Setup)

    @cached_property
    def cases(self) -> list[Case]:
        cases = records.load(self.cases_json, CASES)
        # Starting says what is wrong.
        with suppress(InputError):
            return with_variables(cases, self.setup, self.variants) if self.status == Stage.DRAFT else cases
        return cases

    @cached_property
    def variants(self) -> list[Variant]:
        """Besides the setup as it is, which is always the first that is run."""
        return records.load(self.variants_json, VARIANTS)

    @property
    def columns(self) -> list[Column]:
        return records.load(self.columns_json, COLUMNS)

    def report(self, **only: int) -> Report:
        texts = self.results.filter(**only).values_list("outcome_json", flat=True)
        outcomes = records.load(f"[{','.join(texts)}]", list[GradedRun])
        return Report(self.title, self.cases, self.columns, self.repeats, outcomes)


class Host(models.Model):
    """A hidden session that holds some runs of one cell, so that the workbench can open them."""

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="hosts")
    session = models.OneToOneField(Session, models.CASCADE, related_name="hosting")
    variant = models.PositiveIntegerField()
    case = models.PositiveIntegerField()
    part = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.variant}.{self.case}.{self.part}"


class TrialRun(models.Model):
    """The grade of one run of a trial."""

    # In place of the verdict "error", from Resume until the run has gone on.
    RESUMED = "resumed"

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="results", db_index=False)
    variant = models.PositiveIntegerField()
    case = models.PositiveIntegerField()
    repeat = models.PositiveIntegerField()
    verdict = models.CharField(max_length=10)
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    outcome_json = models.TextField()

    class Meta:
        db_table = "trials_result"
        constraints = [
            models.UniqueConstraint(fields=["trial", "variant", "case", "repeat"], name="one_result_per_slot")
        ]

    def __str__(self) -> str:
        return f"{self.variant}.{self.case}.{self.repeat}"


class TrialLink(Link):
    trial = models.ForeignKey(Trial, models.CASCADE, related_name="links")
    # Frozen and redacted when the link was made.
    report_json = models.TextField()

    def get_absolute_url(self) -> str:
        return reverse("shared-trial", args=[self.token])


class ProviderCheck(Job):
    provider = models.CharField(max_length=20)
    # Of the base URL: once that changes, the check is about another server.
    origin = models.CharField(max_length=20)
    model = models.CharField(max_length=200)
    token_cap = models.PositiveIntegerField()
    sent = models.PositiveIntegerField(default=0)
    # By endpoint and probe, as "chat.strict": the id of its run.
    runs_json = models.TextField(default="{}")
    cells_json = models.TextField(default="[]")

    def __str__(self) -> str:
        return f"{self.provider}: {self.model}"

    @cached_property
    def cells(self) -> list[Cell]:
        return records.load(self.cells_json, CELLS)

    @staticmethod
    def of(provider: ProviderOption) -> "models.QuerySet[ProviderCheck]":
        """This user's checks of the server that the provider now points at, newest first."""
        origin = origin_of(provider.base_url, "chat").provider
        checks = ProviderCheck.objects.filter(owner=provider.user, provider=provider.key, origin=origin)
        return checks.order_by("-pk")
