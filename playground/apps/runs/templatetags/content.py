"""`{% content value "plain" %}` draws a message or a result: its text, images and files, in order."""

from itertools import groupby
from typing import Any, Literal

from django import template
from django.urls import reverse

from playground.apps.runs.media import Figure
from playground.core.wire.content import Content, RefusalPart, TextPart

# "files" leaves the text to the caller.
Style = Literal["plain", "markdown", "code", "files"]


def content(context: template.Context, value: Content, style: Style) -> dict[str, Any]:
    parts = (TextPart(value),) if isinstance(value, str) else value
    blocks: list[dict[str, Any]] = []
    for is_text, group in groupby(parts, lambda part: isinstance(part, TextPart | RefusalPart)):
        if not is_text:
            blocks.append({"figures": [Figure(part, _address(context)) for part in group]})
        elif style != "files":
            blocks += ({"part": part} for part in group)
    return {"blocks": blocks, "style": style}


def _address(context: template.Context) -> str | None:
    """Of the files of the context's `run`, or else of its `session`. A page with `embed` holds its own."""
    run, session, position = context.get("run"), context.get("session"), context.get("position")
    if context.get("embed") or not (run or session):
        return None
    place = f"run={run.pk}&" if run else ""
    place += f"position={position}&" if isinstance(position, int) else ""
    if context.get("shared"):
        # One drawing serves every link to the session, so it names none.
        return f"?{place}"
    return f"{reverse('session', args=[run.session_id if run else getattr(session, 'pk', 0)])}?{place}"
