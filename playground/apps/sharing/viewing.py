"""A session as someone else sees it. Previews, links and offline files are all drawn by this."""

from functools import cached_property
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.template.loader import render_to_string

from playground.apps.providers.choices import secrets_of
from playground.apps.runs.models import Session, StoredRound
from playground.apps.runs.session_files import to_file, to_public_file
from playground.apps.runs.state import Tree
from playground.apps.workbench.bench import run_id_in
from playground.apps.workbench.inspector.pane import RoundPane, stored_round
from playground.core import records
from playground.core.loop.setup import Setup
from playground.core.session_file.format import SessionFile
from playground.core.session_file.redaction import Redactor, public_setup, typed_credentials


def redactor_for(session: Session) -> Redactor:
    """A snapshot was redacted when it was made. A live session is, each time it is shown."""
    if session.kind == "snapshot":
        return Redactor(())
    setups = {session.setup_json, *session.runs.values_list("setup_json", flat=True).distinct()}
    typed = (found for text in setups for found in typed_credentials(records.load(text, Setup)))
    return Redactor([*secrets_of(session.owner), *typed])


class Viewing:
    def __init__(self, session: Session, query: QueryDict) -> None:
        self.session, self.query = session, query
        self.live = session.kind != "snapshot"
        self.tree = Tree(session)
        self.path = self.tree.through(run_id_in(self.tree, query.get("run")))
        self.redact = redactor_for(session)

    @cached_property
    def states(self) -> list[Any]:
        return self.tree.load(self.path)

    @property
    def last(self) -> int | None:
        return self.path[-1] if self.path else None

    @property
    def setup(self) -> Setup:
        """Once something has been run, a live link shows that, not what is being typed."""
        return self.redact(
            public_setup(self.states[-1].run.setup if self.live and self.states else self.session.setup)
        )

    def pane(self, query: QueryDict) -> RoundPane | None:
        latest = StoredRound.objects.filter(run=self.last or 0).order_by("position")
        stored = stored_round(self.session, query) or latest.last()
        if stored is None:
            return None
        pane = RoundPane(query, self.tree, stored, redact=self.redact)
        pane.setup = self.redact(public_setup(pane.setup))
        return pane

    def file(self) -> SessionFile:
        file = to_public_file(self.session) if self.live else to_file(self.session)
        if self.live:
            file.setup, file.message = self.setup, ""
        return file

    def draw(self, template: str, request: HttpRequest | None, **context: Any) -> str:
        context = {"viewing": self, "session": self.session, "shared": True, **context}
        return self.redact.text(render_to_string(template, context, request))

    def respond(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        """The page, its wire pane, or that pane's bytes: all have one address."""
        pane = self.pane(request.GET)
        if pane and "raw" in request.GET:
            return HttpResponse(pane.download, content_type="text/plain; charset=utf-8")
        template = "sharing/pane.html" if "HX-Request" in request.headers else template
        response = HttpResponse(self.draw(template, request, pane=pane, wire_url=request.path, **context))
        response["X-Robots-Tag"] = "noindex"
        return response
