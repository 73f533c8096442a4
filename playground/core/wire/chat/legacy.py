"""The deprecated functions and function_call, rewritten as tools and tool_choice."""

from typing import Any

from playground.core.jsontext import Json, as_list, as_object, without


def modernised(body: Json) -> Json:
    result = without(body, "functions", "function_call")
    if functions := as_list(body.get("functions")):
        tools = [{"type": "function", "function": function} for function in functions]
        result["tools"] = [*as_list(body.get("tools")), *tools]
        # The old form makes one call at a time.
        result.setdefault("parallel_tool_calls", False)
    if choice := body.get("function_call"):
        result.setdefault(
            "tool_choice", choice if isinstance(choice, str) else {"type": "function", "function": choice}
        )
    if isinstance(body.get("messages"), list):
        result["messages"] = _with_call_ids(body["messages"])
    return result


def _with_call_ids(messages: list[Any]) -> list[Any]:
    rewritten = []
    call_id = None
    for index, message in enumerate(messages):
        if function := as_object(message).get("function_call"):
            call_id = f"call_legacy_{index}"
            calls = [
                *as_list(message.get("tool_calls")),
                {"id": call_id, "type": "function", "function": function},
            ]
            message = without(message, "function_call") | {"tool_calls": calls}
        elif as_object(message).get("role") == "function" and call_id:
            message = {"role": "tool", "tool_call_id": call_id, "content": message.get("content") or ""}
            call_id = None
        rewritten.append(message)
    return rewritten
