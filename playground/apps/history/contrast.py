"""Show where two texts differ, however long they are."""

from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from playground.core.text import shared_length

# Of text that both sides have, this much is left unfolded at each end.
_CONTEXT = 120


def contrast(text: str, other: str) -> SafeString:
    """All of `text`, marked from its first difference from `other` to its last."""
    start = shared_length(text, other)
    end = len(text) - shared_length(text[start:][::-1], other[start:][::-1])
    marked = format_html("<mark>{}</mark>", text[start:end]) if start < end else ""
    return format_html("{}{}{}", _folded(text[:start]), marked, _folded(text[end:]))


def _folded(text: str) -> str:
    if len(text) < 4 * _CONTEXT:
        return text
    middle = text[_CONTEXT:-_CONTEXT]
    label = gettext("%(count)s identical characters") % {"count": f"{len(middle):,}"}
    return format_html(
        "{}<details><summary>{}</summary>{}</details>{}", text[:_CONTEXT], label, middle, text[-_CONTEXT:]
    )
