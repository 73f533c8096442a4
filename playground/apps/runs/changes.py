"""What a variant changes, in words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from playground.apps.runs.labels import FIELDS, VALUES
from playground.core.loop.variants import OPTIONAL, STRICTNESS, SWITCH, WORDING, is_text
from playground.core.phrases import Phrase, _
from playground.core.text import shared_length

_FIRST = ("model", "provider", "endpoint")
_MOST_NAMED = 3
_EXCERPT_CHARACTERS = 60
# Of an excerpt, before the place where the texts part.
_LEAD_IN = 12


@dataclass(frozen=True)
class VariantChange:
    name: str | Phrase
    value: str | Phrase
    # Set if this is the endpoint, which has a colour.
    endpoint: str = ""
    # The value says by itself what it is.
    is_plain: bool = False


def change_name(key: str) -> str | Phrase:
    if key.startswith(WORDING):
        return _("Description of %(name)s", name=key.removeprefix(WORDING))
    return FIELDS.get("choice" if key == "tool_choice" else key, key)


def change_value(key: str, value: str) -> str | Phrase:
    if not value and key in OPTIONAL:
        return _("not sent")
    # Beside its setting's name, parallel needs only the On and Off that strict has.
    return VALUES.get("strict" if key == "parallel" else key, {}).get(value, value)


def changes_in_words(
    changes: Mapping[str, str], rival: Mapping[str, str] | None = None
) -> list[VariantChange]:
    """Short enough for a heading. A long text is quoted from where it parts with that of `rival`."""
    return list(_in_words(changes, rival or {}))


def _in_words(changes: Mapping[str, str], rival: Mapping[str, str]) -> Iterator[VariantChange]:
    for key in dict.fromkeys([*(key for key in _FIRST if key in changes), *changes]):
        if is_text(key):
            yield VariantChange(change_name(key), _excerpt(changes[key], rival.get(key, "")))
        elif not key.startswith((SWITCH, STRICTNESS)):
            value = changes[key]
            endpoint = value if key == "endpoint" else ""
            yield VariantChange(change_name(key), change_value(key, value), endpoint, key in _FIRST)
    for start, value, name in (
        (SWITCH, "on", _("With")),
        (SWITCH, "off", _("Without")),
        (STRICTNESS, "on", _("Strict mode on")),
        (STRICTNESS, "off", _("Strict mode off")),
        (STRICTNESS, "omit", _("Strict mode omitted")),
    ):
        tools = [
            key.removeprefix(start) for key in changes if key.startswith(start) and changes[key] == value
        ]
        if len(tools) > _MOST_NAMED:
            yield VariantChange(name, _("%(count)s tools", count=len(tools)))
        elif tools:
            yield VariantChange(name, ", ".join(tools))


def _excerpt(text: str, rival: str) -> str:
    parting = shared_length(text, rival)
    start = max(0, parting - _LEAD_IN) if len(text) > _EXCERPT_CHARACTERS else 0
    # From the start of a word, if one is near.
    if start and (space := text.find(" ", start, parting)) >= 0:
        start = space + 1
    end = start + _EXCERPT_CHARACTERS
    return "…" * bool(start) + " ".join(text[start:end].split()) + "…" * (end < len(text))
