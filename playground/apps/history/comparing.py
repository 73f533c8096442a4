"""Two runs side by side."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import chain, repeat

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from playground.apps.accounts.models import SignedIn
from playground.apps.history.contrast import contrast
from playground.apps.runs.labels import facts
from playground.apps.runs.models import Run
from playground.apps.runs.state import Tree
from playground.apps.web import whole_number
from playground.apps.workbench.diffs import diff
from playground.apps.workbench.saving import run_of
from playground.core.loop.comparison import Figures, figures_of, meaning_of
from playground.core.loop.transcript import CallRecord, Round, split_message
from playground.core.wire.content import Content


@dataclass(frozen=True)
class Side:
    run: Run
    rounds: list[Round]

    @property
    def figures(self) -> Figures:
        return figures_of(self.rounds)

    @property
    def calls(self) -> list[CallRecord]:
        return [record for round_ in self.rounds for record in round_.calls]

    @property
    def answer(self) -> str:
        reply = self.rounds[-1].reply if self.rounds else None
        return reply.text + reply.refusal if reply else ""

    @property
    def setup_text(self) -> str:
        setup = self.run.setup
        lines = [
            f"{_('Provider')}: {self.run.provider_name}",
            *(f"{label}: {value}" for label, value in facts(setup)),
        ]
        for tool in setup.tools:
            lines += [f"{tool.full_name} · {label}: {value}" for label, value in facts(tool) if tool.enabled]
        return "\n".join(lines)

    @property
    def message(self) -> str:
        return split_message(self.run.opening)[0] or self.run.summary

    @property
    def exchanged(self) -> list[tuple[Hashable, Content]]:
        return [(meaning_of(record.call), record.result) for record in self.calls]

    def calls_against(self, other: "Side") -> list[tuple[str, str]]:
        """Each call and its result, marked where they differ from the other side's in the same place."""
        own, theirs = (
            [
                (f"{record.call.full_name}({record.call.arguments})", record.shown_result)
                for record in side.calls
            ]
            for side in (self, other)
        )
        return [
            (contrast(call, other_call), contrast(result, other_result))
            for (call, result), (other_call, other_result) in zip(
                own, chain(theirs, repeat(("", ""))), strict=False
            )
        ]


@require_GET
def compare(request: SignedIn) -> HttpResponse:
    ids = [whole_number(text) for text in request.GET.getlist("run")]
    if len(ids) != 2:
        return render(request, "history/compare.html", status=422 if ids else 200)
    sides = []
    for run_id in sorted(ids):
        run = run_of(request, run_id)
        sides.append(Side(run, Tree(run.session).load([run.pk], alone=True)[0].turn.rounds))
    first, second = sides
    context = {
        "sides": sides,
        "setup_diff": diff(first.setup_text, second.setup_text),
        "same_calls": first.exchanged == second.exchanged,
        "asked": [contrast(first.message, second.message), contrast(second.message, first.message)],
        "calls": [first.calls_against(second), second.calls_against(first)],
    }
    return render(request, "history/compare.html", context)
