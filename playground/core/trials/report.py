"""What a trial found. The page, a link, the exports and the command all read it from here."""

import csv
import io
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from functools import cached_property
from statistics import fmean, median

from playground.core.jsontext import Json
from playground.core.phrases import Phrase, _
from playground.core.trials.cases import Case
from playground.core.trials.rates import Rate, difference, percent, wilson, within_noise
from playground.core.trials.trial import GradedRun
from playground.core.trials.unattended import Target
from playground.core.trials.variants import WORDING, Variant
from playground.core.wire.conversation import Endpoint

BASELINE = _("Baseline")
SIMULATED = _("The Simulator follows rules and is not a model: its rates say nothing about how a model does.")
_CSV_HEADER = (
    *("variant", "variant_name", "provider", "model", "endpoint", "case", "message", "after_conversation"),
    *("expected_tools", "expected_arguments", "expected_match", "expected_valid", "expected_answer"),
    *("repeat", "verdict", "reason", "calls", "answer", "requests", "ms", "tokens", "cost"),
)


@dataclass(frozen=True)
class Column:
    """A variant as it was run. It names no provider's key or address."""

    name: str
    provider: str
    model: str
    endpoint: Endpoint
    simulated: bool
    changes: dict[str, str]

    @property
    def is_named(self) -> bool:
        """By a person. Otherwise a page describes it in the reader's language."""
        return bool(self.changes) and self.name != _name_for(self.changes)


def column_of(variant: Variant, target: Target) -> Column:
    changes = {
        key: target.provider_name if key == "provider" else text for key, text in variant.changes.items()
    }
    return Column(
        variant.name or _name_for(changes),
        target.provider_name,
        target.plan.request.model or "",
        target.setup.endpoint,
        target.connection.simulator is not None,
        changes,
    )


def _name_for(changes: dict[str, str]) -> str:
    return ", ".join(map(_in_short, changes, changes.values())) or BASELINE.english


def _in_short(key: str, text: str) -> str:
    if key in ("provider", "model", "endpoint"):
        return text
    return key if key == "instructions" or key.startswith(WORDING) else f"{key}: {text}"


class Tally:
    def __init__(self, outcomes: list[GradedRun]) -> None:
        self.outcomes = outcomes
        counts = Counter(outcome.grade.verdict for outcome in outcomes)
        self.runs, self.passed, self.failed = len(outcomes), counts["passed"], counts["failed"]
        self.errors, self.undecided = counts["error"], counts["undecided"]
        self.graded = self.passed + self.failed
        self.rate = wilson(self.passed, self.graded)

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
        }


@dataclass
class Total:
    number: int
    column: Column
    tally: Tally
    # From the first variant.
    gap: Rate | None

    @property
    def tone(self) -> str:
        return "" if not self.gap or within_noise(self.gap) else "good" if self.gap.value > 0 else "error"

    @property
    def comparison(self) -> Phrase | None:
        if self.gap is None:
            return None
        points = percent(abs(self.gap.value)).removesuffix("%")
        if not self.gap.value:
            return _("The same rate as variant 1: any difference is within the noise.")
        if within_noise(self.gap):
            sign = "+" if self.gap.value > 0 else "−"
            return _("%(points)s points against variant 1: within the noise.", points=sign + points)
        if self.gap.value > 0:
            return _("%(points)s points better than variant 1: more than noise.", points=points)
        return _("%(points)s points worse than variant 1: more than noise.", points=points)


@dataclass
class Report:
    title: str
    cases: list[Case]
    columns: list[Column]
    repeats: int
    outcomes: list[GradedRun] = field(default_factory=list)

    @property
    def planned(self) -> int:
        return len(self.cases) * len(self.columns) * self.repeats

    @property
    def simulated(self) -> bool:
        return any(column.simulated for column in self.columns)

    @cached_property
    def _by_cell(self) -> dict[tuple[int, int], list[GradedRun]]:
        cells = defaultdict(list)
        for outcome in sorted(self.outcomes, key=lambda each: each.repeat):
            cells[outcome.variant, outcome.case].append(outcome)
        return cells

    def cell(self, variant: int, case: int) -> Tally:
        return Tally(self._by_cell.get((variant, case), []))

    @cached_property
    def totals(self) -> list[Total]:
        totals: list[Total] = []
        for index, column in enumerate(self.columns):
            tally = Tally([outcome for outcome in self.outcomes if outcome.variant == index])
            base = totals[0].tally.rate if totals else None
            totals.append(
                Total(index + 1, column, tally, base and tally.rate and difference(tally.rate, base))
            )
        return totals

    def as_json(self, with_runs: bool = False) -> Json:
        variants = [
            {
                **total.tally.as_json(),
                **asdict(total.column),
                "difference": total.gap and {**asdict(total.gap), "within_noise": within_noise(total.gap)},
                "median_ms": total.tally.median_ms,
                "mean_tokens": total.tally.mean_tokens,
                "mean_cost": total.tally.mean_cost,
                "requests": sum(outcome.requests for outcome in total.tally.outcomes),
                "mistaken": [
                    {"expected": expected or None, "called": called or None, "count": count}
                    for expected, called, count in total.tally.mistaken
                ],
                "cases": [self.cell(total.number - 1, case).as_json() for case in range(len(self.cases))],
            }
            for total in self.totals
        ]
        found = {"variants": variants, "cases": [case.fields for case in self.cases], "planned": self.planned}
        return found | {"title": self.title, "runs": self._rows()} if with_runs else found

    def as_csv(self) -> str:
        """One row a run. The mark at its start makes Excel read it as UTF-8."""
        text, rows = io.StringIO(), self._rows()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([_CSV_HEADER, *([_as_cell(row[name]) for name in _CSV_HEADER] for row in rows)])
        return f"\ufeff{text.getvalue()}"

    def _rows(self) -> list[Json]:
        expected = [case.fields for case in self.cases]
        return [
            {
                "variant": outcome.variant + 1,
                "variant_name": (column := self.columns[outcome.variant]).name,
                "provider": column.provider,
                "model": column.model,
                "endpoint": column.endpoint,
                "case": outcome.case + 1,
                "message": expected[outcome.case]["message"],
                "after_conversation": bool(self.cases[outcome.case].earlier),
                **{
                    f"expected_{name}": expected[outcome.case][name]
                    for name in ("tools", "arguments", "match", "valid", "answer")
                },
                "repeat": outcome.repeat + 1,
                "verdict": outcome.grade.verdict,
                "reason": str(outcome.grade.reason or ""),
                "calls": "\n".join(outcome.calls),
                **{name: getattr(outcome, name) for name in ("answer", "requests", "ms", "tokens", "cost")},
            }
            for outcome in sorted(self.outcomes, key=lambda each: (each.variant, each.case, each.repeat))
        ]


def _as_cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    formula = isinstance(value, str) and value.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{value}" if formula else value
