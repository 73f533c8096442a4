"""A run with its rounds in memory, loaded from the database or still growing."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.text import Truncator

from playground.apps.runs.models import Run, Session, StoredRound
from playground.apps.runs.storage.batches import among
from playground.apps.runs.storage.rounds import records_in
from playground.apps.runs.storage.runs import with_openings, with_setups
from playground.core.loop.columns import what_differs
from playground.core.loop.setup import Setup, Tool, Variant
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
    # If it is one of several columns: what sets it apart, and the runs of the others.
    column: Variant | None = None
    companions: list["RunState"] = field(default_factory=list)
    # A conversation other than the one that is shown went on from this column.
    went_on: bool = False
    # Fragments that viewers share. Whoever changes the run clears them.
    drawn: dict[object, str] = field(default_factory=dict)
    # How many of its first rounds are not drawn.
    skipped: int = 0
    # Of the reply that is arriving.
    parts: list[Part] = field(default_factory=list)
    # By position: how often each round has changed since it was loaded.
    revisions: dict[int, int] = field(default_factory=dict)

    @property
    def has_only_reruns(self) -> bool:
        return len({sibling.summary for sibling in self.siblings.values()}) == 1

    @property
    def together(self) -> list["RunState"]:
        """With its companions, in the order of their columns."""
        return sorted([self, *self.companions], key=lambda state: state.run.pk)


def version_of(part: Setup | Tool) -> str:
    """Lets a page say which version of a setup or a tool it shows."""
    return hashlib.sha256(json.dumps(part, default=vars).encode()).hexdigest()[:16]


def title_from(message: str) -> str:
    return Truncator(" ".join(message[:200].split())).chars(60)


def siblings_among(runs: QuerySet[Run], shown: Container[int] = ()) -> dict[int, Sibling]:
    """The runs of further columns are reached through the first."""
    listed = runs.filter(beside=None).order_by("pk")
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


class RunGone(Exception):
    """A run of the tree is no longer stored: an edit has just replaced its draft."""


class Tree:
    """How the runs of a session continue one another."""

    def __init__(self, session: Session) -> None:
        self.parents: dict[int, int | None] = {}
        self.children: dict[int | None, list[int]] = defaultdict(list)
        # For each run that is one of several columns, all of them.
        self._together: dict[int, list[int]] = {}
        self.leads: list[int] = []
        for run_id, parent_id, beside in session.runs.order_by("pk").values_list("pk", "parent", "beside"):
            self.parents[run_id] = parent_id
            self.children[parent_id].append(run_id)
            if beside:
                self._together[run_id] = self._together.setdefault(beside, [beside])
                self._together[run_id].append(run_id)
            else:
                self.leads.append(run_id)
        self.newest = self.leads[-1] if self.leads else None

    def together(self, run_id: int | None) -> list[int]:
        """The run and those beside it, in the order of their columns."""
        return self._together.get(run_id, [run_id]) if run_id else []

    def in_all_columns(self, run_ids: list[int]) -> list[int]:
        return [one for run_id in run_ids for one in self.together(run_id)]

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
        ends = (end for end in below if end)
        return self.leading_to(max(ends, key=lambda end: (self.together(end)[0], -end), default=None))

    def load(self, run_ids: list[int], alone: bool = False) -> list[RunState]:
        """`alone` leaves out the other columns, which only what is drawn needs. Raises RunGone."""
        if not run_ids:
            return []
        wanted = run_ids if alone else self.in_all_columns(run_ids)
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
        if not states.keys() >= set(wanted):
            raise RunGone
        for run_id, state in states.items():
            # These may be drawn on the event loop, where nothing can be fetched.
            if not alone and (state.run.is_active or run_id == run_ids[-1]):
                state.run.setup  # noqa: B018
        if not alone:
            self._set_side_by_side(states, run_ids)
        return [states[run_id] for run_id in run_ids]

    def _set_side_by_side(self, states: dict[int, RunState], shown: list[int]) -> None:
        with_setups([state.run for run_id, state in states.items() if run_id in self._together])
        # Turn after turn has the same setups.
        apart: dict[tuple[int, ...], list[Variant]] = {}
        for run_id in filter(self._together.__contains__, shown):
            together = [states[one] for one in self.together(run_id)]
            setups = [state.run.setup for state in together]
            if (key := tuple(map(id, setups))) not in apart:
                apart[key] = what_differs(setups)
            for state, column in zip(together, apart[key], strict=True):
                state.column = column
                later = self.children[state.run.pk] if state.run.pk != run_id else ()
                state.went_on = any(self.together(child)[0] not in states for child in later)
            states[run_id].companions = [state for state in together if state.run.pk != run_id]

    def _siblings_of(self, run_ids: list[int]) -> dict[int, dict[int, Sibling]]:
        leads = {run_id: self.together(run_id)[0] for run_id in run_ids}
        forks = {run_id: self.children[self.parents.get(lead)] for run_id, lead in leads.items()}
        # Most runs have no sibling, and then nothing is asked of the database.
        forked = {pk for fork in forks.values() if len(fork) > 1 for pk in fork}
        listed = (
            siblings_among(Run.objects.filter(pk__in=among(forked)), set(leads.values())) if forked else {}
        )
        return {
            run_id: {pk: listed.get(pk, Sibling()) for pk in fork if pk in listed or pk == leads[run_id]}
            for run_id, fork in forks.items()
        }


def note_activity(session_id: int) -> None:
    Session.everything.filter(pk=session_id).update(activity=F("activity") + 1, updated_at=timezone.now())
