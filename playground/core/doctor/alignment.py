"""Two JSON documents as pretty lines, cut into rows of sections that correspond."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from playground.core.jsontext import compact, pretty


@dataclass(frozen=True)
class Subject:
    """What a section is about. Sections of two documents with one subject share a row."""

    kind: str
    name: str = ""
    text: str = ""
    # Tells apart sections that are otherwise the same.
    number: int = 0


@dataclass(frozen=True)
class Section:
    """Stands in a document for `value`. The brackets and bare values around it join the nearest section."""

    subject: Subject
    value: Any


@dataclass(frozen=True)
class Line:
    text: str
    differs: bool


@dataclass(frozen=True)
class _Unwritten:
    """The lines of a section. Most of a long request is never shown, so they are written when asked for."""

    section: Section
    indent: str
    label: str
    comma: str

    def lines(self) -> list[str]:
        text = f"{self.label}{pretty(self.section.value)}{self.comma}"
        return [self.indent + line for line in text.split("\n")]


Stretch = list[str | _Unwritten]
Segment = tuple[Subject, Stretch]


def segments_of(document: Any) -> list[Segment]:
    segments: list[Segment] = []
    pending: Stretch = []
    for line in _lines(document, "", "", ""):
        if isinstance(line, str) and (pending or not segments or line.lstrip()[0] not in "]}"):
            pending.append(line)
        elif isinstance(line, str) or (segments and segments[-1][0] == line.section.subject):
            segments[-1][1].extend((*pending, line))
            pending = []
        else:
            segments.append((line.section.subject, [*pending, line]))
            pending = []
    if pending and not segments:
        return [(Subject("setting"), pending)]
    if pending:
        segments[-1][1].extend(pending)
    return segments


def _lines(node: Any, indent: str, label: str, comma: str) -> Iterator[str | _Unwritten]:
    if isinstance(node, Section):
        yield _Unwritten(node, indent, label, comma)
    elif node and isinstance(node, dict | list):
        labels = [f"{compact(key)}: " for key in node] if isinstance(node, dict) else [""] * len(node)
        values, brackets = (node.values(), "{}") if isinstance(node, dict) else (node, "[]")
        yield f"{indent}{label}{brackets[0]}"
        for count, (inner, value) in enumerate(zip(labels, values, strict=True), 1):
            yield from _lines(value, f"{indent}  ", inner, "," if count < len(node) else "")
        yield f"{indent}{brackets[1]}{comma}"
    else:
        yield f"{indent}{label}{compact(node)}{comma}"


def aligned(left: list[Segment], right: list[Segment]) -> Iterator[tuple[Subject, Stretch, Stretch]]:
    """Rows in an order that keeps both sides' own."""
    places = {subject: place for place, (subject, _stretch) in reversed(list(enumerate(right)))}
    done = 0
    for subject, stretch in left:
        place = places.get(subject, -1)
        if place < done:
            yield subject, stretch, []
            continue
        yield from ((alone, [], other) for alone, other in right[done:place])
        yield subject, stretch, right[place][1]
        done = place + 1
    yield from ((alone, [], other) for alone, other in right[done:])


def compared(left: Stretch, right: Stretch) -> tuple[list[Line], list[Line]]:
    one, other = (
        [line for each in stretch for line in ([each] if isinstance(each, str) else each.lines())]
        for stretch in (left, right)
    )
    return _marked(one, other), _marked(other, one)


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
