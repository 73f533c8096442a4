"""Run a trial in the background, and take up the ones that a stopped process left."""

from collections.abc import Awaitable, Callable
from functools import lru_cache
from typing import Any

from django.utils.translation import gettext

from playground.apps.runs import leases
from playground.apps.runs.models import StoredRound
from playground.apps.runs.session_files import filed_rounds
from playground.apps.runs.storage.new_runs import store_runs
from playground.apps.trials.hidden_sessions import finished_run, hidden_sessions
from playground.apps.trials.models import Host, ProviderCheck, Stage, Trial, TrialRun
from playground.apps.trials.planning import runner_for
from playground.apps.trials.worker import Worker
from playground.core import records
from playground.core.trials.trial import GradedRun, Runner
from playground.core.trials.unattended import Recording
from playground.core.trials.variables import target_for

# The workbench lists a run's siblings, so a cell's runs are spread over sessions of this size.
RUNS_PER_SESSION = 25
# Each has its instructions filled in, which may be long.
_REMEMBERED_TARGETS = 100


def _host_of(outcome: GradedRun) -> tuple[int, int, int]:
    return outcome.variant, outcome.case, outcome.repeat // RUNS_PER_SESSION


class TrialWorker(Worker[Trial]):
    kind = Trial
    after_shutdown = Stage.RUNNING
    _runner: Runner | None = None

    def begin(self, job: Trial) -> Callable[[], Awaitable[str]]:
        runner = runner_for(job)
        done = set(job.results.exclude(verdict=TrialRun.RESUMED).values_list("variant", "case", "repeat"))
        resumed = job.results.filter(verdict=TrialRun.RESUMED).defer("outcome_json")
        self._resumed = {(row.variant, row.case, row.repeat): row for row in resumed}
        rounds = filed_rounds(StoredRound.objects.filter(run__in=resumed.values("run")))
        begun = {
            slot: earlier
            for slot, row in self._resumed.items()
            if (earlier := rounds.get(row.run_id or 0)) and any(filed.record.complete for filed in earlier)
        }
        self._trial = job
        self._target_of = lru_cache(_REMEMBERED_TARGETS)(
            lambda variant, case: target_for(runner.targets[variant], runner.cases[case])
        )
        self._sessions = {(host.variant, host.case, host.part): host.session_id for host in job.hosts.all()}
        self._runner = runner

        async def run() -> str:
            finished = await runner.run(lambda *run: self.pending.append(run), done, begun)
            return Stage.COMPLETE if finished else Stage.SPENT

        return run

    def store(self, batch: list[tuple[GradedRun, Recording]]) -> dict[str, Any]:
        if (runner := self._runner) is None:
            return {}
        self._add_sessions({_host_of(outcome) for outcome, _recording in batch} - self._sessions.keys())
        runs = store_runs(
            [
                finished_run(
                    self._sessions[_host_of(outcome)],
                    self._target_of(outcome.variant, outcome.case),
                    recording,
                )
                for outcome, recording in batch
            ]
        )
        slots = ((outcome.variant, outcome.case, outcome.repeat) for outcome, _recording in batch)
        if replaced := [self._resumed[slot].pk for slot in slots if slot in self._resumed]:
            TrialRun.objects.filter(pk__in=replaced).delete()
        TrialRun.objects.bulk_create(
            TrialRun(
                trial_id=self._trial.pk,
                variant=outcome.variant,
                case=outcome.case,
                repeat=outcome.repeat,
                verdict=outcome.grade.verdict,
                run_id=run.pk,
                outcome_json=records.dump(outcome),
            )
            for run, (outcome, _recording) in zip(runs, batch, strict=True)
        )
        budget = runner.budget
        return {"dollars": budget.dollars, "tokens": budget.tokens, "rate_limited": runner.brake.is_on}

    def _add_sessions(self, hosts: set[tuple[int, int, int]]) -> None:
        trial, title = self._trial, gettext("%(title)s: case %(case)s, variant %(variant)s")
        titles = [
            title % {"title": trial.title[:150], "case": case + 1, "variant": variant + 1}
            for variant, case, _part in hosts
        ]
        setups = [self._target_of(variant, case).setup for variant, case, _part in hosts]
        sessions = dict(zip(hosts, hidden_sessions(trial.owner_id, titles, setups), strict=True))
        Host.objects.bulk_create(
            Host(trial_id=trial.pk, session_id=session.pk, variant=variant, case=case, part=part)
            for (variant, case, part), session in sessions.items()
        )
        self._sessions |= {host: session.pk for host, session in sessions.items()}


def rescue_abandoned() -> None:
    """A check is not resumed: starting over would send more requests than were stated."""
    if (checks := leases.abandoned(ProviderCheck.objects.all())).exists():
        checks.update(status=Stage.INTERRUPTED, **leases.FREE)
    for trial_id in leases.abandoned(Trial.objects.all()).values_list("pk", flat=True):
        TrialWorker(trial_id).launch()
