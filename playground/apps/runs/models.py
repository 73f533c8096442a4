"""Records are JSON in text columns: a JSON column would reorder keys and refuse NUL on PostgreSQL.

A column named `…_key` stands in for its loose text once that is packed: see `storage/`.
"""

from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from playground.apps.accounts.models import User
from playground.apps.runs.leases import Leased
from playground.apps.runs.storage.pieces import text_of_column
from playground.core import records
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import OPENING, Round
from playground.core.pieces.piece import KEY_BYTES
from playground.core.text import folded
from playground.core.wire.conversation import Item

# The kind of a session that is not whole: it is still being written, or is being erased.
PARTIAL = "partial"


def _key() -> "models.BinaryField[Any, Any]":
    return models.BinaryField(null=True, max_length=KEY_BYTES)


class HasSetup:
    setup_json: Any
    setup_key: Any

    @cached_property
    def setup(self) -> Setup:
        return records.load(text_of_column(self.setup_json, self.setup_key), Setup)


class _InUse(models.Manager["Session"]):
    def get_queryset(self) -> models.QuerySet["Session"]:
        return super().get_queryset().filter(deleted_at=None).exclude(kind__in=("snapshot", PARTIAL))


class Session(HasSetup, models.Model):
    """Long columns come last: SQLite reads through a row to reach a column."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="sessions")
    # Empty until it is named, or takes the name of its first message.
    title = models.CharField(max_length=200, blank=True)
    title_key = models.TextField(blank=True)
    # Empty for the sessions in the list. A "snapshot" is a frozen copy that a link shows.
    kind = models.CharField(max_length=10, blank=True)
    # What a snapshot was made of, and goes with.
    source = models.ForeignKey("self", models.CASCADE, null=True, related_name="snapshots")
    # The page that shows it, if that is not the plain workbench: a lesson's, for one.
    home = models.CharField(max_length=200, blank=True)
    pinned = models.BooleanField(default=False)
    deleted_at = models.DateTimeField(null=True)
    # The browser tab that last changed the setup.
    edited_by = models.CharField(max_length=32, blank=True)
    # Counts the starts and ends of runs, so that a page can tell whether it has missed one.
    activity = models.PositiveIntegerField(default=0)
    updated_at = models.DateTimeField(default=timezone.now)
    # The message being typed.
    message = models.TextField(blank=True)
    # A copy of a session shares the setup's pieces until it is first changed.
    setup_key = _key()
    setup_json = models.TextField()

    objects = _InUse()
    everything = models.Manager["Session"]()

    class Meta:
        indexes = [models.Index(fields=["owner", "-updated_at"])]

    def __str__(self) -> str:
        return self.title or str(_("Untitled session"))

    def save(self, *arguments: Any, **options: Any) -> None:
        self.title_key = folded(self.title)
        if "title" in options.get("update_fields", ()):
            options["update_fields"] = [*options["update_fields"], "title_key"]
        super().save(*arguments, **options)

    def get_absolute_url(self) -> str:
        return self.home or reverse("session", args=[self.pk])


class Status(models.TextChoices):
    """status.py has the rules by which it changes."""

    RUNNING = "running", _("Running")
    WAITING = "waiting", _("Waiting for you")
    COMPLETE = "complete", _("Complete")
    INVALID = "invalid", _("Invalid JSON output")
    CAPPED = "capped", _("Round cap reached")
    TRUNCATED = "truncated", _("Truncated")
    REFUSED = "refused", _("Refused")
    ERROR = "error", _("Failed")
    STOPPED = "stopped", _("Stopped")
    INTERRUPTED = "interrupted", _("Interrupted")
    IMPORTED = "imported", _("Imported")
    DRAFT = "draft", _("Draft")


class Run(HasSetup, Leased):
    session = models.ForeignKey(Session, models.CASCADE, related_name="runs")
    # Runs go only with their whole session, and a cascade would recurse once for each turn.
    parent = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="+")
    # For a run of a further column, that of column 1. Each column goes on from a parent of its own.
    beside = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="+")
    # The run that this one repeats or changes: by "Run again", or by an edit.
    branched_from = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="+")
    provider_name = models.CharField(max_length=100)
    model = models.CharField(max_length=200)
    endpoint = models.CharField(max_length=10)
    status = models.CharField(max_length=12, choices=Status, default=Status.RUNNING, db_index=True)
    # Set when the playground itself failed: "storage" or "bug".
    fault = models.CharField(max_length=10, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # The browser tab that began a new message, so that tabs showing other conversations are left alone.
    tab = models.CharField(max_length=32, blank=True)
    # When its status last changed.
    touched_at = models.DateTimeField(default=timezone.now)
    # How its message begins, for lists to show.
    summary = models.TextField(blank=True)
    opening_key = _key()
    setup_key = _key()
    opening_json = models.TextField(blank=True)
    setup_json = models.TextField()

    class Meta:
        indexes = [models.Index(fields=["id"], condition=models.Q(setup_key=None), name="loose_runs")]

    def __str__(self) -> str:
        return self.summary[:60]

    @staticmethod
    def visible_to(user: User) -> "models.QuerySet[Run]":
        return Run.objects.filter(session__in=Session.objects.filter(owner=user))

    @cached_property
    def opening(self) -> tuple[Item, ...]:
        """What it adds to the conversation before its first round: usually one message from the user."""
        return records.load(text_of_column(self.opening_json, self.opening_key), OPENING)

    @property
    def lead_id(self) -> int:
        """The same for all the runs that one message started side by side."""
        return self.beside_id or self.pk

    @property
    def is_active(self) -> bool:
        return self.status in (Status.RUNNING, Status.WAITING)


class StoredPiece(models.Model):
    """Read and written by `storage/pieces.py`."""

    key = models.BinaryField(max_length=KEY_BYTES, unique=True)
    kind = models.CharField(max_length=1)
    # In bytes, as stored.
    size = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    data = models.BinaryField()

    def __str__(self) -> str:
        return bytes(self.key).hex()


class Holding(models.Model):
    session = models.ForeignKey(Session, models.PROTECT, related_name="holdings", db_index=False)
    piece = models.ForeignKey(StoredPiece, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "piece"], name="one_holding_per_piece")]

    def __str__(self) -> str:
        return f"{self.session_id} holds {self.piece_id}"


class SearchText(models.Model):
    """What a search scans, apart from the runs so that it stays small."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="+", db_index=False)
    part = models.PositiveIntegerField()
    tools = models.TextField()
    # In place of a long text.
    piece = models.ForeignKey(
        StoredPiece,
        models.DO_NOTHING,
        null=True,
        related_name="+",
        db_index=False,
        db_constraint=False,
    )
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "part"], name="one_search_text_per_part")]

    def __str__(self) -> str:
        return self.text[:60]


class StoredRound(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="rounds", db_index=False)
    position = models.PositiveIntegerField()
    record_key = _key()
    request_key = _key()
    # In place of its segments.
    reply_key = _key()
    timings_key = _key()
    record_json = models.TextField()
    request = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["id"], condition=models.Q(record_key=None), name="loose_rounds")]
        constraints = [models.UniqueConstraint(fields=["run", "position"], name="one_round_per_position")]

    def __str__(self) -> str:
        return f"{self.run_id}.{self.position}"

    @cached_property
    def record(self) -> Round:
        return records.load(text_of_column(self.record_json, self.record_key), Round)

    @cached_property
    def raw_request(self) -> bytes:
        return text_of_column(self.request, self.request_key)


class Segment(models.Model):
    """The bytes of a reply that arrived between two writes. In order of id, they are the raw reply."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="segments", db_index=False)
    position = models.PositiveIntegerField()
    offset = models.PositiveIntegerField(default=0)
    data = models.BinaryField()
    # [[length, milliseconds after the request], ...] for each chunk in `data`.
    timings_json = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "position", "offset"], name="one_segment_per_offset")
        ]

    def __str__(self) -> str:
        return f"{self.run_id}.{self.position}"
