"""A session as someone else sees it. Previews, links and offline files are all drawn by this."""

from copy import copy
from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string

from playground.apps.providers.known_secrets import redactor_of
from playground.apps.runs import media
from playground.apps.runs.models import Session, StoredRound
from playground.apps.runs.session_files import to_file
from playground.apps.runs.state import RunState, Tree
from playground.apps.runs.storage.runs import distinct_setups
from playground.apps.sharing.public_runs import PublicRun, learn_from
from playground.apps.workbench.bench import run_id_in
from playground.apps.workbench.inspector.pane import RoundPane, stored_round
from playground.core.loop.columns import with_columns
from playground.core.loop.setup import Setup
from playground.core.secrets.redactor import Hidden
from playground.core.session_file.format import SessionFile
from playground.core.session_file.redaction import SessionRedactor, for_others


def redactor_for(session: Session) -> SessionRedactor:
    """A snapshot was redacted when it was made. A live session is, each time it is shown."""
    if session.kind == "snapshot":
        return SessionRedactor()
    redact = redactor_of(session.owner)
    for setup in (session.setup, *distinct_setups(session.runs.all())):
        redact.learn_setup(setup)
    return redact


def title_of(session: Session, redact: SessionRedactor | None = None) -> str:
    if session.kind == "snapshot":
        return session.title
    redact = redact or redactor_of(session.owner)
    if first := session.runs.order_by("pk").first():
        redact.learn(first.opening)
    return redact.title(session.title)


class Viewing:
    def __init__(self, session: Session, query: QueryDict) -> None:
        self.session, self.query = copy(session), query
        self.live = session.kind != "snapshot"
        self.tree = Tree(session)
        self.path = self.tree.through(run_id_in(self.tree, query.get("run")))
        self.redact = redactor_for(session)
        self.states = self._load(self.path)
        self.session.title = title_of(session, self.redact)

    def _load(self, run_ids: list[int]) -> list[RunState]:
        states = self.tree.load(run_ids)
        if not self.live:
            return states
        learn_from(states, self.redact)
        return [PublicRun(state, self.redact) for state in states]

    @property
    def last(self) -> int | None:
        return self.path[-1] if self.path else None

    @property
    def setup(self) -> Setup:
        """Once something has been run, a live link shows that, not what is being typed."""
        if not (self.live and self.states):
            return self.redact.setup(self.session.setup)
        return self.redact.setup(with_columns([state.run.setup for state in self.states[-1].together]))

    def hidden(self) -> list[Hidden]:
        """What a live link hides so far, in all its runs."""
        self._load([run_id for run_id in self.tree.leads if run_id not in self.path])
        for setup in distinct_setups(self.session.runs.all()) or [self.session.setup]:
            self.redact.setup(setup)
        return self.redact.hidden

    def pane(self, query: QueryDict) -> RoundPane | None:
        latest = StoredRound.objects.filter(run=self.last or 0).order_by("position")
        stored = stored_round(self.session, query) or latest.last()
        if stored is None:
            return None
        if self.live and stored.run_id not in self.path:
            learn_from(self.tree.load(self.tree.leading_to(stored.run_id)), self.redact)
        pane = RoundPane(query, self.tree, stored, redact=self.redact)
        pane.setup = self.redact.setup(pane.setup)
        return pane

    def file(self) -> SessionFile:
        file = to_file(self.session)
        if self.live:
            file = for_others(replace(file, setup=self.setup, message=""), self.redact)
        return file

    def draw(self, template: str, request: HttpRequest | None, **context: Any) -> str:
        context = {"viewing": self, "session": self.session, "shared": True, **context}
        return self.redact.text(render_to_string(template, context, request))

    def respond(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        """The page, its wire pane, that pane's bytes, or an image: all have one address."""
        if "media" in request.GET:
            return media.response_with(
                media.find(self.session, request.GET, self.redact if self.live else None)
            )
        pane = self.pane(request.GET)
        if pane and "raw" in request.GET:
            return HttpResponse(pane.download, content_type="text/plain; charset=utf-8")
        template = "sharing/pane.html" if "HX-Request" in request.headers else template
        response = HttpResponse(self.draw(template, request, pane=pane, wire_url=request.path, **context))
        response["X-Robots-Tag"] = "noindex"
        return response
