"""The one editor of a variant, for a column of the workbench and for a trial.

Texts, numbers and the tools' switches are drawn with the setup's values in them. The setup may move on while
the form is open, so the form also says which values it was drawn with, and those never count as changes.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.http import QueryDict

from playground.apps.providers.choices import ProviderOption
from playground.apps.runs.changes import change_name, change_value
from playground.apps.web import typed
from playground.core.loop.setup import SIMULATOR, Setup, Variant
from playground.core.loop.variants import (
    CHOICES,
    LONGEST_NAME,
    NUMBERS,
    OPTIONAL,
    SETTINGS,
    STRICTNESS,
    SWITCH,
    WORDING,
    is_text,
    values_in,
)
from playground.core.phrases import Phrase, _
from playground.core.text import storable

# In a list, an empty value means unchanged, so these stand for what has no value of its own.
_NOT_SENT, _BY_TOOL = "-", "*"
# Of more descriptions than this, a person picks the ones to change.
_MOST_OPEN_WORDINGS = 12


@dataclass(frozen=True)
class VariantField:
    key: str
    label: str | Phrase
    value: str
    options: Sequence[tuple[str, str | Phrase]] = ()

    @property
    def id(self) -> str:
        """A tool's name may hold what an id may not."""
        return _digest(self.key, "")


@dataclass
class VariantForm:
    setup: Setup
    variant: Variant
    providers: Sequence[ProviderOption]
    # Before the name of each field.
    prefix: str = ""
    # Descriptions that are open although they have not changed.
    opened: Sequence[str] = ()

    @cached_property
    def _now(self) -> dict[str, str]:
        return _drawn_from(self.setup)

    def _entry(self, key: str, label: str | Phrase | None = None) -> VariantField:
        return VariantField(
            key, label or change_name(key), self.variant.changes.get(key, self._now.get(key, ""))
        )

    @property
    def provider(self) -> VariantField:
        return self._list("provider", {choice.key: choice.name for choice in self.providers})

    @property
    def lists(self) -> list[VariantField]:
        tools = [tool.full_name for tool in self.setup.tools if tool.enabled]
        few = {key: values for key, values in SETTINGS.items() if values} | {
            "tool_choice": (*CHOICES, *tools)
        }
        return [
            self._list(key, {value: change_value(key, value) for value in values})
            for key, values in few.items()
        ]

    def _list(self, key: str, options: Mapping[str, str | Phrase]) -> VariantField:
        value = self.variant.changes.get(key)
        chosen = "" if value is None else value or _NOT_SENT
        options = {"": _("Unchanged"), **options}
        if key in OPTIONAL:
            options[_NOT_SENT] = _("not sent")
        if key == "strict" and self.by_tool:
            chosen, options[_BY_TOOL] = _BY_TOOL, _("Tool by tool")
        # A provider that is gone, or a tool that was renamed.
        options.setdefault(chosen, _("Choose…") if key == "provider" else chosen)
        return VariantField(key, change_name(key), chosen, list(options.items()))

    @property
    def by_tool(self) -> list[VariantField]:
        return [
            self._entry(key)
            for key in self.variant.changes
            if key.startswith(STRICTNESS) and key in self._now
        ]

    @property
    def numbers(self) -> list[VariantField]:
        return list(map(self._entry, NUMBERS))

    @property
    def instructions(self) -> VariantField:
        return self._entry("instructions")

    @cached_property
    def switches(self) -> list[VariantField]:
        return [self._entry(key, key.removeprefix(SWITCH)) for key in self._now if key.startswith(SWITCH)]

    @property
    def tools_on(self) -> int:
        return sum(entry.value == "on" for entry in self.switches)

    @cached_property
    def wordings(self) -> list[VariantField]:
        """One that no longer names a tool stays until it is emptied, so that its text is not lost."""
        known = [key for key in self._now if key.startswith(WORDING)]
        few = len(known) <= _MOST_OPEN_WORDINGS
        changed = [key for key in self.variant.changes if key.startswith(WORDING)]
        keys = dict.fromkeys(
            [*(key for key in known if few or key in self.opened or key in changed), *changed]
        )
        return list(map(self._entry, keys))

    @property
    def other_wordings(self) -> list[str]:
        drawn = {entry.key for entry in self.wordings}
        return [
            key.removeprefix(WORDING) for key in self._now if key.startswith(WORDING) and key not in drawn
        ]

    @property
    def _filled_in(self) -> list[VariantField]:
        return [*self.numbers, self.instructions, *self.switches, *self.wordings]

    @property
    def baseline(self) -> str:
        keys = (entry.key for entry in self._filled_in if entry.key not in self.variant.changes)
        return " ".join(_digest(key, self._now[key]) for key in keys)

    @property
    def posted(self) -> dict[str, str]:
        """What it posts if nobody touches it."""
        entries = (self.provider, *self.lists, *self.by_tool, *self._filled_in)
        typed_in = {"name": self.variant.name, "model": self.variant.changes.get("model", "")}
        return typed_in | {entry.key: entry.value for entry in entries}


