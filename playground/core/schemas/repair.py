"""Make a schema strict. Where no repair is faithful, the schema stays and the finding explains."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

from playground.core.findings import Finding
from playground.core.jsontext import Json, as_list, as_object, as_string, compact, pointer, steps_of, without
from playground.core.phrases import Phrase, _
from playground.core.schemas.flattening import Change as Change
from playground.core.schemas.flattening import TooLarge, flatten, hoist_targets, modernise
from playground.core.schemas.keywords import ANNOTATIONS, FORMATS, LOST_BY_FINE_TUNES, Profile
from playground.core.schemas.nullable import is_nullable, replaced, with_null
from playground.core.schemas.patterns import features_of
from playground.core.schemas.soundness import is_unsound
from playground.core.schemas.strict import check_schema
from playground.core.schemas.tree import (
    DEFINITIONS,
    local_pointer,
    map_children,
    required_of,
    too_deep,
    type_of,
    types_of,
    value_at,
)

# Constraints that a sentence in the description can stand in for.
_SAYABLE = frozenset(
    {
        "uniqueItems",
        "contains",
        "minContains",
        "maxContains",
        "contentEncoding",
        "contentMediaType",
        "contentSchema",
    }
)
_ABOUT_KEYS = ("minProperties", "maxProperties", "propertyNames")
_ANCHORS = ("$anchor", "$dynamicAnchor", "$recursiveAnchor")
# With one of these, other subschemas have a say about the object's fields.
_SHARED_OBJECT = frozenset(
    {"anyOf", "oneOf", "allOf", "$ref", "not", "if", "dependentRequired", "dependentSchemas", "dependencies"}
)
_MOST_COMPARED_VARIANTS = 50
_MOST_PASSES = 6


@dataclass(frozen=True)
class Repaired:
    schema: Any
    changes: list[Change]
    # The errors that are left for a person to settle.
    remaining: list[Finding]


def make_strict(schema: Any, profile: Profile = "openai") -> Repaired:
    changes: list[Change] = []
    # One repair can open the way for another, as when a keyword that blocked a merge is moved.
    for _pass in range(_MOST_PASSES):
        if not isinstance(schema, dict) or too_deep(schema):
            break
        made: list[Change] = []
        try:
            schema = _repaired(schema, profile, made)
        except TooLarge:
            break
        if not made:
            break
        changes += made
    findings = check_schema(schema, strict=True, profile=profile)
    return Repaired(schema, changes, [finding for finding in findings if finding.severity == "error"])


def _repaired(schema: Json, profile: Profile, changes: list[Change]) -> Any:
    schema = modernise(schema, "", changes)
    if too_deep(schema) or is_unsound(schema):
        return schema
    schema = flatten(hoist_targets(schema, changes), changes)
    return _Repairer(schema, profile, changes).repair(schema, "")


class _Repairer:
    def __init__(self, root: Json, profile: Profile, changes: list[Change]) -> None:
        self._root = root
        self._profile = profile
        self._changes = changes

    def _note(self, at: str, message: Phrase, alters_meaning: bool = False) -> None:
        self._changes.append(Change(at, message, alters_meaning))

    def repair(self, node: Any, at: str) -> Any:
        if not isinstance(node, dict) or is_unsound(node):
            return node
        node = self._tuple(self._typed(node, at), at)
        inside = {"properties", "items", "prefixItems", "patternProperties", *DEFINITIONS}
        if "properties" not in node:
            inside |= {"anyOf", "oneOf"}

        def repair_inner(inner: Any, inner_at: str) -> Any:
            return self.repair(inner, inner_at) if steps_of(inner_at[len(at) :])[0] in inside else inner

        node = map_children(node, at, repair_inner)
        node = self._choices(self._union(node, at), at)
        if "object" in types_of(node) and _SHARED_OBJECT.isdisjoint(node):
            node = self._required(self._closed(node, at), at)
        return self._without_refused(node, at)

    def _typed(self, node: Json, at: str) -> Json:
        if "type" in node or not {"anyOf", "oneOf", "allOf", "$ref"}.isdisjoint(node):
            return node
        choices = [node["const"]] if "const" in node else node.get("enum", [])
        types = list(dict.fromkeys(map(type_of, choices)))
        if "number" in types and "integer" in types:
            types.remove("integer")
        if not types and ("properties" in node or (not at and ANNOTATIONS.issuperset(node))):
            types = ["object"]
        elif not types and "items" in node:
            types = ["array"]
        if not types:
            return node
        self._note(at, _("Added the type that the other keywords imply: %(type)s.", type=", ".join(types)))
        return {"type": types if len(types) > 1 else types[0], **node}

    def _tuple(self, node: Json, at: str) -> Json:
        keyword = "prefixItems" if "items" not in node else "items"
        places = as_list(node.get(keyword))
        if not places or any(place != places[0] for place in places):
            return node
        alters = node.get("maxItems", len(places) + 1) > len(places)
        self._note(at, _('Gave all items the one schema that "%(keyword)s" listed.', keyword=keyword), alters)
        return replaced(node, keyword, {"items": places[0]})

    def _union(self, node: Json, at: str) -> Json:
        if not at:
            return node
        if "oneOf" in node and "anyOf" not in node:
            variants = [self._followed(variant) for variant in node["oneOf"]]
            if len(variants) <= _MOST_COMPARED_VARIANTS and all(
                _exclude(*pair) for pair in combinations(variants, 2)
            ):
                self._note(at, _('Replaced "oneOf" with "anyOf". No value fits two of the variants.'))
            else:
                self._note(
                    at, _('Replaced "oneOf" with "anyOf". A value may now fit several variants.'), True
                )
            node = replaced(node, "oneOf", {"anyOf": node["oneOf"]})
        if node.get("type") == "object" and "anyOf" in node and "properties" not in node:
            variants = [self._followed(variant) for variant in node["anyOf"]]
            if all(variant.get("type", "properties" in variant) in ("object", True) for variant in variants):
                self._note(at, _("Removed the type beside the union: each variant has its own."))
                return without(node, "type")
        return node

    def _followed(self, variant: Any) -> Json:
        at = local_pointer(as_object(variant).get("$ref"))
        target = variant if at is None else value_at(self._root, at)
        return {} if is_unsound(target) else as_object(target)

    def _choices(self, node: Json, at: str) -> Json:
        types = types_of(node)
        if types and "enum" in node and "const" not in node and ("null" in types) != (None in node["enum"]):
            self._note(at, _("Allowed null in both the type and the enum; only one of them had it."), True)
            return node | with_null({"type": node["type"], "enum": node["enum"]})
        return node

    def _closed(self, node: Json, at: str) -> Json:
        extra = node.get("additionalProperties", node.get("unevaluatedProperties"))
        has_fields = bool(node.get("properties")) or (not at and extra is None and not node.get("required"))
        if extra is not False and (
            not has_fields or extra not in (None, True, {}) or "patternProperties" in node
        ):
            return node
        if "properties" not in node:
            self._note(at, _('Added an empty "properties".'))
            node = {**node, "properties": {}}
        if node.get("additionalProperties") is not False or "unevaluatedProperties" in node:
            self._note(at, _("Closed the object: it takes only the fields it names."), extra in (True, {}))
        return {**without(node, "unevaluatedProperties"), "additionalProperties": False}

    def _required(self, node: Json, at: str) -> Json:
        fields, required = dict(node.get("properties", {})), dict.fromkeys(required_of(node))
        unknown = [
            name for name in required if name not in fields and node.get("additionalProperties") is False
        ]
        optional = [name for name in fields if name not in required and not is_unsound(fields[name])]
        for name in unknown:
            del required[name]
            self._note(at, _('Removed "%(name)s" from "required": there is no such field.', name=name), True)
        for name in optional:
            if isinstance(field := fields[name], dict) and not ANNOTATIONS.issuperset(field):
                fields[name] = with_null(field)
            message = _(
                '"%(name)s" is now required. The model sends null where it would have left it out.', name=name
            )
            if is_nullable(field):
                message = _(
                    '"%(name)s" is now required, so null and left out can no longer be told apart.', name=name
                )
            self._note(at + pointer("properties", name), message, True)
        return (
            {**node, "properties": fields, "required": [*required, *optional]}
            if unknown or optional
            else node
        )

    def _without_refused(self, node: Json, at: str) -> Json:
        for keyword, value in list(node.items()):
            if keyword in _ANCHORS or (keyword == "uniqueItems" and not value):
                self._note(at, _('Removed "%(keyword)s", which has no effect here.', keyword=keyword))
                node = without(node, keyword)
            elif self._must_be_said(node, keyword) and isinstance(node.get("description", ""), str):
                message = _(
                    'Moved "%(keyword)s" into the description. The model reads it, but nothing enforces it.',
                    keyword=keyword,
                )
                self._note(at, message, keyword != "default")
                description = f"{as_string(node.get('description'))} ({keyword}: {compact(value)})".lstrip()
                node = {**without(node, keyword), "description": description}
        return node

    def _must_be_said(self, node: Json, keyword: str) -> bool:
        if self._profile == "fine_tuned" and keyword in LOST_BY_FINE_TUNES - {"patternProperties"}:
            return True
        match keyword:
            case "format":
                return node[keyword] not in FORMATS
            case "pattern":
                return not features_of(node[keyword]).isdisjoint({"lookaround", "property"})
            case "default":
                return self._profile == "azure"
        return keyword in _SAYABLE or (keyword in _ABOUT_KEYS and node.get("additionalProperties") is False)


def _fixed_values(schema: Any) -> set[str]:
    schema = as_object(schema)
    return set(map(compact, [schema["const"]] if "const" in schema else as_list(schema.get("enum"))))


def _differ(first: Any, second: Any) -> bool:
    one, other = _fixed_values(first), _fixed_values(second)
    return bool(one and other) and one.isdisjoint(other)


def _exclude(first: Json, second: Json) -> bool:
    """Whether types, fixed values or a required field show that no value fits both."""
    one, other = (
        {"number" if name == "integer" else name for name in types_of(part)} for part in (first, second)
    )
    if (one and other and one.isdisjoint(other)) or _differ(first, second):
        return True
    ours, theirs = first.get("properties", {}), second.get("properties", {})
    return one & other == {"object"} and any(
        _differ(ours.get(name), theirs.get(name)) for name in required_of(first)
    )
