"""What one viewer has been shown of a conversation, and the fragments that bring it up to date.

While a reply streams, fragments only append. A round is drawn again when it ends and when its calls move on.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import Any

from django.template.loader import render_to_string

from playground.runs.models import Run, Status
from playground.runs.state import RunState
from playground.wire.reply import Part


def fragment(target: str, swap: str, html: str = "") -> str:
    return f'<hx-partial hx-target="#{target}" hx-swap="{swap}">{html}</hx-partial>'


def drawn(target: str, swap: str, template: str, **context: Any) -> str:
    return fragment(target, swap, render_to_string(f"runs/{template}.html", context))


@dataclass
class _Cursor:
    state: RunState
    # By position: the revision that was drawn, and whether its reply had ended.
    rounds: list[tuple[int, bool]] = field(default_factory=list)
    # For each part of the arriving reply: its revision and how many pieces were sent.
    parts: dict[Part, tuple[int, int]] = field(default_factory=dict)

    def mark(self, position: int) -> tuple[int, bool]:
        return self.state.revisions.get(position, 0), self.state.turn.rounds[position].reply is not None

    def note_all_drawn(self) -> None:
        self.rounds = [self.mark(position) for position in range(len(self.state.turn.rounds))]
        self.parts = {part: (part.revision, len(part.pieces)) for part in self.state.parts}

    def read_on(self) -> Iterator[str]:
        state, run_id = self.state, self.state.run.pk
        rounds = state.turn.rounds
        for position in range(max(0, len(self.rounds) - 1), len(rounds)):
            context = {"state": state, "round": rounds[position], "position": position}
            if position == len(self.rounds):
                yield drawn(f"rounds-{run_id}", "beforeend", "round", **context)
            elif self.rounds[position] != self.mark(position):
                yield drawn(f"round-{run_id}-{position}", "outerMorph", "round", **context)
            elif rounds[position].reply is None:
                yield from self._appended(f"{run_id}-{position}")
        self.note_all_drawn()

    def _appended(self, round_id: str) -> Iterator[str]:
        for index, part in enumerate(self.state.parts):
            part_id = f"{round_id}-{index}"
            if part not in self.parts:
                yield drawn(f"parts-{round_id}", "beforeend", "part", part=part, part_id=part_id)
                continue
            revision, sent = self.parts[part]
            if revision != part.revision:
                yield drawn(f"part-{part_id}", "outerMorph", "part", part=part, part_id=part_id)
            elif sent < len(part.pieces):
                text = escape("".join(part.pieces[sent:]), quote=False)
                yield fragment(f"text-{part_id}", "beforeend", f"<span>{text}</span>")


class Screen:
    def __init__(self, shown: list[int], last: list[Run]) -> None:
        self.replace(shown, last)

    def replace(self, shown: list[int], last: list[Run]) -> None:
        """`last` is the last run that is shown, and the one beside it."""
        self.shown = shown
        self._last = {run.pk: run for run in last}
        self._cursors: dict[int, _Cursor] = {}

    @property
    def following(self) -> list[RunState]:
        return [cursor.state for cursor in self._cursors.values()]

    def can_place(self, state: RunState) -> bool:
        return state.run.parent_id is None or state.run.parent_id in self.shown

    def follow(self, state: RunState) -> Iterator[str]:
        """Put a run that has begun after the run it continues, in place of whatever was there."""
        run = state.run
        if run.pk in self.shown:
            yield drawn(f"run-{run.pk}", "outerMorph", "run", state=state)
        elif run.beside_id in self.shown:
            yield drawn(f"beside-{run.beside_id}", "innerMorph", "run", state=state)
        else:
            kept = self.shown.index(run.parent_id) + 1 if run.parent_id else 0
            for run_id in self.shown[kept:]:
                yield fragment(f"turn-{run_id}", "delete")
            yield drawn("runs", "beforeend", "turn", state=state)
            self.replace([*self.shown[:kept], run.pk], [state.companion.run] if state.companion else [])
        self._last[run.pk] = run
        yield self.controls()
        if run.status == Status.RUNNING:
            self._cursors[run.pk] = _Cursor(state)
            self._cursors[run.pk].note_all_drawn()

    def read_on(self) -> Iterator[str]:
        for run_id, cursor in list(self._cursors.items()):
            yield from cursor.read_on()
            state = cursor.state
            if state.run.status == Status.RUNNING:
                continue
            del self._cursors[run_id]
            position = len(state.turn.rounds) - 1
            if position >= 0 and state.turn.rounds[position].calls:
                # Its cards say "waiting" or "not run" by the status of the run.
                context = {"state": state, "round": state.turn.rounds[position], "position": position}
                yield drawn(f"round-{run_id}-{position}", "outerMorph", "round", **context)
            yield drawn(f"ending-{run_id}", "outerMorph", "ending", state=state)
            yield self.controls()

    def controls(self) -> str:
        last = self.shown[-1] if self.shown else 0
        companion = next((run for run in self._last.values() if run.beside_id == last), None)
        return drawn("controls", "innerMorph", "controls", run=self._last.get(last), companion=companion)
