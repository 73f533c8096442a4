"""Strict mode's limits on the size of a schema."""

from collections.abc import Callable, Iterator
from typing import Any

from playground.core.findings import Finding
from playground.core.jsontext import Json, as_list, as_object, as_text
from playground.core.phrases import _
from playground.core.schemas.keywords import Profile
from playground.core.schemas.soundness import refused
from playground.core.schemas.tree import DEFINITIONS, children, types_of

MOST_PROPERTIES = 5_000
MOST_OBJECT_LEVELS = 10
MOST_ENUM_VALUES = 1_000
MOST_CHARACTERS = 120_000
LARGE_ENUM = 250
MOST_LARGE_ENUM_CHARACTERS = 15_000
AZURE_PROPERTIES = 100
AZURE_LEVELS = 5


def limit_findings(nodes: dict[str, Any], profile: Profile) -> Iterator[Finding]:
    schemas = {at: node for at, node in nodes.items() if isinstance(node, dict)}
    yield from _totals(schemas, profile)
    yield from _large_enums(schemas)
    yield from _nesting(schemas[""], profile)


def _totals(schemas: dict[str, Json], profile: Profile) -> Iterator[Finding]:
    def measure(size_of: Callable[[Json], int], most: int) -> tuple[int, str]:
        """The total, and whom to blame: a subschema that is too large alone, or else the root."""
        sizes = {at: size_of(node) for at, node in schemas.items()}
        return sum(sizes.values()), next((at for at, size in sizes.items() if size > most), "")

    count, at = measure(lambda node: len(as_object(node.get("properties"))), MOST_PROPERTIES)
    if count > MOST_PROPERTIES:
        message = _(
            "The schema has %(count)s fields; strict mode allows %(most)s.", count=count, most=MOST_PROPERTIES
        )
        yield refused(
            at, "too-many-properties", message, f"{count} parameters exceeds limit of {MOST_PROPERTIES}."
        )
    elif profile == "azure" and count > AZURE_PROPERTIES:
        message = _(
            "The schema has %(count)s fields; Azure's guide allows %(most)s.",
            count=count,
            most=AZURE_PROPERTIES,
        )
        yield Finding("warning", "", message, "azure-properties")
    count, at = measure(lambda node: len(as_list(node.get("enum"))), MOST_ENUM_VALUES)
    if count > MOST_ENUM_VALUES:
        message = _(
            "The schema has %(count)s enum values; strict mode allows %(most)s.",
            count=count,
            most=MOST_ENUM_VALUES,
        )
        yield refused(
            at, "too-many-enum-values", message, f"{count} enum values exceeds limit of {MOST_ENUM_VALUES}."
        )
    count, at = measure(_characters, MOST_CHARACTERS)
    if count > MOST_CHARACTERS:
        message = _(
            "Names, enum values and constants add up to %(count)s characters; strict mode allows %(most)s.",
            count=count,
            most=MOST_CHARACTERS,
        )
        yield refused(
            at,
            "too-many-characters",
            message,
            f"total string size {count} exceeds limit of {MOST_CHARACTERS}.",
        )


def _characters(node: Json) -> int:
    count = 0
    for keyword, value in node.items():
        if keyword == "properties" or keyword in DEFINITIONS:
            count += sum(map(len, as_object(value)))
        elif keyword in ("enum", "const"):
            count += sum(
                len(as_text(choice)) for choice in (as_list(value) if keyword == "enum" else [value])
            )
    return count


def _large_enums(schemas: dict[str, Json]) -> Iterator[Finding]:
    for at, node in schemas.items():
        if len(values := as_list(node.get("enum"))) <= LARGE_ENUM:
            continue
        if (
            count := sum(len(value) for value in values if isinstance(value, str))
        ) > MOST_LARGE_ENUM_CHARACTERS:
            message = _(
                "An enum of over %(values)s values may have %(most)s characters; this one has %(count)s.",
                values=LARGE_ENUM,
                most=MOST_LARGE_ENUM_CHARACTERS,
                count=count,
            )
            api_text = f"total enum string length {count} exceeds limit of {MOST_LARGE_ENUM_CHARACTERS}."
            yield refused(at, "enum-too-long", message, api_text, "enum")


def _levels(node: Any, at: str, objects: int, containers: int) -> Iterator[tuple[str, int, int]]:
    """Each container's level by the mildest count (objects below the root) and by the harshest."""
    types = types_of(node)
    if "object" in types or "array" in types:
        objects, containers = objects + ("object" in types), containers + 1
        yield at, objects - 1, containers
    if objects - 1 > MOST_OBJECT_LEVELS:
        return
    for keyword, inner_at, inner in children(node, at):
        above = (0, 0) if keyword in DEFINITIONS else (objects, containers)
        yield from _levels(inner, inner_at, *above)


def _nesting(schema: Json, profile: Profile) -> Iterator[Finding]:
    levels = list(_levels(schema, "", 0, 0))
    beyond = [at for at, mildest, _harshest in levels if mildest > MOST_OBJECT_LEVELS]
    for at in beyond:
        message = _(
            "Strict mode allows %(most)s levels of nested objects; this one lies deeper.",
            most=MOST_OBJECT_LEVELS,
        )
        api_text = f"{MOST_OBJECT_LEVELS + 1} levels of nesting exceeds limit of {MOST_OBJECT_LEVELS}."
        yield refused(at, "too-many-levels", message, api_text)
    most = AZURE_LEVELS if profile == "azure" else MOST_OBJECT_LEVELS
    doubtful = next((at for at, _mildest, harshest in levels if harshest > most), None)
    if doubtful is None or beyond:
        return
    if profile == "azure":
        message = _("Azure's guide allows %(most)s levels of nesting; this may be one too many.", most=most)
    else:
        message = _("If the root and arrays count as levels, this is past the limit of %(most)s.", most=most)
    yield Finding("warning", doubtful, message, "levels-disputed")
