"""Notes of one kind are one line that opens, or a hundred tools would make a hundred lines."""

from collections.abc import Iterable, Sized

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from playground.core.jsontext import Json
from playground.core.loop.plan import Problem
from playground.core.phrases import Phrase, by_kind

register = template.Library()
# Up to this many of a kind are quicker to read than to open.
_MOST_APART = 2


@register.filter
def notes(phrases: Iterable[Phrase]) -> SafeString:
    """A list, with a line for each kind."""
    lines: list[Phrase | SafeString] = []
    for kind in by_kind(phrases, lambda phrase: phrase):
        lines += kind if len(kind) <= _MOST_APART else [_folded(kind[0], kind[1:])]
    return _listed(lines)


@register.filter
def of_each_kind(problems: Iterable[Problem]) -> list[list[Problem]]:
    return by_kind(problems, lambda problem: problem.message)


@register.filter
def more_like_it(others: Sized) -> str:
    return gettext("and %(count)s more like it") % {"count": len(others)}


@register.filter
def made_strict(echoed_tools: Iterable[Json]) -> int:
    return sum(tool.get("strict") is True for tool in echoed_tools)


def _folded(first: Phrase, others: list[Phrase]) -> SafeString:
    html = '<details><summary>{} <span class="more">{}</span></summary>{}</details>'
    return format_html(html, first, more_like_it(others), _listed(others))


def _listed(lines: Iterable[Phrase | SafeString]) -> SafeString:
    return format_html('<ul class="notes">{}</ul>', format_html_join("", "<li>{}</li>", zip(lines)))
