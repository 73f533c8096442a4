"""A session that came from someone else has [secret] where a value was hidden, and must not send that unseen.

People also write [secret] themselves. So whatever hides a value notes the field in the record's `hidden`,
with the number of masks that the field had before. It waits for a value while it has more.
"""

from collections.abc import Iterator
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar

from playground.core import jsontext
from playground.core.loop.settings import Setting, settings_of
from playground.core.loop.setup import Setup, Tool
from playground.core.loop.source_setups import McpSetup, RemoteSetup
from playground.core.loop.sources.base import ToolFailure
from playground.core.phrases import Phrase, _
from playground.core.secrets.signs import MASK

R = TypeVar("R", Setup, Tool)

_WRITE_YOURS = _("A value was hidden for sharing. Write your own in place of [secret].")


def masks_in(value: Any) -> int:
    if isinstance(value, str):
        return value.count(MASK)
    if isinstance(value, list | tuple):
        return sum(map(masks_in, value))
    if isinstance(value, dict) or is_dataclass(value):
        return sum(map(masks_in, (value if isinstance(value, dict) else vars(value)).values()))
    return 0


def _fields(record: Setup | Tool) -> Iterator[tuple[str, Any, Setting]]:
    """Each with its name in `hidden`, and the record or the result source that holds it."""
    for setting in settings_of(record).values():
        if setting.name != "source":
            yield setting.name, record, setting
    for source in record.sources if isinstance(record, Tool) else ():
        for setting in settings_of(source).values():
            yield f"{source.kind}.{setting.name}", source, setting


def _masks_by_field(record: Setup | Tool) -> dict[str, int]:
    counts = {name: masks_in(getattr(part, setting.name)) for name, part, setting in _fields(record)}
    counts["columns"] = masks_in(record.columns) if isinstance(record, Setup) else 0
    return {name: count for name, count in counts.items() if count}


def _waiting(record: Setup | Tool) -> dict[str, int]:
    if not record.hidden:
        return {}
    masks = _masks_by_field(record)
    return {name: typed for name, typed in record.hidden.items() if masks.get(name, 0) > max(0, typed)}


def noting_hidden(original: R, redacted: R) -> R:
    masks, typed = _masks_by_field(redacted), _masks_by_field(original) | _waiting(original)
    hidden = {name: typed.get(name, 0) for name, count in masks.items() if count > typed.get(name, 0)}
    return replace(redacted, hidden=hidden if masks else None)


def assuming_hidden(record: R) -> R:
    """If what was received does not say which of its masks stand for a value, all are taken to."""
    if record.hidden is None and (masks := _masks_by_field(record)):
        return replace(record, hidden=dict.fromkeys(masks, 0))
    return record


def forget_filled(setup: Setup) -> None:
    """A field that has been given its value is its new owner's, whatever they write in it later."""
    records: list[Setup | Tool] = [setup, *setup.tools]
    for record in records:
        record.hidden = record.hidden and _waiting(record)


def hidden_in(record: Setup | Tool) -> Iterator[tuple[str, Phrase]]:
    """The fields that wait for a value, by their names in a form. A setup's tools are not looked into."""
    source, waiting = getattr(record, "source", None), _waiting(record)
    for name, part, setting in _fields(record) if waiting else ():
        if name in waiting and (part is record or part is source) and setting.applies(part):
            labelled = _("%(name)s: %(cause)s", name=setting.label, cause=_WRITE_YOURS)
            yield setting.posted, labelled if isinstance(record, Tool) else _WRITE_YOURS
    if "columns" in waiting and isinstance(record, Setup) and record.side_by_side:
        yield "side_by_side", _WRITE_YOURS
    if isinstance(source, RemoteSetup) and source.missing_headers:
        message = _(
            "Its secret headers were not shared: %(names)s. Enter yours, or save the box without them.",
            names=", ".join(source.missing_headers),
        )
        yield "http_headers", message


def asked_for_by_another(tools: list[Tool]) -> set[str]:
    """The keys of the tools that will get their missing headers from an earlier tool of their MCP server."""
    first: dict[tuple[str, ...], str] = {}
    return {
        tool.key
        for tool in tools
        if isinstance(source := tool.source, McpSetup) and source.missing_headers
        if first.setdefault((source.url.strip(), *source.missing_headers), tool.key) != tool.key
    }


def filled_in(frozen: Setup, current: Setup) -> Setup:
    """A run's own setup, with what was hidden in it taken from the session's."""
    tools = [(current.tool(tool.key) or tool) if any(hidden_in(tool)) else tool for tool in frozen.tools]
    names = _waiting(frozen)
    hidden = {name: typed for name, typed in _waiting(current).items() if name in names}
    values = {name: getattr(current, name) for name in names}
    values["came_masked"] = frozen.came_masked or current.came_masked
    return replace(frozen, tools=tools, hidden=hidden if names else frozen.hidden, **values)


def mask_is_text(setup: Setup) -> bool:
    """The model was told to write it, and has no hidden value to mistake it for."""
    return MASK in setup.instructions and not setup.came_masked


def refuse_hidden(arguments: Any) -> None:
    """A model may copy the mask from the conversation into a call."""
    if MASK in jsontext.compact(arguments):
        raise ToolFailure("Nothing was sent: [secret] in the arguments stands for a value that was hidden.")
