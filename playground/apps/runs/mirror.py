"""Follow, through the database, the runs that other processes drive."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from playground.apps.runs.leases import THIS_PROCESS
from playground.apps.runs.models import Run, Segment, Status, StoredRound
from playground.apps.runs.state import RunState, Tree
from playground.apps.runs.storage.rounds import records_in
from playground.core.loop.transcript import Round
from playground.core.wire.assemble import ReplyReader

# Covers a slow commit, and clocks that differ a little.
_OVERLAP = timedelta(seconds=5)


@dataclass
class News:
    status: str
    fault: str
    holder: str
    # By position, from the last round that was known.
    rounds: dict[int, Round]
    segments: list[Segment]


@dataclass(eq=False)
class Mirror:
    state: RunState
    last_segment: int = 0
    _readers: dict[int, ReplyReader] = field(default_factory=dict)

    def fetch(self) -> News | None:
        """The status is read first: by the time it says that the run has ended, all else is stored."""
        run_id, start = self.state.run.pk, max(0, len(self.state.turn.rounds) - 1)
        row = Run.objects.filter(pk=run_id).values_list("status", "fault", "holder").first()
        if row is None:
            return None
        stored = records_in(StoredRound.objects.filter(run=run_id, position__gte=start))
        rounds = {position: round_ for (_run_id, position), round_ in stored.items()}
        arriving = [position for position, round_ in rounds.items() if round_.reply is None]
        segments = Segment.objects.filter(
            run=run_id, position__in=arriving, pk__gt=self.last_segment
        ).order_by("pk")
        return News(*row, rounds, list(segments))

    def apply(self, news: News) -> None:
        """On the event loop, where viewers read the state."""
        state, rounds = self.state, self.state.turn.rounds
        for position, round_ in news.rounds.items():
            if rounds[position : position + 1] != [round_]:
                rounds[position : position + 1] = [round_]
                state.revisions[position] = state.revisions.get(position, 0) + 1
            if round_.reply is None and position not in self._readers:
                self._readers = {position: ReplyReader()}
                state.parts = self._readers[position].parts
        for segment in news.segments:
            self._readers[segment.position].feed(bytes(segment.data))
            self.last_segment = segment.pk
        state.run.status, state.run.fault = news.status, news.fault
        state.drawn.clear()


class Lookout:
    """Notices each start and end, in another process, of a run in a session that is watched here."""

    def __init__(self) -> None:
        self._since = timezone.now()
        self._noticed: set[tuple[int, datetime]] = set()

    def look(self, sessions: list[int], mirrored: set[int]) -> list[Mirror]:
        now = timezone.now()
        recent = Q(status=Status.RUNNING) | Q(touched_at__gt=self._since - _OVERLAP)
        runs = list(
            Run.objects.filter(recent, session__in=sessions)
            .exclude(holder=THIS_PROCESS)
            .only("session", "touched_at")
            .order_by("pk")
        )
        fresh = [
            run for run in runs if (run.pk, run.touched_at) not in self._noticed and run.pk not in mirrored
        ]
        mirrors = [Mirror(Tree(run.session).load([run.pk])[0]) for run in fresh]
        for mirror in mirrors:
            if news := mirror.fetch():
                mirror.apply(news)
        self._since = now
        self._noticed = {(run.pk, run.touched_at) for run in runs if run.pk not in mirrored}
        return mirrors
