"""Turn what was read from a request or a paste into the fields of a setup."""

from typing import Any, Literal

from playground.core import jsontext
from playground.core.jsontext import Json, as_object, as_string, merged, present, without
from playground.core.loop.settings import Setting, settings_of
from playground.core.loop.setup import Setup, Strictness, Tool
from playground.core.loop.variables import names_in
from playground.core.wire.conversation import Endpoint, Opaque, Origin, Request, ToolChoice, ToolDefinition
from playground.core.wire.hosted_tools import hosted_name, reference_to
from playground.core.wire.requests import write_request

_STRICTNESS: dict[bool | None, Strictness] = {True: "on", False: "off", None: "omit"}
_TOKEN_CAP = settings_of(Setup)["max_tokens"]
_STATES: dict[bool | None, Literal["chain", "replay", "omit"]] = {
    True: "chain",
    False: "replay",
    None: "omit",
}


def hosted_tool(written: Json) -> Tool:
    return Tool(name=hosted_name(written), kind="hosted", definition=jsontext.pretty(written))


def tool_from(definition: ToolDefinition | Opaque) -> Tool:
    if isinstance(definition, Opaque):
        return hosted_tool(definition.extra)
    tool = Tool(name=definition.name, description=definition.description or "", kind=definition.kind)
    tool.namespace, tool.namespace_description = definition.namespace, definition.namespace_description or ""
    tool.deferred = definition.deferred
    if definition.kind == "function":
        tool.parameters = "" if definition.parameters is None else jsontext.pretty(definition.parameters)
        tool.strict = _STRICTNESS[definition.strict]
    elif (grammar := as_object(definition.format)).get("type") == "grammar":
        tool.grammar_syntax = "regex" if grammar.get("syntax") == "regex" else "lark"
        tool.grammar = as_string(grammar.get("definition"))
    tool.extra = jsontext.pretty(definition.extra) if definition.extra else ""
    return tool


def setup_from(request: Request, endpoint: Endpoint) -> Setup:
    """Everything but the conversation. What has no setting of its own goes into the extra body."""
    # What a Chat Completions server takes besides functions is its own, and goes into the extra body.
    own = [tool for tool in request.tools if isinstance(tool, ToolDefinition) or endpoint == "responses"]
    tools = [tool_from(tool) for tool in own]
    setup = Setup(
        model=request.model or "",
        endpoint=endpoint,
        instructions=request.instructions or "",
        literal_instructions=bool(names_in(request.instructions or "")),
        tools=tools,
        parallel="" if request.parallel is None else "on" if request.parallel else "off",
        stream=bool(request.stream),
        state=_STATES[request.store] if endpoint == "responses" else "replay",
    )
    rest = Request(
        tools=tuple(tool for tool in request.tools if isinstance(tool, Opaque) and endpoint == "chat"),
        tool_choice=None if _take_choice(setup, request.tool_choice, own) else request.tool_choice,
        store=request.store if endpoint == "chat" else None,
        previous_response_id=request.previous_response_id,
        extra=request.extra,
        origin=request.origin,
    )
    extra = without(write_request(rest, request.origin or Origin(endpoint)).body, "messages", "input")
    # In the extra body, null would not be sent but would take a key out.
    extra = _take_token_cap(setup, _take_direct(setup, request, present(**extra)))
    if request.output and request.output.type != "text":
        details = request.output.details
        setup.output, setup.output_strict = request.output.type, bool(details.get("strict", not details))
        if details:
            setup.output_name, setup.output_schema = (
                as_string(details.get("name")),
                jsontext.pretty(details.get("schema", {})),
            )
        if more := without(details, "name", "schema", "strict"):
            extra = merged(
                extra,
                {"response_format": {"json_schema": more}}
                if endpoint == "chat"
                else {"text": {"format": more}},
            )
    if setup.stream and endpoint == "chat" and extra.get("stream_options") == {"include_usage": True}:
        del extra["stream_options"]
    setup.extra_body = jsontext.pretty(extra) if extra else ""
    return setup


def _take_choice(
    setup: Setup, choice: ToolChoice | Opaque | None, sent: list[ToolDefinition | Opaque]
) -> bool:
    """Whether the setting can say it."""
    references = [reference_to(tool.extra) if isinstance(tool, Opaque) else None for tool in sent]
    if not isinstance(choice, ToolChoice) or any(each not in references for each in choice.hosted):
        return False
    keys = [
        tool.key
        for tool, reference in zip(setup.tools, references, strict=True)
        if (tool.kind, tool.full_name) in choice.tools or reference in choice.hosted
    ]
    order = {name: position for position, (_kind, name) in enumerate(choice.tools)}
    names = {tool.key: tool.full_name for tool in setup.tools}
    keys.sort(key=lambda key: order.get(names[key], len(order)))
    if choice.mode == "named":
        setup.choice, setup.forced = "named", next(iter(keys), "")
    elif choice.tools or choice.hosted:
        setup.choice, setup.allowed = "allowed_required" if choice.forces else "allowed_auto", keys
    else:
        setup.choice = choice.mode
    return True


def _take_direct(setup: Setup, request: Request, extra: Json) -> Json:
    """Fills the settings that a request holds as they are, and returns the rest of `extra`."""
    for name, setting in settings_of(Setup).items():
        if not setting.direct:
            continue
        value = getattr(request, name, None)
        if value is None and setup.endpoint in setting.api:
            found, rest = _taken(extra, setting.api[setup.endpoint])
            # A value of another type would not be sent as it came.
            if jsontext.json_type(found) in ((int, float) if setting.range else (str,)) and found != "":
                value, extra = found, rest
        if value is not None and not _holds(setting, value):
            value, extra = None, merged(extra, setting.at(setup.endpoint, value))
        setattr(setup, name, "" if value is None else str(value))
    return extra


def _holds(setting: Setting, value: Any) -> bool:
    if setting.range:
        least, most = setting.range
        return bool(least <= value <= most) and (isinstance(least, float) or isinstance(value, int))
    return bool(value) and (not setting.choices or value in setting.choices)


def _take_token_cap(setup: Setup, extra: Json) -> Json:
    """Chat Completions has two names for it, and the one that was used is kept."""
    if setup.endpoint != "chat":
        return extra
    older = extra.get("max_tokens")
    if setup.max_tokens and older is not None:
        extra, setup.max_tokens = extra | {"max_completion_tokens": int(setup.max_tokens)}, ""
    elif setup.max_tokens:
        setup.token_cap_key = "max_completion_tokens"
    elif type(older) is int and "max_completion_tokens" not in extra and _holds(_TOKEN_CAP, older):
        extra, setup.max_tokens, setup.token_cap_key = without(extra, "max_tokens"), str(older), "max_tokens"
    return extra


def _taken(body: Json, path: str) -> tuple[Any, Json]:
    """What is at the dotted path, and the body without it."""
    key, _dot, below = path.partition(".")
    if not below:
        return body.get(key), without(body, key)
    found, inner = _taken(as_object(body.get(key)), below)
    return found, body | {key: inner} if inner else without(body, key)
