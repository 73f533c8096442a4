"""A session that came from someone else has [secret] where a value was hidden, and must never send that."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from playground.core import jsontext
from playground.core.loop.settings import settings_of
from playground.core.loop.setup import Setup, Tool
from playground.core.loop.source_setups import RemoteSetup
from playground.core.loop.sources.base import ToolFailure
from playground.core.phrases import Phrase, _
from playground.core.secrets.signs import MASK


def hidden_in(record: Setup | Tool) -> Iterator[tuple[str, Phrase]]:
    """The fields that wait for a value, by their names in a form. A setup's tools are not looked into."""
    for part in (record, record.source) if isinstance(record, Tool) else (record,):
        for setting in settings_of(part).values():
            if _has_mask(getattr(part, setting.name)) and setting.applies(part):
                message = _("A value was hidden for sharing. Write your own in place of [secret].")
                if isinstance(record, Tool):
                    message = _("%(name)s: %(cause)s", name=setting.label, cause=message)
                yield setting.posted, message
        if isinstance(part, RemoteSetup) and part.missing_headers:
            message = _(
                "Its secret headers were not shared: %(names)s. Enter yours, or save the box without them.",
                names=", ".join(part.missing_headers),
            )
            yield "http_headers", message


def _has_mask(value: Any) -> bool:
    if isinstance(value, list):
        return any(MASK in getattr(case, "result", "") for case in value)
    return isinstance(value, str) and MASK in value


def filled_in(frozen: Setup, current: Setup) -> Setup:
    """A run's own setup, with what was hidden in it taken from the session's."""
    tools = [(current.tool(tool.key) or tool) if any(hidden_in(tool)) else tool for tool in frozen.tools]
    names = (name for name in settings_of(frozen) if _has_mask(getattr(frozen, name)))
    return replace(frozen, tools=tools, **{name: getattr(current, name) for name in names})


def refuse_hidden(arguments: Any) -> None:
    """A model may copy the mask from the conversation into a call."""
    if MASK in jsontext.compact(arguments):
        raise ToolFailure("Nothing was sent: [secret] in the arguments stands for a value that was hidden.")
