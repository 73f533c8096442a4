"""Which field each row of the form stands for.

A row keeps its id while its field is renamed or moved, and no id is given twice, so an edit that arrives
late finds its own field or none. The page holds this table, and posts it with the schema's text.
"""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from django.core.exceptions import BadRequest

from playground.core import jsontext, records
from playground.core.jsontext import Json
from playground.core.schemas.outline import Node
from playground.core.schemas.tree import value_at

ROOT = "f"
_MOST_FORMER_NAMES = 100

# A role, and a name or the position among alternatives. Unlike a pointer, it survives a wrapping in anyOf.
Step = tuple[str, str | int]
Path = tuple[Step, ...]


@dataclass
class RowPlace:
    path: Path
    # An alternative has no name, so after an edit of the JSON it is known by its content.
    digest: str = ""
    # Undo in the JSON view brings these back.
    former: list[Step] = field(default_factory=list)


def _steps(node: Node) -> Iterator[tuple[Step, Node]]:
    for index, child in enumerate(node.children):
        yield (child.role, index if child.role == "variant" else child.name), child


def paths_in(node: Node, path: Path = ()) -> Iterator[tuple[Path, Node]]:
    yield path, node
    for step, child in _steps(node):
        yield from paths_in(child, (*path, step))


class FieldsByPath:
    """The nodes of one version of a schema, by path."""

    def __init__(self, schema: Json, root: Node) -> None:
        self.schema, self.root = schema, root
        self.nodes = dict(paths_in(root))
        self._digests: dict[Path, str] = {}

    def digest(self, path: Path) -> str:
        variant = next((path[: at + 1] for at, step in enumerate(path) if step[0] == "variant"), None)
        if variant is None:
            return ""
        if variant not in self._digests:
            self._digests[variant] = digest_of(value_at(self.schema, self.nodes[variant].pointer))
        return self._digests[variant]


def digest_of(value: object) -> str:
    return hashlib.sha256(jsontext.compact(value).encode()).hexdigest()[:12]


@dataclass
class Retyping:
    """A row whose type is being chosen. Arrow keys pass through types that nobody meant."""

    row_id: str
    # The schema's text before the first of these changes, and a digest of the schema after the last.
    before: str
    after: str


@dataclass
class RowIds:
    places: dict[str, RowPlace] = field(default_factory=dict)
    given: int = 0
    retyping: Retyping | None = None

    @staticmethod
    def read(text: str) -> "RowIds":
        try:
            return records.load(text or "{}", RowIds)
        except (ValueError, RecursionError):
            raise BadRequest from None

    @property
    def text(self) -> str:
        return records.dump(self)

    def path_of(self, row_id: str) -> Path | None:
        if row_id == ROOT:
            return ()
        return self.places[row_id].path if row_id in self.places else None

    def catch_up(self, fields: FieldsByPath) -> list[tuple[Path, Step]]:
        """Follows an edit of the JSON. Returns the renames that it undid or redid."""
        renames = []
        for place in list(self.places.values()):
            if place.path in fields.nodes:
                continue
            taken = {other.path for other in self.places.values()}
            for step in reversed(place.former):
                if (path := (*place.path[:-1], step)) in fields.nodes and path not in taken:
                    renames.append((place.path, step))
                    self.rename(place.path, step)
                    break
        self._keep(lambda place: place.path in fields.nodes and place.digest == fields.digest(place.path))
        return renames

    def rename(self, path: Path, step: Step) -> None:
        for place in self.places.values():
            if place.path == path:
                place.former = [*place.former, path[-1]][-_MOST_FORMER_NAMES:]
        self._restep(path, lambda other: step if other == path[-1] else other)

    def swap(self, path: Path, step: Step) -> None:
        self._restep(path, lambda other: {path[-1]: step, step: path[-1]}.get(other, other))

    def shift_after(self, path: Path, by: int) -> None:
        """An alternative was put in after this one, or this one was taken out."""
        own = path[-1][1]

        def shifted(step: Step) -> Step:
            role, at = step
            return (role, at + by) if isinstance(own, int) and isinstance(at, int) and at > own else step

        self._restep(path, shifted)

    def forget(self, path: Path, itself: bool) -> None:
        self._keep(lambda place: place.path[: len(path)] != path or (place.path == path and not itself))

    def _restep(self, path: Path, change: Callable[[Step], Step]) -> None:
        """Changes the step at which a node and its siblings part."""
        at = len(path) - 1
        for place in self.places.values():
            if len(place.path) > at and place.path[:at] == path[:at]:
                place.path = (*path[:at], change(place.path[at]), *place.path[at + 1 :])

    def _keep(self, wanted: Callable[[RowPlace], bool]) -> None:
        self.places = {row_id: place for row_id, place in self.places.items() if wanted(place)}

    def draw(self, fields: FieldsByPath, paths: list[Path]) -> list[str]:
        """The ids of the rows that are about to be shown. All others are forgotten."""
        known = {place.path: (row_id, place.former) for row_id, place in self.places.items()}
        self.places = {}
        for path in paths:
            if path not in known:
                known[path] = f"{ROOT}-{self.given}", []
                self.given += 1
            row_id, former = known[path]
            self.places[row_id] = RowPlace(path, fields.digest(path), former)
        return list(self.places)
