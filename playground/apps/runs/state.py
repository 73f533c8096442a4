"""A run with its rounds in memory, loaded from the database or still growing."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import connection, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.text import Truncator

from playground.apps.runs.models import Run, Session, StoredRound
from playground.apps.runs.storage.batches import among
from playground.apps.runs.storage.rounds import records_in
from playground.apps.runs.storage.runs import with_openings
from playground.core.loop.setup import Setup, Tool
from playground.core.loop.transcript import Turn
from playground.core.wire.reply import Part

_MOST_SIBLINGS = 100
_STEPS = (*range(10), *(first * 10**power for power in range(1, 7) for first in (1, 3)))


@dataclass(frozen=True)
class Sibling:
    summary: str = ""
    branched_from: int | None = None
    # Its place among them, from 1.
    number: int = 1


@dataclass(eq=False)
class RunState:
    run: Run
    turn: Turn
    # The runs that go on from the same point, this one among them.
    siblings: dict[int, Sibling]
    companion: "RunState | None" = None
    # Fragments that viewers share. Whoever changes the run clears them.
    drawn: dict[object, str] = field(default_factory=dict)
    # How many of its first rounds are not drawn.
    skipped: int = 0
    # Of the reply that is arriving.
    parts: list[Part] = field(default_factory=list)
    # By position: how often each round has changed since it was loaded.
    revisions: dict[int, int] = field(default_factory=dict)


def version_of(part: Setup | Tool) -> str:
    """Lets a page say which version of a setup or a tool it shows."""
    return hashlib.sha256(json.dumps(part, default=vars).encode()).hexdigest()[:16]


def title_from(message: str) -> str:
    return Truncator(" ".join(message[:200].split())).chars(60)


def siblings_among(runs: QuerySet[Run], shown: Container[int] = ()) -> dict[int, Sibling]:
    """The second run of a pair is reached through the first, until a conversation goes on from it."""
    is_continued = Exists(Run.objects.filter(parent=OuterRef("pk")))
    listed = runs.filter(Q(beside=None) | is_continued).order_by("pk")
    forks = defaultdict(list)
    for pk, parent_id, summary, origin in listed.values_list("pk", "parent", "summary", "branched_from"):
        forks[parent_id].append((pk, summary, origin))
    return {
        fork[place][0]: Sibling(*fork[place][1:], number=place + 1)
        for fork in forks.values()
        for place in _within_reach([row[0] for row in fork], shown)
    }


def _within_reach(fork: list[int], shown: Container[int]) -> Iterable[int]:
    """Of very many, the places near the run that is shown, and then ever further from it."""
    if len(fork) <= _MOST_SIBLINGS:
        return range(len(fork))
    last = len(fork) - 1
    here = next((place for place, pk in enumerate(fork) if pk in shown), last)
    return sorted({min(max(here + step, 0), last) for far in _STEPS for step in (-far, far)})


@contextmanager
def locked(session_id: int) -> Iterator[None]:
    """A transaction in which nobody else changes the session. SQLite has only one writer anyway."""
    with transaction.atomic():
        if connection.features.has_select_for_update:
            list(Session.everything.select_for_update(no_key=True).filter(pk=session_id).values_list("pk"))
        yield


class Tree:
    """How the runs of a session continue one another."""

    def __init__(self, session: Session) -> None:
        self.parents: dict[int, int | None] = {}
        self.children: dict[int | None, list[int]] = defaultdict(list)
        # A run made by "Run on both", by the run it is shown beside.
        self.companions: dict[int, int] = {}
        self.leads: list[int] = []
        for run_id, parent_id, beside in session.runs.order_by("pk").values_list("pk", "parent", "beside"):
            self.parents[run_id] = parent_id
            self.children[parent_id].append(run_id)
            if beside:
                self.companions[beside] = run_id
            else:
                self.leads.append(run_id)
        self.newest = self.leads[-1] if self.leads else None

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
        return self.leading_to(max((lead for lead in self.leads if lead in below), default=run_id))

    def load(self, run_ids: list[int]) -> list[RunState]:
        if not run_ids:
            return []
        wanted = [*run_ids, *(self.companions[run_id] for run_id in run_ids if run_id in self.companions)]
        rounds = defaultdict(list)
        for (run_id, _position), round_ in records_in(
            StoredRound.objects.filter(run__in=among(wanted))
        ).items():
            rounds[run_id].append(round_)
        siblings = self._siblings_of(wanted)
        states = {
            run.pk: RunState(run, Turn(run.opening, rounds[run.pk]), siblings[run.pk])
            for run in with_openings(Run.objects.filter(pk__in=among(wanted)))
        }
        for run_id, state in states.items():
            # These may be drawn on the event loop, where nothing can be fetched.
            if state.run.is_active or run_id == run_ids[-1]:
                state.run.setup  # noqa: B018
            state.companion = states.get(self.companions.get(run_id, 0))
        return [states[run_id] for run_id in run_ids]

    def _siblings_of(self, run_ids: list[int]) -> dict[int, dict[int, Sibling]]:
        forks = {run_id: self.children[self.parents.get(run_id)] for run_id in run_ids}
        # Most runs have no sibling, and then nothing is asked of the database.
        forked = {pk for fork in forks.values() if len(fork) > 1 for pk in fork}
        listed = siblings_among(Run.objects.filter(pk__in=among(forked)), set(run_ids)) if forked else {}
        return {
            run_id: {pk: listed.get(pk, Sibling()) for pk in fork if pk in listed or pk == run_id}
            for run_id, fork in forks.items()
        }


def note_activity(session_id: int) -> None:
    Session.everything.filter(pk=session_id).update(activity=F("activity") + 1, updated_at=timezone.now())
