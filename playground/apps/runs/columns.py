"""The columns of a turn as they are drawn: what sets each apart, what it spent, and which calls differ.

Each is compared with column 1, or with the first that has a whole reply. A call is not marked while the other
column has yet to reach that round, so a slow, stopped or failed column makes no other look different.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from playground.apps.runs.changes import VariantChange, changes_in_words
from playground.apps.runs.state import RunState
from playground.core.loop.comparison import Difference, Figures, differences, figures_of, meaning_of
from playground.core.loop.transcript import Round
from playground.core.loop.variants import SETTINGS, is_text
from playground.core.phrases import Phrase, _
from playground.core.wire.conversation import Call

_MOST_NAMED = 4


@dataclass
class ComparedCalls:
    """The calls of a run, and what is said about them beside other runs."""

    calls: list[Call]
    # For each call, how many whole replies came before its own.
    steps: list[int]
    # How many whole replies there are, or None if no more will come.
    reached: int | None
    # By the place of the call.
    marks: dict[int, list[Phrase]] = field(default_factory=lambda: defaultdict(list))
    verdict: Phrase | None = None
    differs: bool = False

    @classmethod
    def of(cls, rounds: Sequence[Round]) -> "ComparedCalls":
        whole = [round_ for round_ in rounds if round_.complete]
        made = [(record.call, step) for step, round_ in enumerate(whole) for record in round_.calls]
        has_answered = bool(whole) and not whole[-1].calls
        return cls(
            [call for call, _ in made], [step for _, step in made], None if has_answered else len(whole)
        )

    def against(self, other: "ComparedCalls") -> dict[int, Difference]:
        return {
            place: difference
            for place, difference in differences(self.calls, other.calls).items()
            if other.reached is None or self.steps[place] < other.reached
        }


def compare_calls(sides: Sequence[ComparedCalls]) -> None:
    """Gives each its marks and its verdict."""
    replied = [(number, side) for number, side in enumerate(sides, 1) if side.reached != 0]
    for number, side in replied[1:]:
        first, base = replied[0]
        own, theirs = side.against(base), base.against(side)
        for place, difference in own.items():
            side.marks[place].append(_mark(difference, first))
        for place, difference in theirs.items():
            base.marks[place].append(_mark(difference, number))
        side.differs = bool(own or theirs)
        if side.differs:
            side.verdict = _("Other calls than column %(number)s", number=first)
        elif side.reached is None and base.reached is None:
            side.verdict = _agreement(side.calls, base.calls, first)


def _mark(difference: Difference, number: int) -> Phrase:
    if difference.counterpart is None:
        return _("Column %(number)s has no such call.", number=number)
    if 0 < len(difference.arguments) <= _MOST_NAMED:
        names = ", ".join(difference.arguments)
        return _("Column %(number)s differs in %(names)s.", number=number, names=names)
    return _("Column %(number)s has other arguments.", number=number)


def _agreement(calls: list[Call], others: list[Call], number: int) -> Phrase:
    if not calls:
        return _("No calls, like column %(number)s", number=number)
    if list(map(meaning_of, calls)) == list(map(meaning_of, others)):
        return _("Same calls as column %(number)s", number=number)
    return _("Same calls as column %(number)s, in another order", number=number)


@dataclass
class RunColumn:
    number: int
    state: RunState
    compared: ComparedCalls
    changes: list[VariantChange]

    @property
    def name(self) -> str:
        return self.state.column.name if self.state.column else ""

    @property
    def title(self) -> VariantChange | None:
        """If it has no name, its first change heads it, where that is a model, provider or endpoint."""
        return next((change for change in self.changes[:1] if change.is_plain and not self.name), None)

    @property
    def other_changes(self) -> list[VariantChange]:
        return self.changes[1:] if self.title else self.changes

    @property
    def figures(self) -> Figures:
        return figures_of(self.state.turn.rounds)

    @cached_property
    def marks(self) -> dict[tuple[int, int], list[Phrase]]:
        """By the position of the round and the slot of the call."""
        return {
            at: self.compared.marks[place]
            for place, at in enumerate(self.places())
            if place in self.compared.marks
        }

    def places(self) -> Iterator[tuple[int, int]]:
        for position, round_ in enumerate(self.state.turn.rounds):
            if round_.complete:
                yield from ((position, slot) for slot in range(len(round_.calls)))


def columns_of(states: Sequence[RunState]) -> list[RunColumn]:
    sides = [ComparedCalls.of(state.turn.rounds) for state in states]
    compare_calls(sides)
    changes = [dict(state.column.changes) if state.column else {} for state in states]
    # By name, since a shared run has no provider's key.
    for own, state in zip(changes, states, strict=True):
        own.pop("provider", None)
        others = states if state is states[0] else states[:1]
        if any(other.run.provider_name != state.run.provider_name for other in others):
            own["provider"] = state.run.provider_name
    # The first is what the others are told apart from, so its own texts and tools go without saying.
    shown = [
        {key: value for key, value in changes[0].items() if key in SETTINGS and not is_text(key)},
        *changes[1:],
    ]
    return [
        RunColumn(index + 1, state, sides[index], changes_in_words(shown[index], changes[0]))
        for index, state in enumerate(states)
    ]
