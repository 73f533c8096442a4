"""A request or a reply in both formats, as rows of corresponding sections."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from playground.core.doctor import twin_words
from playground.core.doctor.alignment import (
    Line,
    Section,
    Segment,
    Stretch,
    Subject,
    aligned,
    compared,
    segments_of,
)
from playground.core.doctor.convert import translate
from playground.core.doctor.reply_bodies import reply_bodies
from playground.core.doctor.rules.settings import COUNTERPARTS
from playground.core.doctor.shapes import CALL_TYPES, RESULT_TYPES, declared_tools, inside, kind_of, name_of
from playground.core.jsontext import Json, as_list, as_object, as_string, without
from playground.core.phrases import InputError, Phrase, _
from playground.core.wire.conversation import (
    Endpoint,
    Origin,
    Written,
    full_name,
    omission,
    other_endpoint,
    text_of,
)
from playground.core.wire.namespaces import every_tool, flat_names
from playground.core.wire.reply import Reply
from playground.core.wire.requests import read_request

__all__ = ["Line", "Row", "Twin", "twin_reply", "twin_request"]

# Keys that are not listed follow these, in the order of the alphabet.
_READING_ORDER = (
    *("model", "instructions", "messages", "input", "tools", "functions", "tool_choice"),
    *("parallel_tool_calls", "response_format", "text", "verbosity", "reasoning", "reasoning_effort"),
    *("max_completion_tokens", "max_tokens", "max_output_tokens"),
)
_FILE_TYPES = ('"type": "input_image"', '"type": "input_file"')
_LAST = ("store", "conversation", "previous_response_id")
_CHAT_NAMES = {".".join(map(str, flat)): str(chat[0]) for chat, flat in reversed(COUNTERPARTS)} | {
    "max_tokens": "max_completion_tokens"
}


@dataclass(frozen=True)
class Row:
    topic: Phrase
    chat: list[Line]
    responses: list[Line]
    reason: Phrase | None
    call_ids: tuple[str, ...]


@dataclass(frozen=True)
class Twin:
    rows: Sequence[Row]
    remarks: list[Phrase]


def twin_request(body: Json, sent: Endpoint, translation: Written | None = None) -> Twin:
    """Each side's lines, joined, are its body. A body too faulty to read has an empty other side."""
    sides = {sent: segments_of(_Labeller().request(body))}
    try:
        written = translation or translate(body, sent)
        sides[other_endpoint(sent)] = segments_of(
            _Labeller(full_names=_full_names(body, sent)).request(written.body)
        )
    except InputError as error:
        return Twin(_Rows(sides, {}), [_("The request cannot be translated. %(cause)s", cause=error.message)])
    reasons: dict[str, Phrase] = {}
    for tool, namespace in declared_tools({"tools": body.get("tools")}, sent):
        name = full_name(namespace, name_of(tool))
        if tool.get("defer_loading") and sent == "responses":
            reasons[name] = twin_words.DEFERRED
        elif kind_of(tool) == "function" and inside(tool, "function")[0].get("strict") is None:
            reasons[name] = twin_words.STRICT_DEFAULT
    return Twin(_Rows(sides, reasons), written.remarks)


def _full_names(body: Json, sent: Endpoint) -> dict[str, str]:
    if sent == "chat" or not any(namespace for _tool, namespace in declared_tools(body, sent)):
        return {}
    return {flat: name for name, flat in flat_names(every_tool(read_request(body, Origin(sent)))).items()}


def twin_reply(reply: Reply, sent: Endpoint) -> Twin:
    """The sections that both formats have. Even the sent side is rebuilt, since a stream has no one body."""
    bodies, left_out = reply_bodies(reply, sent)
    chat, responses = bodies["chat"], bodies["responses"]
    choice = chat["choices"][0]
    chat = chat | {
        "choices": [
            {
                "message": _Labeller(answer=True).entry(choice["message"]),
                "finish_reason": Section(Subject("ending"), choice["finish_reason"]),
            }
        ]
    }
    responses = responses | {"output": list(map(_Labeller(answer=True).entry, responses["output"]))}
    kinds = {"status": "ending", "incomplete_details": "ending", "error": "ending", "usage": "usage"}

    def segments(body: Json) -> list[Segment]:
        return segments_of(
            {
                key: Section(Subject(kinds[key]), value) if key in kinds else value
                for key, value in body.items()
            }
        )

    return Twin(
        _Rows({"chat": segments(chat), "responses": segments(responses)}, {}),
        list(map(omission, left_out)),
    )


