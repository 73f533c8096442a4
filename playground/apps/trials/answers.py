"""One case of a trial, with what each variant answered side by side."""

from dataclasses import dataclass
from typing import Any

from django.http import Http404, QueryDict

from playground.apps.runs.columns import ComparedCalls, compare_calls
from playground.apps.runs.models import StoredRound
from playground.apps.runs.storage.rounds import records_in
from playground.apps.trials.models import Trial
from playground.apps.web import whole_number
from playground.core.loop.transcript import Round
from playground.core.phrases import Phrase
from playground.core.trials.report import Report, Total
from playground.core.trials.tally import Tally
from playground.core.trials.trial import GradedRun
from playground.core.wire.conversation import Call


@dataclass
class VariantAnswer:
    total: Total
    # Of all the variant's runs of the case.
    tally: Tally
    outcome: GradedRun | None
    text: str
    compared: ComparedCalls
    # The ids of the session and the run, which only the trial's owner gets.
    stored: tuple[int, int] | None

    @property
    def calls(self) -> list[tuple[Call, list[Phrase]]]:
        return [(call, self.compared.marks.get(place, [])) for place, call in enumerate(self.compared.calls)]


def answers_context(query: QueryDict, report: Report, trial: Trial | None) -> dict[str, Any]:
    """The owner sees the runs whole. A link has only the beginnings of their calls and answers."""
    case, repeat = whole_number(query.get("case")) - 1, whole_number(query.get("repeat", "1")) - 1
    if not (0 <= case < len(report.cases) and 0 <= repeat < report.repeats):
        raise Http404
    results = trial.results.filter(case=case, repeat=repeat, run__isnull=False) if trial else None
    stored = (
        {row[0]: row[1:] for row in results.values_list("variant", "run__session", "run")} if results else {}
    )
    rounds = records_in(StoredRound.objects.filter(run__in=[run_id for _session, run_id in stored.values()]))
    answers = []
    for variant, total in enumerate(report.totals):
        tally, place = report.cell(variant, case), stored.get(variant)
        outcome = next((outcome for outcome in tally.outcomes if outcome.repeat == repeat), None)
        own = [round_ for (run_id, _position), round_ in rounds.items() if place and run_id == place[1]]
        answers.append(
            VariantAnswer(total, tally, outcome, *(_whole(own) if own else _beginnings(outcome)), place)
        )
    compare_calls([answer.compared for answer in answers])
    return {
        "number": case + 1,
        "case": report.cases[case],
        "repeat": repeat + 1,
        "answers": answers,
        "is_cut": not stored,
    }


def _whole(rounds: list[Round]) -> tuple[str, ComparedCalls]:
    reply = rounds[-1].reply
    return reply.text or reply.refusal if reply else "", ComparedCalls.of(rounds)


def _beginnings(outcome: GradedRun | None) -> tuple[str, ComparedCalls]:
    """What is cut short cannot be compared, and neither can a run that met a provider error."""
    if outcome is None:
        return "", ComparedCalls([], [], 0)
    parted = (text.partition("(") for text in outcome.calls)
    calls = [Call("", name, rest.removesuffix(")")) for name, _bracket, rest in parted]
    is_comparable = outcome.has_whole_calls and outcome.grade.verdict != "error"
    return outcome.answer, ComparedCalls(calls, [0] * len(calls), None if is_comparable else 0)
