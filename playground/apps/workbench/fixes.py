"""The doctor's findings on the next request, each with its repair as a change to the setup."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from playground.apps.runs.preparation import Preview
from playground.core.findings import Finding, repair_each
from playground.core.jsontext import Json, as_list, present, steps_of, without
from playground.core.loop.deferring import add_search
from playground.core.loop.from_request import setup_from
from playground.core.loop.plan import parse_object
from playground.core.loop.settings import settings_of
from playground.core.loop.setup import Setup, Tool
from playground.core.phrases import InputError, Phrase, _, by_kind
from playground.core.wire.conversation import Origin
from playground.core.wire.requests import read_request

MOST_SHOWN = 8
# The setup pane and the editor say these beside their settings.
_SAID_ELSEWHERE = ("strict-parallel", "strict-omitted", "keyword-disputed")


@dataclass(frozen=True)
class Check:
    finding: Finding
    tool: Tool | None
    label: Phrase | None = None
    # The setup after the repair, or a sentence to add to the message.
    setup: Setup | None = None
    sentence: Phrase | None = None
    # The other findings of its kind, each with its tool. The repair is for them too.
    others: tuple[tuple[Tool | None, Finding], ...] = ()

    @property
    def name(self) -> str:
        return f"{self.finding.rule} {self.finding.at}"


def checks_of(preview: Preview) -> list[Check]:
    """One for each kind of finding, with the repair of the first."""
    entries, checks = _entries(preview.prepared.setup), []
    findings = [finding for finding in preview.findings if finding.rule not in _SAID_ELSEWHERE]
    for first, *rest in by_kind(findings, lambda finding: finding.message)[:MOST_SHOWN]:
        others = tuple((_tool_at(entries, finding.at), finding) for finding in rest)
        checks.append(replace(_check(first, preview), others=others))
    return checks


def repaired_setup(preview: Preview, name: str) -> Setup:
    """After the repair of the check with that name, and of all others of its kind."""
    setup, body = preview.prepared.setup, preview.written.body
    check = next((check for check in checks_of(preview) if check.name == name), None)
    if not (check and check.setup):
        return setup
    findings = [check.finding, *(finding for _tool, finding in check.others)]
    carried = _carried_over(setup, body, repair_each(findings, body)) if check.others else setup
    return check.setup if carried == setup else carried


def _check(finding: Finding, preview: Preview) -> Check:
    setup = preview.prepared.setup
    tool = _tool_at(_entries(setup), finding.at)
    if finding.rule == "deferred-without-search" and finding.repair:
        repaired = deepcopy(setup)
        add_search(repaired)
        return Check(finding, None, finding.repair.label, repaired)
    if finding.rule == "search-without-deferred" and tool:
        tools = [replace(each, enabled=False) if each is tool else each for each in setup.tools]
        return Check(finding, tool, _("Switch it off"), replace(setup, tools=tools))
    if finding.rule == "json-word-missing":
        return Check(finding, tool, _("Ask for JSON in the message"), sentence=_("Answer in JSON."))
    if finding.rule == "tools-need-responses":
        return Check(finding, tool, _("Switch to Responses"), replace(setup, endpoint="responses"))
    if finding.repair:
        with suppress(InputError):
            repaired = _carried_over(setup, preview.written.body, finding.repair.apply(preview.written.body))
            if repaired != setup:
                return Check(finding, tool, finding.repair.label, repaired)
    return Check(finding, tool)


def _entries(setup: Setup) -> list[list[Tool]]:
    """The tools of each entry in the request's list. A namespace is one entry."""
    return [[tool] for tool in setup.sent_tools] if setup.endpoint == "chat" else setup.tool_groups


def _tool_at(entries: list[list[Tool]], at: str) -> Tool | None:
    match steps_of(at):
        case ["tools", index, *rest] if index.isdecimal() and int(index) < len(entries):
            tools = entries[int(index)]
            return (
                tools[int(rest[1])] if tools[0].namespace and rest[:1] == ["tools"] and rest[1:] else tools[0]
            )
    return None


def _carried_over(setup: Setup, body: Json, repaired_body: Json) -> Setup:
    """Changes only the fields that the repair changed, so that the rest stay as they were typed."""
    entries = _entries(setup)
    old_tools, new_tools = as_list(body.get("tools")), as_list(repaired_body.get("tools"))
    if min(len(old_tools), len(new_tools)) < len(entries):
        return setup
    # Reading back a hundred tools and a long conversation would take most of a save's time.
    changed = [index for index in range(len(entries)) if old_tools[index] != new_tools[index]]
    same: Json = {
        key: [] for key in ("input", "messages") if key in body and body[key] == repaired_body.get(key)
    }
    before, after = (
        _read_back(setup, version | same, [tools[index] for index in changed], tools[len(entries) :])
        for version, tools in ((body, old_tools), (repaired_body, new_tools))
    )
    copies = {tool.key: deepcopy(tool) for index in changed for tool in entries[index]}
    setup = replace(setup, tools=[copies.get(tool.key, tool) for tool in setup.tools])
    enabled = list(copies.values())
    if not len(enabled) == len(before.tools) == len(after.tools):
        return setup
    _spread_extra_body(setup, before, after)
    versions: list[tuple[Any, Any, Any]] = [(setup, before, after)]
    for target, old, new in [*versions, *zip(enabled, before.tools, after.tools, strict=True)]:
        # The keys of tools are made anew at each reading.
        for name in settings_of(target).keys() - {"forced", "allowed"}:
            if (value := getattr(new, name)) != getattr(old, name):
                setattr(target, name, value)
    return setup


def _read_back(setup: Setup, body: Json, own_tools: list[Any], extra_tools: list[Any]) -> Setup:
    """Tools and a tool_choice that came from the extra body go back there."""
    kept = present(tools=extra_tools or None, tool_choice=None if setup.choice else body.get("tool_choice"))
    request = read_request(without(body, *kept) | {"tools": own_tools}, Origin(setup.endpoint))
    return setup_from(replace(request, extra=request.extra | kept), setup.endpoint)


def _spread_extra_body(setup: Setup, before: Setup, after: Setup) -> None:
    """Reading moves settings out of the extra body, so a repair of either must write both."""
    extra = parse_object(setup.extra_body) if setup.extra_body.strip() else {}
    moved = [name for name, setting in settings_of(setup).items() if setting.direct and setting.is_in(extra)]
    if any(getattr(before, name) != getattr(after, name) for name in (*moved, "extra_body")):
        for name in (*moved, "extra_body"):
            setattr(setup, name, getattr(after, name))
