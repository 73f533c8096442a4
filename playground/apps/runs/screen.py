"""What one viewer has been shown of a conversation, and the fragments that bring it up to date.

While a reply streams, fragments only append. A round is drawn again when it ends and when its calls move on.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from typing import Any

from django.template.loader import render_to_string
from django.utils.translation import get_language

from playground.apps.runs.columns import columns_of
from playground.apps.runs.models import Run, Status
from playground.apps.runs.state import RunState, Tree
from playground.apps.runs.templatetags.columns import marked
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


class _Columns:
    """The headings and marks of the last turn's columns, each of which depends on all of its runs."""

    def __init__(self, shared: bool) -> None:
        self._shared = shared
        self.states: dict[int, RunState] = {}
        self._progress: object = None
        self._headings: dict[int, str] = {}
        # By run, round and slot.
        self._marks: dict[tuple[int, int, int], str] = {}
        self._last_rounds: dict[int, int] = {}

    def note(self, state: RunState) -> None:
        """Its companions may be older than what is known of them."""
        if state.column:
            self.states = {one.run.pk: one for one in state.companions} | self.states | {state.run.pk: state}
            self._progress, self._last_rounds = None, {}

    def read_on(self) -> Iterator[str]:
        states = [self.states[run_id] for run_id in sorted(self.states)]
        progress = [
            (one.run.status, len(one.turn.rounds), sum(one.revisions.values()), _has_reply(one))
            for one in states
        ]
        if not states or progress == self._progress:
            return
        self._progress = progress
        marks: dict[tuple[int, int, int], str] = {}
        for column in columns_of(states):
            run_id = column.state.run.pk
            heading = render_to_string("runs/column_head.html", {"column": column, "shared": self._shared})
            if heading != self._headings.get(run_id) or not self._last_rounds:
                self._headings[run_id] = heading
                yield fragment(f"column-{run_id}", "innerMorph", heading)
            marks |= {(run_id, *at): marked(words) for at, words in column.marks.items()}
            # The turn was drawn with marks that this has not seen.
            if not self._last_rounds:
                marks |= {(run_id, *at): "" for at in column.places() if at not in column.marks}
        for at, html in (dict.fromkeys(self._marks, "") | marks).items():
            # A round is drawn again, with empty marks, until the next one begins.
            if html != self._marks.get(at) or at[1] >= self._last_rounds.get(at[0], 0):
                yield fragment("differs-{}-{}-{}".format(*at), "innerHTML", html)
        self._marks = {at: html for at, html in marks.items() if html}
        self._last_rounds = {one.run.pk: len(one.turn.rounds) - 1 for one in states}


def _has_reply(state: RunState) -> bool:
    return bool(state.turn.rounds and state.turn.rounds[-1].reply)


class Screen:
    def __init__(self, tree: Tree, shown: list[int], last: list[Run], shared: bool) -> None:
        self._shared = shared
        self.replace(tree, shown, last)

    def replace(self, tree: Tree, shown: list[int], last: list[Run]) -> None:
        """`last` is the last run that is shown, and those beside it."""
        self._show(shown, [tree.together(run_id)[0] for run_id in shown], last)

    def _show(self, shown: list[int], leads: list[int], last: list[Run]) -> None:
        # For each turn: the run that the conversation goes on from, and that of its first column.
        self.shown, self.leads = shown, leads
        self._last = {run.pk: run for run in last}
        self._cursors: dict[int, _Cursor] = {}
        self.columns = _Columns(self._shared)

    def redraw(self, states: list[RunState]) -> list[str]:
        for state in states[-1:]:
            self.columns.note(state)
        html = render_to_string("runs/runs.html", {"states": states, "shared": self._shared})
        return [fragment("runs", "innerMorph", html), self._controls()]

    @property
    def following(self) -> list[RunState]:
        return [cursor.state for cursor in self._cursors.values()]

    def can_place(self, state: RunState) -> bool:
        run = state.run
        return run.lead_id in self.leads or run.parent_id is None or run.parent_id in self.shown

    def follow(self, state: RunState) -> Iterator[str]:
        """Put a run that has begun after the run it continues, in place of whatever was there."""
        run, cursor = state.run, _Cursor(state, self._shared)
        if run.lead_id in self.leads:
            yield cursor.draw(f"run-{run.pk}", "outerMorph", "run")
        else:
            kept = self.shown.index(run.parent_id) + 1 if run.parent_id else 0
            for run_id in self.shown[kept:]:
                yield fragment(f"turn-{run_id}", "delete")
            yield cursor.draw("runs", "beforeend", "turn")
            beside = [one.run for one in state.companions]
            self._show([*self.shown[:kept], run.pk], [*self.leads[:kept], run.lead_id], beside)
        if run.lead_id == self.leads[-1]:
            self._last[run.pk] = run
            self.columns.note(state)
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
        html = render_to_string(
            "runs/controls.html", {"run": self._last.get(last), "together": self._last.values()}
        )
        return fragment("controls", "innerMorph", html)
