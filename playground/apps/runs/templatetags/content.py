"""`{% content value "plain" %}` draws a message or a result: its text, images and files, in order.

`{% attach "field" "place" old %}` is the control that attaches them to a field: see workbench/attachments.py.
"""

from itertools import groupby
from typing import Any, Literal
from urllib.parse import urlencode

from django import template
from django.urls import reverse

from playground.apps.runs.media import Figure
from playground.core.loop.files import FILE_BYTES, FILES_BYTES, MOST_FILES
from playground.core.phrases import _
from playground.core.wire.content import Content, RefusalPart, TextPart, files_of
from playground.core.wire.media import size_text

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


def attach(
    context: template.Context, field: str, place: str, old: Content = "", attachments: Any = None
) -> dict[str, Any]:
    """`place` tells this field from every other in the session. The files of `old` can be removed.

    Without `attachments`, the page asks for those that are waiting there.
    """
    query = urlencode({"place": place, "field": field})
    return {
        "url": f"{reverse('attachments', args=[_session_id(context)])}?{query}",
        "field": field,
        "place": place,
        "session": context.get("session"),
        "attachments": attachments,
        "kept": [Figure(part, _address(context)) for part in files_of(old)],
        "limits": _(
            "Choose, paste or drop images and files: up to %(count)s, of %(each)s each and %(all)s together.",
            count=MOST_FILES,
            each=size_text(FILE_BYTES),
            all=size_text(FILES_BYTES),
        ),
    }


def _session_id(context: template.Context) -> int:
    run, session = context.get("run"), context.get("session")
    return int(run.session_id if run else session.pk if session else 0)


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
    return f"{reverse('session', args=[_session_id(context)])}?{place}"
