"""A whole session as values: what export, import, duplicate, fork and snapshot all copy."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from playground.core import records
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import Ending, Round, Turn
from playground.core.pieces.piece import Piece, in_pieces, leaf
from playground.core.wire.conversation import Item

T = TypeVar("T")
U = TypeVar("U")
FiledStatus = Ending | Literal["stopped", "interrupted", "imported", "draft"]
# For each chunk of a reply: its length in bytes, and the milliseconds since the request.
TIMINGS = list[tuple[Annotated[int, Field(ge=0)], float]]


@dataclass(frozen=True)
class FiledRound:
    record: Round
    # The exact bytes.
    request: Piece
    reply: Piece
    # TIMINGS, as JSON.
    timings: Piece

    @classmethod
    def of(cls, record: Round, request: bytes, reply: bytes, timings: TIMINGS) -> "FiledRound":
        return cls(record, in_pieces(request), in_pieces(reply), timings_piece(timings))

    def without_other_branch(self) -> "FiledRound":
        """A copy's request and reply are its original's, and may hold what was since changed or deleted."""
        return self.of(self.record, b"", b"", []) if self.record.differs_from_original else self


def timings_piece(timings: TIMINGS) -> Piece:
    return leaf(records.dump(timings, TIMINGS).encode())


@dataclass
class FiledRun:
    id: int
    setup: Setup
    status: FiledStatus
    created_at: datetime
    parent: int | None = None
    beside: int | None = None
    branched_from: int | None = None
    opening: tuple[Item, ...] = ()
    provider_name: str = ""
    rounds: list[FiledRound] = field(default_factory=list)

    @property
    def turn(self) -> Turn:
        return Turn(self.opening, [filed.record for filed in self.rounds])


@dataclass(kw_only=True)
class SessionFile:
    """Runs may share one setup, opening or record, so change a copy."""

    title: str = ""
    setup: Setup
    # The message that was being typed.
    message: str = ""
    runs: list[FiledRun] = field(default_factory=list)

    @property
    def setups(self) -> list[Setup]:
        """A shared one comes once."""
        return list({id(setup): setup for setup in (self.setup, *(run.setup for run in self.runs))}.values())

    def leading_to(self, run_id: int | None) -> list[FiledRun]:
        by_id, path = {run.id: run for run in self.runs}, []
        while run_id is not None:
            path.append(by_id[run_id])
            run_id = path[-1].parent
        return path[::-1]

    def with_setups(self, change: Callable[[Setup], Setup]) -> "SessionFile":
        change = once_each(change)
        runs = [replace(run, setup=change(run.setup)) for run in self.runs]
        return replace(self, setup=change(self.setup), runs=runs)

    def with_rounds(self, change: Callable[[FiledRound], FiledRound]) -> "SessionFile":
        return replace(self, runs=[replace(run, rounds=list(map(change, run.rounds))) for run in self.runs])


def once_each(work: Callable[[T], U]) -> Callable[[T], U]:
    """Remembers by identity, so that what many runs share costs no more than one."""
    done: dict[int, tuple[Any, U]] = {}

    def remembered(value: T) -> U:
        if id(value) not in done:
            # The value is kept too, or another could take its identity.
            done[id(value)] = value, work(value)
        return done[id(value)][1]

    return remembered
