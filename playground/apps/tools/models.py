from functools import cached_property

from django.conf import settings
from django.db import models

from playground.apps.accounts.models import User
from playground.apps.providers.known_secrets import redactor_of
from playground.core import records
from playground.core.loop.setup import Tool
from playground.core.secrets.finding import find
from playground.core.secrets.redactor import Hidden, Redactor
from playground.core.session_file.redaction import received_tool


def hidden_from_others(owner: User, tool: Tool) -> list[Hidden]:
    redact = redactor_of(owner)
    redact.tool(tool)
    return redact.hidden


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

    @property
    def public_description(self) -> str:
        return Redactor(find(self.tool.description)).text(self.tool.description)

    def tool_for(self, user: User) -> Tool:
        if user.pk == self.owner_id:
            return self.tool
        return received_tool(redactor_of(self.owner).tool(self.tool))

    @staticmethod
    def open_to(user: User) -> "models.QuerySet[LibraryTool]":
        shelved = models.Q() if user.is_learner else models.Q(on_shelf=True, owner__is_active=True)
        return LibraryTool.objects.filter(models.Q(owner=user) | shelved).select_related("owner")
