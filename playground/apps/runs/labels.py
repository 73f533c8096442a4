"""The fields of a setup and a tool, and their values, in words."""

from collections.abc import Iterator
from typing import Any

from playground.core.loop.settings import Setting, settings_of
from playground.core.loop.setup import Setup, Tool
from playground.core.loop.source_setups import AnySource, MockSetup
from playground.core.phrases import Phrase, _
from playground.core.wire.content import as_plain_text

_DECLARED = settings_of(Setup) | settings_of(Tool)
FIELDS = {name: setting.label for name, setting in _DECLARED.items()}
VALUES = {name: setting.choices for name, setting in _DECLARED.items() if setting.choices}
ANSWERERS = {**VALUES["source"], "person": _("typed in"), "edited": _("edited"), "denied": _("denied")}

# Whoever lists the facts says these in their own way.
_SAID_ELSEWHERE = ("provider", "name", "enabled")


def facts(part: Setup | Tool) -> Iterator[tuple[Phrase, str]]:
    """The fields that had a say in a run, each with its value in words."""
    for record in (part, part.source) if isinstance(part, Tool) else (part,):
        for setting in settings_of(record).values():
            listed = setting.posted not in _SAID_ELSEWHERE and setting.section != "simulator"
            if listed and setting.applies(record) and (words := _in_words(record, setting)):
                yield setting.label, words
    if isinstance(part, Tool) and isinstance(part.source, MockSetup) and part.source.files:
        yield _("Images and files"), as_plain_text(part.source.files)


def _in_words(record: Setup | Tool | AnySource, setting: Setting) -> str:
    value: Any = getattr(record, setting.name)
    if isinstance(record, Setup) and setting.name in ("forced", "allowed"):
        keys = [value] if isinstance(value, str) else value
        return ", ".join(tool.full_name for tool in record.tools if tool.key in keys)
    if isinstance(value, bool):
        return str(_("yes") if value else _("no"))
    if setting.name == "cases":
        return "\n".join(f"{case.argument} = {case.equals} → {case.result}" for case in value)
    if setting.name == "variables":
        return "\n".join(f"{name} = {text}" for name, text in value.items())
    if setting.name == "source":
        value = value.kind
    return "" if setting.direct and not value else str(setting.choices.get(value, value))
