"""A schema as the tree of fields that the form shows. `editing.py` changes it.

A nullable field written as an anyOf of one schema and null, and a reference wrapped in an anyOf so
that it can have a description, each appear as one node. The inner schema is the node's "core".
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from playground.core.jsontext import Json, as_list, as_object, as_string, as_text, pointer
from playground.core.phrases import InputError
from playground.core.schemas.nullable import is_null, is_nullable
from playground.core.schemas.soundness import RANGES, depth_finding
from playground.core.schemas.tree import DEFINITIONS, fits, reference_to, required_of, too_deep, types_of

Role = Literal["root", "property", "item", "variant", "definition"]

BOUNDS: dict[str, tuple[str, ...]] = {
    "string": ("minLength", "maxLength"),
    "number": (*RANGES, "multipleOf"),
    "integer": (*RANGES, "multipleOf"),
    "array": ("minItems", "maxItems"),
}
# The keywords that the form shows for each type, apart from its bounds.
KEYWORDS: dict[str, tuple[str, ...]] = {
    "string": ("type", "enum", "format", "pattern"),
    "number": ("type", "enum"),
    "integer": ("type", "enum"),
    "boolean": ("type",),
    "object": ("type", "properties", "required", "additionalProperties"),
    "array": ("type", "items"),
    "null": ("type",),
    "anyOf": ("anyOf",),
    "ref": ("$ref",),
    "other": (),
}


@dataclass(frozen=True)
class Node:
    pointer: str
    core_pointer: str
    role: Role
    # Empty unless the role is property or definition.
    name: str
    # One of the keys of KEYWORDS.
    type: str
    description: str
    required: bool
    nullable: bool
    # One line of text for each value but null.
    enum: list[str]
    ref: str
    format: str
    pattern: str
    # Every bound that the type has, with "" for one that is not set.
    bounds: dict[str, str]
    kept: list[str]
    children: "list[Node]" = field(default_factory=list)

    @property
    def reference(self) -> str:
        """What a "$ref" to this node holds."""
        return reference_to(self.pointer)

    @property
    def definitions(self) -> "list[Node]":
        return [child for child in self.children if child.role == "definition"]

    def descendants(self) -> "Iterator[tuple[Node, Node]]":
        """Each node below this one, after its parent."""
        for child in self.children:
            yield self, child
            yield from child.descendants()


def is_within(at: str, outer: str) -> bool:
    return at == outer or at.startswith(outer + "/")


def outline(schema: Any, toward: str | None = None) -> Node:
    """With `toward`, only the definitions and the nodes on the way to that pointer.

    Raises InputError if the schema is nested too deeply.
    """
    if too_deep(schema):
        raise InputError(depth_finding().message)
    root = _node(schema, "", "root", toward)
    for keyword in DEFINITIONS:
        for name, definition in as_object(as_object(schema).get(keyword)).items():
            root.children.append(_node(definition, pointer(keyword, name), "definition", toward, name))
    return root


def _core(schema: Json, at: str) -> tuple[Json, str]:
    if "type" in schema or "$ref" in schema:
        return schema, at
    variants = as_list(schema.get("anyOf"))
    real = [index for index, variant in enumerate(variants) if not is_null(variant)]
    if (
        len(real) == 1
        and isinstance(inner := variants[real[0]], dict)
        and (len(variants) == 2 or "$ref" in inner)
    ):
        return inner, at + pointer("anyOf", real[0])
    return schema, at


def _type(core: Json) -> str:
    if isinstance(core.get("$ref"), str):
        return "ref"
    if "type" not in core:
        return "anyOf" if isinstance(core.get("anyOf"), list) else "other"
    types = types_of(core)
    real = [name for name in types if name != "null"] or types
    return real[0] if len(real) == 1 else "other"


def _fits_the_form(keyword: str, value: Any, kind: str) -> bool:
    match keyword:
        case "enum":
            return isinstance(value, list) and all(
                choice is None
                or (fits(choice, [kind]) and as_text(choice).strip().splitlines() == [as_text(choice)])
                for choice in value
            )
        case "additionalProperties":
            return value is False
        case "items" | "properties":
            return isinstance(value, dict)
        case "format" | "pattern" | "description":
            return isinstance(value, str)
    return True


def _node(
    value: Any, at: str, role: Role, toward: str | None, name: str = "", required: bool = False
) -> Node:
    schema = as_object(value)
    core, core_at = _core(schema, at)
    kind = _type(core)
    bounds = BOUNDS.get(kind, ())
    showable = (*KEYWORDS[kind], *bounds, "description")
    shown = {
        key: entry for key, entry in core.items() if key in showable and _fits_the_form(key, entry, kind)
    }
    kept = [key for key in core if key not in shown]
    if core is not schema:
        kept += [key for key in schema if key not in ("anyOf", "description", *kept)]
    return Node(
        pointer=at,
        core_pointer=core_at,
        role=role,
        name=name,
        type=kind,
        description=as_string(schema.get("description", core.get("description"))),
        required=required,
        nullable=kind != "null" and is_nullable(schema),
        enum=[as_text(choice) for choice in shown.get("enum", ()) if choice is not None],
        ref=shown.get("$ref", ""),
        format=shown.get("format", ""),
        pattern=shown.get("pattern", ""),
        bounds={keyword: as_text(shown.get(keyword, "")) for keyword in bounds},
        kept=[key for key in kept if at or key not in DEFINITIONS],
        children=_children(shown, core_at, toward),
    )


def _children(shown: Json, at: str, toward: str | None) -> list[Node]:
    places: list[tuple[Any, str, Role, str]]
    if "properties" in shown:
        places = [
            (inner, at + pointer("properties", name), "property", name)
            for name, inner in shown["properties"].items()
        ]
    elif "items" in shown:
        places = [(shown["items"], at + "/items", "item", "")]
    else:
        variants = enumerate(shown.get("anyOf", ()))
        places = [
            (inner, f"{at}/anyOf/{index}", "variant", "") for index, inner in variants if not is_null(inner)
        ]
    required = set(required_of(shown)) if places else set()
    return [
        _node(inner, place, role, toward, name, role == "property" and name in required)
        for inner, place, role, name in places
        if toward is None or is_within(toward, place)
    ]
