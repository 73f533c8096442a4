"""Runs as the viewers of a live link see them.

Records are redacted before they are drawn: on the page, markup or the end of a frame may cut a secret in two.
"""

from copy import copy
from dataclasses import replace

from playground.apps.runs.state import RunState, title_from
from playground.core.loop.transcript import Turn, summary_of
from playground.core.secrets.growing import GrowingText
from playground.core.session_file.redaction import CONVERSATION, SETUP, SessionRedactor
from playground.core.wire.reply import Part


def learn_from(states: list[RunState], redact: SessionRedactor) -> None:
    for state in (one for lead in states for one in lead.together):
        redact.learn([state.turn.opening, state.turn.rounds])


class PublicRun(RunState):
    """A redacted copy of a run. `read_on` brings it up to date."""

    def __init__(self, original: RunState, redact: SessionRedactor) -> None:
        learn_from([original], redact)
        siblings = {
            run_id: replace(sibling, summary=redact.title(title_from(sibling.summary)))
            for run_id, sibling in original.siblings.items()
        }
        opening = redact(original.turn.opening, CONVERSATION)
        super().__init__(original.run, Turn(opening), siblings, skipped=original.skipped)
        self.column, self.went_on = redact(original.column, SETUP), original.went_on
        self.companions = [PublicRun(one, redact) for one in original.companions]
        self._original, self._redact = original, redact
        self._last_read: object = None
        # For each arriving part: its copy, its revision, how many pieces were read, and what is held back.
        self._copies: dict[Part, tuple[Part, int, int, GrowingText]] = {}
        self.read_on()

    def read_on(self) -> None:
        original, rounds = self._original, self._original.turn.rounds
        self.drawn, self.revisions = original.drawn, original.revisions
        has_reply = bool(rounds and rounds[-1].reply)
        progress = (original.run.status, len(rounds), has_reply, original.revisions.get(len(rounds) - 1))
        if progress != self._last_read:
            self._last_read, self.run = progress, copy(original.run)
            self.run.opening, self.run.summary = self.turn.opening, summary_of(self.turn.opening)
            self.run.provider_name = self._redact.text(self.run.provider_name)
            # Only the last round that was read can have changed since.
            settled = max(0, len(self.turn.rounds) - 1)
            self._redact.learn(rounds[settled:])
            self.turn.rounds[settled:] = map(self._redact.round, rounds[settled:])
        self._copies = {part: self._read_part(part) for part in original.parts}
        self.parts = [shown for shown, *_rest in self._copies.values()]

    def _read_part(self, part: Part) -> tuple[Part, int, int, GrowingText]:
        shown, revision, count, text = self._copies.get(part) or (Part(part.kind), -1, 0, None)
        if revision != part.revision or text is None:
            shown.name, shown.call_id, shown.revision = part.full_name, part.call_id, part.revision
            shown.pieces, count, text = [], 0, GrowingText(self._redact)
        if count < len(part.pieces):
            shown.add(text.feed("".join(part.pieces[count:])))
        return shown, part.revision, len(part.pieces), text
