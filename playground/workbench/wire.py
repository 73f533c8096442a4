"""The wire pane: the request about to be sent, and each stored round's request and reply."""

import re
from contextlib import suppress
from typing import Any

from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET

from playground import jsontext, records
from playground.accounts.models import SignedIn
from playground.jsontext import JsonError
from playground.loop.transcript import Round
from playground.phrases import _
from playground.runs.models import StoredRound
from playground.runs.state import Tree, raw_reply
from playground.workbench.bench import Bench, run_id_in
from playground.workbench.editing import session_of

VIEWS = {"request": _("Request"), "reply": _("Reply"), "setup": _("Setup")}
# The pane shows this much, and links to the rest.
LONGEST_SHOWN = 300_000


@require_GET
def pane(request: SignedIn, session_id: int) -> HttpResponse:
    session = session_of(request, session_id)
    tree = Tree(session)
    bench = Bench(session, tree, run_id_in(tree, request.GET.get("after")), session.message)
    context = {"bench": bench, "session": session, **wire_context(bench, request.GET)}
    response = render(request, "wire/pane.html", context)
    if "refresh" not in request.GET:
        response["HX-Replace-Url"] = f"{session.get_absolute_url()}?{context['wire']['query']}"
    return response


def wire_context(bench: Bench, query: QueryDict) -> dict[str, Any]:
    view = query.get("view") if query.get("view") in VIEWS else "request"
    wire: dict[str, Any] = {
        "view": view,
        "views": VIEWS,
        "endpoint": bench.setup.endpoint,
        "query": f"run={bench.last}" if bench.last else "new",
    }
    if found := re.fullmatch(r"([0-9]{1,18})\.([0-9]{1,4})", query.get("round", "")):
        rounds = StoredRound.objects.filter(
            run=int(found[1]), position=int(found[2]), run__session=bench.session
        )
        if stored := rounds.first():
            wire["query"] += f"&round={found[0]}&view={view}"
            return {"wire": wire | _stored(stored, view)}
    wire["view"] = "request"
    if bench.preview:
        written = bench.preview.written
        wire |= _shown(jsontext.pretty(written.body)) | {"left_out": written.left_out}
    return {"wire": wire}


def _stored(stored: StoredRound, view: str | None) -> dict[str, Any]:
    round_ = records.load(stored.record_json, Round)
    numbers = [
        (position, records.load(record, Round).number)
        for position, record in stored.run.rounds.order_by("position").values_list("position", "record_json")
    ]
    data = raw_reply(stored.run_id, stored.position) if view == "reply" else bytes(stored.request)
    text = data.decode(errors="replace")
    with suppress(JsonError):
        text = jsontext.pretty(jsontext.parse(text))
    return {
        "stored": stored,
        "round": round_,
        "endpoint": round_.origin.endpoint,
        "numbers": numbers,
        "left_out": round_.left_out,
        "size": len(data),
        **_shown(text),
    }


def _shown(text: str) -> dict[str, Any]:
    return {"text": text[:LONGEST_SHOWN], "shortened": len(text) > LONGEST_SHOWN}


@require_GET
def raw(request: SignedIn, run_id: int, position: int, side: str) -> HttpResponse:
    stored = get_object_or_404(StoredRound, run=run_id, position=position, run__session__owner=request.user)
    data = raw_reply(run_id, position) if side == "reply" else bytes(stored.request)
    return HttpResponse(data, content_type="text/plain; charset=utf-8")
