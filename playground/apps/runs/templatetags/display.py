"""Filters and tags that every template has."""

import time
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from django import template
from django.utils import timezone
from django.utils.timesince import timesince, timeuntil
from django.utils.translation import get_language, gettext

from playground.apps.runs import labels, markup, playing, status
from playground.apps.runs.cards import opening_blocks
from playground.apps.runs.state import RunState, Tree
from playground.apps.runs.templatetags.content import attach, content
from playground.core import jsontext
from playground.core.loop.execution import waiting_positions
from playground.core.loop.sources.base import suggest
from playground.core.loop.transcript import CallRecord, Round
from playground.core.loop.verdicts import arguments_of
from playground.core.simulator.faults import FAULTS
from playground.core.wire.conversation import ENDPOINT_NAMES, ENDPOINT_PATHS, Call, Endpoint
from playground.core.wire.media import size_text, without_base64

register = template.Library()

register.filter("markdown", markup.markdown)
register.filter("code", markup.code)
register.filter("highlighted", markup.highlighted)
register.filter("source", markup.source)
register.filter("awaits_reply", playing.awaits_reply)
register.filter("blocks", opening_blocks)
register.filter("allows", status.allows)
register.filter("examples", playing.examples)
register.filter("fault_name", lambda fault: FAULTS.get(fault, fault))
register.filter("pretty", jsontext.pretty)
register.filter("without_base64", without_base64)
register.filter("file_size", size_text)
register.inclusion_tag("runs/attach.html", takes_context=True)(attach)
register.inclusion_tag("runs/content.html", takes_context=True)(content)


@register.simple_tag
def endpoint_names() -> dict[Endpoint, str]:
    return ENDPOINT_NAMES


@register.filter
def endpoint_name(endpoint: Endpoint) -> str:
    return ENDPOINT_NAMES[endpoint]


@register.filter
def duration(ms: float) -> str:
    if ms >= 1000:
        return f"{ms / 1000:.1f} s"
    return f"{ms:.0f} ms" if ms >= 1 else "<1 ms"


@register.filter
def ms_since(moment: float) -> str:
    return f"{max(0, time.time() - moment) * 1000:.0f}"


@register.filter
def dollars(cost: float) -> str:
    return f"${cost:.2f}" if cost >= 1 else f"${cost:.4f}" if cost >= 0.001 else f"${cost:.6f}"


@register.filter
def suggestion(call: Call) -> str:
    return suggest(arguments_of(call))


@register.filter
def get(mapping: dict[Any, Any], key: Any) -> Any:
    return mapping.get(key) if mapping else None


@register.filter
def cards(round_: Round) -> list[CallRecord]:
    """The calls of a reply that was not whole have no records, but are still shown."""
    return round_.calls or [CallRecord(call) for call in (round_.reply.calls if round_.reply else ())]


@register.filter
def endpoint_path(endpoint: Endpoint) -> str:
    return ENDPOINT_PATHS[endpoint]


@register.filter
def dashed(first: Any, second: Any) -> str:
    return f"{first}-{second}"


@register.filter
def is_waiting(round_: Round) -> bool:
    return bool(waiting_positions(round_))


@register.filter
def blank_tail(text: str) -> str:
    """How much whitespace a text ends in, if it is more than a model writes on purpose."""
    count = len(text) - len(text.rstrip())
    return f"{count:,}" if count > 20 else ""


@register.filter
def only_approves(round_: Round) -> bool:
    return all(round_.calls[slot].state == "confirming" for slot in waiting_positions(round_))


@register.filter
def ago(moment: datetime) -> str:
    if timezone.now() - moment < timedelta(minutes=1):
        return gettext("just now")
    return gettext("%(time)s ago") % {"time": timesince(moment, depth=1)}


@register.filter
def time_left(moment: datetime) -> str:
    # The minute makes a new link for 7 days read 7 days, and not 6.
    return timeuntil(moment + timedelta(minutes=1), depth=1)


@register.filter
def answerer(name: str) -> str:
    return str(labels.ANSWERERS.get(name, name))


@register.filter
def facts(part: Any) -> list[tuple[Any, str]]:
    return list(labels.facts(part))


@register.filter
def rival(state: RunState) -> int | None:
    """The run to compare with: its origin, its latest branch, or else the nearest with the same message."""
    run = state.run
    if origin := run.beside_id or run.branched_from_id:
        return origin
    others = {pk: sibling for pk, sibling in state.siblings.items() if pk != run.pk}
    if branches := [pk for pk, sibling in others.items() if sibling.branched_from == run.pk]:
        return branches[-1]
    alike = [pk for pk, sibling in others.items() if sibling.summary == run.summary]
    return min(alike, key=lambda pk: abs(pk - run.pk), default=None)


@register.simple_tag
def socket_query(tree: Tree, last: int | None) -> str:
    """Tells the socket what the page was drawn with."""
    return urlencode({"last": last or "", "newest": tree.newest or "", "language": get_language()})
