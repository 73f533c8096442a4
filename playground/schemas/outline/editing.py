"""One action of the form, applied to the schema. Everything else stays as it is, key order too."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from playground.jsontext import (
    Json,
    JsonError,
    as_list,
    as_object,
    compact,
    parse,
    pointer,
    steps_of,
    without,
)
from playground.phrases import InputError, _
from playground.schemas.nullable import in_union, is_null, out_of_union, replaced, with_null, without_null
from playground.schemas.outline.nodes import BOUNDS, KEYWORDS, outline
from playground.schemas.soundness import keyword_complaint
from playground.schemas.tree import fits, local_pointer, reference_to, unused_name, value_at, walk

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
    places = [found.pointer for _parent, found in outline(edit.schema).descendants()]
    return Edited(
        edit.schema, max((place for place in places if _is_within(after, place)), key=len, default="")
    )


def _is_within(at: str, outer: str) -> bool:
    return at == outer or at.startswith(outer + "/")


def _copy(value: Any) -> Any:
    return json.loads(compact(value))


def _blank(kind: str) -> Json:
    if kind == "object":
        return {"type": kind, "properties": {}, "required": [], "additionalProperties": False}
    return {"type": kind, "items": _blank("string")} if kind == "array" else {"type": kind}


def _number(text: str, kind: str) -> Any:
    try:
        number = parse(text.strip().removeprefix("+"))
    except JsonError:
        number = None
    if not fits(number, [kind]):
        if kind == "integer":
            raise InputError(_('"%(text)s" is not a whole number.', text=text.strip()))
        raise InputError(_('"%(text)s" is not a number. Write it like 12 or 0.5.', text=text.strip()))
    return number


def _new_name(wanted: str, default: str, taken: Json) -> str:
    if wanted in taken and wanted:
        raise InputError(_('The name "%(name)s" is already in use here.', name=wanted))
    return wanted or unused_name(default, taken)


class _Edit:
    """Works in place, on a copy of the schema."""

    def __init__(self, schema: Json, at: str) -> None:
        if not isinstance(schema, dict):
            raise InputError(_("The schema must be an object."))
        root = outline(schema)
        found = next((pair for pair in [(root, root), *root.descendants()] if pair[1].pointer == at), None)
        if found is None:
            raise InputError(_("That field is no longer in the schema."))
        self.root = root
        self.parent, self.node = found
        self.schema: Json = _copy(schema)
        self.holder_at = at.rpartition("/")[0]

    def _object_at(self, at: str) -> Json:
        if not isinstance(value_at(self.schema, at), dict):
            self._put(at, {})
        return as_object(value_at(self.schema, at))

    def _put(self, at: str, value: Any) -> None:
        if not at:
            self.schema = value
            return
        holder, step = value_at(self.schema, at.rpartition("/")[0]), steps_of(at)[-1]
        holder[int(step) if isinstance(holder, list) else step] = value

    def _change(self, at: str, change: Callable[[Json], Json]) -> None:
        self._put(at, change(self._object_at(at)))

    def _holder(self, *roles: str) -> Any:
        """The object or list that holds the node among its siblings."""
        if self.node.role not in (roles or ("property", "definition", "variant")):
            raise InputError(_("That cannot be done to this part of the schema."))
        return value_at(self.schema, self.holder_at)

    def _redirect(self, moves: dict[str, str]) -> None:
        for _at, node in walk(self.schema):
            target = local_pointer(as_object(node).get("$ref")) or ""
            if old := next((old for old in moves if _is_within(target, old)), None):
                node["$ref"] = reference_to(moves[old] + target[len(old) :])

    def _variants_moved(self, order: list[int]) -> None:
        """`order` lists the former positions of the variants as they now stand."""
        moves = {
            f"{self.holder_at}/{old}": f"{self.holder_at}/{new}"
            for new, old in enumerate(order)
            if old != new
        }
        self._redirect(moves)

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

    def require(self, name: str, required: bool) -> None:
        self._holder("property")
        owner = self._object_at(self.parent.core_pointer)
        names = as_list(owner.get("required"))
        if required != (name in names):
            owner["required"] = [*names, name] if required else [other for other in names if other != name]

    def rename(self, name: str) -> str:
        holder, old = self._holder("property", "definition"), self.node.name
        if not name:
            raise InputError(_("The name cannot be empty."))
        if name != old:
            self._put(self.holder_at, replaced(holder, old, {_new_name(name, "", holder): holder[old]}))
        if self.node.required:
            owner = self._object_at(self.parent.core_pointer)
            names = [other for other in owner["required"] if other != name or other == old]
            owner["required"] = [name if other == old else other for other in names]
        self._redirect({self.node.pointer: self.holder_at + pointer(name)})
        return self.holder_at + pointer(name)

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
                if not _is_within(node.pointer, other.pointer)
            ]
            self.refer(others[0] if others else reference_to(self.add_definition("")))
        elif kind == "anyOf" and node.type not in ("other", "null"):
            second = _blank("number" if node.type == "string" else "string")
            if node.core_pointer != node.pointer:
                self._object_at(node.pointer)["anyOf"].insert(1, second)
            else:
                self._change(
                    node.pointer, lambda old: in_union(without_null(old) if node.nullable else old, second)
                )
                self.allow_null(node.nullable)
        else:
            self._become(
                kind, {"anyOf": [_blank("string"), _blank("number")]} if kind == "anyOf" else _blank(kind)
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
            for other in outline(self.schema).definitions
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

    def add(self, wanted: str) -> str:
        kind, at = self.node.type, self.node.core_pointer
        core = self._object_at(at)
        if self.node.role == "root" and not core:
            kind = "object"
            core |= _blank(kind)
        if kind == "object":
            fields = self._object_at(at + "/properties")
            name = _new_name(wanted, "field", fields)
            fields[name] = _blank("string")
            if name not in (names := as_list(core.get("required"))):
                core["required"] = [*names, name]
            return at + pointer("properties", name)
        if kind == "anyOf":
            core["anyOf"].append(_blank("string"))
            return at + pointer("anyOf", len(core["anyOf"]) - 1)
        if kind == "array" and "items" not in core:
            core["items"] = _blank("string")
            return at + "/items"
        raise InputError(_("Only an object or an anyOf can be added to."))

    def add_definition(self, wanted: str) -> str:
        keyword = "definitions" if "definitions" in self.schema and "$defs" not in self.schema else "$defs"
        definitions = self._object_at(pointer(keyword))
        name = _new_name(wanted, "Definition", definitions)
        definitions[name] = _blank("object")
        return pointer(keyword, name)

    def move(self, step: int) -> str:
        holder = self._holder()
        if isinstance(holder, list):
            order: list[Any] = list(range(len(holder)))
            visible, own = [index for index in order if not is_null(holder[index])], self._position()
        else:
            order = list(holder)
            visible, own = list(holder), self.node.name
        if not 0 <= (neighbour := visible.index(own) + step) < len(visible):
            return self.node.pointer
        here, there = order.index(own), order.index(visible[neighbour])
        order[here], order[there] = order[there], order[here]
        if isinstance(holder, dict):
            self._put(self.holder_at, {name: holder[name] for name in order})
            return self.node.pointer
        self._put(self.holder_at, [holder[index] for index in order])
        self._variants_moved(order)
        return self.holder_at + pointer(there)

    def _position(self) -> Any:
        return int(steps_of(self.node.pointer)[-1])

    def duplicate(self) -> str:
        holder, old = self._holder(), self.node.name
        if isinstance(holder, list):
            after = self._position() + 1
            holder.insert(after, _copy(holder[after - 1]))
            self._variants_moved([*range(after), -1, *range(after, len(holder) - 1)])
            return self.holder_at + pointer(after)
        name = unused_name(old, holder)
        self._put(self.holder_at, replaced(holder, old, {old: holder[old], name: _copy(holder[old])}))
        if self.node.required:
            self.require(name, True)
        return self.holder_at + pointer(name)

    def delete(self) -> str:
        holder, node = self._holder(), self.node
        for at, other in walk(self.schema):
            target = local_pointer(as_object(other).get("$ref")) or ""
            if _is_within(target, node.pointer) and not _is_within(at, node.pointer):
                raise InputError(_("This is still used by the reference at %(at)s.", at=at or _("the root")))
        if isinstance(holder, list):
            if len(holder) == 1:
                raise InputError(_("An anyOf needs a variant. Change its type instead."))
            del holder[self._position()]
            self._variants_moved([index for index in range(len(holder) + 1) if index != self._position()])
        else:
            del holder[node.name]
        if node.required:
            self.require(node.name, False)
        if node.role == "definition" and not holder:
            del self.schema[steps_of(self.holder_at)[0]]
        return self.parent.pointer
