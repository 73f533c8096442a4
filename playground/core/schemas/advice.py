"""What the API accepts, but makes a model choose tools or fill them in less well."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from playground.core import limits
from playground.core.findings import Finding
from playground.core.jsontext import Json, as_list, as_object, as_string, pointer
from playground.core.phrases import Phrase, _
from playground.core.schemas.tree import children, too_deep, types_of, walk
from playground.core.wire.conversation import Opaque, ToolDefinition

ADVISED_TOOLS = 20
# More remarks of one kind than this would bury the errors.
MOST_REMARKS = 5
_READ_CHARACTERS = 500

_CHOICE = r"""(?:"[^"\n]{1,30}"|'[^'\n]{1,30}'|`[^`\n]{1,30}`|[\w-]{1,30}+)"""
_QUOTED = r"""(?:"[\w -]{1,30}"|'[\w -]{1,30}'|`[\w -]{1,30}`)"""
_LISTS_CHOICES = re.compile(
    rf"(?:\b(?:one of|either|(?:allowed|valid|possible) values(?: are)?):? |\boptions: ){_CHOICE}"
    rf"(?:(?:, or |, | or | ?\| ?){_CHOICE})+ ?(?:[.;)]|$)"
    rf"|{_QUOTED},? or {_QUOTED}",
    re.IGNORECASE,
)
_GIVES_EXAMPLES = re.compile(r"\be\.?g\b|\b(?:example|such as|like|etc|for instance)", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]")
_SAME_VERBS = dict.fromkeys(("fetch", "retrieve", "lookup", "read"), "get") | {"remove": "delete"}


def advise_tool(tool: ToolDefinition) -> list[Finding]:
    findings = []
    if not (tool.description or "").strip():
        message = _("Describe what the tool does and when to use it: the model chooses by that.")
        findings.append(Finding("warning", "/description", message, "no-description"))
    if tool.parameters and not too_deep(tool.parameters):
        fields = list(_fields(tool.parameters))
        bare = [at for at, field in fields if not _explains_itself(field)]
        message = _("Describe this field: the model has only its name to go by.")
        findings += [
            Finding("warning", at, message, "field-without-description") for at in bare[:MOST_REMARKS]
        ]
        listing = [at for at, field in fields if _should_be_enum(field)]
        message = _("The description lists the choices. As an enum they would be enforced.")
        findings += [Finding("warning", at, message, "should-be-enum") for at in listing[:MOST_REMARKS]]
    return findings


def _fields(schema: Json) -> Iterator[tuple[str, Json]]:
    for at, node in walk(schema, "/parameters"):
        for keyword, field_at, field in children(node, at):
            if keyword == "properties" and isinstance(field, dict):
                yield field_at, field


def _forms(field: Json) -> list[Any]:
    return [field, *as_list(field.get("anyOf"))]


def _explains_itself(field: Json) -> bool:
    forms = map(as_object, [*_forms(field), field.get("items")])
    return any(
        form.get(key) for form in forms for key in ("description", "enum", "const", "$ref", "properties")
    )


def _should_be_enum(field: Json) -> bool:
    text = as_string(field.get("description"))[:_READ_CHARACTERS]
    free = any(
        "string" in types_of(form) and {"enum", "const", "pattern", "format"}.isdisjoint(form)
        for form in _forms(field)
    )
    return free and bool(_LISTS_CHOICES.search(text)) and not _GIVES_EXAMPLES.search(text)


def too_many(count: int) -> Phrase | None:
    message = _(
        "There are %(count)s tools. Models choose better among fewer than %(limit)s.",
        count=count,
        limit=ADVISED_TOOLS,
    )
    return message if count >= ADVISED_TOOLS else None


def advise_tools(tools: Sequence[ToolDefinition | Opaque]) -> list[Finding]:
    """Of two tools that look alike, the later one gets the remark."""
    findings = []
    seen: dict[tuple[str, ...], str] = {}
    for index, tool in enumerate(tools):
        if isinstance(tool, Opaque):
            continue
        marks = _marks(tool)
        twin = next((seen[mark] for mark in marks if seen.get(mark, tool.full_name) != tool.full_name), None)
        if twin is not None:
            message = _(
                "%(name)s is hard to tell from %(twin)s. Merge them, or say when to use which.",
                name=tool.full_name,
                twin=twin,
            )
            findings.append(Finding("warning", pointer(index), message, "similar-tools"))
        seen |= {mark: tool.full_name for mark in marks if mark not in seen}
    return findings


@lru_cache(maxsize=2 * limits.MOST_TOOLS)
def _words(text: str) -> tuple[str, ...]:
    words = (word.lower() for word in _WORD.findall(text))
    return tuple(_SAME_VERBS.get(word, word) for word in words if word not in ("a", "an", "the"))


def _marks(tool: ToolDefinition) -> list[tuple[str, ...]]:
    """Two tools that share one of these say the same, but for spelling and synonyms."""
    fields = sorted(as_object(as_object(tool.parameters).get("properties")))
    named = _words(tool.full_name[:_READ_CHARACTERS])
    marks = [("name", *named), ("name and fields", *sorted(named), "", *fields)]
    if "to" in marks[0]:
        # celsius_to_fahrenheit is not fahrenheit_to_celsius.
        marks.pop()
    description = tool.description or ""
    if words := _words(description[:_READ_CHARACTERS]):
        marks.append(("description", *words, description[_READ_CHARACTERS:]))
    return marks
