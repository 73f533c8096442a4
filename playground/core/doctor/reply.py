"""Did the reply keep to what the request asked for?

Each finding is a warning that points at the part of the request that was ignored.
"""

from playground.core.doctor.rules.faults import Findings, warning
from playground.core.doctor.rules.settings import place_of
from playground.core.findings import Finding
from playground.core.jsontext import Json, JsonError, as_object, as_string, parse
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.validation import Validator
from playground.core.wire.conversation import Opaque, Request, ToolDefinition
from playground.core.wire.reply import Reply


def check_reply(request: Request, reply: Reply) -> list[Finding]:
    findings = list(_check_calls_made(request, reply))
    # A cut-off or a refusal voids the other guarantees.
    if reply.outcome == "complete":
        findings += [
            *_check_forced(request, reply),
            *_check_strict(request, reply),
            *_check_output(request, reply),
        ]
    return findings


def _check_calls_made(request: Request, reply: Reply) -> Findings:
    choice, calls = request.tool_choice, reply.calls
    declared = {tool.name for tool in request.tools if isinstance(tool, ToolDefinition)}
    # Namespaces, searches and stored prompts bring tools that the list does not show.
    more_tools = (
        request.extra.get("prompt")
        or request.previous_response_id
        or any(
            isinstance(part, Opaque) and ("tools" in part.extra or part.label == "tool_search")
            for part in (*request.tools, *request.items)
        )
    )
    for name in dict.fromkeys(call.name for call in calls):
        if choice and not isinstance(choice, Opaque) and not choice.allows(name):
            message = _("The reply calls %(name)s, which tool_choice does not allow.", name=name)
            if choice.mode == "none":
                message = _("The reply calls %(name)s although tool_choice is none.", name=name)
            yield warning("choice-ignored", ("tool_choice",), message)
        elif name not in declared and not more_tools:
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


def _check_strict(request: Request, reply: Reply) -> Findings:
    echoes = {as_string(tool.get("name")): tool for tool in reply.echoed_tools}
    called = {call.name for call in reply.calls}
    strict: dict[str, tuple[int, Validator | None]] = {}
    for index, tool in enumerate(request.tools):
        if isinstance(tool, ToolDefinition) and tool.kind == "function" and tool.name in called:
            echo = echoes.get(tool.name, {})
            if tool.strict:
                strict[tool.name] = index, _validator(tool.parameters)
            elif tool.strict is None and echo.get("strict") is True:
                strict[tool.name] = index, _validator(as_object(echo.get("parameters")))
    for call in reply.calls:
        if call.name in strict and (cause := _misfit(call.arguments, strict[call.name][1])):
            message = _(
                "%(name)s is strict, but the arguments of %(id)s do not fit: %(cause)s",
                name=call.name,
                id=call.call_id or call.name,
                cause=cause,
            )
            yield warning("strict-ignored", ("tools", strict[call.name][0]), message)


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
