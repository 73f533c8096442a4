"""The provider check: its page and its background work."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Any

from django.db import transaction
from django.db.models import F
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.models import SignedIn, User
from playground.apps.providers.choices import ProviderOption, choices_for, pick
from playground.apps.runs.leases import ask_to_stop
from playground.apps.runs.models import Run
from playground.apps.runs.storing import store_runs
from playground.apps.trials.models import CELLS, ProviderCheck, Stage
from playground.apps.trials.storing import finished_run, hidden_session
from playground.apps.trials.worker import Worker
from playground.apps.web import go_to, reload_page, typed, whole_number
from playground.core import records
from playground.core.loop.connection import origin_of
from playground.core.loop.plan import make_plan, number_from
from playground.core.loop.setup import Setup
from playground.core.phrases import InputError, _
from playground.core.trials import checking
from playground.core.trials.checking import Cell, Exchange, check_endpoint, most_requests
from playground.core.trials.rules import RULES, VERDICTS
from playground.core.trials.unattended import Brake, Target
from playground.core.wire.conversation import ENDPOINT_NAMES

_CHECKS_LISTED = 20


class CheckWorker(Worker[ProviderCheck]):
    kind = ProviderCheck
    after_shutdown = Stage.INTERRUPTED

    def __init__(self, job_id: int) -> None:
        super().__init__(job_id)
        self._runs: dict[str, int] = {}
        self._cells: list[Cell] = []

    def begin(self, job: ProviderCheck) -> Callable[[], Awaitable[str]]:
        self._session_id = job.session_id
        provider = pick(choices_for(job.owner), job.provider)
        connection, brake = provider.connect(), Brake()

        def target(setup: Setup) -> Target:
            return Target(setup, provider.fit(make_plan(setup)), connection, provider.name)

        async def run() -> str:
            async with asyncio.TaskGroup() as group:
                columns = [
                    group.create_task(
                        check_endpoint(
                            Setup(job.provider, job.model, endpoint, max_tokens=str(job.token_cap)),
                            target,
                            brake,
                            lambda exchange: self.pending.append(exchange),
                        )
                    )
                    for endpoint in ENDPOINT_NAMES
                ]
            self._cells = [cell for column in columns for cell in column.result()]
            return Stage.COMPLETE

        return run

    def store(self, batch: list[Exchange]) -> dict[str, Any]:
        runs = store_runs([finished_run(self._session_id, each.target, each.recording) for each in batch])
        for each, run in zip(batch, runs, strict=True):
            self._runs[f"{run.endpoint}.{each.probe}"] = run.pk
            if each.after:
                Run.objects.filter(pk=run.pk).update(parent=self._runs[f"{run.endpoint}.{each.after}"])
        return {
            "sent": F("sent") + len(batch),
            "runs_json": json.dumps(self._runs),
            "cells_json": records.dump(self._cells, CELLS),
        }


def _provider(user: User, key: str) -> ProviderOption:
    try:
        return pick(choices_for(user), key)
    except InputError:
        raise Http404 from None


def _table(check: ProviderCheck) -> list[tuple[Any, list[dict[str, Any] | None]]]:
    runs = json.loads(check.runs_json)
    url = reverse("session", args=[check.session_id]) + "?run={run}&round={run}.0"
    cells = {
        (cell.rule, cell.endpoint): {
            "cell": cell,
            "word": VERDICTS[cell.verdict],
            "urls": [url.format(run=runs[f"{cell.endpoint}.{probe}"]) for probe in cell.probes],
        }
        for cell in check.cells
    }
    return [(rule.label, [cells.get((name, end)) for end in ENDPOINT_NAMES]) for name, rule in RULES.items()]


@require_GET
def page(request: SignedIn, key: str) -> HttpResponse:
    provider = _provider(request.user, key)
    checks = ProviderCheck.of(provider)
    wanted = whole_number(request.GET.get("check"))
    check = (checks.filter(pk=wanted) if wanted else checks).first()
    context: dict[str, Any] = {"provider": provider, "check": check, "most": most_requests(*ENDPOINT_NAMES)}
    if "HX-Request" in request.headers:
        running = check and check.is_running
        return render(request, "trials/check_progress.html", context) if running else reload_page()
    context |= {
        "checks": checks.defer("cells_json", "runs_json")[:_CHECKS_LISTED],
        "table": _table(check) if check and check.cells else None,
        "endpoints": ENDPOINT_NAMES,
        "token_cap": check.token_cap if check else _default_cap(provider),
    }
    return render(request, "trials/check.html", context)


def _most_tokens(provider: ProviderOption) -> int:
    return provider.offer.provider.most_output_tokens if provider.offer else checking.MOST_TOKEN_CAP


def _default_cap(provider: ProviderOption) -> int:
    return min(checking.DEFAULT_TOKEN_CAP, _most_tokens(provider))


@require_POST
def start(request: SignedIn, key: str) -> HttpResponse:
    provider = _provider(request.user, key)
    if not (model := typed(request.POST, "model").strip()[:200]):
        raise InputError(_("Name a model."))
    cap = number_from(typed(request.POST, "token_cap"), int, checking.LEAST_TOKEN_CAP, _most_tokens(provider))
    title = gettext("Check of %(name)s") % {"name": provider.name}
    with transaction.atomic():
        if ProviderCheck.of(provider).filter(status=Stage.RUNNING).exists():
            raise InputError(_("A check of this provider is already running."))
        session = hidden_session(request.user.pk, title, records.dump(Setup(provider.key, model)))
        session.save()
        check = ProviderCheck.objects.create(
            owner=request.user,
            status=Stage.RUNNING,
            provider=provider.key,
            origin=origin_of(provider.base_url, "chat").provider,
            model=model,
            token_cap=cap or _default_cap(provider),
            session=session,
        )
        CheckWorker(check.pk).launch()
    return go_to(reverse("provider-check", args=[key]))


@require_POST
def cancel(request: SignedIn, key: str) -> HttpResponse:
    ask_to_stop(ProviderCheck.of(_provider(request.user, key)))
    return HttpResponse(status=204)
