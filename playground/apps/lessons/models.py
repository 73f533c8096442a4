from django.conf import settings
from django.db import models

from playground.apps.runs.models import Session


class Progress(models.Model):
    """One person's work on one lesson."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+", db_index=False)
    slug = models.CharField(max_length=80)
    # The keys of the steps that are done.
    steps = models.JSONField(default=list)
    # Starting over keeps it.
    finished_at = models.DateTimeField(null=True)
    # Beside the workbench, the work is a session; beside the doctor, a text.
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="+")
    draft = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "slug"], name="one_progress_per_lesson")]

    def __str__(self) -> str:
        return self.slug
