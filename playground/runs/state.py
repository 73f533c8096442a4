"""A run with its rounds in memory, loaded from the database or still growing."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass, field

from playground import records
from playground.loop.setup import Setup, Tool
from playground.loop.transcript import Round, Turn
from playground.runs.models import Run, Segment, Session, StoredRound
from playground.wire.conversation import Item, Message
from playground.wire.reply import Part


@dataclass(eq=False)
class RunState:
    run: Run
    turn: Turn
    # The runs that go on from the same point, this one among them.
    siblings: list[int]
    # Of the reply that is arriving.
    parts: list[Part] = field(default_factory=list)
    # By position: how often each round has changed since it was loaded.
    revisions: dict[int, int] = field(default_factory=dict)


def version_of(part: Setup | Tool) -> str:
    """Lets a page say which version of a setup or a tool it shows."""
    return hashlib.sha256(json.dumps(part, default=vars).encode()).hexdigest()[:16]


def opening_of(message: str) -> tuple[Item, ...]:
    return (Message("user", message),)


class Tree:
    """How the runs of a session continue one another."""

    def __init__(self, session: Session) -> None:
        self.parents: dict[int, int | None] = dict(session.runs.order_by("pk").values_list("pk", "parent"))
        self.children: dict[int | None, list[int]] = defaultdict(list)
        for run_id, parent_id in self.parents.items():
            self.children[parent_id].append(run_id)
        self.newest = max(self.parents, default=None)

    def leading_to(self, run_id: int | None) -> list[int]:
        path = []
        while run_id is not None:
            path.append(run_id)
            run_id = self.parents[run_id]
        return path[::-1]

    def through(self, run_id: int | None) -> list[int]:
        """The conversation that `run_id` is part of, followed to its most recent end."""
        below = {run_id}
        for later, parent_id in self.parents.items():
            if parent_id in below:
                below.add(later)
                run_id = later
        return self.leading_to(run_id)

    def load(self, run_ids: list[int]) -> list[RunState]:
        rounds = defaultdict(list)
        stored = StoredRound.objects.filter(run__in=run_ids).order_by("run", "position")
        for run_id, record in stored.values_list("run", "record_json"):
            rounds[run_id].append(records.load(record, Round))
        return [
            RunState(run, Turn(opening_of(run.message), rounds[run.pk]), self.children[run.parent_id])
            for run in Run.objects.filter(pk__in=run_ids).defer("setup_json").order_by("pk")
        ]


def raw_reply(run_id: int, position: int) -> bytes:
    segments = Segment.objects.filter(run=run_id, position=position).order_by("pk")
    return b"".join(segments.values_list("data", flat=True))
