"""What one viewer has been shown of a conversation, and the fragments that bring it up to date.

While a reply streams, fragments only append. A round is drawn again when it ends and when its calls move on.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import Any

from django.template.loader import render_to_string
from django.utils.translation import get_language

from playground.apps.runs.models import Run, Status
from playground.apps.runs.state import RunState
from playground.core.wire.reply import Part


def fragment(target: str, swap: str, html: str = "") -> str:
    return f'<hx-partial hx-target="#{target}" hx-swap="{swap}">{html}</hx-partial>'


@dataclass
class _Cursor:
    state: RunState
    shared: bool
    # By position: the revision that was drawn, and whether its reply had ended.
    rounds: list[tuple[int, bool]] = field(default_factory=list)
    # For each part of the arriving reply: its revision and how many pieces were sent.
    parts: dict[Part, tuple[int, int]] = field(default_factory=dict)

    def draw(self, target: str, swap: str, template: str, **context: Any) -> str:
        """Drawn once for all who watch in the same language, until the run moves on."""
        state = self.state
        key = (target, template, context.get("position"), context.get("part_id"), self.shared, get_language())
        if key not in state.drawn:
            state.drawn[key] = render_to_string(
                f"runs/{template}.html", {"state": state, "shared": self.shared, **context}
            )
        return fragment(target, swap, state.drawn[key])

    def draw_round(self, position: int) -> str:
        run_id, is_new = self.state.run.pk, position >= len(self.rounds)
        place = (f"rounds-{run_id}", "beforeend") if is_new else (f"round-{run_id}-{position}", "outerMorph")
        return self.draw(*place, "round", round=self.state.turn.rounds[position], position=position)

    def mark(self, position: int) -> tuple[int, bool]:
        return self.state.revisions.get(position, 0), self.state.turn.rounds[position].reply is not None

    def note_all_drawn(self) -> None:
        known = max(0, len(self.rounds) - 1)
        self.rounds[known:] = map(self.mark, range(known, len(self.state.turn.rounds)))
        self.parts = {part: (part.revision, len(part.pieces)) for part in self.state.parts}

    def read_on(self) -> Iterator[str]:
        state = self.state
        rounds, ended = state.turn.rounds, state.run.status != Status.RUNNING
        for position in range(max(0, len(self.rounds) - 1), len(rounds)):
            # Cards say "waiting" or "not run" by the status of the run.
            reworded = ended and position == len(rounds) - 1 and rounds[position].calls
            if position >= len(self.rounds) or self.rounds[position] != self.mark(position) or reworded:
                yield self.draw_round(position)
            elif rounds[position].reply is None:
                yield from self._appended(f"{state.run.pk}-{position}")
        self.note_all_drawn()
        if ended:
            yield self.draw(f"ending-{state.run.pk}", "outerMorph", "ending")

    def _appended(self, round_id: str) -> Iterator[str]:
        for index, part in enumerate(self.state.parts):
            part_id = f"{round_id}-{index}"
            if part not in self.parts:
                yield self.draw(f"parts-{round_id}", "beforeend", "part", part=part, part_id=part_id)
                continue
            revision, sent = self.parts[part]
            if revision != part.revision:
                yield self.draw(f"part-{part_id}", "outerMorph", "part", part=part, part_id=part_id)
            elif sent < len(part.pieces):
                text = escape("".join(part.pieces[sent:]), quote=False)
                yield fragment(f"text-{part_id}", "beforeend", f"<span>{text}</span>")


class Screen:
    def __init__(self, shown: list[int], last: list[Run], shared: bool) -> None:
        self._shared = shared
        self.replace(shown, last)

    def replace(self, shown: list[int], last: list[Run]) -> None:
        """`last` is the last run that is shown, and the one beside it."""
        self.shown = shown
        self._last = {run.pk: run for run in last}
        self._cursors: dict[int, _Cursor] = {}

    def redraw(self, states: list[RunState]) -> list[str]:
        html = render_to_string("runs/runs.html", {"states": states, "shared": self._shared})
        return [fragment("runs", "innerMorph", html), self._controls()]

    @property
    def following(self) -> list[RunState]:
        return [cursor.state for cursor in self._cursors.values()]

    def can_place(self, state: RunState) -> bool:
        return state.run.parent_id is None or state.run.parent_id in self.shown

    def follow(self, state: RunState) -> Iterator[str]:
        """Put a run that has begun after the run it continues, in place of whatever was there."""
        run, cursor = state.run, _Cursor(state, self._shared)
        if run.pk in self.shown:
            yield cursor.draw(f"run-{run.pk}", "outerMorph", "run")
        elif run.beside_id in self.shown:
            yield cursor.draw(f"beside-{run.beside_id}", "innerMorph", "run")
        else:
            kept = self.shown.index(run.parent_id) + 1 if run.parent_id else 0
            for run_id in self.shown[kept:]:
                yield fragment(f"turn-{run_id}", "delete")
            yield cursor.draw("runs", "beforeend", "turn")
            self.replace([*self.shown[:kept], run.pk], [state.companion.run] if state.companion else [])
        self._last[run.pk] = run
        yield self._controls()
        self._cursors.pop(run.pk, None)
        if run.status == Status.RUNNING:
            cursor.note_all_drawn()
            self._cursors[run.pk] = cursor

    def read_on(self) -> Iterator[str]:
        for run_id, cursor in list(self._cursors.items()):
            yield from cursor.read_on()
            if cursor.state.run.status != Status.RUNNING:
                del self._cursors[run_id]
                if run_id in self._last:
                    # What is followed through a link is a copy, which is replaced as the run moves on.
                    self._last[run_id] = cursor.state.run
                yield self._controls()

    def _controls(self) -> str:
        last = self.shown[-1] if self.shown else 0
        if self._shared:
            run = self._last.get(last)
            return fragment("controls", "innerHTML", escape(run.get_status_display()) if run else "")
        companion = next((run for run in self._last.values() if run.beside_id == last), None)
        html = render_to_string("runs/controls.html", {"run": self._last.get(last), "companion": companion})
        return fragment("controls", "innerMorph", html)
