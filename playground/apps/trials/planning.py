"""Make a trial ready to run, with its owner's providers, allowances and network rules."""

from dataclasses import dataclass, field

from playground.apps.accounts.models import User
from playground.apps.runs.preparation import Prepared, Preview, prepare
from playground.apps.trials.models import Trial
from playground.core.loop.plan import SetupError
from playground.core.loop.setup import Setup, Tool, Variant
from playground.core.loop.transcript import Turn
from playground.core.loop.variants import varied
from playground.core.phrases import InputError, Phrase, _
from playground.core.trials.estimate import Estimate, estimate
from playground.core.trials.obstacles import NoAnswer, doubts, gradable
from playground.core.trials.trial import Budget, Runner
from playground.core.trials.unattended import Brake, Target, needs_a_person, unattended
from playground.core.trials.variables import unfilled_in, with_variables

# Of the event loop, so that pages stay quick while a trial runs against a fast provider.
CPU_SHARE = 0.55


def prepared_for(user: User, setup: Setup) -> Prepared:
    """Raises InputError with the first thing that is wrong."""
    try:
        return prepare(user, unattended(setup))
    except SetupError as error:
        problem = error.problems[0]
        if tool := setup.tool(problem.tool):
            raise InputError(_("%(name)s: %(cause)s", name=tool.full_name, cause=problem.message)) from None
        raise InputError(problem.message) from None


def target_of(prepared: Prepared) -> Target:
    return Target(prepared.setup, prepared.plan, prepared.connection, prepared.provider.name)


def _in_variant(number: int, cause: Phrase) -> Phrase:
    return _("Variant %(number)s: %(cause)s", number=number, cause=cause)


def _previews(trial: Trial) -> list[Preview]:
    """The first request of each variant."""
    if not trial.cases:
        raise InputError(_("Add a case first."))
    turn = Turn(trial.cases[0].opening)
    previews = []
    for number, variant in enumerate([Variant(), *trial.variants], 1):
        try:
            previews.append(Preview(prepared_for(trial.owner, varied(trial.setup, variant)), [turn]))
            if refusal := previews[-1].refusal:
                raise InputError(refusal)
        except InputError as error:
            raise InputError(_in_variant(number, error.message)) from None
    return previews


def runner_for(trial: Trial, previews: list[Preview] | None = None) -> Runner:
    """Raises InputError."""
    targets = [target_of(preview.prepared) for preview in previews or _previews(trial)]
    budget = Budget(trial.most_dollars, trial.most_tokens, trial.dollars, trial.tokens)
    cases = with_variables(trial.cases, trial.setup, trial.variants)
    cases = gradable(cases, [target.plan for target in targets], trial.calls_only)
    return Runner(targets, cases, trial.repeats, trial.concurrency, budget, Brake(CPU_SHARE))


@dataclass
class Outlook:
    """What starting a draft would do."""

    obstacle: Phrase | None = None
    estimate: Estimate | None = None
    simulated: bool = False
    warnings: list[Phrase] = field(default_factory=list)
    # Tools that will not execute.
    held_back: list[Tool] = field(default_factory=list)
    # Grading calls only would lift the obstacle.
    offers_calls_only: bool = False
    skipped_answers: int = 0


def outlook_for(trial: Trial) -> Outlook:
    try:
        previews = _previews(trial)
        runner = runner_for(trial, previews)
    except InputError as error:
        return Outlook(error.message, offers_calls_only=isinstance(error, NoAnswer))
    guess = estimate(runner)
    warnings = [
        _in_variant(number, finding.message)
        for number, preview in enumerate(previews, 1)
        for finding in [each for each in preview.findings if each.severity == "error"][:1]
    ]
    warnings += doubts(runner.cases, [target.plan for target in runner.targets])
    warnings += unfilled_in(runner.cases, runner.targets)
    if guess.dollars > (trial.most_dollars or guess.dollars) or guess.tokens > (
        trial.most_tokens or guess.tokens
    ):
        warnings.append(_("The estimate is above your limit, so the trial will probably stop early."))
    simulated = any(preview.prepared.provider.is_simulator for preview in previews)
    held_back = [tool for tool in trial.setup.callable_tools if needs_a_person(tool)]
    skipped = sum(bool(case.skipped_answer) for case in runner.cases)
    return Outlook(None, guess, simulated, warnings, held_back, skipped_answers=skipped)