class _Rows(Sequence[Row]):
    """Each is worked out when it is first read, since a page shows only the ends of a long request."""

    def __init__(self, sides: dict[Endpoint, list[Segment]], tool_reasons: Mapping[str, Phrase]) -> None:
        self._aligned = list(aligned(sides.get("chat", []), sides.get("responses", [])))
        self._has_both, self._tool_reasons = len(sides) == 2, tool_reasons
        self._made: dict[int, Row] = {}

    def __len__(self) -> int:
        return len(self._aligned)

    def __getitem__(self, index: Any) -> Any:
        place = range(len(self))[index]
        if isinstance(place, range):
            return [self[each] for each in place]
        if place not in self._made:
            self._made[place] = self._row(*self._aligned[place])
        return self._made[place]

    def _row(self, subject: Subject, *stretches: Stretch) -> Row:
        chat, responses = compared(*stretches)
        differing = [line.text.strip() for line in (*chat, *responses) if line.differs]
        reason = twin_words.reason_for(subject)
        if subject.name in twin_words.SEARCH_PARTS and subject.kind in ("tool", "item") and not chat:
            reason = twin_words.SEARCH
        elif subject.kind in ("message", "tool", "call", "result") and not (chat and responses):
            reason = None
        elif subject.kind == "tool" and subject.name in self._tool_reasons:
            reason = self._tool_reasons[subject.name]
        elif subject.kind in ("message", "result") and any(
            text.startswith(_FILE_TYPES) for text in differing
        ):
            reason = twin_words.FILES if subject.kind == "message" else twin_words.TOOL_FILES
        elif subject.kind == "message" and any(
            text.startswith(('"messages"', '"input"')) for text in differing
        ):
            reason = twin_words.CONVERSATION
        reason = (reason or twin_words.ONE_SIDE) if differing and self._has_both else None
        call_ids = (subject.name,) if subject.kind in ("call", "result") else ()
        return Row(twin_words.topic_of(subject), chat, responses, reason, call_ids)


def _rank(key: str) -> tuple[int, str]:
    if key in _READING_ORDER:
        return _READING_ORDER.index(key), key
    return len(_READING_ORDER) + (_LAST.index(key) + 1 if key in _LAST else 0), key


class _Labeller:
    """Wraps the sections of one document, of either format, in their subjects."""

    def __init__(self, answer: bool = False, full_names: Mapping[str, str] | None = None) -> None:
        # By the name that Chat Completions has for each.
        self._full_names = full_names or {}
        self._answer = answer
        self._seen: Counter[tuple[str, str, str]] = Counter()

    def _subject(self, kind: str, name: Any = "", text: str = "") -> Subject:
        key = kind, as_string(name), text
        self._seen[key] += 1
        return Subject(*key, self._seen[key])

    def request(self, body: Json) -> Json:
        return {key: self._field(key, body[key]) for key in sorted(body, key=_rank)}

    def _field(self, key: str, value: Any) -> Any:
        if key == "instructions" and value:
            return Section(self._subject("instructions"), value)
        if key == "input" and isinstance(value, str):
            return Section(self._subject("message", "user", value), value)
        if key in ("messages", "input") and as_list(value):
            return list(map(self.entry, value))
        if key in ("tools", "functions") and as_list(value):
            return list(map(self._tool, value))
        if key in ("text", "reasoning") and as_object(value):
            inner_keys = sorted(
                value, key=lambda inner: _rank(_CHAT_NAMES.get(f"{key}.{inner}", f"{key}.{inner}"))
            )
            return {inner: self._field(f"{key}.{inner}", value[inner]) for inner in inner_keys}
        return Section(Subject("setting", _CHAT_NAMES.get(key, key)), value)

    def _tool(self, tool: Any, namespace: str = "") -> Any:
        """A namespace has a row for its heading and one for each tool, beside that tool's flat twin."""
        kind, name = kind_of(as_object(tool)), name_of(tool)
        if kind == "namespace" and not namespace and (members := as_list(tool.get("tools"))):
            heading = self._subject("namespace", name)
            fields = {key: Section(heading, inner) for key, inner in without(tool, "tools").items()}
            return fields | {"tools": [self._tool(member, name) for member in members]}
        name = self._full_names.get(name, name) if kind in as_object(tool) else full_name(namespace, name)
        return Section(self._subject("tool", name or kind), tool)

    def entry(self, value: Any) -> Any:
        entry = as_object(value)
        kind, role = entry.get("type"), entry.get("role")
        if kind in CALL_TYPES:
            return Section(self._subject("call", entry.get("call_id")), value)
        if kind in RESULT_TYPES or role == "tool":
            return Section(self._subject("result", entry.get("call_id") or entry.get("tool_call_id")), value)
        if kind not in (None, "message") or role is None:
            return Section(self._subject("reasoning" if kind == "reasoning" else "item", kind), value)
        if not (calls := as_list(entry.get("tool_calls"))):
            return Section(self._message(entry), value)
        fields = {key: inner for key, inner in entry.items() if key != "tool_calls"}
        if entry.get("content") or entry.get("refusal"):
            subject = self._message(entry)
            fields = {key: Section(subject, inner) for key, inner in fields.items()}
        return fields | {
            "tool_calls": [Section(self._subject("call", as_object(call).get("id")), call) for call in calls]
        }

    def _message(self, entry: Json) -> Subject:
        if self._answer:
            return self._subject("answer")
        if entry.get("role") == "system" and not self._seen:
            return self._subject("instructions")
        return self._subject(
            "message", entry.get("role"), text_of(entry.get("content")) or as_string(entry.get("refusal"))
        )
