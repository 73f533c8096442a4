"""Where the marks of a plot go. The template draws them as SVG."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from playground.core.phrases import Phrase, _
from playground.core.trials.report import Report
from playground.core.trials.tally import Tally

_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 372, 16, 176
_WIDTH = 400
# The room that a label takes, and its distance from its point.
_DIGIT, _COMMA, _LINE, _GAP = 7, 6, 13, 8


@dataclass(frozen=True)
class PlotPoint:
    number: int
    x: int
    y: int
    low: int
    high: int
    value: str


@dataclass(frozen=True)
class Label:
    """The numbers of the variants at one point. Labels give way to each other; points never move."""

    text: str
    left: int
    right: int
    y: int
    point: tuple[int, int]

    @property
    def near_end(self) -> int:
        return self.left - 1 if self.left > self.point[0] else self.right + 1

    def covers(self, left: int, right: int, y: int) -> bool:
        return left < self.right + 3 and self.left < right + 3 and abs(y - self.y) < _LINE


@dataclass(frozen=True)
class Plot:
    title: Phrase
    ticks: list[tuple[int, str]]
    levels: list[tuple[int, str]]
    marks: list[PlotPoint]
    labels: list[Label]


def plots_of(report: Report) -> list[Plot]:
    """Tokens stand in for cost unless every variant's price is known."""
    tallies = {total.number: total.tally for total in report.totals if total.tally.rate}
    if all(tally.mean_cost is not None for tally in tallies.values()):
        cost = _plot(
            _("Pass rate against cost per 1,000 runs"), tallies, lambda t: (t.mean_cost or 0) * 1000, "${}"
        )
    else:
        cost = _plot(_("Pass rate against tokens per run"), tallies, lambda t: t.mean_tokens, "{}")
    latency = _plot(_("Pass rate against median latency"), tallies, lambda t: t.median_ms, "{} ms")
    return [plot for plot in (cost, latency) if plot.marks]


def _plot(
    title: Phrase, tallies: dict[int, Tally], measure: Callable[[Tally], float | None], unit: str
) -> Plot:
    values = {number: value for number, tally in tallies.items() if (value := measure(tally)) is not None}
    step = _round_step(max(values.values(), default=0) * 1.1 / 4 or 1)

    def across(value: float) -> int:
        return round(_LEFT + (_RIGHT - _LEFT) * value / (4 * step))

    def down(share: float) -> int:
        return round(_BOTTOM - (_BOTTOM - _TOP) * share)

    def written(value: float) -> str:
        return unit.format(f"{value:,.0f}" if value >= 100 else f"{value:.3g}")

    marks: list[PlotPoint] = []
    for number, value in values.items():
        rate = tallies[number].rate
        assert rate is not None
        marks.append(
            PlotPoint(
                number, across(value), down(rate.value), down(rate.low), down(rate.high), written(value)
            )
        )
    ticks = [(across(step * index), written(step * index)) for index in range(5)]
    return Plot(
        title, ticks, [(down(index / 4), f"{25 * index}%") for index in range(5)], marks, _labels(marks)
    )


def _labels(marks: list[PlotPoint]) -> list[Label]:
    points: dict[tuple[int, int], list[str]] = {}
    for mark in marks:
        points.setdefault((mark.x, mark.y), []).append(str(mark.number))
    labels: list[Label] = []
    taken = [(x - 3, x + 3, y) for x, y in points]
    for (x, y), numbers in sorted(points.items()):
        width = _DIGIT * len("".join(numbers)) + _COMMA * (len(numbers) - 1)
        rows = sorted(range(_TOP + (y - _TOP) % _LINE, _BOTTOM + 1, _LINE), key=lambda row: abs(row - y))
        places = [
            Label(", ".join(numbers), left, left + width, row, (x, y))
            for row in rows
            for left in (x - _GAP - width, x + _GAP)
            if _LEFT <= left <= _WIDTH - width
        ]
        label = min(places, key=lambda place: sum(place.covers(*room) for room in taken))
        labels.append(label)
        taken.append((label.left, label.right, label.y))
    return labels


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 1.5, 2, 2.5, 5, 10) if factor * power >= least)
