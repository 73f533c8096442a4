"""Turn a setup into something that can run, or say field by field why it cannot."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any, TypeVar

from playground.core import jsontext, limits
from playground.core.doctor.provider_facts import TOKEN_CAP_KEYS
from playground.core.jsontext import Json
from playground.core.loop.directions import Directions
from playground.core.loop.hidden_values import asked_for_by_another, hidden_in, mask_is_text
from playground.core.loop.settings import Setting, settings_of
from playground.core.loop.setup import DEFAULT_ROUND_CAP, Setup, Tool
from playground.core.loop.sources.base import Source, SourceError
from playground.core.loop.sources.build import Access, build_source
from playground.core.loop.variables import instructions_of, names_in
from playground.core.phrases import InputError, Phrase, _
from playground.core.wire.conversation import (
    Endpoint,
    Opaque,
    Origin,
    OutputFormat,
    Request,
    ToolChoice,
    ToolDefinition,
)
from playground.core.wire.hosted_tools import reference_to
from playground.core.wire.responses.read import is_plain_namespace

T = TypeVar("T")

# Each keystroke in a schema makes a new text, so few long ones are remembered.
_LONG_TEXT = 10_000
# The loop could not follow the conversation if the extra body changed these behind its back.
_OWNED_KEYS = ("model", "messages", "input", "instructions", "parallel_tool_calls", "stream")


@dataclass(frozen=True)
class Handler:
    # None: a person gives the result.
    source: Source | None = None
    confirm: bool = False
    # Answers what a mock has no result for. None: a person does.
    otherwise: Source | None = None


@dataclass(frozen=True)
class Plan:
    # Everything but the conversation.
    request: Request
    # By the tool's full name.
    handlers: Mapping[str, Handler] = field(default_factory=dict)
    round_cap: int = DEFAULT_ROUND_CAP
    force_every_round: bool = False
    chained: bool = False
    silence_seconds: float = limits.SILENCE_SECONDS
    directions: Directions = field(default_factory=Directions)
    # The variables of its instructions that have no value.
    unfilled: tuple[str, ...] = ()


@dataclass(frozen=True)
class Problem:
    field: str
    message: Phrase
    # The key of the tool, if the field is a tool's.
    tool: str = ""


class SetupError(Exception):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__("; ".join(f"{problem.field}: {problem.message}" for problem in problems))
        self.problems = problems


class _Checker:
    """Collects every problem instead of stopping at the first."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []

    def attempt(self, name: str, read: Callable[[], T], tool: str = "") -> T | None:
        try:
            return read()
        except InputError as error:
            self.problems.append(Problem(getattr(error, "field", name), error.message, tool))
            return None


