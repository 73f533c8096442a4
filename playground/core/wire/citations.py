"""The pages and files that an answer cites, or that a hosted tool looked at."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from playground.core.jsontext import as_list, as_object, as_string
from playground.core.wire.content import TextPart, parts_of
from playground.core.wire.conversation import Item, Message


@dataclass(frozen=True)
class Citation:
    name: str
    url: str = ""
    # The passages of the answer that rest on it, or the passage that was found in it.
    passages: tuple[str, ...] = ()


def citations_in(items: Iterable[Item], annotations: Iterable[Any] = ()) -> list[Citation]:
    """Responses annotates each part, and Chat Completions the message. `annotations` are a reply's."""
    found = []
    for message in (item for item in items if isinstance(item, Message)):
        whole = (*annotations, *as_list(message.extra.get("annotations")))
        found += [read_citation(annotation, message.text) for annotation in whole]
        for part in parts_of(message.content):
            if isinstance(part, TextPart):
                found += [read_citation(each, part.text) for each in as_list(part.extra.get("annotations"))]
    return merged_by_source(found)


def read_citation(value: Any, text: str = "") -> Citation:
    fields = as_object(value)
    kind = as_string(fields.get("type"))
    # Chat Completions nests the fields under the name of the type.
    fields = as_object(fields.get(kind)) or fields

    def first(*keys: str) -> str:
        return next(filter(None, (as_string(fields.get(key)) for key in keys)), "")

    start, end = fields.get("start_index"), fields.get("end_index")
    cited = text[start:end] if type(start) is int and type(end) is int and start >= 0 else ""
    url, passage = first("url", "source_website_url"), cited or first("snippet", "text")
    # OpenAI's own span is a Markdown link to the page, which says nothing more.
    passages = (passage,) if passage.strip() and not (url and url in passage) else ()
    return Citation(first("title", "filename", "caption", "file_id") or url or kind or "?", url, passages)


def merged_by_source(citations: Iterable[Citation]) -> list[Citation]:
    firsts: dict[str, Citation] = {}
    passages: dict[str, dict[str, None]] = {}
    for citation in citations:
        key = citation.url or citation.name
        if key not in firsts or firsts[key].name == key:
            firsts[key] = citation
        passages.setdefault(key, {}).update(dict.fromkeys(citation.passages))
    return [replace(citation, passages=tuple(passages[key])) for key, citation in firsts.items()]