def _drawn_from(setup: Setup) -> dict[str, str]:
    return {key: getattr(setup, key) for key in NUMBERS} | values_in(setup)


def _digest(key: str, text: str) -> str:
    """The same for a text that has been through a browser's text area."""
    return hashlib.sha256(repr((key, storable(text).strip().splitlines())).encode()).hexdigest()[:12]


def read_form(
    post: QueryDict,
    setup: Setup,
    providers: Sequence[ProviderOption],
    prefix: str = "",
    before: Variant | None = None,
) -> VariantForm:
    """With the variant as it was typed, which may be half written: `varied` is what refuses it."""
    fields = {name.removeprefix(prefix): typed(post, name) for name in post if name.startswith(prefix)}
    now, drawn = _drawn_from(setup), set(fields.get("baseline_texts", "").split())
    if (for_all := fields.get("all_tools")) in ("on", "off"):
        fields |= {key: for_all for key in now if key.startswith(SWITCH)}
        drawn -= {_digest(key, for_all) for key in now if key.startswith(SWITCH)}
    changes = {}
    for key, text in fields.items():
        if is_text(key) or key in NUMBERS or key.startswith(SWITCH):
            is_same = _digest(key, text) in drawn or _digest(key, text) == _digest(key, now.get(key, ""))
            # Only a form that showed a number can have had it taken out.
            is_blank = key in NUMBERS and not text.strip() and "baseline_texts" not in fields
            if not (is_same or is_blank or (key.startswith(SWITCH) and key not in now)):
                changes[key] = text
        elif key.startswith(STRICTNESS):
            if fields.get("strict", _BY_TOOL) == _BY_TOOL:
                changes[key] = text
        elif key in SETTINGS and text.strip() not in ("", _BY_TOOL):
            changes[key] = "" if text == _NOT_SENT else text.strip()
    _follow_provider(changes, before.changes if before else {}, setup, providers)
    opened = [*(key for key in fields if key.startswith(WORDING)), WORDING + fields.get("reword", "")]
    variant = Variant(" ".join(fields.get("name", "").split())[:LONGEST_NAME], changes)
    return VariantForm(setup, variant, providers, prefix, opened)


def _follow_provider(
    changes: dict[str, str], before: Mapping[str, str], setup: Setup, providers: Sequence[ProviderOption]
) -> None:
    """Another provider brings its own model, unless the person has named one."""
    chosen, left = (each.get("provider", setup.provider) for each in (changes, before))
    models = {choice.key: choice.default_model for choice in providers}
    if chosen != left and changes.get("model") == before.get("model") == models.get(left):
        changes.pop("model", None)
    # Two real providers may have the setup's model in common. The Simulator and a real one never do.
    if chosen != setup.provider and SIMULATOR in (chosen, setup.provider) and models.get(chosen):
        changes.setdefault("model", models[chosen])
