"""What a trial found. The page, a link, the exports and the command all read it from here."""

import csv
import io
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from functools import cached_property

from playground.core.jsontext import Json, present
from playground.core.loop.setup import Variant
from playground.core.loop.variants import is_text
from playground.core.phrases import Phrase, _
from playground.core.trials.cases import Case
from playground.core.trials.rates import Rate, difference, percent, within_noise
from playground.core.trials.reading import unread_in, unread_note
from playground.core.trials.tally import Tally
from playground.core.trials.trial import GradedRun
from playground.core.trials.unattended import Target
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
    return key if is_text(key) else f"{key}: {text}"


@dataclass
class Total:
    number: int
    column: Column
    tally: Tally
    # From the first variant.
    gap: Rate | None = None
    # How many cases that is over, if some were graded in only one of the two.
    compared_cases: int | None = None

    @property
    def tone(self) -> str:
        return "" if not self.gap or within_noise(self.gap) else "good" if self.gap.value > 0 else "error"

    @property
    def comparison(self) -> Phrase | None:
        if self.gap is None:
            return None
        if self.compared_cases is None:
            return _in_words(self.gap)
        return _(
            "%(comparison)s This counts only the cases that were graded in both (%(count)s).",
            comparison=_in_words(self.gap),
            count=self.compared_cases,
        )


def _in_words(gap: Rate) -> Phrase:
    points = percent(abs(gap.value)).removesuffix("%")
    if not gap.value:
        return _("The same rate as variant 1: any difference is within the noise.")
    if within_noise(gap):
        sign = "+" if gap.value > 0 else "−"
        return _("%(points)s points against variant 1: within the noise.", points=sign + points)
    if gap.value > 0:
        return _("%(points)s points better than variant 1: more than noise.", points=points)
    return _("%(points)s points worse than variant 1: more than noise.", points=points)


def _compared(tally: Tally, base: Tally) -> tuple[Rate | None, int | None]:
    """A variant whose hard cases all met provider errors must not look the better for it."""
    shared = tally.graded_cases & base.graded_cases
    rate, base_rate = tally.of_cases(shared).rate, base.of_cases(shared).rate
    if not (tally.rate and base.rate and rate and base_rate):
        return None, None
    return difference(rate, base_rate), None if tally.graded_cases == base.graded_cases else len(shared)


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

    @property
    def notes(self) -> list[Phrase]:
        """What the rates do not cover."""
        skipped = sum(bool(case.skipped_answer) for case in self.cases)
        calls_only = _("Cases whose calls are graded, but not their answer: %(count)s.", count=skipped)
        return [note for note in (unread_note(self.cases), calls_only if skipped else None) if note]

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
            gap, cases = _compared(tally, totals[0].tally) if totals else (None, None)
            totals.append(Total(index + 1, column, tally, gap, cases))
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
        found = {
            "variants": variants,
            "cases": [case.fields | present(variables=case.variables or None) for case in self.cases],
            "planned": self.planned,
            "unread_columns": unread_in(self.cases),
        }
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
                "message": self.cases[outcome.case].message,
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
