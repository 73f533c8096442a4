"""Wakes the viewers of a session. It carries no content: each viewer reads on from where it was."""

import asyncio
from dataclasses import dataclass, field
from typing import ClassVar

from playground.apps.runs.state import RunState
from playground.core.jsontext import Json

FRAME_SECONDS = 0.04
# Over all sessions. With more than 100 streaming, each gets fewer frames, which leaves time for pages.
_MOST_FRAMES_A_SECOND = 2500


@dataclass(eq=False)
class Inbox:
    wake: asyncio.Event = field(default_factory=asyncio.Event)
    # Runs that began or went on, by id.
    started: dict[int, RunState] = field(default_factory=dict)
    # Something changed in the database alone.
    stale: bool = False
    # Its right to watch may have ended.
    doubted: bool = False
    # For the page's script. Only the latest matters.
    notice: Json | None = None


class Feed:
    _streaming: ClassVar[int] = 0

    def __init__(self) -> None:
        self.inboxes: set[Inbox] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._due = False

    def touch(self, urgent: bool = False) -> None:
        """The first change goes out at once; those that follow, once a frame."""
        if self._timer and not urgent:
            self._due = True
            return
        for inbox in self.inboxes:
            inbox.wake.set()
        if not self._timer:
            Feed._streaming += 1
            seconds = max(FRAME_SECONDS, Feed._streaming / _MOST_FRAMES_A_SECOND)
            self._timer = asyncio.get_running_loop().call_later(seconds, self._frame)

    def _frame(self) -> None:
        Feed._streaming -= 1
        due, self._due, self._timer = self._due, False, None
        if due:
            self.touch()
