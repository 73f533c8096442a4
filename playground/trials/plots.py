"""Where the marks of a plot go. The template draws them as SVG."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from playground.measuring.report import Report, Tally
from playground.phrases import Phrase, _

_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 372, 16, 176
_MARK_WIDTH = 19


@dataclass(frozen=True)
class Mark:
    number: int
    x: int
    y: int
    low: int
    high: int
    # Its number moves aside where another variant's stands.
    label_x: int
    value: str


@dataclass(frozen=True)
class Plot:
    title: Phrase
    ticks: list[tuple[int, str]]
    levels: list[tuple[int, str]]
    marks: list[Mark]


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

    marks: list[Mark] = []
    for number, value in sorted(values.items(), key=lambda pair: -pair[1]):
        rate = tallies[number].rate
        assert rate is not None
        x, y = across(value), down(rate.value)
        label_x = min([x, *(mark.label_x - _MARK_WIDTH for mark in marks if abs(mark.y - y) < _MARK_WIDTH)])
        marks.append(Mark(number, x, y, down(rate.low), down(rate.high), label_x, written(value)))
    ticks = [(across(step * index), written(step * index)) for index in range(5)]
    return Plot(title, ticks, [(down(index / 4), f"{25 * index}%") for index in range(5)], marks)


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 1.5, 2, 2.5, 5, 10) if factor * power >= least)
