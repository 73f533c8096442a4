"""Write a plan as a Chat Completions reply, whole or streamed."""

import time
from collections.abc import Iterator
from uuid import uuid4

from playground.core.jsontext import Json, as_object, without
from playground.core.simulator.pacing import Frame, event
from playground.core.simulator.reply import PlannedCall, SimulatedReply, tokens, usage_of
from playground.core.wire.conversation import Request


class ChatReply:
    def __init__(self, plan: SimulatedReply, request: Request, dialect: str = "") -> None:
        self._plan, self._request, self._dialect = plan, request, dialect
        self._head = {"id": f"chatcmpl-{uuid4().hex}", "created": int(time.time()), "model": request.model}
        self._text_key = "refusal" if plan.refused else "content"

    def whole(self) -> Json:
        plan = self._plan
        message: Json = {"role": "assistant", "content": None, "refusal": None, "annotations": []}
        if plan.text or not plan.calls:
            message[self._text_key] = plan.text
        if plan.calls:
            message["tool_calls"] = [self._call(call, call.arguments) for call in plan.calls]
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": self._ending()}
        return {**self._head, "object": "chat.completion", "choices": [choice], "usage": self._usage()}

    def frames(self) -> Iterator[Frame]:
        plan = self._plan
        opening = {self._text_key: ""} if plan.text or not plan.calls else {}
        yield self._delta({"role": "assistant", "content": None, "refusal": None} | opening)
        for piece in tokens(plan.text):
            yield self._delta({self._text_key: piece}, is_delta=True)
        for index, call in enumerate(plan.calls):
            place = {"no-index": {}, "all-index-zero": {"index": 0}}.get(self._dialect, {"index": index})
            yield self._delta({"tool_calls": [place | self._call(call, "")]})
            for piece in tokens(call.arguments):
                growth = {call.kind: {_arguments_key(call): piece}}
                yield self._delta({"tool_calls": [{**place, **growth}]}, is_delta=True)
        yield self._delta({}, ending=self._ending())
        if as_object(self._request.extra.get("stream_options")).get("include_usage"):
            yield event(self._chunk([]) | {"usage": self._usage()})
        yield Frame(b"data: [DONE]\n\n")

    def _chunk(self, choices: list[Json]) -> Json:
        return {**self._head, "object": "chat.completion.chunk", "choices": choices}

    def _delta(self, delta: Json, *, ending: str | None = None, is_delta: bool = False) -> Frame:
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": ending}
        return event(self._chunk([choice]), is_delta=is_delta)

    def _call(self, call: PlannedCall, arguments: str) -> Json:
        inner = {"name": call.name, _arguments_key(call): arguments}
        written: Json = {"id": call.call_id, "type": call.kind, call.kind: inner}
        return without(written, "id") if self._dialect == "no-ids" else written

    def _ending(self) -> str:
        if self._plan.cut_off:
            return "length"
        return "tool_calls" if self._plan.calls else "stop"

    def _usage(self) -> Json:
        usage = usage_of(self._plan, self._request)
        return {
            "prompt_tokens": usage.input,
            "completion_tokens": usage.output,
            "total_tokens": usage.input + usage.output,
            "prompt_tokens_details": {"cached_tokens": usage.cached, "cache_write_tokens": 0},
            "completion_tokens_details": {"reasoning_tokens": usage.reasoning},
        }


def _arguments_key(call: PlannedCall) -> str:
    return "input" if call.kind == "custom" else "arguments"
