"""Did the reply keep to what the request asked for?

Each finding is a warning that points at the part of the request that was ignored.
"""

from dataclasses import replace

from playground.core.doctor.edits import Path
from playground.core.doctor.rules.faults import Findings, warning
from playground.core.doctor.rules.settings import place_of
from playground.core.findings import Finding
from playground.core.jsontext import Json, JsonError, as_object, as_string, parse
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.validation import Validator
from playground.core.wire.conversation import Call, Opaque, Request, ToolDefinition
from playground.core.wire.namespaces import Tools, every_tool, identified
from playground.core.wire.reply import Reply


def check_reply(request: Request, reply: Reply) -> list[Finding]:
    tools = every_tool(replace(request, items=(*request.items, *reply.items))) if reply.calls else {}
    items = (identified(item, tools) if isinstance(item, Call) else item for item in reply.items)
    reply = replace(reply, items=tuple(items))
    findings = list(_check_calls_made(request, reply, tools))
    # A cut-off or a refusal voids the other guarantees.
    if reply.outcome == "complete":
        findings += [
            *_check_forced(request, reply),
            *_check_strict(request, reply, tools),
            *_check_output(request, reply),
        ]
    return findings


def _check_calls_made(request: Request, reply: Reply, tools: Tools) -> Findings:
    choice, calls = request.tool_choice, reply.calls
    # What the provider has stored may hold more tools.
    more_tools = request.previous_response_id or any(map(request.extra.get, ("prompt", "conversation")))
    for name in dict.fromkeys(call.full_name for call in calls):
        if choice and not isinstance(choice, Opaque) and not choice.allows(name):
            message = _("The reply calls %(name)s, which tool_choice does not allow.", name=name)
            if choice.mode == "none":
                message = _("The reply calls %(name)s although tool_choice is none.", name=name)
            yield warning("choice-ignored", ("tool_choice",), message)
        elif name not in tools and not more_tools:
            yield warning(
                "unknown-tool",
                ("tools",) if request.tools else (),
                _("The reply calls %(name)s, which is not among the tools.", name=name),
            )
    if request.parallel is False and len(calls) > 1:
        message = _(
            "The reply makes %(count)s calls although parallel_tool_calls is false.", count=len(calls)
        )
        yield warning("parallel-ignored", ("parallel_tool_calls",), message)


def _check_forced(request: Request, reply: Reply) -> Findings:
    choice = request.tool_choice
    if choice is None or isinstance(choice, Opaque) or not choice.forces or reply.calls:
        return
    if choice.mode == "named" and choice.tools:
        message = _("The reply makes no call although tool_choice forces %(name)s.", name=choice.tools[0][1])
        yield warning("choice-ignored", ("tool_choice",), message)
    elif not any(
        isinstance(item, Opaque) and item.label.endswith(("_call", "_request")) for item in reply.items
    ):
        yield warning(
            "choice-ignored",
            ("tool_choice",),
            _("The reply makes no call although tool_choice requires one."),
        )


def _check_strict(request: Request, reply: Reply, tools: Tools) -> Findings:
    echoes = {as_string(tool.get("name")): tool for tool in reply.echoed_tools}
    strict: dict[str, Validator | None] = {}
    for name in {call.full_name for call in reply.calls}:
        if (tool := tools.get(name)) and tool.kind == "function":
            echo = echoes.get(name, {})
            if tool.strict:
                strict[name] = _validator(tool.parameters)
            elif tool.strict is None and echo.get("strict") is True:
                strict[name] = _validator(as_object(echo.get("parameters")))
    for call in reply.calls:
        if call.full_name in strict and (cause := _misfit(call.arguments, strict[call.full_name])):
            message = _(
                "%(name)s is strict, but the arguments of %(id)s do not fit: %(cause)s",
                name=call.full_name,
                id=call.call_id or call.name,
                cause=cause,
            )
            yield warning("strict-ignored", _place_of(tools[call.full_name], request), message)


def _place_of(tool: ToolDefinition, request: Request) -> Path:
    places: dict[str | int, list[ToolDefinition | Opaque]] = {}
    for index, each in enumerate(request.tools):
        places.setdefault(each.namespace or index if isinstance(each, ToolDefinition) else index, []).append(
            each
        )
    for index, members in enumerate(places.values()):
        if tool in members:
            return ("tools", index, "tools", members.index(tool)) if tool.namespace else ("tools", index)
    return ()


def _check_output(request: Request, reply: Reply) -> Findings:
    output = request.output
    if output is None or output.type == "text" or reply.calls:
        return
    validator = _validator(as_object(output.details.get("schema")))
    if cause := _misfit(reply.text, validator):
        path = place_of("response_format", request.origin.endpoint if request.origin else "chat")
        yield warning(
            "format-ignored", path, _("The answer does not fit the output format: %(cause)s", cause=cause)
        )


def _validator(schema: Json | None) -> Validator | None:
    """None for a schema that cannot be used: that is the request's fault, not the reply's."""
    try:
        return Validator(schema) if schema else None
    except InputError:
        return None


def _misfit(text: str, validator: Validator | None) -> str | Phrase:
    try:
        value = parse(text)
    except JsonError as error:
        return error.message
    return "; ".join(map(str, validator.faults(value)[:3])) if validator else ""
