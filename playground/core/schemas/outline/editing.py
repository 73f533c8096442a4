"""One action of the form, applied to the schema. Everything else stays as it is, key order too."""

from dataclasses import dataclass
from typing import Any

from playground.core.jsontext import (
    Json,
    JsonError,
    as_list,
    parse_exact,
    without,
)
from playground.core.phrases import InputError, _
from playground.core.schemas.nullable import in_union, out_of_union, replaced, with_null, without_null
from playground.core.schemas.outline.draft import Draft, blank
from playground.core.schemas.outline.nodes import BOUNDS, KEYWORDS, is_within, outline
from playground.core.schemas.soundness import keyword_complaint
from playground.core.schemas.tree import fits, reference_to

_YES = ("true", "on", "1", "yes")


@dataclass(frozen=True)
class Edited:
    schema: Json
    # The node afterwards: the new one after add and duplicate, the parent after delete.
    at: str


def apply_edit(schema: Json, at: str, action: str, value: str = "") -> Edited:
    """Switches are on for "true" or "on". An empty value removes a keyword. Raises InputError."""
    edit = _Edit(schema, at)
    node = edit.node
    if action in (*node.bounds, "format", "pattern", "enum") and action not in (
        *node.bounds,
        *KEYWORDS[node.type],
    ):
        raise InputError(_('A field of this type has no "%(keyword)s".', keyword=action))
    after: str | None = None
    match action:
        case "name":
            after = edit.rename(value.strip())
        case "type":
            edit.retype(value)
        case "description":
            edit.describe(value.replace("\r\n", "\n"))
        case "required":
            edit.require(node.name, value.lower() in _YES)
        case "nullable":
            edit.allow_null(value.lower() in _YES)
        case "enum":
            edit.set_choices(value)
        case "format" | "pattern":
            edit.set(action, (value.strip() if action == "format" else value) or None)
        case "ref":
            edit.refer(value.strip())
        case "add":
            after = edit.add(value.strip())
        case "add_definition":
            after = edit.add_definition(value.strip())
        case "up" | "down":
            after = edit.move(-1 if action == "up" else 1)
        case "duplicate":
            after = edit.duplicate()
        case "delete":
            after = edit.delete()
        case bound if bound in node.bounds:
            edit.set_bound(bound, value)
        case _:
            raise InputError(_('"%(action)s" cannot be done to this field.', action=action))
    # An edit can fold a variant into its parent.
    after = at if after is None else after
    places = [found.pointer for _parent, found in outline(edit.schema, toward=after).descendants()]
    return Edited(
        edit.schema, max((place for place in places if is_within(after, place)), key=len, default="")
    )


def _number(text: str, kind: str) -> Any:
    try:
        number = parse_exact(text.strip().removeprefix("+"))
    except JsonError:
        number = None
    if not fits(number, [kind]):
        if kind == "integer":
            raise InputError(_('"%(text)s" is not a whole number.', text=text.strip()))
        raise InputError(_('"%(text)s" is not a number. Write it like 12 or 0.5.', text=text.strip()))
    return number


class _Edit(Draft):
    """Adds the edits to what one field accepts."""

    def set(self, keyword: str, value: Any, at: str | None = None) -> None:
        target = self._object_at(self.node.core_pointer if at is None else at)
        if value is None:
            target.pop(keyword, None)
        else:
            target[keyword] = value

    def set_bound(self, keyword: str, text: str) -> None:
        number = _number(text, "number") if text.strip() else None
        if number is not None and (complaint := keyword_complaint(keyword, number)):
            raise InputError(complaint)
        self.set(keyword, number)

    def set_choices(self, text: str) -> None:
        kind, lines = self.node.type, filter(None, map(str.strip, text.splitlines()))
        choices = list(dict.fromkeys(line if kind == "string" else _number(line, kind) for line in lines))
        if (
            choices
            and isinstance(self._object_at(self.node.core_pointer)["type"], list)
            and self.node.nullable
        ):
            choices.append(None)
        self.set("enum", choices or None)

    def describe(self, text: str) -> None:
        node = self.node
        outer = self._object_at(node.pointer)
        inside = "description" not in outer and "description" in self._object_at(node.core_pointer)
        was_bare_reference = list(outer) == ["$ref"]
        self.set("description", text or None, node.core_pointer if inside else node.pointer)
        if node.type == "ref":
            self._change(node.pointer, in_union if was_bare_reference and text else out_of_union)

    def allow_null(self, allowed: bool) -> None:
        if self.node.role == "root":
            raise InputError(_("The root cannot be null."))
        if self.node.type != "null" and (allowed or self.node.nullable):
            self._change(self.node.pointer, with_null if allowed else without_null)

    def retype(self, kind: str) -> None:
        node = self.node
        if kind == node.type:
            return
        if kind not in KEYWORDS or kind == "other":
            raise InputError(_('"%(type)s" is not a type.', type=kind))
        if node.role == "root" and kind != "object":
            raise InputError(_("The root must be an object."))
        if kind == "ref":
            others = [
                other.reference
                for other in self.root.definitions
                if not is_within(node.pointer, other.pointer)
            ]
            self.refer(others[0] if others else reference_to(self.add_definition("")))
        elif kind == "anyOf" and node.type not in ("other", "null"):
            second = blank("number" if node.type == "string" else "string")
            if node.core_pointer != node.pointer:
                self._object_at(node.pointer)["anyOf"].insert(1, second)
            else:
                self._change(
                    node.pointer, lambda old: in_union(without_null(old) if node.nullable else old, second)
                )
                self.allow_null(node.nullable)
        else:
            self._become(
                kind, {"anyOf": [blank("string"), blank("number")]} if kind == "anyOf" else blank(kind)
            )

    def _become(self, kind: str, fresh: Json) -> None:
        node = self.node
        core = self._object_at(node.core_pointer)
        staying = {*KEYWORDS[kind], *BOUNDS.get(kind, ())} - {"type"}
        leaving = {*KEYWORDS[node.type], *node.bounds, "type"} - staying - (set(node.kept) - {"type"})
        choices = [choice for choice in as_list(core.get("enum")) if choice is not None]
        if "enum" not in node.kept and not all(fits(choice, [kind]) for choice in choices):
            leaving.add("enum")
        # The new type takes the place of the old one.
        first = next((key for key in core if key in ("type", "anyOf", "$ref") and key in leaving), "")
        fresh = {key: value for key, value in fresh.items() if key not in core or key in leaving}
        core = without(replaced(core, first, fresh) if first else fresh | core, *(leaving - fresh.keys()))
        is_wrapped = node.core_pointer != node.pointer
        self._put(
            node.core_pointer, in_union(core) if "$ref" in core and len(core) > 1 and not is_wrapped else core
        )
        if node.nullable and kind != "null":
            self._change(node.pointer, with_null)
        elif is_wrapped:
            self._change(node.pointer, out_of_union)

    def refer(self, wanted: str) -> None:
        """`wanted` is a reference, or the name of a definition."""
        known = {"#": "#"} | {
            key: other.reference
            for other in outline(self.schema, toward="").definitions
            for key in (other.name, other.reference)
        }
        if wanted not in known:
            raise InputError(_('There is no definition "%(name)s".', name=wanted))
        if self.node.role == "root" or known[wanted] == self.node.reference:
            raise InputError(_("The root cannot be a reference, and a definition cannot be one to itself."))
        if self.node.type == "ref":
            self.set("$ref", known[wanted])
        else:
            self._become("ref", {"$ref": known[wanted]})
