"""The wire pane of the workbench."""

from urllib.parse import urlencode

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_GET

from playground.apps.accounts.models import SignedIn
from playground.apps.runs.models import StoredRound
from playground.apps.runs.state import Tree
from playground.apps.workbench.bench import Bench, run_id_in
from playground.apps.workbench.inspector.pane import NextPane, Pane, RoundPane, stored_round
from playground.apps.workbench.saving import session_of


@require_GET
def pane(request: SignedIn, session_id: int) -> HttpResponse:
    session = session_of(request, session_id)
    tree = Tree(session)
    bench = Bench(session, tree, run_id_in(tree, request.GET.get("after")), session.message)
    shown = pane_for(bench, request.GET)
    if shown and "raw" in request.GET:
        return HttpResponse(shown.download, content_type="text/plain; charset=utf-8")
    response = render(
        request,
        "workbench/inspector/pane.html",
        {"session": session, "pane": shown, "wire_url": request.path, "after": bench.last},
    )
    if "refresh" not in request.GET:
        where = urlencode({"run": bench.last} if bench.last else {"new": 1})
        response["HX-Replace-Url"] = f"{session.get_absolute_url()}?{where}&{shown.address if shown else ''}"
    return response


def follows_the_run(query: QueryDict) -> bool:
    """Unless something else is asked for, the pane shows what was sent last."""
    return query.get("round") == "last" or not {"round", "view", "raw"} & query.keys()


def _last_sent(bench: Bench) -> StoredRound | None:
    rounds = StoredRound.objects.filter(run=bench.last) if bench.last else StoredRound.objects.none()
    return rounds.select_related("run").order_by("position").last()


def pane_for(bench: Bench, query: QueryDict) -> Pane | None:
    if stored := (_last_sent(bench) if follows_the_run(query) else stored_round(bench.session, query)):
        used = (choice for choice in bench.providers if choice.key == stored.run.setup.provider)
        return RoundPane(query, bench.tree, stored, next(used, None))
    return NextPane(query, upcoming) if (upcoming := bench.upcoming) else None
