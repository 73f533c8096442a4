"""What the workbench shows: a setup, the conversation it would continue, and what stands in its way."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

from django.db.models import QuerySet
from django.http import Http404

from playground.apps.providers.choices import ProviderOption, choices_for
from playground.apps.runs.models import Run, Session, Status, StoredRound
from playground.apps.runs.preparation import RESULT_TO_COME, Prepared, Preview, prepare, prepare_to_resume
from playground.apps.runs.state import RunState, Tree, version_of
from playground.apps.runs.storage.batches import among
from playground.apps.workbench.attachments import MESSAGE, part_of, waiting_at
from playground.apps.workbench.fixes import Check, checks_of
from playground.apps.workbench.models import Attachment
from playground.apps.workbench.setup_form import SetupForm
from playground.apps.workbench.variables import Variable, variables_of
from playground.core.findings import Finding
from playground.core.loop.blocks import awaits_reply
from playground.core.loop.hidden_values import masks_in
from playground.core.loop.plan import Problem, SetupError, define, define_hosted
from playground.core.loop.setup import Setup, Tool
from playground.core.loop.transcript import Turn, opening_of
from playground.core.loop.variables import names_in, typed_message
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.advice import advise_tools
from playground.core.wire.conversation import Opaque, ToolDefinition

FIRST_DRAWN_ROUNDS = 12
# Of their results. Where those are long, fewer rounds are drawn at first.
_FIRST_DRAWN_CHARACTERS = 50_000


class Bench:
    def __init__(
        self,
        session: Session,
        tree: Tree,
        last: int | None,
        message: str,
        turn: Turn | None = None,
        setup: Setup | None = None,
    ) -> None:
        self._given_turn = turn
        self.session, self.setup, self.tree, self.last, self.message = (
            session,
            setup or session.setup,
            tree,
            last,
            message,
        )
        self.prepared: Prepared | None = None
        self.problems: list[Problem] = []
        try:
            self.prepared = prepare(session.owner, self.setup, self.providers)
        except SetupError as error:
            self.problems = error.problems

    @cached_property
    def _turn(self) -> Turn:
        """What Run would add: unless another was given, the message box with what is attached to it."""
        if self._given_turn:
            return self._given_turn
        files = tuple(map(part_of, waiting_at(self.session.pk, MESSAGE)))
        with suppress(InputError):
            return Turn((typed_message(self.message, self.setup.variables, files),))
        # Too long once it is filled, as Run will say.
        return Turn(opening_of(self.message))

    @property
    def attachments(self) -> QuerySet[Attachment]:
        return waiting_at(self.session.pk, MESSAGE).defer("part_json")

    @cached_property
    def variables(self) -> list[Variable]:
        return variables_of(self.setup, self.message, self.states[-1].turn.opening if self.states else ())

    @property
    def instructions_have_variables(self) -> bool:
        return bool(names_in(self.setup.instructions))

    def for_column(self, setup: Setup, last: int | None) -> "Bench":
        """With the same message."""
        if setup is self.setup and last == self.last:
            return self
        return Bench(self.session, self.tree, last, self.message, self._turn, setup)

    @cached_property
    def states(self) -> list[RunState]:
        return self.tree.load(self.tree.leading_to(self.last), alone=True)

    @cached_property
    def is_long(self) -> bool:
        """A long conversation is drawn from its end, and the socket then brings the rest."""
        shown = self.tree.in_all_columns(self.tree.leading_to(self.last))
        return StoredRound.objects.filter(run__in=among(shown)).count() > FIRST_DRAWN_ROUNDS

    @cached_property
    def first_drawn(self) -> list[RunState]:
        if not self.is_long:
            return self.tree.load(self.tree.leading_to(self.last))
        drawn: list[RunState] = []
        latest = [round_ for state in self.states for round_ in state.turn.rounds][-FIRST_DRAWN_ROUNDS:]
        lengths = (sum(len(call.shown_result) for call in round_.calls) for round_ in reversed(latest))
        too_many = sum(total > _FIRST_DRAWN_CHARACTERS for total in accumulate(lengths))
        room = max(1, FIRST_DRAWN_ROUNDS - too_many)
        for state in reversed(self.tree.load(self.tree.leading_to(self.last)[-room:])):
            if room > 0:
                drawn.insert(0, state)
            share = max(1, room // len(state.together))
            for one in state.together:
                one.skipped = max(0, len(one.turn.rounds) - share)
                room -= len(one.turn.rounds)
        return drawn

    @cached_property
    def preview(self) -> Preview | None:
        turns = [*(state.turn for state in self.states), self._turn]
        if self._is_blank and self.stands_ready:
            turns[-1] = Turn(())
        return Preview(self.prepared, turns, caution=self._masks_unseen) if self.prepared else None

    @property
    def stands_ready(self) -> bool:
        """With nothing typed, Run sends the conversation as it stands."""
        if not self.states or self.states[-1].run.is_active:
            return False
        return self.states[-1].run.status == Status.IMPORTED or awaits_reply(
            [each.turn for each in self.states]
        )

    @property
    def _masks_unseen(self) -> Finding | None:
        """A received conversation is asked about until its new owner has gone on with it."""
        if not self.setup.came_masked:
            return None
        last = self.states[-1] if self.states else None
        was_sent = last and (last.run.is_active or not all(round_.copied for round_ in last.turn.rounds))
        has_gone_on = last and was_sent and last.run.setup.came_masked
        if masks_in(self._turn):
            message = _(
                "The message has [secret] where a value was hidden for sharing. Write your own there."
            )
        elif not has_gone_on and masks_in([state.turn for state in self.states]):
            message = _(
                "The conversation has [secret] where a value was hidden for sharing. "
                "The model would read [secret] there, unless you edit it."
            )
        else:
            return None
        return Finding("error", "", message, "hidden-value")

    @property
    def upcoming(self) -> Preview | None:
        """What is sent next. A run that is going on sends its next round, with the setup it began with."""
        if self._is_blank and self.states and (last := self.states[-1]).run.is_active:
            with suppress(SetupError):
                turns = [*(state.turn for state in self.states[:-1]), _with_results_to_come(last.turn)]
                return Preview(prepare_to_resume(self.session, last.run), turns)
        return self.preview

    @property
    def _is_blank(self) -> bool:
        return self._turn == Turn(opening_of(""))

    @property
    def checks(self) -> list[Check]:
        return checks_of(self.preview) if self.preview else []

    @cached_property
    def providers(self) -> list[ProviderOption]:
        return choices_for(self.session.owner)

    @cached_property
    def provider(self) -> ProviderOption | None:
        return next((choice for choice in self.providers if choice.key == self.setup.provider), None)

    @cached_property
    def version(self) -> str:
        return version_of(self.setup)

    @cached_property
    def errors(self) -> dict[str, Phrase]:
        """By field of the setup, and by key of a tool."""
        return {problem.tool or problem.field: problem.message for problem in reversed(self.problems)}

    @cached_property
    def strict_parallel_profile(self) -> str:
        """The kind of model, if it is one on which this setup's strict tools and parallel calls conflict."""
        strict = any(
            tool.enabled and tool.kind == "function" and tool.strict == "on" for tool in self.setup.tools
        )
        profile = self.provider.profile(self.setup.model) if self.provider else "openai"
        return profile if strict and self.setup.parallel != "off" and profile != "openai" else ""

    @cached_property
    def last_state(self) -> RunState | None:
        """Every save asks for it, so it comes without the other columns."""
        return self.tree.load([self.last], alone=True)[0] if self.last else None

    @property
    def last_runs(self) -> list[Run]:
        return [state.run for state in self.first_drawn[-1].together] if self.last else []

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return {tool.key: tool for tool in self.setup.tools}

    @property
    def advice(self) -> list[Phrase]:
        if not self.prepared:
            return []
        tips = [finding.message for finding in advise_tools(self.prepared.plan.request.tools)]
        sent = self.states[-1].run if self.states and self.states[-1].turn.rounds else None
        if sent and _definitions(sent.setup) != _definitions(self.setup):
            tips.insert(
                0, _("The tools differ from the last run's, so the provider's prompt cache starts afresh.")
            )
        return tips

    @property
    def omits_strict(self) -> bool:
        return any(
            tool.enabled and tool.kind == "function" and tool.strict == "omit" for tool in self.setup.tools
        )

    @cached_property
    def form(self) -> SetupForm:
        return SetupForm(self.setup, self.provider.facts if self.provider else None)


def _with_results_to_come(turn: Turn) -> Turn:
    if not turn.rounds:
        return turn
    *earlier, last = turn.rounds
    calls = [
        call if call.state == "done" else replace(call, state="done", result=RESULT_TO_COME)
        for call in last.calls
    ]
    return replace(turn, rounds=[*earlier, replace(last, calls=calls)])


def _definitions(setup: Setup) -> list[ToolDefinition | Opaque]:
    return [define_hosted(tool) if tool.kind == "hosted" else define(tool) for tool in setup.sent_tools]


def run_id_in(tree: Tree, text: str | None) -> int | None:
    """The run that a link or a form names. An empty name is the start of a conversation."""
    if not text:
        return None
    if text.isdecimal() and len(text) < 20 and int(text) in tree.parents:
        return int(text)
    raise Http404
