"""Cards for the items that are neither messages nor calls, and lists of citations."""

import re
from typing import Any

from django import template

from playground.core import jsontext
from playground.core.jsontext import Json, as_object, as_string, as_text
from playground.core.loop.client_items import answer_of
from playground.core.loop.offered import offered_by
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import Round
from playground.core.phrases import Phrase
from playground.core.text import excerpt
from playground.core.wire.awaited import AWAITED, Blank
from playground.core.wire.citations import citations_in, merged_by_source, read_citation
from playground.core.wire.content import ImagePart
from playground.core.wire.conversation import Item, Opaque, Origin, Transfer
from playground.core.wire.item_types import ITEM_TYPES, text_at, type_of, values_at
from playground.core.wire.namespaces import every_tool, loaded_tools
from playground.core.wire.responses.write import write_tools

register = template.Library()
register.filter("answer", answer_of)

# A card shows the beginning of anything longer. The wire pane has it all.
LONGEST_SHOWN = 20_000
_LONGEST_STRING = 300
_WEB = re.compile(r"https?://(?:[^/?#\\\s]*@)?([^/?#\\\s]+)\S*", re.IGNORECASE)


class Card:
    def __init__(self, item: Json) -> None:
        kind = type_of(item)
        self.title, self.type, self.status = (
            kind.title,
            as_string(item.get("type")),
            as_string(item.get("status")),
        )
        self.is_known = self.type in ITEM_TYPES
        self.id = as_string(item.get("call_id") or item.get("id"))
        self.names = excerpt(" · ".join(map(as_text, values_at(item, kind.names))), _LONGEST_STRING)
        # What a person is asked to approve is never cut.
        self.asked = text_at(item, kind.asked)
        loaded = (tool.full_name for tool in loaded_tools([Opaque(self.type, extra=item)]))
        self.got = excerpt("\n".join(filter(None, (*loaded, text_at(item, kind.got)))), LONGEST_SHOWN)
        self.error = (
            excerpt(as_text(as_object(error).get("message") or error), LONGEST_SHOWN)
            if (error := item.get("error"))
            else ""
        )
        self.failed = bool(self.error) or self.status == "failed"
        self.sources = merged_by_source(map(read_citation, values_at(item, kind.sources)))
        self.images = tuple(ImagePart(as_text(value)) for value in values_at(item, kind.images))
        self.json = excerpt(jsontext.pretty(_abridged(item)), LONGEST_SHOWN)


def _abridged(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _abridged(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_abridged, value))
    return excerpt(value, _LONGEST_STRING) if isinstance(value, str) else value


@register.filter
def card(item: Json | Opaque) -> Card:
    return Card({"type": item.label, **item.extra} if isinstance(item, Opaque) else item)


@register.filter
def item_title(item_type: str) -> Phrase:
    return type_of({"type": item_type}).title


@register.filter
def reported(round_: Round) -> list[Opaque]:
    """The items that only tell what the provider did. Those that await a person are among the calls."""
    awaited = [record.item for record in round_.calls if record.item]
    items = round_.reply.items if round_.reply else ()
    return [
        item
        for item in items
        if isinstance(item, Opaque) and item.label != "reasoning" and item.extra not in awaited
    ]


@register.filter
def blanks(item: Json) -> list[Blank]:
    return AWAITED[item["type"]].blanks(item)


@register.filter
def findable(setup: Setup) -> list[tuple[str, str, str]]:
    """What a client's search can be said to have found: each namespace or deferred tool, with its JSON."""
    deferred = [tool for tool in every_tool(offered_by(setup)).values() if tool.deferred]
    entries = write_tools(deferred, Transfer(Origin("responses")))
    return [(entry["name"], entry.get("description", ""), jsontext.compact(entry)) for entry in entries]


@register.filter
def web_host(url: str) -> str:
    """Empty unless it is an address that a link may go to."""
    found = _WEB.fullmatch(url)
    return found[1] if found else ""


@register.simple_tag
def cited(items: tuple[Item, ...], annotations: tuple[Json, ...] = ()) -> Any:
    return citations_in(items, annotations)
