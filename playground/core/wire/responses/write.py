"""Write a Responses request."""

from collections.abc import Iterable
from itertools import pairwise

from playground.core.jsontext import Json, present, without
from playground.core.phrases import _
from playground.core.wire.content import RefusalPart, parts_of
from playground.core.wire.content_json import write_content
from playground.core.wire.conversation import (
    Call,
    Item,
    Message,
    Opaque,
    OutputFormat,
    Request,
    Result,
    ToolChoice,
    ToolDefinition,
    Transfer,
)
from playground.core.wire.fields import with_extra, write_definition
from playground.core.wire.hosted_tools import FORCEABLE
from playground.core.wire.namespaces import with_namespaces

JOINED = _("Changed: the parts of an assistant message are joined, with a blank line between them.")
CALL_TYPES = {"function": "function_call", "custom": "custom_tool_call"}


def write_request(request: Request, transfer: Transfer) -> Json:
    if request.origin is None:
        request = with_namespaces(request)
    text = present(format=request.output and write_output(request.output), verbosity=request.verbosity)
    body = present(
        model=request.model,
        instructions=request.instructions or None,
        previous_response_id=request.previous_response_id,
        input=write_items(request.items, transfer),
        tools=write_tools(request.tools, transfer) or None,
        tool_choice=write_choice(request.tool_choice, transfer),
        parallel_tool_calls=request.parallel,
        text=text or None,
        max_output_tokens=request.max_tokens,
        reasoning=present(effort=request.effort) or None,
        temperature=request.temperature,
        store=request.store,
        stream=request.stream,
    )
    return with_extra(body, request, transfer)


def write_tools(tools: Iterable[ToolDefinition | Opaque], transfer: Transfer) -> list[Json]:
    """A namespace stands where its first tool does."""
    entries: list[Json] = []
    members: dict[str, list[Json]] = {}
    for tool in tools:
        if not (written := write_tool(tool, transfer)):
            continue
        if isinstance(tool, Opaque) or not tool.namespace:
            entries.append(written)
        elif tool.namespace in members:
            members[tool.namespace].append(written)
        else:
            members[tool.namespace] = [written]
            heading = present(type="namespace", name=tool.namespace, description=tool.namespace_description)
            entries.append(heading | {"tools": members[tool.namespace]})
    return entries


def write_tool(tool: ToolDefinition | Opaque, transfer: Transfer) -> Json | None:
    if isinstance(tool, Opaque):
        return tool.extra if transfer.takes(tool, _("the %(type)s tool", type=tool.label)) else None
    deferred = present(defer_loading=tool.deferred or None)
    return {"type": tool.kind, **write_definition(tool), **transfer.extra_of(tool, tool.name), **deferred}


def write_choice(choice: ToolChoice | Opaque | None, transfer: Transfer) -> Json | str | None:
    if choice is None:
        return None
    if isinstance(choice, Opaque):
        return choice.extra if transfer.takes(choice, _("tool_choice %(type)s", type=choice.label)) else None
    listed: list[Json] = [{"type": kind, "name": name} for kind, name in choice.tools]
    listed += choice.hosted
    if choice.mode == "named" and (choice.tools or listed[0]["type"] in FORCEABLE):
        return listed[0]
    if listed:
        return {"type": "allowed_tools", "mode": "required" if choice.forces else "auto", "tools": listed}
    return choice.mode


def write_output(output: OutputFormat) -> Json:
    return {"type": output.type, **output.details}


def write_items(items: Iterable[Item], transfer: Transfer) -> list[Json]:
    entries = []
    for item, following in pairwise([*items, None]):
        entry = write_item(item, transfer) if item else None
        if entry and isinstance(item, Message) and _says_nothing(entry) and not transfer.is_source_of(item):
            # Beside calls, it was only the frame that Chat Completions puts around them.
            if not isinstance(following, Call):
                transfer.leave(_("an empty assistant message"))
        elif entry:
            entries.append(entry)
    return entries


def _says_nothing(message: Json) -> bool:
    return message["role"] == "assistant" and not message["content"]


def write_item(item: Item, transfer: Transfer) -> Json | None:
    match item:
        case Call():
            return {
                "type": CALL_TYPES[item.kind],
                "call_id": item.call_id,
                "name": item.name,
                **present(namespace=item.namespace or None),
                "input" if item.kind == "custom" else "arguments": item.arguments,
                **transfer.extra_of(item, item.call_id),
            }
        case Result():
            return {
                "type": f"{CALL_TYPES[item.kind]}_output",
                "call_id": item.call_id,
                "output": write_content(item.output, item, "tool", transfer),
                **transfer.extra_of(item, item.call_id),
            }
        case Opaque():
            if not transfer.takes(item, _("a %(type)s item", type=item.label)):
                return None
            # The API does not take back all that it put on an item itself.
            return without(item.extra, "status" if item.label == "reasoning" else "created_by")
        case Message():
            return _write_message(item, transfer)


def _write_message(message: Message, transfer: Transfer) -> Json:
    content = write_content(message.content, message, message.role, transfer)
    extra = transfer.extra_of(message, _("a message"))
    if message.role != "assistant":
        return {"role": message.role, "content": content, **extra}
    if isinstance(content, list) and not transfer.is_source_of(message):
        # The API describes an assistant's parts only inside an item that has an id.
        texts = [part.get("text", part.get("refusal")) for part in content]
        if len(texts) > 1:
            transfer.change(JOINED)
        if any(isinstance(part, RefusalPart) for part in parts_of(message.content)):
            transfer.change(
                _("Changed: a refusal is now the assistant's text, as Responses needs an item id for one.")
            )
        for part in content:
            transfer.leave_keys(without(part, "type", "text", "refusal"), _("a text part"))
        content = "\n\n".join(texts)
    # The type is optional at OpenAI, but llama.cpp refuses an assistant message without it.
    return {"type": "message", "role": "assistant", "content": content, **extra}
