"""Start, cancel, resume, copy and delete a trial."""

from django.db import transaction
from django.http import HttpResponse
from django.urls import reverse
from django.utils import timezone, translation
from django.views.decorators.http import require_POST

from playground.apps.accounts.models import SignedIn, User
from playground.apps.runs.leases import ask_to_stop
from playground.apps.runs.storage.limit import check_storage
from playground.apps.trials.drafting import editing, fill_settings, trial_of
from playground.apps.trials.models import CASES, COLUMNS, Stage, Trial, TrialRun
from playground.apps.trials.planning import runner_for
from playground.apps.trials.trial_worker import TrialWorker
from playground.apps.trials.unsaved import refuse_to_lose
from playground.apps.web import go_to
from playground.core import records
from playground.core.loop.setup import Variant
from playground.core.phrases import InputError, _
from playground.core.trials.report import column_of

MOST_RUNNING = 4

_COPIED = (
    *("owner_id", "title", "session_id", "repeats", "concurrency", "most_dollars", "most_tokens"),
    *("setup_json", "calls_only", "variants_json"),
)


def _check_room(user: User) -> None:
    if Trial.objects.filter(owner=user, status=Stage.RUNNING).count() >= MOST_RUNNING:
        raise InputError(
            _("%(limit)s of your trials are running. Wait for one, or cancel it.", limit=MOST_RUNNING)
        )


@require_POST
def start(request: SignedIn, trial_id: int) -> HttpResponse:
    with editing(request, trial_id) as trial:
        refuse_to_lose(request.POST, "case", "pasted", "variant")
        _check_room(request.user)
        fill_settings(trial, request.POST)
        # Stored names do not depend on who started it; pages translate them.
        with translation.override("en"):
            runner = runner_for(trial)
        columns = list(map(column_of, [Variant(), *trial.variants], runner.targets))
        trial.status, trial.planned, trial.created_at = Stage.RUNNING, runner.total, timezone.now()
        trial.cases = runner.cases
        trial.columns_json = records.dump(columns, COLUMNS)
    TrialWorker(trial.pk).launch()
    return go_to(trial.get_absolute_url())


@require_POST
def cancel(request: SignedIn, trial_id: int) -> HttpResponse:
    ask_to_stop(Trial.objects.filter(pk=trial_of(request, trial_id).pk))
    return HttpResponse(status=204)


@require_POST
def resume(request: SignedIn, trial_id: int) -> HttpResponse:
    """Runs what is missing, and goes on with what met a provider error."""
    trial = trial_of(request, trial_id)
    _check_room(request.user)
    fill_settings(trial, request.POST)
    if runner_for(trial).budget.is_spent:
        raise InputError(_("The spending limit is reached. Raise it to go on."))
    ended = Trial.objects.filter(pk=trial.pk).exclude(status__in=(Stage.DRAFT, Stage.RUNNING))
    limits = {name: getattr(trial, name) for name in ("concurrency", "most_dollars", "most_tokens")}
    with transaction.atomic():
        if ended.update(status=Stage.RUNNING, stop_asked=False, problem="", **limits):
            trial.results.filter(verdict="error").update(verdict=TrialRun.RESUMED)
    TrialWorker(trial.pk).launch()
    return go_to(trial.get_absolute_url())


@require_POST
def copy(request: SignedIn, trial_id: int) -> HttpResponse:
    trial = trial_of(request, trial_id)
    check_storage(request.user)
    cases_json = records.dump([case.as_written for case in trial.cases], CASES)
    copied = Trial.objects.create(cases_json=cases_json, **{name: getattr(trial, name) for name in _COPIED})
    return go_to(copied.get_absolute_url())


@require_POST
def delete(request: SignedIn, trial_id: int) -> HttpResponse:
    trial_of(request, trial_id).delete()
    return go_to(reverse("trials"))
