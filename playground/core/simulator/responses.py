"""Write a plan as a Responses reply, whole or streamed."""

import time
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from hashlib import sha512
from uuid import uuid4

from playground.core.jsontext import Json, as_list, as_object, present, without
from playground.core.simulator.pacing import Frame, event
from playground.core.simulator.reply import PlannedCall, PlannedSearch, SimulatedReply, tokens, usage_of
from playground.core.wire.conversation import Origin, Request, Transfer
from playground.core.wire.responses.write import CALL_TYPES, write_choice, write_output, write_tools

Event = tuple[str, Json]


class ResponsesReply:
    def __init__(self, plan: SimulatedReply, request: Request, dialect: str = "") -> None:
        self.id = _new_id("resp")
        self._plan, self._request, self._dialect = plan, request, dialect
        self._opening = _opening(self.id, request)
        self.output = [_reasoning(plan.reasoning)] if plan.reasoning else []
        if plan.text:
            self.output.append(_message(plan))
        if plan.search:
            self.output += _search(plan.search)
        self.output += map(_call, plan.calls)
        if plan.cut_off and self.output and "status" in self.output[-1]:
            self.output[-1]["status"] = "incomplete"

    def whole(self) -> Json:
        usage, cut_off = usage_of(self._plan, self._request), self._plan.cut_off
        return self._opening | {
            "status": "incomplete" if cut_off else "completed",
            "completed_at": None if cut_off else self._opening["created_at"],
            "incomplete_details": {"reason": "max_output_tokens"} if cut_off else None,
            "output": list(map(self._shown, self.output)),
            "usage": {
                "input_tokens": usage.input,
                "input_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": 0},
                "output_tokens": usage.output,
                "output_tokens_details": {"reasoning_tokens": usage.reasoning},
                "total_tokens": usage.input + usage.output,
            },
        }

    def frames(self) -> Iterator[Frame]:
        for number, (name, fields) in enumerate(self._events()):
            data = {"type": f"response.{name}", "sequence_number": number, **fields}
            yield event(data, name=data["type"], is_delta="delta" in fields)

    def _shown(self, item: Json) -> Json:
        return without(item, "id", "call_id") if self._dialect == "no-ids" and "name" in item else item

    def _events(self) -> Iterator[Event]:
        yield "created", {"response": self._opening}
        yield "in_progress", {"response": self._opening}
        for index, item in enumerate(map(self._shown, self.output)):
            dialects: Json = {"no-index": {}, "all-index-zero": {"output_index": 0}}
            place = dialects.get(self._dialect, {"output_index": index})
            owner = {"item_id": item["id"]} if "id" in item else {}
            yield "output_item.added", {**place, "item": _unfinished(item)}
            for name, fields in _growth(item):
                yield name, {**owner, **place, **fields}
            yield "output_item.done", {**place, "item": item}
        response = self.whole()
        yield response["status"], {"response": response}


def _new_id(prefix: str) -> str:
    return f"{prefix}_{uuid4().hex}"


def _opening(response_id: str, request: Request) -> Json:
    transfer, extra = Transfer(Origin("responses")), request.extra
    output = write_output(request.output) if request.output else {"type": "text"}
    return {
        "id": response_id,
        "object": "response",
        "created_at": int(time.time()),
        "status": "in_progress",
        "error": None,
        "incomplete_details": None,
        "instructions": request.instructions,
        "max_output_tokens": request.max_tokens,
        "model": request.model,
        "output": [],
        "parallel_tool_calls": request.parallel is not False,
        "previous_response_id": request.previous_response_id,
        "reasoning": {"effort": request.effort, "summary": as_object(extra.get("reasoning")).get("summary")},
        "store": request.store is not False,
        "temperature": 1.0 if request.temperature is None else request.temperature,
        "text": {"format": output, "verbosity": request.verbosity or "medium"},
        "tool_choice": write_choice(request.tool_choice, transfer) or "auto",
        "tools": write_tools(request.tools, transfer),
        "top_p": extra.get("top_p", 1.0),
        "usage": None,
        "metadata": as_object(extra.get("metadata")),
    }


def _reasoning(summary: str) -> Json:
    return {
        "id": _new_id("rs"),
        "type": "reasoning",
        "summary": [{"type": "summary_text", "text": summary}],
        "encrypted_content": urlsafe_b64encode(sha512(summary.encode()).digest()).decode(),
    }


def _message(plan: SimulatedReply) -> Json:
    part: Json = {"type": "output_text", "text": plan.text, "annotations": [], "logprobs": []}
    if plan.refused:
        part = {"type": "refusal", "refusal": plan.text}
    return {
        "id": _new_id("msg"),
        "type": "message",
        "status": "completed",
        "role": "assistant",
        "content": [part],
    }


def _call(call: PlannedCall) -> Json:
    prefix, key = ("ctc", "input") if call.kind == "custom" else ("fc", "arguments")
    return {
        "id": _new_id(prefix),
        "type": CALL_TYPES[call.kind],
        "status": "completed",
        "call_id": call.call_id,
        "name": call.name,
        **present(namespace=call.namespace or None),
        key: call.arguments,
    }


def _search(search: PlannedSearch) -> list[Json]:
    execution = "client" if search.by_client else "server"
    shared = {"status": "completed", "call_id": search.call_id, "execution": execution}
    call = {"id": _new_id("tsc"), "type": "tool_search_call", **shared, "arguments": search.arguments}
    if search.by_client:
        return [call]
    found = write_tools(search.found, Transfer(Origin("responses")))
    return [call, {"id": _new_id("tso"), "type": "tool_search_output", **shared, "tools": found}]


def _unfinished(item: Json) -> Json:
    start: Json = {"status": "in_progress", "summary": [], "content": [], "arguments": "", "input": ""}
    if item["type"] == "tool_search_call":
        start["arguments"] = {}
    return {key: start.get(key, value) for key, value in without(item, "encrypted_content").items()}


def _growth(item: Json) -> Iterator[Event]:
    if item["type"] == "function_call":
        yield from _text_events("function_call_arguments", "arguments", item, {})
    if "input" in item:
        yield from _text_events("custom_tool_call_input", "input", item, {})
    for part in as_list(item.get("summary")):
        yield from _part_events(
            "reasoning_summary_part", "reasoning_summary_text", part, {"summary_index": 0}
        )
    for part in as_list(item.get("content")):
        yield from _part_events("content_part", part["type"], part, {"content_index": 0})


def _part_events(part_name: str, text_name: str, part: Json, place: Json) -> Iterator[Event]:
    key = "refusal" if "refusal" in part else "text"
    yield f"{part_name}.added", {**place, "part": part | {key: ""}}
    yield from _text_events(text_name, key, part, place | ({"logprobs": []} if "logprobs" in part else {}))
    yield f"{part_name}.done", {**place, "part": part}


def _text_events(name: str, key: str, holder: Json, place: Json) -> Iterator[Event]:
    for piece in tokens(holder[key]):
        yield f"{name}.delta", {**place, "delta": piece}
    yield f"{name}.done", {**place, key: holder[key]}
