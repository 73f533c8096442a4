"""How a field of a setup, a tool or a result source is declared.

A field is declared where it is defined, as `name: Annotated[str, Setting(...)] = ""`. Forms, pages, diffs,
validation, requests and variants all read that declaration. A field without one cannot be posted.
"""

import math
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cache
from typing import Any, Literal, get_args

from playground.core.jsontext import Json, as_object
from playground.core.phrases import InputError, Phrase, _
from playground.core.wire.conversation import ENDPOINT_NAMES, Endpoint


@dataclass(frozen=True, eq=False)
class Setting:
    label: Phrase
    _keywords: KW_ONLY
    # One text, or one for each value.
    help: Phrase | Mapping[Any, Phrase] | None = None
    choices: Mapping[str, str | Phrase] = field(default_factory=dict)
    # The least and the most of a number, which is whole if these are.
    range: tuple[float, float] | None = None
    # Its dotted path in a request. Where only one endpoint has a path, the other has no such setting.
    api: Mapping[Endpoint, str] = field(default_factory=dict)
    # Its value goes into the request as it is, and is read from one. A variant can change it.
    direct: bool = False
    # Whether it has a say, given the rest of its record.
    when: Callable[[Any], Any] = lambda _record: True
    # The part of the setup pane that draws it. Without one, a template places it.
    section: Literal["", "output", "advanced", "simulator"] = ""
    placeholder: str | Phrase = ""
    # More than one makes a text area.
    rows: int = 1
    # Its name in a form, if that is not the field's.
    posted: str = ""

    # Filled in from the field.
    name: str = ""
    type: Any = str

    def applies(self, record: Any) -> bool:
        return (not self.api or record.endpoint in self.api) and bool(self.when(record))

    def help_for(self, value: Any) -> Phrase | None:
        return self.help.get(value) if isinstance(self.help, Mapping) else self.help

    def read(self, text: str) -> Any:
        """What the text stands for, or None if it is empty. Raises InputError."""
        if self.range is None:
            return text.strip() or None
        return number_from(text, type(self.range[0]), *self.range)

    def is_in(self, body: Json) -> bool:
        """Under its name on either endpoint."""
        return any(_holds(body, path) for path in self.api.values())

    def at(self, endpoint: Endpoint, value: Any) -> Json:
        """The part of a request that holds the value."""
        for key in reversed(self.api[endpoint].split(".")):
            value = {key: value}
        return as_object(value)


def _holds(body: Json, path: str) -> bool:
    key, _dot, below = path.partition(".")
    return _holds(as_object(body.get(key)), below) if below else key in body


def on_both(path: str) -> dict[Endpoint, str]:
    return dict.fromkeys(ENDPOINT_NAMES, path)


def as_they_are(*values: str) -> dict[str, str | Phrase]:
    """Choices that are the API's own words."""
    return {value: value or _("not sent") for value in values}


def settings_of(record: Any) -> dict[str, Setting]:
    """Of a record or its class: by the name of the field, in the record's order."""
    kind: Any = record if isinstance(record, type) else type(record)
    return _declared(kind)


@cache
def _declared(kind: Any) -> dict[str, Setting]:
    return {
        each.name: replace(note, name=each.name, posted=note.posted or each.name, type=get_args(each.type)[0])
        for each in fields(kind)
        for note in getattr(each.type, "__metadata__", ())
        if isinstance(note, Setting)
    }


def number_from(text: str, kind: type, least: float, most: float) -> Any:
    if not text.strip():
        return None
    try:
        value = kind(unicodedata.normalize("NFKC", text))
    except ValueError:
        value = math.nan
    if least <= value <= most:
        return value
    ends = {"least": f"{least:.12g}", "most": f"{most:.12g}"}
    if kind is int:
        raise InputError(_("Enter a whole number from %(least)s to %(most)s.", **ends))
    raise InputError(_("Enter a number from %(least)s to %(most)s, such as 0.7.", **ends))
