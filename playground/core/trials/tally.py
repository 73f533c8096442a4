"""Count graded runs, and give a pass rate only where it is true.

A wrong run often ends in its first round, while a right one has to go on. So runs that are cut off
on the way are not a fair sample, and leaving them out could leave only the failures.
"""

from collections import Counter
from functools import cached_property
from statistics import fmean, median

from playground.core.jsontext import Json
from playground.core.phrases import Phrase, _
from playground.core.trials.rates import percent, wilson
from playground.core.trials.trial import GradedRun


class Tally:
    def __init__(self, outcomes: list[GradedRun]) -> None:
        self.outcomes = outcomes
        counts = Counter(outcome.grade.verdict for outcome in outcomes)
        self.runs, self.passed, self.failed = len(outcomes), counts["passed"], counts["failed"]
        self.errors, self.undecided = counts["error"], counts["undecided"]
        self.graded = self.passed + self.failed
        cut_off = Counter(outcome.grade.so_far for outcome in outcomes)
        self._open = self.undecided + cut_off["right"]
        self._begun = self.graded + self._open + cut_off["wrong"]
        self.rate = wilson(self.passed, self.graded)
        if self.rate and self._begun > self.graded:
            # A few provider errors need not cost the rate, as long as they could not have changed it.
            best = (self.passed + self._open) / self._begun
            one_sided = (self._open and not self.passed) or not self.rate.low <= best <= self.rate.high
            self.rate = None if self.undecided or one_sided else self.rate

    @property
    def bounds(self) -> tuple[float, float] | None:
        """In place of a rate: what it would be if the open runs had all failed, or all passed."""
        if self.rate or not self.graded:
            return None
        return self.passed / self._begun, (self.passed + self._open) / self._begun

    @property
    def why_no_rate(self) -> Phrase | None:
        if self.bounds is None:
            return None
        return _(
            "No pass rate, because %(count)s of %(all)s runs were cut off after a call, and the rest are "
            "not a fair sample. Of all, from %(least)s to %(most)s would have passed.",
            count=self._begun - self.graded,
            all=self._begun,
            least=percent(self.bounds[0]),
            most=percent(self.bounds[1]),
        )

    @cached_property
    def graded_cases(self) -> set[int]:
        return {outcome.case for outcome in self.outcomes if outcome.grade.verdict in ("passed", "failed")}

    def of_cases(self, cases: set[int]) -> "Tally":
        return Tally([outcome for outcome in self.outcomes if outcome.case in cases])

    @cached_property
    def _answered(self) -> list[GradedRun]:
        """An error is quick and free, and would flatter a variant."""
        return [outcome for outcome in self.outcomes if outcome.grade.verdict != "error"]

    @property
    def median_ms(self) -> float | None:
        return median(outcome.ms for outcome in self._answered) if self._answered else None

    @property
    def mean_cost(self) -> float | None:
        costs = [outcome.cost for outcome in self._answered if outcome.cost is not None]
        return fmean(costs) if costs else None

    @property
    def mean_tokens(self) -> float | None:
        tokens = [outcome.tokens for outcome in self._answered if outcome.tokens is not None]
        return fmean(tokens) if tokens else None

    @property
    def mistaken(self) -> list[tuple[str, str, int]]:
        """(expected, called, how often), most often first."""
        pairs = Counter(pair for outcome in self.outcomes for pair in outcome.grade.mistaken)
        return [(*pair, count) for pair, count in pairs.most_common()]

    @property
    def troubles(self) -> list[tuple[str, int]]:
        """Why runs were not graded."""
        ungraded = (each.grade for each in self.outcomes if each.grade.verdict in ("error", "undecided"))
        return Counter(str(grade.reason) for grade in ungraded).most_common()

    def as_json(self) -> Json:
        return {
            **{name: getattr(self, name) for name in ("runs", "passed", "failed", "errors", "undecided")},
            "pass_rate": self.rate and self.rate.value,
            "interval": self.rate and [self.rate.low, self.rate.high],
            "bounds": self.bounds,
        }
