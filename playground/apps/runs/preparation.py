"""Everything a run needs, gathered and checked before anything is sent."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from playground.apps.accounts.models import User
from playground.apps.providers.choices import ProviderOption, choices_for, pick
from playground.apps.providers.tool_secrets import access_for
from playground.apps.runs.models import Run, Session
from playground.core.doctor.request import check_request
from playground.core.findings import Finding
from playground.core.loop.columns import column_setup
from playground.core.loop.connection import Connection
from playground.core.loop.hidden_values import filled_in
from playground.core.loop.history import next_request
from playground.core.loop.plan import Plan, Problem, SetupError, make_plan
from playground.core.loop.request_body import write_body
from playground.core.loop.setup import Setup, Tool
from playground.core.loop.transcript import Turn
from playground.core.phrases import InputError, Phrase
from playground.core.session_file.redaction import received_tool
from playground.core.wire.conversation import Origin, Request, Written

RESULT_TO_COME = "…"


@dataclass(frozen=True)
class Prepared:
    setup: Setup
    plan: Plan
    provider: ProviderOption
    connection: Connection

    @property
    def origin(self) -> Origin:
        return self.connection.origin(self.setup.endpoint)


def prepare(user: User, setup: Setup, providers: list[ProviderOption] | None = None) -> Prepared:
    """Raises SetupError with all that is wrong. `providers` are the user's, if they are at hand."""
    problems = []
    try:
        provider = pick(providers or choices_for(user), setup.provider)
        connection = provider.connect()
    except InputError as error:
        problems.append(Problem("provider", error.message))
    try:
        plan = make_plan(setup, access_for(user))
    except SetupError as error:
        problems += error.problems
    if problems:
        raise SetupError(problems)
    return Prepared(setup, provider.fit(plan), provider, connection)


def prepare_to_resume(session: Session, run: Run) -> Prepared:
    """With the run's own setup. A tool that came from someone else counts once the same one is allowed.

    If its provider was deleted, or stayed behind with an import, its column's provider and model stand in.
    """

    def allowed(tool: Tool) -> Tool:
        same = (now for now in session.setup.tools if received_tool(now) == tool)
        return next(same, tool) if tool.unreviewed else tool

    present = session.setup
    with suppress(InputError):
        present = column_setup(session.setup, run.setup.column_key)
    setup = filled_in(run.setup, present)
    setup = replace(setup, tools=list(map(allowed, setup.tools)))
    if all(choice.key != setup.provider for choice in choices_for(session.owner)):
        setup = replace(setup, provider=present.provider, model=present.model)
    return prepare(session.owner, setup)


@dataclass
class Preview:
    """The request that Run would send."""

    prepared: Prepared
    turns: list[Turn]
    # What a person should know before it goes, although the provider would take it.
    caution: Finding | None = field(default=None, kw_only=True)

    @cached_property
    def request(self) -> Request:
        return next_request(self.prepared.plan, self.turns, self.prepared.origin)

    @cached_property
    def written(self) -> Written:
        return write_body(self.request, self.prepared.origin, self.prepared.provider.facts)

    @property
    def refusal(self) -> Phrase | None:
        """Why the team's provider would not take it. The loop checks again."""
        try:
            if offer := self.prepared.provider.offer:
                offer.check(self.written.body)
        except InputError as error:
            return error.message
        return None

    @cached_property
    def findings(self) -> list[Finding]:
        setup, facts = self.prepared.setup, self.prepared.provider.facts
        found = check_request(
            self.written.body, setup.endpoint, profile=facts.profile(setup.model), provider=facts
        )
        # These items came from this provider, which is the judge of whether it takes them back.
        found = [
            finding for finding in found if finding.rule != "item-not-stored" or self.turns[0].opening[1:]
        ]
        return [self.caution, *found] if self.caution else found
