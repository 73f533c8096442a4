from django.db import models
from django.utils import timezone


class Action(models.Model):
    """A request that has been taken on. Without its token, nothing here can be read."""

    key = models.CharField(primary_key=True, max_length=64)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    # Encrypted, since it may hold a link or a cookie. Empty until the view has answered.
    answer = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.key
