from functools import cached_property

from django.conf import settings
from django.db import models

from playground import records
from playground.loop.setup import Tool


class LibraryTool(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="library")
    name = models.CharField(max_length=200)
    tool_json = models.TextField()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="one_library_tool_per_name")]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def tool(self) -> Tool:
        return records.load(self.tool_json, Tool)
