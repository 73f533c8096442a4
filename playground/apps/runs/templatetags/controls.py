"""Form controls for the fields of a setup or a tool."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext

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


# Paths on a grid of 16 by 16. They are drawn in place, so that the offline file has them too.
_ICONS = {
    "close": "M4 4l8 8M12 4l-8 8",
    "copy": "M5.5 5.5h8v8h-8zM10.5 3v-.5h-8v8H3",
    "fold": "M2.5 3h11v10h-11zM6 3v10",
    "help": "M8 14A6 6 0 108 2a6 6 0 000 12zM6.3 6.5A1.7 1.7 0 118 8.2V9M8 11v.1",
    "widen": "M9.5 2.5h4v4M6.5 13.5h-4v-4M13.5 2.5l-4 4M2.5 13.5l4-4",
}


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="glyph" viewBox="0 0 16 16" aria-hidden="true"><path d="{}"/></svg>', _ICONS[name]
    )


@register.simple_block_tag(name="help")
def help_on_demand(content: SafeString, name: str) -> SafeString:
    """A small button that shows the content. `name` must be unique on the page."""
    return format_html(
        '<button type="button" class="icon help" popovertarget="help-{name}" aria-label="{label}"'
        ' aria-describedby="help-{name}">{icon}</button>'
        '<span id="help-{name}" class="tip" popover>{content}</span>',
        name=name,
        label=gettext("Help"),
        icon=icon("help"),
        content=content,
    )
