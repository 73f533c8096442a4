from functools import cached_property

from django.conf import settings
from django.db import models

from playground.apps.accounts.models import User
from playground.apps.providers.choices import secrets_of
from playground.core import records
from playground.core.loop.setup import Tool
from playground.core.session_file.redaction import Redactor, public_tool, received_tool


class LibraryTool(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="library")
    name = models.CharField(max_length=200)
    on_shelf = models.BooleanField(default=False)
    tool_json = models.TextField()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["owner", "name"], name="one_library_tool_per_name")]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def tool(self) -> Tool:
        return records.load(self.tool_json, Tool)

    def tool_for(self, user: User) -> Tool:
        if user.pk == self.owner_id:
            return self.tool
        return received_tool(Redactor(secrets_of(self.owner))(public_tool(self.tool)))

    @staticmethod
    def open_to(user: User) -> "models.QuerySet[LibraryTool]":
        shelved = models.Q(on_shelf=True, owner__is_active=True)
        return LibraryTool.objects.filter(models.Q(owner=user) | shelved).select_related("owner")
