"""The first half of "Make strict": other dialects, references and allOf become plain schemas."""

from dataclasses import dataclass
from typing import Any

from playground.core.jsontext import Json, as_list, as_object, pointer, steps_of, without
from playground.core.phrases import Phrase, _
from playground.core.schemas.keywords import ANNOTATIONS
from playground.core.schemas.merging import Conflict, merge
from playground.core.schemas.nullable import in_union, replaced, with_null
from playground.core.schemas.soundness import is_unsound, keyword_complaint
from playground.core.schemas.tree import (
    DEFINITIONS,
    REFERENCES,
    TYPES,
    References,
    fits,
    is_top_level,
    local_pointer,
    map_children,
    reference_to,
    required_of,
    too_deep,
    unused_name,
    value_at,
    walk,
)

# Copies of copies grow exponentially.
MOST_COPIED_SUBSCHEMAS = 20_000
MOST_MERGE_ROUNDS = 12

_TYPE_SPELLINGS = {name: name for name in TYPES} | {
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "dict": "object",
    "list": "array",
}


@dataclass(frozen=True)
class Change:
    at: str
    message: Phrase
    alters_meaning: bool


class TooLarge(Exception):
    """Writing the references out would make the schema unreasonably large."""


def modernise(node: Any, at: str, changes: list[Change]) -> Any:
    """Spellings from OpenAPI, old drafts and programming languages."""
    if not isinstance(node, dict):
        return node
    for keyword in [key for key, value in node.items() if value is None and keyword_complaint(key, None)]:
        # "type": null may be meant as the null type.
        if keyword != "type":
            node = without(node, keyword)
            changes.append(Change(at, _('Removed "%(keyword)s", which was null.', keyword=keyword), False))
    fields = as_object(node.get("properties"))
    flags = {
        name: field["required"]
        for name, field in fields.items()
        if isinstance(as_object(field).get("required"), bool)
    }
    if flags:
        required = dict.fromkeys([*required_of(node), *(name for name in flags if flags[name])])
        fields = fields | {name: without(fields[name], "required") for name in flags}
        node = {**node, "properties": fields, "required": list(required)}
        changes.append(
            Change(at, _('Moved "required" from the fields into the list of their object.'), False)
        )
    node = map_children(node, at, lambda inner, inner_at: modernise(inner, inner_at, changes))
    if (
        isinstance(written := node.get("type"), str)
        and _TYPE_SPELLINGS.get(written.lower(), written) != written
    ):
        node["type"] = _TYPE_SPELLINGS[written.lower()]
        changes.append(
            Change(at, _('Wrote the type "%(old)s" as "%(new)s".', old=written, new=node["type"]), False)
        )
    for bound, flag in (("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")):
        if isinstance(node.get(flag), bool) and fits(node.get(bound), ["number"]):
            node = replaced(node, bound, {flag: node[bound]}) if node[flag] else without(node, flag)
            changes.append(
                Change(at, _('Wrote "%(keyword)s" as today\'s JSON Schema does.', keyword=flag), False)
            )
    if at and node.get("nullable") is True:
        node = with_null(without(node, "nullable"))
        changes.append(Change(at, _('Wrote "nullable" as a union with null.'), False))
    return node


def hoist_targets(schema: Json, changes: list[Change]) -> Json:
    """Make every reference lead to the root or to a definition at the top."""
    references = References(schema)
    taken = set(as_object(schema.get("$defs")))
    names: dict[str, str] = {}

    def redirect(node: Any, at: str) -> Any:
        if not isinstance(node, dict):
            return node
        node = map_children(node, at, redirect)
        if at not in references.used or (target := references.target(references.used[at])) is None:
            return node
        if is_top_level(target) and local_pointer(node.get("$ref")) == target:
            return node
        if not is_top_level(target):
            if target not in names:
                names[target] = unused_name(steps_of(target)[-1], taken)
                taken.add(names[target])
            target = pointer("$defs", names[target])
        changes.append(
            Change(at, _("Pointed the reference at %(target)s.", target=reference_to(target)), False)
        )
        keyword = next(keyword for keyword in node if keyword in REFERENCES)
        return replaced(node, keyword, {"$ref": reference_to(target)})

    result = as_object(redirect(schema, ""))
    if names:
        result["$defs"] = result.get("$defs", {}) | {name: value_at(result, at) for at, name in names.items()}
    return result


