"""Assemble a Chat Completions reply."""

from typing import Any

from playground.core.jsontext import Json, as_list, as_object, as_string, as_text, merged, well_formed
from playground.core.phrases import Phrase, _
from playground.core.wire.assembler import FILTERED, NO_ENDING, PROVIDER_FAILED, TOKEN_CAP, Assembler
from playground.core.wire.chat.calls import CallAssembler
from playground.core.wire.content import with_refusal
from playground.core.wire.conversation import Item, Message, Opaque, Origin, text_of
from playground.core.wire.reply import Outcome, Part, PartKind, read_error, read_usage

EARLY_ENDS: dict[str, tuple[Outcome, Phrase]] = {
    "length": ("truncated", TOKEN_CAP),
    "max_tokens": ("truncated", TOKEN_CAP),
    "model_length": ("truncated", TOKEN_CAP),
    "content_filter": ("refused", FILTERED),
    "safety": ("refused", FILTERED),
    "sensitive": ("refused", FILTERED),
    "recitation": ("refused", FILTERED),
    "refusal": ("refused", FILTERED),
    "error": ("error", PROVIDER_FAILED),
    "network_error": ("error", PROVIDER_FAILED),
    "malformed_function_call": ("error", PROVIDER_FAILED),
    "insufficient_system_resource": ("error", PROVIDER_FAILED),
    **dict.fromkeys(
        ("abort", "aborted", "cancelled", "canceled", "timeout", "incomplete", "interrupted"),
        ("truncated", _("The provider aborted the reply.")),
    ),
}
_GOOD_ENDS = (
    "",
    "stop",
    "tool_calls",
    "function_call",
    "end_turn",
    "tool_use",
    "stop_sequence",
    "eos",
    "eos_token",
)


class ChatAssembler(Assembler):
    def __init__(self, origin: Origin, parts: list[Part]) -> None:
        super().__init__(origin, parts)
        self._texts: dict[PartKind, Part] = {}
        self._calls = CallAssembler(self)
        self._whole = False
        self._reasoning_key = ""
        self._reasoning_details: list[Json] = []
        self._extra: Json = {}

    def take_body(self, body: Json) -> None:
        self._whole = body.get("object") != "chat.completion.chunk"
        self.take_event(body)

    def take_event(self, event: Json) -> None:
        if not self.response_id or not self.model:
            self.response_id = self.response_id or as_string(event.get("id"))
            self.model = self.model or as_string(event.get("model"))
        if usage := event.get("usage"):
            self.usage = read_usage(usage, "prompt", "completion") or self.usage
        if event.get("error") or event.get("type") == "error" or event.get("object") == "error":
            self.error = self.error or read_error(event.get("error") or event)
        for choice in as_list(event.get("choices")):
            # With n > 1, the loop follows the first choice.
            if not isinstance(choice, dict) or choice.get("index"):
                continue
            if isinstance(delta := choice.get("delta"), dict) and not self._whole:
                self._take_message(delta, whole=False)
            elif "message" in choice and not self.parts:
                self._take_message(as_object(choice["message"]), whole=True)
            if choice.get("error"):
                self.error = self.error or read_error(choice["error"])
            # A bad ending stands, whatever follows it.
            if (ending := choice.get("finish_reason")) and self.ending.lower() not in EARLY_ENDS:
                self.ending = as_text(ending)

    def _take_message(self, message: Json, whole: bool) -> None:
        content = message.get("content")
        if len(message) == 1 and type(content) is str:
            self._add("text", content)
            return
        key = "reasoning_content" if message.get("reasoning_content") else "reasoning"
        if reasoning := as_string(message.get(key)):
            self._reasoning_key = key
            self._add("reasoning", reasoning)
        for detail in map(as_object, as_list(message.get("reasoning_details"))):
            self._take_reasoning_detail(detail, whole)
            if not self._reasoning_key:
                self._add("reasoning", as_string(detail.get("text") or detail.get("summary")))
        self._take_content(content)
        self._add("refusal", as_string(message.get("refusal")))
        self.annotations += filter(None, map(as_object, as_list(message.get("annotations"))))
        for entry in as_list(message.get("tool_calls")):
            if entry := as_object(entry):
                self._calls.take(entry, whole)
        if any(as_object(legacy := message.get("function_call")).values()) and not message.get("tool_calls"):
            self._calls.take({"index": 0, "function": legacy}, whole)
        for key in ("extra_content", "thinking_blocks", "reasoning_opaque"):
            if message.get(key):
                self._extra = merged(self._extra, {key: message[key]})

    def _take_content(self, content: Any) -> None:
        for part in map(as_object, as_list(content)):
            self._add("reasoning", text_of(part.get("thinking")))
            self._add("refusal", as_string(part.get("refusal")))
        self._add("text", text_of(content))

    def _take_reasoning_detail(self, detail: Json, whole: bool) -> None:
        """OpenRouter streams one block in pieces, its signature last, and wants the block back whole."""
        last = self._reasoning_details[-1] if self._reasoning_details else {}
        same = all(last.get(key) == detail.get(key) for key in ("type", "index"))
        if whole or not last or not same or "data" in detail:
            self._reasoning_details.append(detail)
            return
        for key, value in detail.items():
            if key in ("text", "summary"):
                last[key] = as_string(last.get(key)) + as_string(value)
            elif value:
                last[key] = value

    def _add(self, kind: PartKind, piece: str) -> None:
        if piece:
            if kind not in self._texts:
                self._texts[kind] = self.open_part(kind)
            self._texts[kind].add(piece)

    def items(self) -> list[Item]:
        text, refusal, reasoning = (
            self._texts[kind].text if kind in self._texts else "" for kind in ("text", "refusal", "reasoning")
        )
        items: list[Item] = []
        returned: Json = {self._reasoning_key: reasoning} if self._reasoning_key else {}
        if self._reasoning_details:
            returned["reasoning_details"] = self._reasoning_details
        if returned or reasoning or self._extra:
            items.append(Opaque("reasoning", reasoning, extra=returned | self._extra, origin=self.origin))
        if text or refusal:
            items.append(Message("assistant", with_refusal(text, refusal), origin=self.origin))
        return [*items, *self._calls.calls()]

    def early_end(self) -> tuple[Outcome, Phrase] | None:
        if self._whole and not self.ending and not self.parts:
            return "error", _("The reply has no message.")
        if not self.ending and not self._whole:
            return "truncated", NO_ENDING
        if self.ending.lower() not in (*_GOOD_ENDS, *EARLY_ENDS):
            self.note(
                _(
                    "The finish_reason %(ending)s is not a known one. It is read as finished.",
                    ending=well_formed(self.ending[:50]),
                )
            )
        return EARLY_ENDS.get(self.ending.lower())
