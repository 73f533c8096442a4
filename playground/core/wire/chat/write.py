"""Write a Chat Completions request."""

from collections.abc import Iterable
from typing import Any

from playground.core.jsontext import Json, merged, present, without
from playground.core.phrases import _
from playground.core.wire.content import Content, RefusalPart, parts_of
from playground.core.wire.content_json import write_content
from playground.core.wire.conversation import (
    Call,
    Item,
    Message,
    Opaque,
    Origin,
    OutputFormat,
    Request,
    Result,
    ToolChoice,
    ToolDefinition,
    Transfer,
)
from playground.core.wire.fields import with_extra, write_definition
from playground.core.wire.namespaces import flattened


def write_request(request: Request, transfer: Transfer) -> Json:
    request = flattened(request, transfer)
    messages = write_items(request.items, transfer)
    if request.instructions:
        messages.insert(0, {"role": "system", "content": request.instructions})
    tools = [written for tool in request.tools if (written := write_tool(tool, transfer))]
    if request.previous_response_id:
        transfer.leave(_("previous_response_id, and the stored conversation behind it"))
    # Responses takes these two without tools; Chat Completions refuses them.
    options = bool(tools) or (transfer.is_home(request) and not request.tools)
    if not options:
        for name in present(tool_choice=request.tool_choice, parallel_tool_calls=request.parallel):
            transfer.leave(_("the “%(name)s” setting, which needs a tool on Chat Completions", name=name))
    body = present(
        model=request.model,
        messages=messages,
        tools=tools or None,
        tool_choice=write_choice(request.tool_choice, transfer) if options else None,
        parallel_tool_calls=request.parallel if options else None,
        response_format=request.output and write_output(request.output),
        max_completion_tokens=request.max_tokens,
        reasoning_effort=request.effort,
        verbosity=request.verbosity,
        temperature=request.temperature,
        store=request.store,
        stream=request.stream,
    )
    # Responses always reports usage; here a stream must ask for it.
    if request.stream and request.origin != transfer.destination:
        body["stream_options"] = {"include_usage": True}
    return with_extra(body, request, transfer)


def write_tool(tool: ToolDefinition | Opaque, transfer: Transfer) -> Json | None:
    if isinstance(tool, Opaque):
        return tool.extra if transfer.takes(tool, _("the %(type)s tool", type=tool.label)) else None
    inner = write_definition(tool)
    if tool.format and tool.format.get("type") == "grammar":
        inner["format"] = {"type": "grammar", "grammar": without(tool.format, "type")}
    return merged({"type": tool.kind, tool.kind: inner}, transfer.extra_of(tool, tool.name))


def write_choice(choice: ToolChoice | Opaque | None, transfer: Transfer) -> Json | str | None:
    if choice is None:
        return None
    if isinstance(choice, Opaque):
        return choice.extra if transfer.takes(choice, _("tool_choice %(type)s", type=choice.label)) else None
    listed: list[Json] = [{"type": kind, kind: {"name": name}} for kind, name in choice.tools]
    for reference in choice.hosted:
        transfer.leave(_("tool_choice %(type)s", type=str(reference.get("type"))))
    if choice.hosted and not listed:
        # It allowed none of the tools that are left.
        return "none"
    if choice.mode == "named":
        return listed[0]
    if listed:
        return {"type": "allowed_tools", "allowed_tools": {"mode": choice.mode, "tools": listed}}
    return choice.mode


def write_output(output: OutputFormat) -> Json:
    if output.type == "json_schema":
        return {"type": "json_schema", "json_schema": output.details}
    return {"type": output.type}


def write_call(call: Call, transfer: Transfer) -> Json:
    if call.full_name != call.name:
        transfer.leave_keys({"namespace": call.namespace}, call.call_id)
    inner = {"name": call.name, "input" if call.kind == "custom" else "arguments": call.arguments}
    return merged(
        {"id": call.call_id, "type": call.kind, call.kind: inner}, transfer.extra_of(call, call.call_id)
    )


