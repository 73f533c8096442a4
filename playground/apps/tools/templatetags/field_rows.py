"""The rows of the field editor. A keystroke changes one row, so the others are not drawn again."""

import hashlib
from dataclasses import replace
from functools import partial

from django import template
from django.core.cache.backends.locmem import LocMemCache
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from playground.apps.tools.field_form import FieldForm, FieldRow
from playground.core.schemas.outline import outline

register = template.Library()

_TYPES = ("string", "number", "integer", "boolean", "object", "array", "anyOf", "ref", "null")
_drawn = LocMemCache("field-rows", {"OPTIONS": {"MAX_ENTRIES": 2000}})


@register.simple_tag
def field_rows(form: FieldForm) -> SafeString:
    references = ["#", *(node.reference for node in form.root.node.definitions)]
    html = []
    for row in form.rows:
        row = replace(row, node=replace(row.node, children=[]))
        offered = references if row.node.type == "ref" else []
        key = hashlib.sha256(repr((row, offered, get_language())).encode()).hexdigest()
        html.append(_drawn.get_or_set(key, partial(_draw, row, offered), None) or "")
    return SafeString("".join(html))


@register.simple_tag
def blank_rows() -> SafeString:
    """What the page shows for a new field, until the server has drawn it."""
    text = {"type": "string"}
    root = outline(
        {"type": "object", "properties": {"field": text}, "$defs": {"Definition": {"type": "object"}}}
    )
    nodes = [*root.children, *outline({"anyOf": [text]}).children]
    rows = ((node.role, SafeString(_draw(FieldRow("f-blank", node, 0), []))) for node in nodes)
    return format_html_join("", '<template id="blank-{}">{}</template>', rows)


def _draw(row: FieldRow, references: list[str]) -> str:
    node = row.node
    constraints = {
        "enum": " | ".join(node.enum),
        "format": node.format,
        "pattern": node.pattern,
        **node.bounds,
    }
    context = {
        "row": row,
        "title": {"item": _("each item"), "variant": _("alternative")}.get(node.role, node.name),
        "types": _TYPES,
        "references": references,
        "choices": "\n".join(node.enum),
        "summary": " · ".join(f"{name}: {value}" for name, value in constraints.items() if value)[:200],
    }
    return render_to_string("tools/row.html", context)


@register.simple_tag
def row_attributes(row: FieldRow, name: str) -> SafeString:
    refused = SafeString(' data-sticky aria-invalid="true"' if name in row.refused else "")
    return format_html('id="{0}-{1}" name="{0}.{1}"{2}', row.id, name, refused)


@register.simple_tag
def row_text(row: FieldRow, name: str, value: str) -> str:
    """What could not be applied stays in its input, and is sent again."""
    return row.refused[name][0] if name in row.refused else value


@register.simple_tag
def row_input(row: FieldRow, name: str, value: str) -> SafeString:
    # An input drops line breaks, which would count as an edit.
    locked = " disabled" if "\n" in value or "\r" in value else ""
    return format_html('{} value="{}"{}', row_attributes(row, name), row_text(row, name, value), locked)
