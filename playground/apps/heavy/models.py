from django.db import models


class Progress(models.Model):
    """How far a large job is. It is in the database because the page may ask any server process."""

    # Stands for the person and the address that they are waiting for.
    key = models.CharField(primary_key=True, max_length=64)
    what = models.TextField()
    done = models.BigIntegerField()
    # 0 where it is not known.
    total = models.BigIntegerField()
    updated_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.what
