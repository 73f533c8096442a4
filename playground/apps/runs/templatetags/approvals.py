"""What a card that waits for approval says of where its call goes."""

from typing import Any

from django import template

from playground.apps.runs.approvals import source_version, tool_named
from playground.apps.runs.models import Run
from playground.core.wire.conversation import Call

register = template.Library()


@register.inclusion_tag("runs/destination.html")
def destination(run: Run, call: Call, slot: int) -> dict[str, Any]:
    tool = tool_named(run.setup, call.full_name)
    return {"call": call, "slot": slot, "source": tool and tool.source, "version": source_version(tool)}
