"""Text for people, written by code that must not import Django.

A phrase keeps its English template and its values apart until it is shown, so one that was stored
appears in the language of whoever reads it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

_translate: Callable[[str], str] = str


def use_translator(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate


@dataclass(frozen=True)
class Phrase:
    template: str
    values: "dict[str, str | int | Phrase]" = field(default_factory=dict)

    def __str__(self) -> str:
        # Not str.format: a stored template must not be able to reach attributes.
        return _translate(self.template) % self.values if self.values else _translate(self.template)

    @property
    def english(self) -> str:
        """For a model, which reads the same text whoever is watching."""
        values = {
            key: value.english if isinstance(value, Phrase) else value for key, value in self.values.items()
        }
        return self.template % values if values else self.template


def _(template: str, /, **values: "str | int | Phrase") -> Phrase:
    """Mark text for translation: ``_("No tool is named %(name)s.", name=name)``."""
    return Phrase(template, values)


class InputError(ValueError):
    """What a person gave us cannot be used. The message names the cause."""

    def __init__(self, message: Phrase) -> None:
        super().__init__(message)
        self.message = message
