"""The rows of the twin view. There can be thousands of lines, which is too many for a template's loop."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from html import escape

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from playground.apps.runs.markup import highlighted
from playground.core.doctor.twin import Line, Row, Twin
from playground.core.wire.media import without_base64

register = template.Library()

MOST_LINES = 2500
_MOST_LINES_IN_A_ROW = 400
# A longer line is folded until it is asked for, and counts as several.
_LONG_LINE = 400
# Copy and the exact bytes have all of a longer one.
_LONGEST_LINE = 100_000
_DEEPEST_INDENT = 12


@register.simple_tag
def twin_rows(twin: Twin) -> SafeString:
    """In a long request, the middle gives way: the newest items and the settings are at its end."""
    rows = twin.rows
    head, tail = _fitting(rows), _fitting(reversed(rows))
    said: set[str] = set()
    if head + tail >= len(rows):
        return SafeString("".join(_row(row, said) for row in rows))
    skipped = _("%(count)s parts are not shown here.") % {"count": len(rows) - head - tail}
    gap = format_html('<p class="reason gap">{}</p>', skipped)
    return SafeString(
        "".join([*(_row(row, said) for row in rows[:head]), gap, *(_row(row, said) for row in rows[-tail:])])
    )


def _fitting(rows: Iterable[Row]) -> int:
    lines = count = 0
    for row in rows:
        count += 1
        lines += min(max(len(row.chat), len(row.responses)), _MOST_LINES_IN_A_ROW)
        lengths = (len(without_base64(line.text)) for line in row.chat or row.responses)
        lines += sum(min(length, _LONGEST_LINE) // _LONG_LINE for length in lengths)
        if lines > MOST_LINES // 2:
            break
    return count


def _row(row: Row, said: set[str]) -> str:
    """A reason is printed once, and after that is the row's tooltip."""
    reason = str(row.reason or "")
    note = f'<p class="reason">{escape(reason)}</p>' if reason and reason not in said else ""
    said.add(reason)
    calls = escape("\n".join(row.call_ids))
    sides = f'<pre class="json chat">{_side(row.chat)}</pre>'
    sides += f'<pre class="json responses">{_side(row.responses)}</pre>'
    title = escape(reason or str(row.topic))
    return f'<div class="twin-row" data-calls="{calls}" title="{title}">{sides}{note}</div>'


def _side(lines: list[Line]) -> str:
    half = _MOST_LINES_IN_A_ROW // 2
    if len(lines) > _MOST_LINES_IN_A_ROW:
        gap = _gap(_("%(count)s more lines") % {"count": len(lines) - 2 * half})
        return _side(lines[:half]) + gap + _side(lines[-half:])
    return "".join(map(_line, lines))


def _line(line: Line) -> str:
    text = line.text.lstrip(" ")
    depth = min((len(line.text) - len(text)) // 2, _DEEPEST_INDENT)
    if (shown := without_base64(text)) != text:
        # The gap makes Copy ask the server.
        return _line(replace(line, text="  " * depth + shown)) + '<span class="gap" hidden></span>'
    if len(text) <= _LONG_LINE:
        return _tagged(text, depth, line.differs)
    tag = "mark" if line.differs else "span"
    rest = _gap(_("%(count)s more characters") % {"count": f"{len(text) - _LONGEST_LINE:,}"})
    label = escape(_("Show all %(count)s characters") % {"count": f"{len(text):,}"})
    less = escape(_("Show less"))
    return (
        f'<{tag} class="in{depth} long">{highlighted(text[:_LONGEST_LINE])}</{tag}>'
        f'<button type="button" class="link" aria-expanded="false" data-other="{less}">{label}</button>'
        f"{rest if len(text) > _LONGEST_LINE else ''}"
    )


def _gap(what: str) -> str:
    return f'<span class="gap">⋯ {escape(what)}</span>'


@lru_cache(maxsize=2 * MOST_LINES)
def _tagged(text: str, depth: int, differs: bool) -> str:
    """Most lines are on both sides, and in the next round too."""
    tag = "mark" if differs else "span"
    return f'<{tag} class="in{depth}">{highlighted(text)}</{tag}>'
