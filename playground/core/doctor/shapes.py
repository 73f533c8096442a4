"""The nested shapes of Chat Completions and the flat ones of Responses, for parts that may be faulty."""

from collections.abc import Iterator
from typing import Any

from playground.core.doctor.edits import Path
from playground.core.jsontext import Json, as_list, as_object, as_string, present, without
from playground.core.wire.conversation import Endpoint

HISTORY_KEYS: dict[Endpoint, str] = {"chat": "messages", "responses": "input"}
KINDS = ("function", "custom")
CALL_TYPES = ("function_call", "custom_tool_call")
RESULT_TYPES = ("function_call_output", "custom_tool_call_output")


def history_of(body: Json, endpoint: Endpoint) -> tuple[str, list[Any]]:
    """The key that holds the conversation, even the wrong one, and its entries."""
    key = next((key for key in (HISTORY_KEYS[endpoint], "messages", "input") if key in body), "")
    return key, as_list(body.get(key))


def kind_of(part: Json) -> str:
    """The type of a tool, a choice or a call, or the one it lacks but clearly means."""
    if "type" in part:
        return as_string(part["type"])
    return next((kind for kind in KINDS if kind in part), "function" if "name" in part else "")


def inside(part: Json, wrapper: str, path: Path = ()) -> tuple[Json, Path]:
    """The object that holds the part's own fields, nested or flat, and where it is."""
    return (part[wrapper], (*path, wrapper)) if isinstance(part.get(wrapper), dict) else (part, path)


def name_of(part: Any) -> str:
    part = as_object(part)
    return as_string(inside(part, kind_of(part))[0].get("name")) or as_string(part.get("name"))


def is_result(entry: Any) -> bool:
    entry = as_object(entry)
    untyped = not entry.keys() & {"type", "role"} and "output" in entry
    return entry.get("role") == "tool" or entry.get("type") in RESULT_TYPES or untyped


def result_for(call_id: str, output: Any, history_key: str, custom: bool) -> Json:
    if history_key == "messages":
        return {"role": "tool", "tool_call_id": call_id, "content": output}
    return {"type": RESULT_TYPES[custom], "call_id": call_id, "output": output}


def stands_alone(entry: Json) -> bool:
    """A result that names its tool and no call, which Responses allows."""
    linked = any(entry.get(key) is not None for key in ("call_id", "tool_call_id", "id"))
    return entry.get("type") == "function_call_output" and bool(as_string(entry.get("name"))) and not linked


def reshaped(part: Json, kind: str, endpoint: Endpoint, wrapper: str = "") -> Json:
    wrapper = wrapper or kind
    fields = without(part, "type", wrapper) | without(as_object(part.get(wrapper)), "type")
    return {"type": kind, wrapper: fields} if endpoint == "chat" else {"type": kind, **fields}


def history_for(entries: list[Any], endpoint: Endpoint) -> list[Any]:
    """The entries, with the other format's calls and results rewritten in this one."""
    rewritten: list[Any] = []
    for entry in entries:
        if not isinstance(entry, dict):
            rewritten.append(entry)
        elif endpoint == "chat":
            _add_for_chat(entry, rewritten)
        else:
            rewritten += _for_responses(entry)
    return rewritten


def _add_for_chat(entry: Json, messages: list[Any]) -> None:
    if entry.get("type") in RESULT_TYPES:
        result = present(role="tool", tool_call_id=entry.get("call_id"), content=entry.get("output"))
        messages.append(result)
    elif entry.get("type") in CALL_TYPES:
        kind = "custom" if entry["type"] == "custom_tool_call" else "function"
        fields = {key: entry[key] for key in ("name", "arguments", "input") if key in entry}
        call = {"id": entry.get("call_id", entry.get("id")), "type": kind, kind: fields}
        continues = messages and as_object(messages[-1]).get("role") == "assistant"
        turn = messages.pop() if continues else {"role": "assistant", "content": None}
        messages.append(turn | {"tool_calls": [*as_list(turn.get("tool_calls")), call]})
    else:
        messages.append(entry)


def _for_responses(entry: Json) -> list[Any]:
    if entry.get("role") == "tool":
        call_id = entry.get("tool_call_id", entry.get("call_id"))
        output = entry.get("content", entry.get("output"))
        return [present(type="function_call_output", call_id=call_id, output=output)]
    if "tool_calls" not in entry:
        return [entry]
    items = [without(entry, "tool_calls")] if entry.get("content") else []
    for call in map(as_object, as_list(entry["tool_calls"])):
        kind = kind_of(call)
        item_type = "custom_tool_call" if kind == "custom" else "function_call"
        fields = without(inside(call, kind)[0], "type", "id")
        items.append({"type": item_type, "call_id": call.get("id"), **fields})
    return items


def declared_tools(body: Json, endpoint: Endpoint) -> Iterator[tuple[Json, str]]:
    """Every tool the model can see, wherever it is declared, with its namespace."""
    holders = [body, *map(as_object, history_of(body, endpoint)[1])]
    for tool in (as_object(tool) for holder in holders for tool in as_list(holder.get("tools"))):
        yield tool, ""
        if tool.get("type") == "namespace":
            yield from ((as_object(inner), name_of(tool)) for inner in as_list(tool.get("tools")))
