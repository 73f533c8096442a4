"""For runs that stand side by side."""

from collections.abc import Iterable

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from playground.apps.runs.columns import RunColumn, columns_of
from playground.apps.runs.models import Run, Status
from playground.apps.runs.state import RunState
from playground.core.loop.transcript import CallRecord
from playground.core.phrases import Phrase

register = template.Library()


@register.filter
def drawn_columns(state: RunState) -> list[RunColumn]:
    return columns_of(state.together)


@register.filter
def status_of(runs: Iterable[Run]) -> str:
    """Of those that ran side by side, what the buttons under them go by: "running", "waiting" or neither."""
    statuses = {run.status for run in runs}
    return next((status for status in (Status.RUNNING, Status.WAITING) if status in statuses), "")


@register.filter
def marked(marks: list[Phrase] | None) -> SafeString:
    return format_html_join("", "<span>{}</span>", ((mark,) for mark in marks or ()))


@register.simple_tag(takes_context=True)
def difference(context: template.Context, record: CallRecord) -> str:
    """On a call's card. It is empty in a round that is drawn alone, until the socket fills it."""
    state, column = context.get("state"), context.get("column")
    if state is None or state.column is None or context.get("given"):
        return ""
    position = context["position"]
    slot = next((slot for slot, own in enumerate(context["round"].calls) if own is record), None)
    if slot is None:
        return ""
    marks = marked(column.marks.get((position, slot)) if column else None)
    return format_html('<p class="differs" id="differs-{}-{}-{}">{}</p>', state.run.pk, position, slot, marks)
