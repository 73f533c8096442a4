from django.db import models
from django.utils import timezone

from playground.apps.runs.models import Session


class Attachment(models.Model):
    """An image or a file that waits to be sent. It then moves into the run, and this row goes."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="attachments")
    # The field on the page that it is attached to.
    place = models.CharField(max_length=80)
    name = models.CharField(max_length=200)
    size = models.PositiveIntegerField()
    is_image = models.BooleanField()
    created_at = models.DateTimeField(default=timezone.now)
    part_json = models.TextField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
