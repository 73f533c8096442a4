"""Text for people, written by code that must not import Django.

A phrase keeps its English template and its values apart until it is shown, so one that was stored
appears in the language of whoever reads it.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")
_SLOT = re.compile(r"%\((\w+)\)s")
_translate: Callable[[str], str] = str


def use_translator(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate


@dataclass(frozen=True)
class Phrase:
    template: str
    values: "dict[str, str | int | Phrase]" = field(default_factory=dict)

    def __str__(self) -> str:
        return self._filled(_translate(self.template), str)

    @property
    def english(self) -> str:
        """For a model, which reads the same text whoever is watching."""
        return self._filled(
            self.template, lambda value: value.english if isinstance(value, Phrase) else str(value)
        )

    @property
    def kind(self) -> tuple[object, ...]:
        """The same for phrases that differ only in their names and numbers."""
        return self.template, *(value.kind for value in self.values.values() if isinstance(value, Phrase))

    def _filled(self, template: str, show: "Callable[[str | int | Phrase], str]") -> str:
        # Not % or str.format: a template may come from an imported file.
        return (
            _SLOT.sub(lambda slot: show(self.values.get(slot[1], slot[0])), template)
            if self.values
            else template
        )


def _(template: str, /, **values: "str | int | Phrase") -> Phrase:
    """Mark text for translation: ``_("No tool is named %(name)s.", name=name)``."""
    return Phrase(template, values)


def by_kind(values: Iterable[T], phrase_of: Callable[[T], Phrase]) -> list[list[T]]:
    """In the order in which each kind first comes."""
    kinds: dict[object, list[T]] = {}
    for value in values:
        kinds.setdefault(phrase_of(value).kind, []).append(value)
    return list(kinds.values())


class InputError(ValueError):
    """What a person gave us cannot be used. The message names the cause."""

    def __init__(self, message: Phrase) -> None:
        super().__init__(message)
        self.message = message