def make_plan(setup: Setup, access: Access | None = None) -> Plan:
    """Raises SetupError with all that is wrong. Without `access`, it is to be read and not run."""
    checker = _Checker()
    checker.problems += (Problem(*hidden) for hidden in hidden_in(setup) if access)
    access = access and replace(access, mask_is_text=mask_is_text(setup))
    enabled = setup.enabled_tools
    uses = Counter(tool.full_name for tool in setup.callable_tools)
    tools: list[ToolDefinition | Opaque] = []
    handlers, asked_for = {}, asked_for_by_another(enabled)
    for tool in enabled:
        definition, handler, problems = plan_tool(tool, access)
        checker.problems += (
            one for one in problems if one.field != "http_headers" or tool.key not in asked_for
        )
        if tool.kind == "hosted":
            tools += [definition] if definition else []
            continue
        if uses[name := tool.full_name] > 1:
            checker.problems.append(
                Problem("name", _("Another tool is also named %(name)s.", name=name), tool.key)
            )
        if definition:
            tools.append(definition)
            handlers[name] = handler
    if not setup.model.strip():
        checker.problems.append(Problem("model", _("Name a model.")))
    extra = checker.attempt("extra_body", lambda: _extra_body(setup)) or {}
    tools += [Opaque(str(tool.get("type")), extra=tool) for tool in extra.get("tools") or []]

    settings = [
        each for each in settings_of(setup).values() if (each.direct or each.range) and each.applies(setup)
    ]
    values = {
        each.name: checker.attempt(each.name, partial(each.read, getattr(setup, each.name)))
        for each in settings
    }
    responses = setup.endpoint == "responses"
    request = Request(
        model=setup.model.strip(),
        instructions=checker.attempt("variables", lambda: instructions_of(setup)),
        tools=tuple(tools),
        tool_choice=checker.attempt("choice", lambda: _tool_choice(setup, enabled)),
        parallel={"": None, "on": True, "off": False}[setup.parallel],
        output=checker.attempt("output_schema", lambda: _output(setup)),
        stream=setup.stream or None,
        store={"chain": True, "replay": False}.get(setup.state) if responses else None,
        token_cap_key=setup.token_cap_key,
        spelling=setup.spelling,
        previous_response_id=jsontext.as_string(extra.get("previous_response_id")) or None,
        extra=jsontext.without(extra, "tools", "previous_response_id"),
    )
    for setting in settings:
        if setting.direct and values[setting.name] is not None:
            request = _with_setting(request, setting, values[setting.name], setup.endpoint)
    round_cap, silence = values["round_cap"] or DEFAULT_ROUND_CAP, values["timeout"] or limits.SILENCE_SECONDS
    if checker.problems:
        raise SetupError(checker.problems)
    chained = responses and setup.state == "chain"
    unfilled = tuple(name for name in names_in(setup.instructions_template) if name not in setup.variables)
    return Plan(request, handlers, round_cap, setup.force_every_round, chained, silence, unfilled=unfilled)


def _with_setting(request: Request, setting: Setting, value: Any, endpoint: Endpoint) -> Request:
    """One that a request has no field for goes in at its path."""
    if hasattr(request, setting.name):
        return replace(request, **{setting.name: value})
    return replace(request, extra=jsontext.merged(request.extra, setting.at(endpoint, value)))


def plan_tool(
    tool: Tool, access: Access | None = None
) -> tuple[ToolDefinition | Opaque | None, Handler, list[Problem]]:
    checker = _Checker()
    if not tool.name.strip() and tool.kind != "hosted":
        checker.problems.append(Problem("name", _("Give the tool a name."), tool.key))
    checker.problems += (Problem(*hidden, tool.key) for hidden in hidden_in(tool) if access)
    if tool.kind == "hosted":
        return (
            checker.attempt("definition", partial(define_hosted, tool), tool.key),
            Handler(),
            checker.problems,
        )
    definition = checker.attempt("parameters", partial(define, tool), tool.key)
    source = checker.attempt("source", partial(build_source, tool, definition, access or Access()), tool.key)
    return definition, Handler(source, tool.confirm), checker.problems


def define_hosted(tool: Tool) -> Opaque:
    written = parse_object(tool.definition)
    if not (kind := jsontext.as_string(written.get("type"))):
        raise InputError(_('A hosted tool needs a type, as in {"type": "web_search"}.'))
    if kind in ("function", "custom") or is_plain_namespace(written):
        raise InputError(_("This is a %(type)s tool. Paste it under “Add a tool” instead.", type=kind))
    return Opaque(kind, extra=written, origin=Origin("responses"))


def define(tool: Tool) -> ToolDefinition:
    """Of a function or a custom tool."""
    try:
        extra = parse_object(tool.extra) if tool.extra.strip() else {}
    except InputError as error:
        raise SourceError("extra", error.message) from None
    description = tool.description if tool.description.strip() else None
    definition = ToolDefinition(tool.name.strip(), description, deferred=tool.deferred, extra=extra)
    if namespace := tool.namespace.strip():
        definition = replace(
            definition, namespace=namespace, namespace_description=tool.namespace_description
        )
    if tool.kind == "custom":
        grammar = {"type": "grammar", "syntax": tool.grammar_syntax, "definition": tool.grammar}
        return replace(definition, kind="custom", format=grammar if tool.grammar_syntax else None)
    parameters = parse_object(tool.parameters) if tool.parameters.strip() else None
    return replace(
        definition, parameters=parameters, strict={"on": True, "off": False, "omit": None}[tool.strict]
    )


