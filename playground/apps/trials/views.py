"""The list of trials, a trial's page, and the same results behind a link."""

from dataclasses import replace
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_POST

from playground.apps.accounts.links import public_address
from playground.apps.accounts.models import SignedIn
from playground.apps.providers.choices import choices_for
from playground.apps.providers.known_secrets import redactor_of
from playground.apps.runs.storage.limit import check_storage
from playground.apps.sharing.forms import LinkForm
from playground.apps.sharing.models import Link
from playground.apps.sharing.reading import turned_away
from playground.apps.trials.answers import answers_context
from playground.apps.trials.drafting import draft_context, trial_of
from playground.apps.trials.models import Stage, Trial, TrialLink, TrialRun
from playground.apps.trials.plots import plots_of
from playground.apps.web import cleaned, download, reload_page, whole_number
from playground.core import jsontext, records
from playground.core.phrases import InputError, _
from playground.core.secrets.redactor import Hidden
from playground.core.trials.report import SIMULATED, Report
from playground.core.wire.conversation import Message

PER_PAGE = 50
_SESSIONS_OFFERED = 200
_VERDICT_ORDER = ("failed", "error", "undecided", "passed")


@require_GET
def index(request: SignedIn) -> HttpResponse:
    trials = Trial.objects.filter(owner=request.user).order_by("-created_at")
    page = Paginator(trials.only("title", "status", "planned", "created_at"), PER_PAGE)
    sessions = request.user.sessions.filter(kind="").order_by("-updated_at").only("title", "owner")
    context = {
        "trials": page.get_page(request.GET.get("page")),
        "sessions": sessions[:_SESSIONS_OFFERED],
        "providers": choices_for(request.user),
    }
    return render(request, "trials/index.html", context)


@require_GET
def page(request: SignedIn, trial_id: int) -> HttpResponse:
    trial = trial_of(request, trial_id)
    if trial.status == Stage.DRAFT:
        return render(request, "trials/draft.html", draft_context(request, trial))
    if trial.is_running and not request.GET:
        return render(request, "trials/running.html", _progress(trial))
    report, hidden = _public_report(trial) if "export" in request.GET else (trial.report(), [])
    if hidden and "review" in request.GET:
        return render(
            request, "history/export.html", {"trial": trial, "title": report.title, "hidden": hidden}
        )
    return _show(request, report, trial=trial, **_links(request, trial))


@require_GET
def progress(request: SignedIn, trial_id: int) -> HttpResponse:
    trial = trial_of(request, trial_id)
    if not trial.is_running:
        return reload_page()
    return render(request, "trials/progress.html", _progress(trial))


def _progress(trial: Trial) -> dict[str, Any]:
    """Counted by the database: this is asked for every second."""
    verdicts = {verdict: Count("pk", filter=Q(verdict=verdict)) for verdict in _VERDICT_ORDER}
    ended = trial.results.exclude(verdict=TrialRun.RESUMED)
    counts = {row["variant"]: row for row in ended.values("variant").annotate(runs=Count("pk"), **verdicts)}
    return {
        "trial": trial,
        "done": sum(row["runs"] for row in counts.values()),
        "rows": [(column, counts.get(index)) for index, column in enumerate(trial.columns)],
    }


def _public_report(trial: Trial) -> tuple[Report, list[Hidden]]:
    """Without secrets, and without the conversations that cases go on from."""
    report = trial.report()
    # An empty message keeps the fact that there was one.
    report.cases = [case.after(case.earlier and (Message("user", ""),)) for case in report.cases]
    report.cases = [replace(case, columns={}) for case in report.cases]
    redact = redactor_of(trial.owner)
    redact.learn_setup(trial.setup)
    for case in report.cases:
        redact.learn_variables(case.variables)
    redact.learn([[case.opening for case in report.cases], report.cases, report])
    return redact(report), redact.hidden


def _show(request: HttpRequest, report: Report, **context: Any) -> HttpResponse:
    """The results, one of their cells, or a file of them: all have one address."""
    query = request.GET
    if query.get("export") == "csv":
        return download(report.as_csv(), report.title, ".trial.csv", "text/csv")
    if query.get("export") == "json":
        text = jsontext.pretty(report.as_json(with_runs=True))
        return download(text, report.title, ".trial.json", "application/json")
    context |= {"report": report, "simulated": SIMULATED if report.simulated else None}
    if "case" in query and "variant" not in query:
        return render(
            request, "trials/answers.html", context | answers_context(query, report, context.get("trial"))
        )
    if "case" in query:
        return render(request, "trials/cell.html", context | _cell(request, report, context.get("trial")))
    failing = {outcome.case for outcome in report.outcomes if outcome.grade.verdict != "passed"}
    shown = sorted(failing) if "failing" in query else range(len(report.cases))
    cases = Paginator(shown, PER_PAGE).get_page(query.get("page"))
    context |= {
        "cases": cases,
        "failing": len(failing),
        "grid": [
            (
                case + 1,
                report.cases[case],
                [report.cell(variant, case) for variant in range(len(report.columns))],
            )
            for case in cases
        ],
        "plots": plots_of(report),
        "errors": sum(total.tally.errors for total in report.totals),
        "mistaken": [(total, *mistake) for total in report.totals for mistake in total.tally.mistaken[:10]],
        "troubles": [(total, *trouble) for total in report.totals for trouble in total.tally.troubles[:5]],
    }
    return render(request, "trials/results.html", context)


def _cell(request: HttpRequest, report: Report, trial: Trial | None) -> dict[str, Any]:
    case, variant = (whole_number(request.GET.get(name)) - 1 for name in ("case", "variant"))
    if not (0 <= case < len(report.cases) and 0 <= variant < len(report.columns)):
        raise Http404
    tally = report.cell(variant, case)
    results = trial.results.filter(variant=variant, case=case, run__isnull=False) if trial else None
    runs = (
        {row[0]: row[1:] for row in results.values_list("repeat", "run__session", "run")} if results else {}
    )
    ordered = sorted(tally.outcomes, key=lambda outcome: _VERDICT_ORDER.index(outcome.grade.verdict))
    rows = [(outcome, runs.get(outcome.repeat)) for outcome in ordered]
    return {
        "number": case + 1,
        "case": report.cases[case],
        "total": report.totals[variant],
        "tally": tally,
        "rows": Paginator(rows, PER_PAGE).get_page(request.GET.get("page")),
    }


def _links(request: SignedIn, trial: Trial) -> dict[str, Any]:
    return {"shares": trial.links.defer("report_json").order_by("-pk"), "address": public_address(request)}


@require_POST
def share(request: SignedIn, trial_id: int) -> HttpResponse:
    trial = trial_of(request, trial_id)
    if trial.status == Stage.DRAFT:
        raise InputError(_("A draft has no results to share."))
    check_storage(request.user)
    report, hidden = _public_report(trial)
    if hidden and "review" in request.POST:
        context = {**_links(request, trial), "trial": trial, "hidden": hidden}
        return render(request, "trials/share_review.html", context)
    frozen = records.dump(report)
    link = trial.links.create(owner=request.user, report_json=frozen, **cleaned(LinkForm(request.POST)))
    return render(request, "sharing/links.html", {**_links(request, trial), "newest": link})


@login_not_required
@require_GET
def shared(request: HttpRequest, token: str) -> HttpResponse:
    link = TrialLink.objects.filter(Link.in_force(), token=token).first()
    if (refusal := turned_away(request, link)) or not link:
        return refusal or HttpResponse(status=404)
    response = _show(request, records.load(link.report_json, Report), link=link)
    response["X-Robots-Tag"] = "noindex"
    return response