def write_items(items: Iterable[Item], transfer: Transfer) -> list[Json]:
    """An assistant's turn is one message here, and its results must follow it directly."""
    groups: list[list[Json]] = []
    group_of_call: dict[str, list[Json]] = {}
    turn: Json | None = None

    def open_turn() -> Json:
        groups.append([{"role": "assistant", "content": None}])
        return groups[-1][0]

    for item in items:
        match item:
            case Call():
                turn = turn or open_turn()
                turn.setdefault("tool_calls", []).append(write_call(item, transfer))
                group_of_call[item.call_id] = groups[-1]
            case Result(origin=Origin(endpoint="responses")) if item.call_id not in group_of_call:
                groups.append([_without_its_call(item, transfer)])
                turn = None
            case Result():
                content = write_content(item.output, item, "tool", transfer)
                message = {"role": "tool", "tool_call_id": item.call_id, "content": content}
                if item.call_id not in group_of_call:
                    groups.append([])
                elif group_of_call[item.call_id] is not groups[-1]:
                    transfer.change(
                        _("Changed: the result of %(id)s is moved up to its call.", id=item.call_id)
                    )
                group_of_call.get(item.call_id, groups[-1]).append(
                    message | transfer.extra_of(item, item.call_id)
                )
                turn = None
            case Opaque():
                if not transfer.takes(item, _("a %(type)s item", type=item.label)):
                    continue
                if item.label == "reasoning":
                    turn = open_turn()
                    turn.update(item.extra)
                else:
                    groups.append([item.extra])
                    turn = None
            case Message(role="assistant"):
                if turn is None or (turn["content"] is not None and "tool_calls" not in turn):
                    turn = open_turn()
                _add_to_turn(turn, item, transfer)
            case Message():
                content = write_content(item.content, item, item.role, transfer)
                groups.append(
                    [{"role": item.role, "content": content, **transfer.extra_of(item, _("a message"))}]
                )
                turn = None
    return _with_content([message for group in groups for message in group])


def _add_to_turn(turn: Json, message: Message, transfer: Transfer) -> None:
    """A refusal goes beside the content, unless Chat Completions itself had it as a part."""
    said: Content = message.content
    refusals = [part for part in parts_of(said) if isinstance(part, RefusalPart)]
    if "tool_calls" in turn and said:
        transfer.change(_("Changed: what the assistant said after a call now stands before the calls."))
    elif "tool_calls" in turn:
        transfer.leave(_("an empty assistant message"))
    as_it_came = transfer.is_source_of(message)
    if beside := [part for part in refusals if not (as_it_came and part.extra)]:
        if parts_of(said)[-1:] != tuple(beside):
            transfer.change(_("Changed: the refusals of a message are one text, which follows its content."))
        said = tuple(part for part in parts_of(said) if part not in beside)
        turn["refusal"] = "\n\n".join(filter(None, (turn.get("refusal"), *(part.text for part in beside))))
        for part in beside:
            transfer.leave_keys(without(part.extra, "type"), _("a refusal"))
    content = write_content(said, message, "assistant", transfer)
    if beside or not as_it_came:
        content = _simplest(content)
    if turn["content"] and content:
        content = [*_as_parts(turn["content"]), *_as_parts(content)]
    turn["content"] = content or turn["content"] or ""
    turn.update(transfer.extra_of(message, _("a message")))


def _simplest(content: str | list[Any]) -> str | list[Any]:
    """Many compatible servers take only a string from the assistant."""
    match content:
        case [{"type": "text", "text": str(text), **rest}] if not rest:
            return text
    return content


def _as_parts(content: str | list[Any]) -> list[Any]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _without_its_call(result: Result, transfer: Transfer) -> Json:
    """Responses may hold the call in stored state. Here a tool message cannot stand alone."""
    transfer.leave(_("the call %(id)s; its result is carried as a user message", id=result.call_id))
    transfer.extra_of(result, result.call_id)
    text = "\n\n".join(
        part["text"] for part in _as_parts(write_content(result.output, result, "tool", transfer))
    )
    return {"role": "user", "content": f"Result of the tool call {result.call_id}:\n{text}"}


def _with_content(messages: list[Json]) -> list[Json]:
    for message in messages:
        # Null content is allowed only beside calls.
        if message.get("role") == "assistant" and not message.get("content"):
            message["content"] = None if "tool_calls" in message or "function_call" in message else ""
    return messages