def parse_object(text: str) -> Json:
    """The result is shared: do not change it."""
    return (_many_parsed if len(text) < _LONG_TEXT else _few_parsed)(text)


def _parse_object(text: str) -> Json:
    value = jsontext.parse_exact(text)
    if not isinstance(value, dict):
        raise InputError(_("This must be a JSON object, in braces."))
    return value


_many_parsed, _few_parsed = lru_cache(2 * limits.MOST_TOOLS)(_parse_object), lru_cache(4)(_parse_object)


def _extra_body(setup: Setup) -> Json:
    whole = parse_object(setup.extra_body) if setup.extra_body.strip() else {}
    # Null leaves a key out, which contradicts no setting but those that the loop goes by.
    extra = {key: value for key, value in whole.items() if value is not None}
    # The setting cannot name a hosted tool of the extra body, or one tool of an MCP server.
    hosted = jsontext.as_object(extra.get("tool_choice")).get("type") not in (None, "function", "custom")
    for key in _OWNED_KEYS if hosted and not setup.choice else (*_OWNED_KEYS, "tool_choice"):
        if key in whole:
            raise InputError(_("%(key)s has its own setting. Remove it here.", key=key))
    text = jsontext.as_object(extra.get("text"))
    collisions = {
        "store": setup.endpoint == "responses" and "store" in extra,
        "max_*_tokens": setup.max_tokens.strip() and whole.keys() & TOKEN_CAP_KEYS,
        "type": setup.output
        and "type" in jsontext.as_object(extra.get("response_format") or text.get("format")),
    }
    for name, setting in settings_of(setup).items():
        if setting.direct and setting.applies(setup) and getattr(setup, name).strip():
            collisions[setting.api[setup.endpoint].rpartition(".")[2]] = setting.is_in(whole)
    if key := next((key for key, collides in collisions.items() if collides), ""):
        raise InputError(_("%(key)s has its own setting. Remove it here.", key=key))
    if not isinstance(extra.get("previous_response_id", ""), str):
        raise InputError(_("%(at)s must be %(type)s.", at="previous_response_id", type=_("a string")))
    tools = extra.get("tools", [])
    if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
        raise InputError(_("tools must be a list of objects. They are sent after the tools above."))
    return whole


def _tool_choice(setup: Setup, enabled: list[Tool]) -> ToolChoice | None:
    match setup.choice:
        case "":
            return None
        case "auto" | "required" | "none":
            return ToolChoice(setup.choice)
    keys = dict.fromkeys([setup.forced] if setup.choice == "named" else setup.allowed)
    by_key = {tool.key: tool for tool in enabled}
    chosen = [by_key[key] for key in keys if key in by_key]
    if not keys:
        raise InputError(_("Tick at least one tool in the Allowed column of the tools."))
    if not chosen:
        raise InputError(_("Choose a tool that is switched on."))
    tools = tuple((tool.kind, tool.full_name) for tool in chosen if tool.kind != "hosted")
    hosted = tuple(reference_to(define_hosted(tool).extra) for tool in chosen if tool.kind == "hosted")
    if setup.choice == "named":
        return ToolChoice("named", tools, hosted)
    return ToolChoice("required" if setup.choice == "allowed_required" else "auto", tools, hosted)


def _output(setup: Setup) -> OutputFormat | None:
    if setup.output != "json_schema":
        return OutputFormat(setup.output) if setup.output else None
    if not setup.output_schema.strip():
        raise InputError(_("Write the schema of the answer."))
    schema = parse_object(setup.output_schema)
    return OutputFormat(
        "json_schema", {"name": setup.output_name.strip(), "schema": schema, "strict": setup.output_strict}
    )
