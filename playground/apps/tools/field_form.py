"""The visual field editor: a schema's text drawn as rows, and the rows' edits applied to the text.

The page posts the text that it last heard of, the inputs that differ from their rows as drawn, and the
actions asked for since. It posts them all again until it shows a reply, so a reply can be dropped.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from django.http import QueryDict

from playground.apps.tools.renaming import carry_rename
from playground.apps.tools.row_ids import (
    ROOT,
    FieldsByPath,
    Path,
    Retyping,
    RowIds,
    RowPlace,
    Step,
    digest_of,
)
from playground.apps.web import typed
from playground.core import jsontext
from playground.core.findings import Finding
from playground.core.loop.plan import parse_object
from playground.core.loop.setup import NO_PARAMETERS, Tool
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.outline import Node, apply_edit, outline

ROWS_PER_PAGE = 100
MOST_EDITS = 200
_ROW = r"f(?:-n?[0-9]{1,15})?"
_INPUT = re.compile(rf"({_ROW})\.(\w+)")
# An action that makes a field says what the page has called its row.
_ACTION = re.compile(rf"({_ROW})\.(add|add_definition|duplicate|delete|up|down)(?:=({_ROW}))?")
_TYPED_KEYWORDS = ("enum", "format", "pattern")


@dataclass
class EditedFields:
    ids: RowIds = field(default_factory=RowIds)
    # By the name of the input: what was typed, and why it could not be applied.
    refused: dict[str, tuple[str, Phrase]] = field(default_factory=dict)
    # The row that an action made or moved, whose page is shown.
    followed: str = ""
    # What the page posts again until the JSON can be read.
    held: dict[str, str] = field(default_factory=dict)


# A keystroke in a row posts the text that the last reply drew.
@lru_cache(maxsize=4)
def fields_of(text: str) -> FieldsByPath:
    """Raises InputError if the text is not a JSON object, or is nested too deeply."""
    schema = parse_object(text.strip() or NO_PARAMETERS)
    return FieldsByPath(schema, outline(schema))


def apply_form(tool: Tool, post: QueryDict) -> EditedFields:
    outcome = EditedFields(RowIds.read(post.get("rows", "")))
    # Types last, as a new type removes what the other edits are about.
    inputs = sorted(filter(None, map(_INPUT.fullmatch, post)), key=lambda found: found[2] == "type")
    asked = f"{post.get('held_actions', '')} {post.get('actions', '')}"
    actions = list(filter(None, map(_ACTION.fullmatch, asked.split())))
    if len(inputs) + len(actions) > MOST_EDITS:
        raise InputError(_("More than %(limit)s edits came at once. Reload the page.", limit=MOST_EDITS))
    try:
        editing = _Editing(tool, outcome)
    except InputError:
        outcome.held = {found[0]: typed(post, found[0]) for found in inputs}
        outcome.held["held_actions"] = " ".join(action[0] for action in actions)
        return outcome
    waiting = {(found[1], found[2]): typed(post, found[0]) for found in inputs}
    # An action can make the row that an input is in, or free the name that it wants.
    editing.enter(waiting)
    for action in actions:
        editing.act(action[1], action[2], action[3])
        editing.enter(waiting)
    outcome.ids.retyping = editing.retyping()
    if any(outcome.ids.path_of(row_id) is None for row_id, _name in waiting):
        outcome.refused[f"{ROOT}.gone"] = "", _("An edit was left out, as its field is no longer there.")
    return outcome


class _Editing:
    def __init__(self, tool: Tool, outcome: EditedFields) -> None:
        self.tool, self.outcome, self.ids = tool, outcome, outcome.ids
        self.fields = fields_of(tool.parameters)
        for path, step in self.ids.catch_up(self.fields):
            self._carry(path, step)

    def enter(self, waiting: dict[tuple[str, str], str]) -> None:
        """Applies what can be applied of the inputs, and leaves the rest waiting."""
        for (row_id, name), value in list(waiting.items()):
            if (path := self._path_of(row_id)) is None:
                continue
            retyped = name == "type"
            after = self._retype(row_id, path, value) if retyped else self._edit(row_id, path, name, value)
            if after is None:
                continue
            del waiting[row_id, name]
            if name == "name" and after != path:
                self.ids.rename(path, after[-1])
                self._carry(path, after[-1])
            elif retyped:
                self.ids.forget(path, itself=False)

    def act(self, row_id: str, action: str, new_id: str | None) -> None:
        if (path := self._path_of(row_id)) is None or (after := self._edit(row_id, path, action, "")) is None:
            return
        if action == "delete":
            self.ids.forget(path, itself=True)
            self.ids.shift_after(path, -1)
        elif action in ("up", "down"):
            self.ids.swap(path, after[-1])
            self.outcome.followed = row_id
        else:
            if action == "duplicate":
                self.ids.shift_after(path, 1)
            if new_id:
                self.ids.places[new_id], self.outcome.followed = RowPlace(after), new_id

    def _retype(self, row_id: str, path: Path, kind: str) -> Path | None:
        """Each of several changes in a row starts from the field as it was before the first."""
        now = start = self.fields, self.tool.parameters
        if (earlier := self.retyping()) and earlier.row_id == row_id:
            with suppress(InputError):
                if path in (fields := fields_of(earlier.before)).nodes:
                    start = fields, earlier.before
        self.fields, self.tool.parameters = start
        if (after := self._edit(row_id, path, "type", kind)) is None:
            self.fields, self.tool.parameters = now
        else:
            self.ids.retyping = Retyping(row_id, start[1], digest_of(self.fields.schema))
        return after

    def retyping(self) -> Retyping | None:
        """Any other edit of the schema ends it."""
        earlier = self.ids.retyping
        return earlier if earlier and earlier.after == digest_of(self.fields.schema) else None

    def _path_of(self, row_id: str) -> Path | None:
        path = self.ids.path_of(row_id)
        return path if path in self.fields.nodes else None

    def _edit(self, row_id: str, path: Path, action: str, value: str) -> Path | None:
        """Where the edit leaves off, or None if it is refused."""
        node = self.fields.nodes[path]
        try:
            if action in _TYPED_KEYWORDS and action in node.kept:
                raise InputError(_('This "%(keyword)s" can be changed only in the JSON.', keyword=action))
            edited = apply_edit(self.fields.schema, node.pointer, action, value)
            if jsontext.compact(edited.schema) != jsontext.compact(self.fields.schema):
                text = jsontext.pretty(edited.schema)
                self.fields, self.tool.parameters = fields_of(text), text
        except InputError as error:
            self.outcome.refused[f"{row_id}.{action}"] = value, error.message
            return None
        self.outcome.refused.pop(f"{row_id}.{action}", None)
        return next(path for path, node in self.fields.nodes.items() if node.pointer == edited.at)

    def _carry(self, path: Path, step: Step) -> None:
        if step[0] == "property":
            owner = self.fields.nodes[path[:-1]]
            carry_rename(self.tool, self.fields.root, owner, str(path[-1][1]), str(step[1]))


@dataclass
class FieldRow:
    id: str
    node: Node
    depth: int
    # Their places count from the row's own.
    findings: list[Finding] = field(default_factory=list)
    # By the input's own name, such as "minimum".
    refused: dict[str, tuple[str, Phrase]] = field(default_factory=dict)


@dataclass
class FieldForm:
    root: FieldRow
    rows: list[FieldRow]
    start: int
    total: int

    @property
    def earlier(self) -> int:
        return max(0, self.start - ROWS_PER_PAGE)

    @property
    def end(self) -> int:
        return self.start + len(self.rows)


def draw_form(text: str, findings: list[Finding], outcome: EditedFields, start: int) -> FieldForm:
    """Raises InputError if the schema is nested too deeply."""
    fields = fields_of(text)
    paths = list(fields.nodes)[1:]
    if (followed := outcome.ids.path_of(outcome.followed)) and followed in fields.nodes:
        start = paths.index(followed)
    start = min(start, max(0, len(paths) - 1)) // ROWS_PER_PAGE * ROWS_PER_PAGE
    shown = paths[start : start + ROWS_PER_PAGE]
    root = FieldRow(ROOT, fields.root, -1)
    rows = [
        FieldRow(row_id, fields.nodes[path], len(path) - 1)
        for row_id, path in zip(outcome.ids.draw(fields, shown), shown, strict=True)
    ]
    _place_findings(findings, fields, [root, *rows])
    by_id = {row.id: row for row in (root, *rows)}
    for name, refusal in outcome.refused.items():
        row_id, _dot, action = name.partition(".")
        if row_id in by_id:
            by_id[row_id].refused[action] = refusal
    return FieldForm(root, rows, start, len(paths))


def _place_findings(findings: list[Finding], fields: FieldsByPath, rows: list[FieldRow]) -> None:
    """What lies in a part that the form cannot show goes to the row around it, once."""
    pointers = {node.pointer for node in fields.nodes.values()}
    by_pointer = {row.node.pointer: row for row in rows}
    placed = set()
    for finding in findings:
        at = finding.at
        while at not in pointers:
            at = at.rpartition("/")[0]
        if at in by_pointer and (said := (at, str(finding.message))) not in placed:
            placed.add(said)
            by_pointer[at].findings.append(replace(finding, at=finding.at.removeprefix(at)))