def flatten(schema: Json, changes: list[Change]) -> Json:
    """A definition is copied only once it is flat itself, so recursive ones are left alone."""
    copied = 0
    for _round in range(MOST_MERGE_ROUNDS):
        before = len(changes)
        merger = _Merger(schema, changes, copied)
        schema, copied = as_object(merger.flatten(schema, "")), merger.copied
        if len(changes) == before:
            return schema
        if too_deep(schema):
            break
    raise TooLarge


def _needs_merging(node: Any) -> bool:
    keywords = as_object(node).keys() - ANNOTATIONS
    return "allOf" in keywords or ("$ref" in keywords and len(keywords) > 1)


class _Merger:
    def __init__(self, schema: Json, changes: list[Change], copied: int) -> None:
        self._schema = schema
        self._changes = changes
        self.copied = copied

    def flatten(self, node: Any, at: str) -> Any:
        if not isinstance(node, dict) or is_unsound(node):
            return node
        node = map_children(node, at, self.flatten)
        try:
            if "allOf" in node:
                return self._all_of(node, at)
            if "$ref" in node and (len(node) > 1 or not at):
                return self._reference(node, at)
        except Conflict:
            pass
        return node

    def _all_of(self, node: Json, at: str) -> Json:
        if any(is_unsound(inner) for _at, inner in walk(node)):
            raise Conflict
        parts, result = node["allOf"], without(node, "allOf")
        if len(parts) > 1 or not ANNOTATIONS.issuperset(result):
            result, parts = self._written_out(result), [self._written_out(part) for part in parts]
        own = [result, *parts]
        for part in parts:
            result = merge(result, part)
        fields = as_object(result.get("properties")).keys()
        widens = any(
            part.get("additionalProperties") is False and fields - as_object(part.get("properties")).keys()
            for part in own
        )
        if widens:
            message = _(
                'Merged "allOf" into one object. Its closed parts used to refuse each other\'s fields.'
            )
        else:
            message = _('Merged "allOf" into one schema.')
        self._changes.append(Change(at, message, widens))
        return result

    def _reference(self, node: Json, at: str) -> Json:
        if at and not _needs_merging(node):
            message = _('Wrapped the reference in "anyOf", so that the keywords beside it can stay.')
            self._changes.append(Change(at, message, False))
            return in_union(node)
        result = self._written_out(node)
        widens = result.get("additionalProperties") is False and "properties" in node
        self._changes.append(
            Change(at, _("Copied %(target)s in place of the reference.", target=node["$ref"]), widens)
        )
        return result

    def _written_out(self, part: Any) -> Json:
        if not isinstance(part, dict):
            raise Conflict
        if "$ref" not in part:
            match part.get("anyOf"):
                case [{"$ref": _reference} as only] if len(only) == 1:
                    return self._written_out(replaced(part, "anyOf", only))
            return part
        at = local_pointer(part["$ref"])
        target = None if at is None else value_at(self._schema, at)
        if not isinstance(target, dict) or "$ref" in target or len(as_list(target.get("anyOf"))) == 1:
            raise Conflict
        target = without(target, *DEFINITIONS, "$id", "$schema")
        inside = walk(target)
        self.copied += len(inside)
        if self.copied > MOST_COPIED_SUBSCHEMAS:
            raise TooLarge
        if any(
            _needs_merging(node) or is_unsound(node)
            for _at, node in (*inside, *walk(without(part, "$ref", *DEFINITIONS)))
        ):
            raise Conflict
        return merge(without(part, "$ref"), target)
