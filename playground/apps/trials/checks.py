"""The provider check: its page and its background work."""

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
from playground.apps.runs.storage.new_runs import store_runs
from playground.apps.trials.hidden_sessions import finished_run, hidden_sessions
from playground.apps.trials.models import CELLS, ProviderCheck, Stage
from playground.apps.trials.worker import Worker
from playground.apps.web import go_to, reload_page, typed, whole_number
from playground.core import records
from playground.core.loop.connection import origin_of
from playground.core.loop.plan import make_plan
from playground.core.loop.settings import number_from
from playground.core.loop.setup import Setup
from playground.core.phrases import InputError, _
from playground.core.trials import checking
from playground.core.trials.checking import Cell, Exchange, check_provider, most_requests
from playground.core.trials.rules import RULES, VERDICTS
from playground.core.trials.unattended import Target
from playground.core.wire.conversation import ENDPOINT_NAMES

_CHECKS_LISTED = 20


class CheckWorker(Worker[ProviderCheck]):
    kind = ProviderCheck
    after_shutdown = Stage.INTERRUPTED

    def __init__(self, job_id: int) -> None:
        super().__init__(job_id)
        self._runs: dict[str, Run] = {}
        self._cells: list[Cell] = []

    def begin(self, job: ProviderCheck) -> Callable[[], Awaitable[str]]:
        provider = pick(choices_for(job.owner), job.provider)
        connection, self._owner_id = provider.connect(), job.owner_id
        bases = [Setup(job.provider, job.model, end, max_tokens=str(job.token_cap)) for end in ENDPOINT_NAMES]

        def target(setup: Setup) -> Target:
            return Target(setup, provider.fit(make_plan(setup)), connection, provider.name)

        async def run() -> str:
            self._cells = await check_provider(bases, target, lambda exchange: self.pending.append(exchange))
            return Stage.COMPLETE

        return run

    def store(self, batch: list[Exchange]) -> dict[str, Any]:
        for exchange in batch:
            self._store(exchange)
        return {
            "sent": F("sent") + len(batch),
            "runs_json": json.dumps({name: run.pk for name, run in self._runs.items()}),
            "cells_json": records.dump(self._cells, CELLS),
        }

    def _store(self, exchange: Exchange) -> None:
        """In a session with the probe's own setup, so that Run again sends the same request."""
        target = exchange.target
        parent = self._runs.get(f"{target.setup.endpoint}.{exchange.after}")
        if parent:
            session_id = parent.session_id
        else:
            title = gettext("Check of %(name)s") % {"name": target.provider_name}
            session_id = hidden_sessions(self._owner_id, [title], [target.setup])[0].pk
        run = finished_run(session_id, target, exchange.recording)
        run.parent = parent.pk if parent else None
        self._runs[f"{target.setup.endpoint}.{exchange.probe}"] = store_runs([run])[0]


def _provider(user: User, key: str) -> ProviderOption:
    try:
        return pick(choices_for(user), key)
    except InputError:
        raise Http404 from None


def _table(check: ProviderCheck) -> list[tuple[Any, list[dict[str, Any] | None]]]:
    runs = json.loads(check.runs_json)
    urls = {
        run: reverse("session", args=[session]) + f"?run={run}&round={run}.0"
        for run, session in Run.objects.filter(pk__in=runs.values()).values_list("pk", "session")
    }
    cells = {
        (cell.rule, cell.endpoint): {
            "cell": cell,
            "word": VERDICTS[cell.verdict],
            "urls": [urls.get(runs[f"{cell.endpoint}.{probe}"]) for probe in cell.probes],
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
        "unanswered": {cell.endpoint: cell.reason for cell in check.cells if cell.is_about_endpoint}
        if check
        else {},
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
    with transaction.atomic():
        if ProviderCheck.of(provider).filter(status=Stage.RUNNING).exists():
            raise InputError(_("A check of this provider is already running."))
        check = ProviderCheck.objects.create(
            owner=request.user,
            status=Stage.RUNNING,
            provider=provider.key,
            origin=origin_of(provider.base_url, "chat").provider,
            model=model,
            token_cap=cap or _default_cap(provider),
        )
        CheckWorker(check.pk).launch()
    return go_to(reverse("provider-check", args=[key]))


@require_POST
def cancel(request: SignedIn, key: str) -> HttpResponse:
    ask_to_stop(ProviderCheck.of(_provider(request.user, key)))
    return HttpResponse(status=204)
