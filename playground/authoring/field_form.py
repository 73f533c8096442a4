"""The visual field editor: a schema's text drawn as rows, and the rows' edits applied to the text.

The page posts the text that its rows were drawn from, and only the inputs that differ from it. A row is
named by its position, which a rename does not change.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.http import QueryDict

from playground import jsontext
from playground.findings import Finding
from playground.jsontext import Json
from playground.loop.plan import parse_object
from playground.loop.setup import NO_PARAMETERS
from playground.phrases import InputError, Phrase, _
from playground.schemas.outline import Node, apply_edit, outline
from playground.workbench.editing import typed

ROWS_PER_PAGE = 100
_MOST_EDITS = 50
_INPUT = re.compile(r"(f(?:-[0-9]{1,6})*)\.(\w+)")


@dataclass
class Outcome:
    text: str
    # By the name of the input: what was typed, and why it could not be applied.
    refused: dict[str, tuple[str, Phrase]] = field(default_factory=dict)
    # The row that an action made or moved, and what in it to focus.
    focus: tuple[str, str] | None = None


def apply_form(text: str, post: QueryDict) -> Outcome:
    edits = [found for name in post if (found := _INPUT.fullmatch(name))][:_MOST_EDITS]
    action = _INPUT.fullmatch(post.get("action", ""))
    outcome = Outcome(text)
    if not edits and not action:
        return outcome
    try:
        schema = before = parse_object(text.strip() or NO_PARAMETERS)
    except InputError:
        return outcome
    # Types last, as a new type removes what the other edits are about.
    for edit in sorted(edits, key=lambda found: found[2] == "type"):
        try:
            schema = apply_edit(schema, _pointer(schema, edit[1]), edit[2], typed(post, edit[0])).schema
        except InputError as error:
            outcome.refused[edit[0]] = typed(post, edit[0]), error.message
    if action:
        try:
            edited = apply_edit(schema, _pointer(schema, action[1]), action[2], "")
            schema, outcome.focus = edited.schema, (edited.at, action[2])
        except InputError as error:
            outcome.refused[action[0]] = "", error.message
    if jsontext.compact(schema) != jsontext.compact(before):
        outcome.text = jsontext.pretty(schema)
    return outcome


def _pointer(schema: Json, row_id: str) -> str:
    node = outline(schema)
    for step in map(int, row_id.split("-")[1:]):
        if step >= len(node.children):
            raise InputError(_("That field is no longer there."))
        node = node.children[step]
    return node.pointer


@dataclass
class Row:
    id: str
    node: Node
    depth: int
    findings: list[Finding] = field(default_factory=list)
    # By the input's own name, such as "minimum".
    refused: dict[str, tuple[str, Phrase]] = field(default_factory=dict)


@dataclass
class FieldForm:
    root: Row
    rows: list[Row]
    start: int
    total: int
    focus: str

    @property
    def earlier(self) -> int:
        return max(0, self.start - ROWS_PER_PAGE)

    @property
    def end(self) -> int:
        return self.start + len(self.rows)


def draw_form(schema: Json, findings: list[Finding], outcome: Outcome, start: int) -> FieldForm:
    """Raises InputError if the schema is nested too deeply."""
    root, *rows = _rows(outline(schema), "f", -1)
    by_pointer = {row.node.pointer: row for row in (root, *rows)}
    for finding in findings:
        at = finding.at
        while at not in by_pointer:
            at = at.rpartition("/")[0]
        by_pointer[at].findings.append(finding)
    by_id = {row.id: row for row in by_pointer.values()}
    for name, refusal in outcome.refused.items():
        row_id, _dot, action = name.partition(".")
        by_id.get(row_id, root).refused[action] = refusal
    focus = ""
    if outcome.focus and (row := by_pointer.get(outcome.focus[0])):
        action = outcome.focus[1]
        first_input = "name" if row.node.role in ("property", "definition") else "type"
        focus = "f-add" if row is root else f"{row.id}-{action if action in ('up', 'down') else first_input}"
        start = start if row is root else rows.index(row)
    start = min(start, max(0, len(rows) - 1)) // ROWS_PER_PAGE * ROWS_PER_PAGE
    return FieldForm(root, rows[start : start + ROWS_PER_PAGE], start, len(rows), focus)


def _rows(node: Node, row_id: str, depth: int) -> Iterator[Row]:
    yield Row(row_id, node, depth)
    for index, child in enumerate(node.children):
        yield from _rows(child, f"{row_id}-{index}", depth + 1)
