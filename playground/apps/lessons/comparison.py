"""The two formats on one page. Only the Chat Completions requests are written here; the rest is converted."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from playground.core.doctor import twin_words
from playground.core.doctor.alignment import Subject
from playground.core.doctor.convert import convert
from playground.core.doctor.reply_bodies import reply_bodies
from playground.core.jsontext import Json, parse, without
from playground.core.phrases import Phrase, _
from playground.core.wire.conversation import Call, Request
from playground.core.wire.reply import Reply, Usage

# What fits a column of the printed page.
_COLUMNS = 47
_BETWEEN_MEMBERS = re.compile(r'(?<=, )(?=["{])|(?<=: )(?=[{\[]+")')

_QUESTION = {"role": "user", "content": "Weather in Oslo?"}
_CALL = Call("call_1", "get_weather", '{"city":"Oslo"}')
_NAMED = {"type": "function", "function": {"name": _CALL.name}}
_SCHEMA = {"type": "object", "properties": {}, "additionalProperties": False}
_PLAIN: Json = {
    "model": "any",
    "messages": [_QUESTION],
    "tools": [
        {
            "type": "function",
            "function": {"name": _CALL.name, "parameters": {"type": "object", "properties": {}}},
        }
    ],
}
_LOOP = [
    _QUESTION,
    {
        "role": "assistant",
        "tool_calls": [
            {
                "id": "call_1",
                "type": "function",
                "function": {"name": _CALL.name, "arguments": _CALL.arguments},
            }
        ],
    },
    {"role": "tool", "tool_call_id": "call_1", "content": "4 °C"},
]
_SETTINGS: list[tuple[Phrase, str, Any]] = [
    (_("Force a function"), "tool_choice", _NAMED),
    (
        _("Allow a subset"),
        "tool_choice",
        {"type": "allowed_tools", "allowed_tools": {"mode": "auto", "tools": [_NAMED]}},
    ),
    (_("JSON mode"), "response_format", {"type": "json_object"}),
    (
        _("Structured output"),
        "response_format",
        {"type": "json_schema", "json_schema": {"name": "answer", "schema": _SCHEMA, "strict": True}},
    ),
    (_("Token cap"), "max_completion_tokens", 500),
    (_("Reasoning effort"), "reasoning_effort", "low"),
]


@dataclass(frozen=True)
class ComparedTopic:
    topic: Phrase
    chat: str
    responses: str
    reason: Phrase | None = None


@cache
def comparison_rows() -> list[ComparedTopic]:
    return [*_conversation_rows(), *_setting_rows(), *_reply_rows(), _stream_row()]


def _converted(changes: Json) -> Json:
    return convert(_PLAIN | changes, "responses", source="chat").body


def _text(value: Any, label: str = "") -> str:
    """A schema is the same in both formats, and would not leave room for the rest."""
    text = label + json.dumps(value, ensure_ascii=False)
    for schema in (_SCHEMA, without(_SCHEMA, "additionalProperties")):
        text = text.replace(json.dumps(schema), "{…}")
    return _wrapped(text)


def _wrapped(text: str) -> str:
    """Lines break between members, and are indented by their depth."""
    lines, depth = [""], 0
    for piece in _BETWEEN_MEMBERS.split(text):
        if lines[-1] and len(lines[-1] + piece.rstrip()) > _COLUMNS:
            lines.append(" " * depth)
        lines[-1] += piece
        depth += sum(map(piece.count, "{[")) - sum(map(piece.count, "}]"))
    return "\n".join(line.rstrip() for line in lines)


def _fields(body: Json, *keys: str) -> str:
    return ",\n".join(_text(body[key], f'"{key}": ') for key in keys if key in body)


def _reason(kind: str) -> Phrase | None:
    return twin_words.reason_for(Subject(kind))


def _conversation_rows() -> list[ComparedTopic]:
    prompt = {"messages": [{"role": "system", "content": "Be brief."}, _QUESTION]}
    plain, loop = _converted({}), _converted({"messages": _LOOP})["input"]
    return [
        ComparedTopic(
            _("Prompt"),
            _fields(prompt, "messages"),
            _fields(_converted(prompt), "instructions", "input"),
            _reason("instructions"),
        ),
        ComparedTopic(
            _("Tool"), _text(_PLAIN["tools"][0]), _text(plain["tools"][0]), twin_words.STRICT_DEFAULT
        ),
        ComparedTopic(_("Call"), _text(_LOOP[1]), _text(loop[1]), _reason("call")),
        ComparedTopic(_("Result"), _text(_LOOP[2]), _text(loop[2]), _reason("result")),
        ComparedTopic(_("Storage"), "", _fields(plain, "store"), _reason("store")),
    ]


def _setting_rows() -> list[ComparedTopic]:
    # JSON mode needs the word in a message.
    base = {"messages": [{"role": "user", "content": "JSON, please."}]}
    rows = []
    for topic, key, value in _SETTINGS:
        body = _converted(base | {key: value})
        changed = without(body, *_converted(base))
        rows.append(ComparedTopic(topic, _fields({key: value}, key), _fields(changed, *changed)))
    return rows


def _reply_rows() -> list[ComparedTopic]:
    def ending(topic: Phrase, reply: Reply, reason: Phrase | None = None) -> ComparedTopic:
        bodies = reply_bodies(reply, "chat")[0]
        chat = _fields(bodies["chat"]["choices"][0], "finish_reason")
        return ComparedTopic(
            topic, chat, _fields(bodies["responses"], "status", "incomplete_details"), reason
        )

    calling = Reply("complete", (_CALL,), ending="tool_calls", usage=Usage(52, 9))
    bodies = reply_bodies(calling, "chat")[0]
    chat_usage, responses_usage = (
        _text({key: count for key, count in bodies[side]["usage"].items() if isinstance(count, int)})
        for side in ("chat", "responses")
    )
    return [
        ending(_("Ends with calls"), calling, _reason("ending")),
        ending(_("Cut short"), Reply("truncated", ending="length")),
        ComparedTopic(_("Usage"), chat_usage, responses_usage),
    ]


def _stream_row() -> ComparedTopic:
    from playground.core.simulator.chat import ChatReply
    from playground.core.simulator.reply import PlannedCall, SimulatedReply
    from playground.core.simulator.responses import ResponsesReply

    plan = SimulatedReply(calls=(PlannedCall(_CALL.name, _CALL.arguments, call_id=_CALL.call_id),))
    chat, responses = (
        [parse(frame.data.decode().partition("data: ")[2]) for frame in reply.frames() if frame.is_delta][1]
        for reply in (ChatReply(plan, Request()), ResponsesReply(plan, Request()))
    )
    return ComparedTopic(
        _("Stream"),
        _fields(chat["choices"][0], "delta"),
        _fields(responses, "type", "output_index", "delta"),
        _("One fragment of a call's arguments, as the Simulator streams it."),
    )
