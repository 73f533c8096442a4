"""Repairs as edits at a path. An edit copies what it changes and leaves the given document alone."""

from collections.abc import Callable
from typing import Any

from playground.core.findings import Repair
from playground.core.jsontext import Json, as_object, compact, without
from playground.core.phrases import Phrase, _

Path = tuple[str | int, ...]


def edited(document: Any, path: Path, change: Callable[[Any], Any]) -> Any:
    if not path:
        return change(document)
    step = path[0]
    if isinstance(step, int):
        entries = list(document)
        entries[step] = edited(entries[step], path[1:], change)
        return entries
    fields = as_object(document)
    return fields | {step: edited(fields.get(step), path[1:], change)}


def dropped(document: Any, path: Path) -> Any:
    last = path[-1]
    if isinstance(last, int):
        return edited(document, path[:-1], lambda entries: entries[:last] + entries[last + 1 :])
    return edited(document, path[:-1], lambda fields: without(fields, last))


def renamed(fields: Json, old: str, new: str) -> Json:
    return {new if key == old else key: value for key, value in fields.items() if key != new}


def changing(path: Path, change: Callable[[Any], Any], label: Phrase) -> Repair:
    return Repair(label, lambda document: edited(document, path, change))


def setting(path: Path, value: Any, label: Phrase | None = None) -> Repair:
    label = label or _("Set %(key)s to %(value)s", key=path[-1], value=compact(value))
    return changing(path, lambda old: value, label)


def removing(path: Path, label: Phrase | None = None) -> Repair:
    return Repair(label or _("Remove %(key)s", key=path[-1]), lambda document: dropped(document, path))


def renaming(owner: Path, old: str, new: str) -> Repair:
    label = _("Rename %(old)s to %(new)s", old=old, new=new)
    return changing(owner, lambda fields: renamed(fields, old, new), label)
