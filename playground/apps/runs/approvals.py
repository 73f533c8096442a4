"""Where an approved call goes.

A run keeps the setup that it began with, with one exception: a call that waits for approval is answered by
the tool's result source as it is now, since a wrong address is what the person is there to catch. The run's
setup follows the session's, the card shows it, and an approval counts only for the source that was shown.
"""

from collections.abc import Collection
from dataclasses import replace

from playground.apps.providers.tool_secrets import access_for
from playground.apps.runs.hub import hub
from playground.apps.runs.models import Run, Session, Status
from playground.apps.runs.state import Tree, locked, note_activity, version_of
from playground.core import records
from playground.core.loop.execution import Decision
from playground.core.loop.plan import plan_tool
from playground.core.loop.setup import Setup, Tool
from playground.core.phrases import InputError, Phrase, _


def tool_named(setup: Setup, name: str) -> Tool | None:
    return next((tool for tool in setup.callable_tools if tool.full_name == name), None)


def source_version(tool: Tool | None) -> str:
    return version_of(Tool(key="", source=tool.source)) if tool else ""


def follow_tools(session: Session) -> None:
    """After the session's setup has changed."""
    for run in session.runs.filter(status=Status.WAITING):
        _follow(session, run, {tool.full_name for tool in run.setup.tools if tool.confirm})


def check_approvals(run: Run, decisions: dict[int, Decision]) -> None:
    """Raises InputError if an approved call would go anywhere but where its card said."""
    rounds = Tree(run.session).load([run.pk])[0].turn.rounds if run.status == Status.WAITING else []
    approved = [
        (record.call.full_name, decision.shown_source)
        for slot, record in enumerate(rounds[-1].calls if rounds else ())
        if record.state == "confirming" and (decision := decisions.get(slot)) and not decision.denied
    ]
    before = run.setup
    faults = _follow(run.session, run, {name for name, _shown in approved})
    for name, shown in approved:
        if name in faults:
            raise InputError(_("%(name)s: %(cause)s", name=name, cause=faults[name]))
        if (shown or source_version(tool_named(before, name))) != source_version(tool_named(run.setup, name)):
            hub.redraw(run.session_id)
            raise InputError(
                _(
                    "The result source of %(name)s has changed since this call was shown. Nothing was run: "
                    "check the card, and approve again.",
                    name=name,
                )
            )


def _follow(session: Session, run: Run, names: Collection[str]) -> dict[str, Phrase]:
    """Give the named tools of a waiting run their present sources. Returns why some cannot be used."""
    faults, tools = {}, []
    for tool in run.setup.tools:
        present, name = session.setup.tool(tool.key), tool.full_name
        if name in names and present and present.source != tool.source:
            changed = replace(tool, source=present.source, other_sources=[], unreviewed=present.unreviewed)
            if problems := plan_tool(changed, access_for(session.owner))[2]:
                faults[name] = problems[0].message
            else:
                tool = changed
        tools.append(tool)
    if tools != run.setup.tools:
        run.setup = replace(run.setup, tools=tools)
        with locked(session.pk):
            session.runs.filter(pk=run.pk, status=Status.WAITING).update(
                setup_key=None, setup_json=records.dump(run.setup)
            )
            note_activity(session.pk)
        hub.redraw(session.pk)
    return faults
