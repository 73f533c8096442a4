"""A small, deterministic value that a JSON schema accepts.

Nothing in a schema is ever evaluated, and all work is paid for from one budget. A schema that no value
satisfies, or that exhausts the budget, gets the nearest value found.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from fractions import Fraction
from itertools import chain, islice
from typing import Any

from playground.core.jsontext import Json, as_list, as_object, as_string, compact, json_type, without
from playground.core.phrases import InputError
from playground.core.schemas.sample_text import text_matching
from playground.core.schemas.tree import DEFINITIONS, TYPES, local_pointer, type_of, value_at
from playground.core.schemas.validation import Validator

MOST_STEPS = 50_000
MOST_DEPTH = 40
MOST_TRIES = 24
# Compiling a validator costs about as much as this many steps.
_CHECK_COST = 25

_FORMATS = {
    "date-time": "{day}T09:00:00Z",
    "date": "{day}",
    "time": "09:{sixty:02}:00Z",
    "duration": "PT{count}H",
    "email": "user{suffix}@example.com",
    "idn-email": "user{suffix}@example.com",
    "hostname": "www{suffix}.example.com",
    "ipv4": "192.0.2.{count}",
    "ipv6": "2001:db8::{count}",
    "uuid": "00000000-0000-4000-8000-{count:012}",
    "json-pointer": "/example{suffix}",
    "relative-json-pointer": "{count}",
} | dict.fromkeys(("uri", "url", "iri"), "https://example.com/{suffix}")
_TYPE_HINTS = {
    "object": {"properties", "required", "minProperties"},
    "array": {"items", "prefixItems", "minItems", "contains"},
    "number": {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"},
}
# Keywords that building does not fully obey, so that candidates are checked against them.
_CHECKED = {"oneOf", "not", "if", "contains", "pattern", "propertyNames", "dependentSchemas", "multipleOf"}
_HARMLESS = {"enum", "const", "description", "title", "default"}


class NoValueError(Exception):
    """This part of the schema has no value within reach."""


def sample(schema: Any) -> Any:
    return Sampler(schema).value(schema)


class Sampler:
    """Reads and fills the parts of one schema, which its references point into."""

    def __init__(self, root: Any) -> None:
        self.root = root
        self._steps = MOST_STEPS

    def value(self, node: Any) -> Any:
        try:
            return self._value(node, 0, ())
        except NoValueError:
            return {} if as_object(node).get("type") == "object" else None

    def shapes(self, node: Any) -> list[Json]:
        """The alternatives that `node` allows, each with one type and no reference or combinator on top."""
        found: list[Json] = []
        with suppress(NoValueError):
            found.extend(shape for shape, _refs in islice(self._shapes([node], {}, ()), MOST_TRIES))
        return found

    def accepts(self, node: Any, value: Any) -> bool:
        definitions = {key: part for key, part in as_object(self.root).items() if key in DEFINITIONS}
        whole = node if node is self.root else {**definitions, **as_object(node)}
        try:
            self._spend(_CHECK_COST + sum(len(as_object(part)) for part in definitions.values()))
            return not Validator(whole).faults(value)
        except (InputError, NoValueError):
            return True

    def _spend(self, steps: int = 1) -> None:
        self._steps -= max(steps, 1)
        if self._steps < 0:
            raise NoValueError

    def _shapes(
        self, parts: list[Any], shape: Json, refs: tuple[str, ...], depth: int = 0
    ) -> Iterator[tuple[Json, tuple[str, ...]]]:
        parts, followed = list(parts), refs
        while parts:
            self._spend()
            if (part := parts.pop()) is False or depth > MOST_DEPTH:
                return
            part = as_object(part)
            shape = _both(shape, without(part, "$ref", "allOf", "anyOf", "oneOf"))
            parts += as_list(part.get("allOf"))
            if reference := as_string(part.get("$ref")):
                if reference in refs:
                    return
                if reference not in followed:
                    followed += (reference,)
                    at = local_pointer(reference)
                    parts.append({} if at is None else value_at(self.root, at))
            if "anyOf" in part and "oneOf" in part:
                parts.append({"oneOf": part["oneOf"]})
            if branches := as_list(part.get("anyOf", part.get("oneOf"))):
                # Null comes last: it is the least telling example.
                for branch in sorted(branches, key=lambda branch: as_object(branch).get("type") == "null"):
                    marked: Json = shape | ({"oneOf": [{}]} if "oneOf" in part else {})
                    yield from self._shapes([*parts, branch], marked, followed, depth + 1)
                return
        for kind in _types(shape):
            yield shape | {"type": kind}, followed

    def _value(self, node: Any, variant: int, path: tuple[str, ...]) -> Any:
        """`variant` asks for a value unlike the lower ones. `path` has a "" per level and each reference."""
        if path.count("") > MOST_DEPTH:
            raise NoValueError
        rejected = []
        for shape, inner in self._shapes([node], {}, path):
            listed = shape.keys() & {"enum", "const"}
            doubtful = shape.keys() & _CHECKED or (listed and shape.keys() - _HARMLESS - {"type"})
            with suppress(NoValueError):
                for attempt in range(MOST_TRIES):
                    value = self._build(shape, variant + attempt, (*inner, ""))
                    if not doubtful or self.accepts(node, value):
                        return value
                    rejected.append(value)
        if rejected and not path:
            return rejected[0]
        raise NoValueError

    def _build(self, shape: Json, variant: int, path: tuple[str, ...]) -> Any:
        self._spend()
        if "const" in shape or "enum" in shape:
            options = [option for option in _options(shape) if type_of(option) == shape["type"]]
            self._spend(len(options) // 100)
            if not options:
                raise NoValueError
            return options[variant % len(options)]
        match shape["type"]:
            case "object":
                return self._object(shape, variant, path)
            case "array":
                return self._array(shape, variant, path)
            case "string":
                return self._string(shape, variant)
            case "integer" | "number":
                return _number(shape, variant)
            case "boolean":
                return variant % 2 == 1
        return None

    def _object(self, shape: Json, variant: int, path: tuple[str, ...]) -> Json:
        properties = as_object(shape.get("properties"))
        names = dict.fromkeys(map(as_string, as_list(shape.get("required"))))
        for name in list(names):
            names |= dict.fromkeys(
                map(as_string, as_list(as_object(shape.get("dependentRequired")).get(name)))
            )
        fewest = max(_count(shape, "minProperties", 0), min(variant, len(properties), 1))
        self._spend(fewest)
        for name in chain(properties, (f"key{index}" for index in range(fewest))):
            if len(names) < fewest:
                names[name] = None
        ordered = {name: part for name, part in properties.items() if name in names}
        ordered |= {name: shape.get("additionalProperties", {}) for name in names if name not in properties}
        return {name: self._value(part, variant, path) for name, part in ordered.items()}

    def _array(self, shape: Json, variant: int, path: tuple[str, ...]) -> list[Any]:
        fixed = as_list(shape.get("prefixItems", shape.get("items")))
        fewest = max(_count(shape, "minItems", 0), _count(shape, "minContains", int("contains" in shape)))
        wanted = min(max(fewest, len(fixed), 1), _count(shape, "maxItems", MOST_STEPS))
        values: dict[str | int, Any] = {}
        repeats = 0
        while len(values) < wanted:
            node = fixed[len(values)] if len(values) < len(fixed) else shape.get("items", {})
            node = {"allOf": [node, shape["contains"]]} if "contains" in shape else node
            unique = bool(shape.get("uniqueItems"))
            try:
                value = self._value(node, variant + repeats + len(values) * unique, path)
                repeats += (key := compact(value) if unique else len(values)) in values
                if repeats > MOST_TRIES:
                    raise NoValueError
            except NoValueError:
                if len(values) < fewest:
                    raise
                break
            values[key] = value
        return list(values.values())

    def _string(self, shape: Json, variant: int) -> str:
        shortest, longest = _count(shape, "minLength", 0), _count(shape, "maxLength", MOST_STEPS)
        self._spend(shortest // 10)
        suffix = str(variant + 1) if variant else ""
        if pattern := as_string(shape.get("pattern")):
            return text_matching(pattern, shortest, variant, self._spend)
        if template := _FORMATS.get(as_string(shape.get("format"))):
            day = date(2027, 1, 15) + timedelta(variant)
            return template.format(day=day, count=variant + 1, sixty=variant % 60, suffix=suffix)
        return ("example"[: max(longest - len(suffix), 0)] + suffix).ljust(shortest, "x")[:longest]


def _is_number(value: Any) -> bool:
    return json_type(value) in (int, float)


def _count(shape: Json, key: str, default: int) -> int:
    return max(int(shape[key]), 0) if _is_number(shape.get(key)) else default


def _options(shape: Json) -> list[Any]:
    return [shape["const"]] if "const" in shape else as_list(shape.get("enum"))


def _declared(shape: Json) -> list[str]:
    kinds = shape.get("type", list(TYPES))
    return [kind for kind in as_list(kinds) or [kinds] if isinstance(kind, str)]


def _allows(kinds: list[str], kind: str) -> bool:
    return kind in kinds or (kind == "integer" and "number" in kinds)


def _types(shape: Json) -> list[str]:
    kinds = _declared(shape)
    if shape.keys() & {"enum", "const"}:
        kinds = [kind for kind in dict.fromkeys(map(type_of, _options(shape))) if _allows(kinds, kind)]
    elif "type" not in shape:
        kinds = [kind for kind, hints in _TYPE_HINTS.items() if hints & shape.keys()] + kinds
    return sorted(dict.fromkeys(kinds), key="null".__eq__)


def _both(first: Json, second: Json) -> Json:
    """One schema for the values that both accept. Where that is out of reach, it is marked for checking."""
    both = second | first
    for key in sorted(first.keys() & second.keys()):
        one, other = first[key], second[key]
        if key == "type":
            pairs = (_declared(first), _declared(second)), (_declared(second), _declared(first))
            both[key] = [kind for own, others in pairs for kind in own if _allows(others, kind)]
        elif key == "required":
            both[key] = as_list(one) + as_list(other)
        elif key == "properties":
            one, other = as_object(one), as_object(other)
            both[key] = (
                one | other | {name: {"allOf": [one[name], other[name]]} for name in one if name in other}
            )
        elif key == "items":
            both[key] = {"allOf": [one, other]}
        elif key == "multipleOf" and type(one) is type(other) is int:
            both[key] = math.lcm(one, other)
        elif _is_number(one) and _is_number(other) and key != "const":
            both[key] = min(one, other) if "max" in key.lower() else max(one, other)
        elif key not in ("description", "title"):
            both["oneOf"] = [{}]
    return both


def _number(shape: Json, variant: int) -> int | float:
    given = {key: Fraction(str(shape[key])) for key in _TYPE_HINTS["number"] if _is_number(shape.get(key))}
    step = abs(given.get("multipleOf") or Fraction(1))
    step = Fraction(step.numerator) if shape["type"] == "integer" else step
    may_refine = shape["type"] == "number" and "multipleOf" not in given
    for _halving in range(64):
        lows = [math.ceil(given["minimum"] / step)] if "minimum" in given else []
        lows += [math.floor(given["exclusiveMinimum"] / step) + 1] if "exclusiveMinimum" in given else []
        highs = [math.floor(given["maximum"] / step)] if "maximum" in given else []
        highs += [math.ceil(given["exclusiveMaximum"] / step) - 1] if "exclusiveMaximum" in given else []
        start = min([max([1, *lows]), *highs])
        # Upwards from the value nearest to one; downwards once the top is reached.
        count = start + variant if not highs or start + variant <= min(highs) else min(highs) - variant
        if not lows or count >= max(lows):
            value = count * step
            return int(value) if value.denominator == 1 or abs(value) > 2**53 else float(value)
        if not may_refine:
            break
        step /= 2
    if "minimum" in given and given["minimum"] == given.get("maximum") and may_refine:
        return float(given["minimum"])
    raise NoValueError
