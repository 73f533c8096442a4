"""Text in a draft's forms that has not been added yet.

A button redraws only the list and its own form. One that has to replace another form posts that form
too, and is refused if the form no longer holds what it was drawn with.
"""

from collections.abc import Mapping
from typing import Any

from django.http import QueryDict

from playground.apps.trials.templatetags.trials import digest
from playground.core.loop.variants import SETTINGS, SWITCH, WORDING
from playground.core.phrases import InputError, _
from playground.core.trials.cases import Case

_FIELDS = {
    "case": tuple(Case(()).fields),
    "pasted": ("pasted",),
    "variant": ("name", *SETTINGS, SWITCH, WORDING),
}
_REFUSALS = {
    "case": _("The case that you are writing is not saved. Save or discard it first."),
    "pasted": _("The cases that you pasted are not added. Add or discard them first."),
    "variant": _("The variant that you are writing is not saved. Save or discard it first."),
}


def fingerprint(form: str, values: Mapping[str, Any]) -> str:
    """Without spacing, since browsers change line breaks."""
    own = {key: "".join(text.split()) for key, text in values.items() if key.startswith(_FIELDS[form])}
    return digest(sorted(pair for pair in own.items() if pair[1]))


def refuse_to_lose(post: QueryDict, *forms: str) -> None:
    for form in forms:
        if (drawn := post.get(f"drawn_{form}")) and drawn != fingerprint(form, post.dict()):
            raise InputError(_REFUSALS[form])
