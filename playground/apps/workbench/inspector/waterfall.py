"""Where a run's time went. Time spent waiting for a person is left out."""

from dataclasses import dataclass, field

from playground.core.loop.transcript import Round
from playground.core.phrases import _


@dataclass
class Lane:
    label: str
    # Kind, start and length: in milliseconds, until `waterfall` makes them thousandths of the run.
    bars: list[tuple[str, float, float]] = field(default_factory=list)
    ms: float = 0


def waterfall(rounds: list[Round]) -> list[Lane]:
    lanes, now = [], 0.0
    for round_ in rounds:
        total = round_.ms or 0
        waited = total if round_.first_token_ms is None else round_.first_token_ms
        bars = [("waiting", now, waited), ("streaming", now + waited, max(0, total - waited))]
        lanes.append(Lane(str(_("Round %(number)s", number=round_.number)), bars, total))
        now += total
        ran = [
            (record.call.full_name, record.started_ms or 0, record.ms)
            for record in round_.calls
            if record.ms is not None
        ]
        first = min((started for _name, started, _ms in ran), default=0)
        lanes += [Lane(name, [("tool", now + started - first, ms)], ms) for name, started, ms in ran]
        now += max((started - first + ms for _name, started, ms in ran), default=0)
    scale = 997 / (now or 1)
    for lane in lanes:
        lane.bars = [
            (kind, round(start * scale), max(3, round(length * scale))) for kind, start, length in lane.bars
        ]
    return lanes
