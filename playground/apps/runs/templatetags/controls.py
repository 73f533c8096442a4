"""Form controls for the fields of a setup or a tool."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from playground.apps.runs import labels
from playground.core.loop.settings import settings_of
from playground.core.phrases import Phrase

register = template.Library()


@register.filter
def field_name(name: str) -> Phrase:
    return labels.FIELDS[name]


@register.simple_tag
def label(record: Any, name: str) -> Phrase:
    return settings_of(record)[name].label


@register.simple_tag
def options(record: Any, name: str) -> SafeString:
    """A value that is not among the choices, as an imported one may be, stays on offer."""
    current, choices = getattr(record, name), settings_of(record)[name].choices
    rows = (
        (value, " selected" if value == current else "", words)
        for value, words in {**choices, current: choices.get(current, current)}.items()
    )
    return format_html_join("", '<option value="{}"{}>{}</option>', rows)


@register.simple_tag
def checkbox(part: Any, name: str) -> SafeString:
    """An unchecked box posts nothing, so a hidden twin says that it was on the form."""
    return format_html(
        '<input type="checkbox" id="{0}" name="{0}" value="1"{1}><input type="hidden" name="{0}" value="">',
        name,
        " checked" if getattr(part, name) else "",
    )


@register.filter
def invalid(errors: dict[str, Phrase], name: str) -> str:
    return format_html(' aria-invalid="true" aria-describedby="error-{}"', name) if name in errors else ""


@register.filter
def error(errors: dict[str, Phrase], name: str) -> str:
    return (
        format_html('<p class="field-error" id="error-{}">{}</p>', name, errors[name])
        if name in errors
        else ""
    )


@register.simple_tag
def radios(name: str, current: str) -> SafeString:
    rows = (
        (name, value, " checked" if value == current else "", label)
        for value, label in labels.VALUES[name].items()
    )
    return format_html_join(
        "", '<label><input type="radio" id="{0}-{1}" name="{0}" value="{1}"{2}>{3}</label>', rows
    )


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, name: str, label: str) -> SafeString:
    url, path = reverse(name), context["request"].path
    # A session's own pages are the workbench, not the list.
    current = path == url if name == "sessions" else path.startswith(url)
    return format_html(
        '<a href="{}"{}>{}</a>', url, SafeString(' aria-current="page"' if current else ""), label
    )
