"""Forms for what the workbench and the tool editor post."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, get_args, get_origin

from django import forms
from django.http import QueryDict

from playground.apps.web import whole_number
from playground.core.loop.settings import Setting, settings_of
from playground.core.phrases import InputError, _
from playground.core.text import storable


class Text(forms.Field):
    """Kept as it was typed: neither stripped nor refused, since it may be half written."""

    def __init__(self) -> None:
        super().__init__(required=False)

    def to_python(self, value: Any) -> str:
        return storable(str(value or "").replace("\r\n", "\n"))


class Flag(forms.Field):
    """On if any of its values is, so that a checkbox can have an empty twin."""

    widget = forms.MultipleHiddenInput

    def __init__(self) -> None:
        super().__init__(required=False)

    def to_python(self, value: Any) -> bool:
        return any(value or ())


class Texts(Text):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> Any:
        return [Text.to_python(self, text) for text in value or () if text]


class Count(Text):
    """From a link or a hidden field, where anything else counts as 0."""

    def to_python(self, value: Any) -> Any:
        return whole_number(value)


def one_of(*values: str, label: str = "") -> forms.ChoiceField:
    return forms.ChoiceField(
        choices=[(value, value) for value in values], required="" not in values, label=label
    )


def fill(record: Any, post: QueryDict, prefix: str = "", only: tuple[str, ...] = ()) -> None:
    """Sets the declared fields that were posted, and leaves the others as they are. Raises InputError."""
    kind: Any = type(record)
    for setting, field in _fields_of(kind, only).items():
        if (name := prefix + setting.posted) in post:
            try:
                value = field.clean(field.widget.value_from_datadict(post, {}, name))
            except forms.ValidationError as error:
                raise InputError(
                    _("%(name)s: %(cause)s", name=setting.label, cause=error.messages[0])
                ) from None
            if not is_unchanged(getattr(record, setting.name), value):
                setattr(record, setting.name, value)


def is_unchanged(held: Any, posted: Any) -> bool:
    """A browser sends back neither the line endings of a text nor the order of ticked boxes."""
    if isinstance(held, str) and held != posted and ("\r" in held or "\0" in held):
        # A page has U+FFFD in place of NUL.
        return bool(re.sub(r"\r\n?", "\n", held).replace("\0", "\ufffd") == posted)
    return bool(sorted(held) == sorted(posted) if isinstance(held, list) else held == posted)


# Fields, not a form: a form copies its fields each time, and a save fills a hundred tools.
@cache
def _fields_of(kind: type, only: tuple[str, ...]) -> Mapping[Setting, forms.Field]:
    wanted = (setting for name, setting in settings_of(kind).items() if name in only or not only)
    return {setting: field for setting in wanted if (field := _field_for(setting.type))}


def _field_for(kind: Any) -> forms.Field | None:
    if get_origin(kind) is Literal:
        return one_of(*get_args(kind))
    field = {str: Text, bool: Flag, list[str]: Texts}.get(kind)
    return field() if field else None
