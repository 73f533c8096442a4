"""Finding one's way in a schema: its subschemas, their types and where references lead."""

from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote, unquote

from playground.core.jsontext import Json, as_list, as_object, json_type, pointer, steps_of

# Levels of JSON, not of schemas. Strict mode's ten levels of objects need about thirty.
MOST_LEVELS = 128

DEFINITIONS = ("$defs", "definitions")
REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
MAPS = frozenset({"properties", "patternProperties", "dependentSchemas", *DEFINITIONS})
LISTS = frozenset({"anyOf", "oneOf", "allOf", "prefixItems"})
SINGLES = frozenset(
    {"items", "additionalItems", "contains", "unevaluatedItems", "not", "if", "then", "else"}
    | {"additionalProperties", "propertyNames", "unevaluatedProperties", "contentSchema"}
)
_HOLDERS = MAPS | LISTS | SINGLES | {"dependencies"}
# These apply to the same value as the schema that holds them.
_IN_PLACE = frozenset(
    {"anyOf", "oneOf", "allOf", "not", "if", "then", "else", "dependentSchemas", "dependencies"}
)

_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}
TYPES = ("string", "number", "integer", "boolean", "object", "array", "null")


def too_deep(value: Any) -> bool:
    level = [value]
    for _depth in range(MOST_LEVELS):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else as_list(outer))
            if isinstance(inner, dict | list)
        ]
        if not level:
            return False
    return True


def type_of(value: Any) -> str:
    return _JSON_TYPES.get(json_type(value), "null")


def types_of(schema: Any) -> list[str]:
    declared = as_object(schema).get("type")
    return [name for name in (declared if isinstance(declared, list) else [declared]) if name in TYPES]


def fits(value: Any, types: list[str]) -> bool:
    kind = type_of(value)
    if kind == "number" and value.is_integer():
        kind = "integer"
    return kind in types or (kind == "integer" and "number" in types)


def required_of(schema: Json) -> list[str]:
    return [name for name in as_list(schema.get("required")) if isinstance(name, str)]


def _members(keyword: str, value: Any) -> list[tuple[str | int, Any]] | None:
    """The named or numbered subschemas under a keyword; None if the value is itself one."""
    if keyword in MAPS:
        return list(as_object(value).items())
    if keyword == "dependencies":
        return [(name, inner) for name, inner in as_object(value).items() if not isinstance(inner, list)]
    if keyword in LISTS or (keyword == "items" and isinstance(value, list)):
        return list(enumerate(as_list(value)))
    return None


def children(schema: Any, at: str) -> Iterator[tuple[str, str, Any]]:
    """Keyword, pointer and value of each direct subschema."""
    for keyword, value in as_object(schema).items():
        if keyword not in _HOLDERS:
            continue
        if (members := _members(keyword, value)) is None:
            yield keyword, f"{at}/{keyword}", value
        for step, inner in members or ():
            yield keyword, f"{at}/{keyword}{pointer(step)}", inner


def walk(schema: Any, at: str = "") -> list[tuple[str, Any]]:
    """The schema and all its subschemas with their pointers, in the order of the text."""
    found = [(at, schema)]
    for _keyword, inner_at, inner in children(schema, at):
        found += walk(inner, inner_at)
    return found


def map_children(schema: Json, at: str, change: Callable[[Any, str], Any]) -> Json:
    """A copy in which `change(subschema, pointer)` stands for each direct subschema."""
    result = dict(schema)
    for keyword, value in schema.items():
        if keyword not in _HOLDERS:
            continue
        if (members := _members(keyword, value)) is None:
            result[keyword] = change(value, f"{at}/{keyword}")
        elif members:
            result[keyword] = value.copy()
            for step, inner in members:
                result[keyword][step] = change(inner, at + pointer(keyword, step))
    return result


def value_at(document: Any, at: str) -> Any:
    """None if there is no such place."""
    for step in steps_of(at):
        if isinstance(document, list):
            is_index = step.isascii() and step.isdigit() and len(step) < 10 and int(step) < len(document)
            document = document[int(step)] if is_index else None
        else:
            document = as_object(document).get(step)
    return document


def local_pointer(reference: Any) -> str | None:
    """The pointer in a reference such as "#/$defs/Address"."""
    is_local = isinstance(reference, str) and (reference == "#" or reference.startswith("#/"))
    return unquote(reference[1:]) if is_local else None


def reference_to(at: str) -> str:
    return "#" + "".join(quote(letter) if letter in "% #" else letter for letter in at)


def is_top_level(at: str) -> bool:
    """Whether strict mode lets a reference lead here."""
    steps = steps_of(at)
    return not steps or (len(steps) == 2 and steps[0] in DEFINITIONS)


def unused_name(wanted: str, taken: Any) -> str:
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}_{number}"
    return name


class References:
    """Resolves references within one schema. Nothing is ever fetched."""

    def __init__(self, schema: Any) -> None:
        self.nodes = dict(walk(schema))
        self._base = str(as_object(schema).get("$id", "")).rstrip("#")
        self._named: dict[str, str] = {}
        # Pointer of each subschema that refers, and the reference it holds.
        self.used: dict[str, str] = {}
        for at, node in self.nodes.items():
            for keyword, value in as_object(node).items():
                if keyword in REFERENCES and isinstance(value, str):
                    self.used.setdefault(at, value)
                elif keyword in ("$id", "$anchor", "$dynamicAnchor") and isinstance(value, str):
                    self._named[value if keyword == "$id" else f"#{value}"] = at

    def target(self, reference: str) -> str | None:
        if self._base and reference.startswith(self._base + "#"):
            reference = reference.removeprefix(self._base)
        at = self._named.get(reference, local_pointer(reference))
        return at if at in self.nodes else None

    def endless(self) -> str | None:
        """A reference that leads back to itself without entering a field or an item."""
        finished: set[str] = set()
        for start in self.used:
            path = {start: self._same_value(start)}
            while path:
                current = next(reversed(path))
                if not path[current]:
                    finished.add(path.popitem()[0])
                elif (following := path[current].pop()) in path:
                    return next(at for at in reversed(path) if at in self.used)
                elif following not in finished:
                    path[following] = self._same_value(following)
        return None

    def _same_value(self, at: str) -> list[str]:
        found = [
            inner_at for keyword, inner_at, _inner in children(self.nodes[at], at) if keyword in _IN_PLACE
        ]
        target = self.target(self.used[at]) if at in self.used else None
        return found if target is None else [*found, target]
