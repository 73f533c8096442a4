"""Adding, naming, moving and removing the nodes of a schema, with "required" and references kept in step."""

import json
from collections.abc import Callable
from typing import Any

from playground.core.jsontext import (
    Json,
    as_list,
    as_object,
    compact,
    exact_number,
    pointer,
    steps_of,
)
from playground.core.phrases import InputError, _
from playground.core.schemas.nullable import is_null, replaced
from playground.core.schemas.outline.nodes import is_within, outline
from playground.core.schemas.tree import local_pointer, reference_to, unused_name, value_at, walk


def _copy(value: Any) -> Any:
    return json.loads(compact(value), parse_float=exact_number)


def blank(kind: str) -> Json:
    if kind == "object":
        return {"type": kind, "properties": {}, "required": [], "additionalProperties": False}
    return {"type": kind, "items": blank("string")} if kind == "array" else {"type": kind}


def _new_name(wanted: str, default: str, taken: Json) -> str:
    if wanted in taken and wanted:
        raise InputError(_('The name "%(name)s" is already in use here.', name=wanted))
    return wanted or unused_name(default, taken)


class Draft:
    """Works in place, on a copy of the schema."""

    def __init__(self, schema: Json, at: str) -> None:
        if not isinstance(schema, dict):
            raise InputError(_("The schema must be an object."))
        root = outline(schema, toward=at)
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
            if old := next((old for old in moves if is_within(target, old)), None):
                node["$ref"] = reference_to(moves[old] + target[len(old) :])

    def _variants_moved(self, order: list[int]) -> None:
        """`order` lists the former positions of the variants as they now stand."""
        moves = {
            f"{self.holder_at}/{old}": f"{self.holder_at}/{new}"
            for new, old in enumerate(order)
            if old != new
        }
        self._redirect(moves)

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

    def add(self, wanted: str) -> str:
        kind, at = self.node.type, self.node.core_pointer
        core = self._object_at(at)
        if self.node.role == "root" and not core:
            kind = "object"
            core |= blank(kind)
        if kind == "object":
            fields = self._object_at(at + "/properties")
            name = _new_name(wanted, "field", fields)
            fields[name] = blank("string")
            if name not in (names := as_list(core.get("required"))):
                core["required"] = [*names, name]
            return at + pointer("properties", name)
        if kind == "anyOf":
            core["anyOf"].append(blank("string"))
            return at + pointer("anyOf", len(core["anyOf"]) - 1)
        if kind == "array" and "items" not in core:
            core["items"] = blank("string")
            return at + "/items"
        raise InputError(_("Only an object or an anyOf can be added to."))

    def add_definition(self, wanted: str) -> str:
        keyword = "definitions" if "definitions" in self.schema and "$defs" not in self.schema else "$defs"
        definitions = self._object_at(pointer(keyword))
        name = _new_name(wanted, "Definition", definitions)
        definitions[name] = blank("object")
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
            if is_within(target, node.pointer) and not is_within(at, node.pointer):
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
