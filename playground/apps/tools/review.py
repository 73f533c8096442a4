"""All that the editor says about a tool as it stands."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

from playground.apps.accounts.models import User
from playground.apps.providers.choices import profile_for
from playground.apps.providers.tool_secrets import access_for, headers_to_edit
from playground.apps.tools.field_form import EditedFields, FieldForm, draw_form
from playground.apps.web import browser_offsets
from playground.apps.workbench.diffs import Diff, diff
from playground.core import jsontext
from playground.core.doctor.request import check_hosted_tool, check_tool_name
from playground.core.findings import Finding
from playground.core.grammars.matching import input_fitting
from playground.core.jsontext import Json, JsonError
from playground.core.loop.deferring import searches
from playground.core.loop.hosted_starters import HOSTED_STARTERS
from playground.core.loop.plan import parse_object, plan_tool
from playground.core.loop.settings import Setting, settings_of
from playground.core.loop.setup import NO_PARAMETERS, Setup, Tool
from playground.core.loop.source_setups import (
    MockSetup,
    RemoteSetup,
)
from playground.core.loop.transcript import CallRecord
from playground.core.loop.verdicts import judge_call
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.advice import advise_tool
from playground.core.schemas.grammar import check_grammar
from playground.core.schemas.locate import spans
from playground.core.schemas.repair import Repaired, make_strict
from playground.core.schemas.samples import sample
from playground.core.schemas.strict import check_schema
from playground.core.wire.conversation import (
    ENDPOINT_NAMES,
    Call,
    Opaque,
    Origin,
    Request,
    ToolDefinition,
)
from playground.core.wire.namespaces import flat_names
from playground.core.wire.requests import write_request

MOST_LISTED = 200
_LONGEST_PREVIEW = 12_000
# Past this many fields, a sample is written when it is asked for and not at every keystroke.
MOST_SAMPLED_FIELDS = 500


@dataclass(frozen=True)
class CodeMark:
    """A finding at its place in the text. Offsets count UTF-16 units, as the browser does."""

    severity: str
    message: Phrase
    line: int
    start: int
    end: int


class Review:
    def __init__(
        self,
        user: User,
        setup: Setup,
        tool: Tool,
        outcome: EditedFields,
        start: int = 0,
        sample: str | None = None,
        case_numbers: Sequence[str] = (),
    ) -> None:
        self.user, self.setup, self.tool, self.outcome, self._start = user, setup, tool, outcome, start
        self.typed_sample = sample
        cases = (tool.source_of(MockSetup) or MockSetup()).cases
        self.cases = list(zip(case_numbers or map(str, count()), cases, strict=False))
        self.profile = profile_for(user, setup)
        planned, self.handler, problems = plan_tool(tool, access_for(user))
        self.definition = planned if isinstance(planned, ToolDefinition) else None
        self._hosted = planned if isinstance(planned, Opaque) else None
        self.errors = {problem.field: problem.message for problem in problems}
        if tool.kind == "hosted":
            return
        name = tool.full_name
        if tool.enabled and any(
            other.full_name == name for other in setup.callable_tools if other is not tool
        ):
            self.errors.setdefault("name", _("Another tool is also named %(name)s.", name=name))
        for finding in check_tool_name(tool.name.strip(), setup.endpoint):
            self.errors.setdefault("name", finding.message)

    @cached_property
    def schema(self) -> Json | None:
        if self.definition is None or self.tool.kind == "custom":
            return None
        return (
            parse_object(NO_PARAMETERS) if self.definition.parameters is None else self.definition.parameters
        )

    @property
    def about(self) -> Phrase | None:
        starter = HOSTED_STARTERS.get(self._hosted.label) if self._hosted else None
        return starter.about if starter else None

    @cached_property
    def findings(self) -> list[Finding]:
        if self._hosted:
            return check_hosted_tool(self._hosted.extra)
        if self.tool.kind == "custom":
            return (
                check_grammar(self.tool.grammar_syntax, self.tool.grammar) if self.tool.grammar_syntax else []
            )
        if self.schema is None:
            return []
        found = check_schema(self.schema, strict=self.tool.strict == "on", profile=self.profile)
        return sorted(found, key=lambda finding: finding.severity)

    @property
    def error_count(self) -> int:
        return sum(finding.severity == "error" for finding in self.findings)

    @cached_property
    def advice(self) -> list[Finding]:
        return advise_tool(self.definition) if self.definition else []

    @cached_property
    def marks(self) -> list[CodeMark]:
        text = self.tool.definition if self.tool.kind == "hosted" else self.tool.parameters
        units = browser_offsets(text)
        if self.schema is None and self._hosted is None:
            error = _parse_error(text)
            line, column = (error.line, error.column) if isinstance(error, JsonError) else (1, 1)
            at = units(sum(len(earlier) + 1 for earlier in text.split("\n")[: line - 1]) + column - 1)
            return [CodeMark("error", error.message, line, at, at + 1)] if error else []
        listed = self.findings[:MOST_LISTED]
        places = spans(text, [finding.at for finding in listed]) if listed and text.strip() else {}
        return [
            CodeMark(finding.severity, finding.message, place.line, units(place.start), units(place.end))
            for finding in listed
            if (place := places.get(finding.at))
        ]

    @cached_property
    def form(self) -> FieldForm | None:
        if self.schema is None:
            return None
        prefix = "/parameters"
        advice = [
            replace(tip, at=tip.at.removeprefix(prefix), rule="advice")
            for tip in self.advice
            if tip.at.startswith(prefix)
        ]
        try:
            return draw_form(self.tool.parameters, [*self.findings, *advice], self.outcome, self._start)
        except InputError:
            return None

    @cached_property
    def repaired(self) -> Repaired:
        return make_strict(self.schema, self.profile)

    @property
    def repair_diff(self) -> Diff:
        return diff(jsontext.pretty(self.schema), jsontext.pretty(self.repaired.schema))

    @property
    def settings(self) -> dict[str, Setting]:
        return settings_of(Tool)

    @property
    def namespaces(self) -> list[str]:
        return sorted({tool.namespace.strip() for tool in self.setup.tools if tool is not self.tool} - {""})

    @property
    def lacks_search(self) -> bool:
        in_extra_body = '"tool_search"' in self.setup.extra_body
        return self.tool.deferred and not (
            in_extra_body or any(tool.enabled for tool in searches(self.setup.tools))
        )

    @cached_property
    def flat_name(self) -> str:
        """What Chat Completions calls it."""
        named = {
            tool.full_name: ToolDefinition(tool.name.strip(), namespace=tool.namespace.strip())
            for tool in (*self.setup.callable_tools, self.tool)
        }
        return flat_names(named)[self.tool.full_name]

    @property
    def previews(self) -> list[tuple[str, str, bool]]:
        """The tool as each endpoint receives it."""
        if (definition := self.definition) is None:
            return []
        previews = []
        for endpoint in ENDPOINT_NAMES:
            sent = (
                replace(definition, name=self.flat_name, namespace="") if endpoint == "chat" else definition
            )
            text = _beginning(write_request(Request(tools=(sent,)), Origin(endpoint)).body["tools"][0])
            previews.append((str(endpoint), text[:_LONGEST_PREVIEW], len(text) > _LONGEST_PREVIEW))
        return previews

    @property
    def lacks_sample(self) -> bool:
        return self.typed_sample is None and self.form is not None and self.form.total > MOST_SAMPLED_FIELDS

    def write_sample(self) -> str:
        if self.definition and self.definition.format:
            return input_fitting(self.definition.format) or ""
        return "" if self.schema is None else jsontext.pretty(sample(self.schema))

    @cached_property
    def sample(self) -> str:
        if self.typed_sample is not None:
            return self.typed_sample
        return "" if self.lacks_sample else self.write_sample()

    @cached_property
    def verdict(self) -> CallRecord | None:
        """What the loop would make of a call with the sample arguments."""
        if self.definition is None or self.lacks_sample:
            return None
        call = Call(
            "call_1",
            self.definition.name,
            self.sample,
            self.definition.kind,
            namespace=self.definition.namespace,
        )
        return judge_call(call, Request(tools=(self.definition,)))

    @property
    def headers(self) -> str:
        source = self.tool.source
        return headers_to_edit(self.user, source) if isinstance(source, RemoteSetup) else ""


def _beginning(value: Json) -> str:
    """Indented JSON, written only until it is too long to show."""
    text = ""
    for piece in json.JSONEncoder(ensure_ascii=False, indent=2).iterencode(value):
        if len(text := text + piece) > _LONGEST_PREVIEW:
            break
    return text


def _parse_error(text: str) -> InputError | None:
    try:
        parse_object(text)
    except InputError as error:
        return error
    return None
