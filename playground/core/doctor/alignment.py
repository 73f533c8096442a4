"""Two JSON documents as pretty lines, cut into rows of parts that correspond."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from playground.core.jsontext import compact, pretty


@dataclass(frozen=True)
class Subject:
    """What a part is about. Parts of two documents with one subject share a row."""

    kind: str
    name: str = ""
    text: str = ""
    # Tells apart parts that are otherwise the same.
    number: int = 0


@dataclass(frozen=True)
class Part:
    """Stands in a document for `value`. The brackets and bare values around it join the nearest part."""

    subject: Subject
    value: Any


@dataclass(frozen=True)
class Line:
    text: str
    differs: bool


Segment = tuple[Subject, list[str]]


def segments_of(document: Any) -> list[Segment]:
    segments: list[Segment] = []
    pending: list[str] = []
    for subject, line in _lines(document, "", "", ""):
        if subject is None and (pending or not segments or line.lstrip()[0] not in "]}"):
            pending.append(line)
        elif subject is None or (segments and segments[-1][0] == subject):
            segments[-1][1].extend((*pending, line))
            pending = []
        else:
            segments.append((subject, [*pending, line]))
            pending = []
    if pending and not segments:
        return [(Subject("setting"), pending)]
    if pending:
        segments[-1][1].extend(pending)
    return segments


def _lines(node: Any, indent: str, label: str, comma: str) -> Iterator[tuple[Subject | None, str]]:
    if isinstance(node, Part):
        for line in f"{label}{pretty(node.value)}{comma}".split("\n"):
            yield node.subject, indent + line
    elif node and isinstance(node, dict | list):
        labels = [f"{compact(key)}: " for key in node] if isinstance(node, dict) else [""] * len(node)
        values, brackets = (node.values(), "{}") if isinstance(node, dict) else (node, "[]")
        yield None, f"{indent}{label}{brackets[0]}"
        for count, (inner, value) in enumerate(zip(labels, values, strict=True), 1):
            yield from _lines(value, f"{indent}  ", inner, "," if count < len(node) else "")
        yield None, f"{indent}{brackets[1]}{comma}"
    else:
        yield None, f"{indent}{label}{compact(node)}{comma}"


def aligned(left: list[Segment], right: list[Segment]) -> Iterator[tuple[Subject, list[Line], list[Line]]]:
    """Rows in an order that keeps both sides' own."""
    places = {subject: place for place, (subject, _texts) in reversed(list(enumerate(right)))}
    done = 0
    for subject, texts in left:
        place = places.get(subject, -1)
        if place < done:
            yield subject, _marked(texts, []), []
            continue
        yield from ((alone, [], _marked(lines, [])) for alone, lines in right[done:place])
        yield subject, _marked(texts, right[place][1]), _marked(right[place][1], texts)
        done = place + 1
    yield from ((alone, [], _marked(lines, [])) for alone, lines in right[done:])


def _marked(texts: list[str], others: list[str]) -> list[Line]:
    """Indentation, commas, the order of keys and lone brackets make no difference."""
    unmatched = Counter(map(_essence, others))
    lines = []
    for text in texts:
        essence = _essence(text)
        unmatched[essence] -= 1
        lines.append(Line(text, unmatched[essence] < 0 and essence not in ("{", "}", "[", "]")))
    return lines


def _essence(text: str) -> str:
    return text.lstrip().removesuffix(",")
