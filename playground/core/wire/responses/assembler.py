"""Assemble a Responses reply.

An item may be told three times: in deltas, in `output_item.done` and in the final response. Any of
them may be missing, and a later one corrects an earlier one, except that `.done` is what is sent back.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from playground.core.jsontext import Json, as_list, as_object, as_string, as_text, well_formed, without
from playground.core.phrases import Phrase, _
from playground.core.wire.assembler import (
    FILTERED,
    MOST_PARTS,
    NO_ENDING,
    PROVIDER_FAILED,
    TOKEN_CAP,
    Assembler,
    TooManyParts,
)
from playground.core.wire.awaited import awaiting
from playground.core.wire.content import with_refusal
from playground.core.wire.content_json import read_content
from playground.core.wire.conversation import Call, Item, Message, Opaque, Origin, full_name, text_of
from playground.core.wire.item_types import asked_in
from playground.core.wire.reply import Outcome, Part, PartKind, read_error, read_usage

# Event name without .delta or .done: the item it belongs to, the part it grows, and .done's key.
_TEXT_EVENTS: dict[str, tuple[str, PartKind, str]] = {
    "response.output_text": ("message", "text", "text"),
    "response.refusal": ("message", "refusal", "refusal"),
    "response.reasoning_summary_text": ("reasoning", "reasoning", "text"),
    "response.reasoning_text": ("reasoning", "reasoning", "text"),
    "response.reasoning": ("reasoning", "reasoning", "text"),
    "response.function_call_arguments": ("function_call", "call", "arguments"),
    "response.custom_tool_call_input": ("custom_tool_call", "call", "input"),
    "response.code_interpreter_call_code": ("code_interpreter_call", "item", "code"),
    "response.mcp_call_arguments": ("mcp_call", "item", "arguments"),
}
_DELTAS = {f"{name}.delta": meaning for name, meaning in _TEXT_EVENTS.items()}
_DONES = {f"{name}.done": meaning for name, meaning in _TEXT_EVENTS.items()}
_ENDINGS = {f"response.{status}": status for status in ("completed", "incomplete", "failed", "cancelled")}
_ARGUMENT_KEYS = {"function_call": "arguments", "custom_tool_call": "input"}


@dataclass(eq=False)
class _Slot:
    type: str
    index: int | None
    ids: set[str] = field(default_factory=set)
    raw: Json = field(default_factory=dict)
    parts: dict[PartKind, Part] = field(default_factory=dict)
    # The content and summary parts that deltas have been seen for.
    sections: set[tuple[Any, ...]] = field(default_factory=set)
    done: bool = False


class ResponsesAssembler(Assembler):
    def __init__(self, origin: Origin, parts: list[Part]) -> None:
        super().__init__(origin, parts)
        self._slots: list[_Slot] = []
        self._by_id: dict[str, _Slot] = {}
        self._by_index: dict[int, _Slot] = {}
        self._reason = ""

    def take_body(self, body: Json) -> None:
        if "response" in body:
            self.take_event(body)
        else:
            self._take_ending(body, "completed")

    def take_event(self, event: Json) -> None:
        name = as_string(event.get("type"))
        if meaning := _DELTAS.get(name):
            self._add(meaning[0], meaning[1], event, event.get("delta"), only_if_new=False)
        elif meaning := _DONES.get(name):
            self._add(meaning[0], meaning[1], event, event.get(meaning[2]), only_if_new=True)
        elif name in ("response.output_item.added", "response.output_item.done"):
            self._take_item_event(as_object(event.get("item")), _index_of(event), name.endswith("done"))
        elif name in _ENDINGS or name == "response.done":
            self._take_ending(as_object(event.get("response")), _ENDINGS.get(name, "completed"))
        elif name in ("error", "response.error") or (not name and event.get("error")):
            self.error = self.error or read_error(event.get("error") or event)
        elif name == "response.created":
            self._take_heading(as_object(event.get("response")))

    def _add(self, item_type: str, kind: PartKind, event: Json, piece: Any, only_if_new: bool) -> None:
        item_id, index = as_string(event.get("item_id")), _index_of(event)
        slot = self._find(item_type, item_id, index) or self._open(item_type, index, item_id)
        if not piece:
            return
        part = slot.parts.get(kind) or self._part(slot, kind)
        if kind in ("call", "item"):
            if only_if_new:
                if kind == "call" and not part.pieces:
                    self.note(_("Arguments came whole, with no deltas."))
                part.settle(as_text(piece))
            else:
                part.add(as_text(piece))
            return
        section = (kind, str(event.get("content_index")), str(event.get("summary_index")))
        if section not in slot.sections:
            slot.sections.add(section)
            if kind == "reasoning" and part.pieces:
                part.add("\n\n")
        elif only_if_new:
            return
        part.add(as_text(piece))

    def _find(self, item_type: str, item_id: str, index: int | None) -> _Slot | None:
        """Servers leave out the index, repeat it, repeat ids, or change ids between events."""
        indexed = None if index is None else self._by_index.get(index)
        if indexed and item_id in indexed.ids and indexed.type == item_type:
            return indexed
        named = self._by_id.get(item_id)
        if named and named.type == item_type:
            return named
        if indexed and indexed.type == item_type and not indexed.done:
            return indexed
        last = self._slots[-1] if self._slots else None
        unplaced = last and (index is None or last.index is None)
        return last if last and unplaced and last.type == item_type and not last.done else None

    def _open(self, item_type: str, index: int | None, item_id: str = "") -> _Slot:
        if len(self._slots) >= MOST_PARTS:
            raise TooManyParts
        slot = _Slot(item_type, index)
        self._slots.append(slot)
        if index is not None:
            self._by_index[index] = slot
        self._name(slot, item_id)
        return slot

    def _name(self, slot: _Slot, *ids: Any) -> None:
        for name in filter(None, map(as_string, ids)):
            slot.ids.add(name)
            self._by_id[name] = slot

    def _part(self, slot: _Slot, kind: PartKind) -> Part:
        if kind not in slot.parts:
            slot.parts[kind] = self.open_part(kind)
            if kind == "item":
                slot.parts[kind].identify(slot.type, "")
        return slot.parts[kind]

    def _take_item_event(self, item: Json, index: int | None, done: bool) -> None:
        if not (item_type := as_string(item.get("type"))):
            return
        if index is None:
            self.note(_("Events have no output_index. Items are told apart by id and order."))
        slot = self._find(item_type, as_string(item.get("id") or item.get("call_id")), index)
        if slot and slot.raw:
            elsewhere = index is not None and slot.index not in (None, index)
            other_call = len({as_text(raw["call_id"]) for raw in (item, slot.raw) if raw.get("call_id")}) > 1
            if not done or (slot.done and elsewhere) or (other_call and (slot.done or index is None)):
                slot = None
        slot = slot or self._open(item_type, index)
        self._fill(slot, item, done)

    def _fill(self, slot: _Slot, item: Json, done: bool) -> None:
        slot.raw = slot.raw | item if slot.type in _ARGUMENT_KEYS else item
        slot.done = done
        self._name(slot, item.get("id"), item.get("call_id"))
        if key := _ARGUMENT_KEYS.get(slot.type):
            part = self._part(slot, "call")
            namespace = as_string(slot.raw.get("namespace"))
            part.identify(as_string(item.get("name")), as_text(item.get("call_id") or ""), namespace)
            # Arguments on `.added` may be a placeholder that deltas then replace.
            if done and item.get(key):
                part.settle(as_text(item[key]))
            return
        if slot.type not in ("message", "reasoning"):
            part = self._part(slot, "item")
            if done:
                part.settle(asked_in(item))
        for kind, text in _texts_of(item).items():
            if text and done:
                self._part(slot, kind).settle(text)

    def _take_heading(self, response: Json) -> None:
        self.response_id = as_string(response.get("id")) or self.response_id
        self.model = as_string(response.get("model")) or self.model
        self.stored = response.get("store", self.stored) is True
        tools = _with_members(as_list(response.get("tools")))
        self.echoed_tools = [tool for tool in tools if tool.get("type") == "function"] or self.echoed_tools

    def _take_ending(self, response: Json, announced: str) -> None:
        self._take_heading(response)
        status = as_string(response.get("status"))
        self.ending = status if announced == "completed" and status else announced
        self._reason = as_string(as_object(response.get("incomplete_details")).get("reason"))
        self.usage = read_usage(response.get("usage"), "input", "output") or self.usage
        if any(as_object(response.get("error")).values()) or as_string(response.get("error")):
            self.error = self.error or read_error(response["error"])
        output = [
            item for item in map(as_object, as_list(response.get("output"))) if as_string(item.get("type"))
        ]
        if self._slots and not output:
            self.note(_("The final response lists no output. The streamed items are used."))
        self._reconcile(output)

    def _reconcile(self, output: list[Json]) -> None:
        """Pair the final output with the streamed items: by id, then by type and order."""
        free = list(self._slots)
        pairs: list[_Slot | None] = []
        for item in output:
            ids = {as_string(item.get("id")), as_string(item.get("call_id"))}
            pairs.append(_claim(free, item["type"], ids))
        ordered = []
        for item, slot in zip(output, pairs, strict=True):
            slot = slot or _claim(free, item["type"], None) or self._open(item["type"], None)
            # What `.done` lacked, the final item may have.
            self._fill(
                slot, item | {key: value for key, value in slot.raw.items() if value and slot.done}, True
            )
            ordered.append(slot)
        if not free:
            self._slots = ordered

    def items(self) -> list[Item]:
        return [item for slot in self._slots if (item := self._item(slot))]

    def _item(self, slot: _Slot) -> Item | None:
        texts = {kind: part.text for kind, part in slot.parts.items()}
        raw = {key: value for key, value in slot.raw.items() if value is not None}
        if key := _ARGUMENT_KEYS.get(slot.type):
            part = self._part(slot, "call")
            if not part.pieces and raw.get(key):
                part.settle(as_text(raw[key]))
            extra = without(raw, "type", "name", "namespace", "call_id", key)
            if extra.get("status") == "in_progress":
                del extra["status"]
            custom = slot.type == "custom_tool_call"
            return Call(
                part.call_id,
                part.name,
                part.text,
                "custom" if custom else "function",
                namespace=well_formed(as_string(raw.get("namespace"))),
                extra=extra,
                origin=self.origin,
            )
        if slot.type != "message":
            # A hosted tool's item must have some keys even when they are null.
            extra = {"type": slot.type, **(raw if slot.type == "reasoning" else slot.raw)}
            return Opaque(well_formed(slot.type), texts.get("reasoning", ""), extra=extra, origin=self.origin)
        text, refusal = texts.get("text", ""), texts.get("refusal", "")
        content = read_content(as_list(raw.get("content")), "responses", "assistant")
        told = Message(
            "assistant", content, extra=without(raw, "type", "role", "content"), origin=self.origin
        )
        if slot.done and (told.text, told.refusal) == (text, refusal):
            return told
        return (
            Message("assistant", with_refusal(text, refusal), origin=self.origin) if text or refusal else None
        )

    def early_end(self) -> tuple[Outcome, Phrase] | None:
        match self.ending, self._reason:
            case "", _:
                return "truncated", NO_ENDING
            case "failed", _:
                return "error", PROVIDER_FAILED
            case "incomplete", "content_filter":
                return "refused", FILTERED
            case "incomplete", "max_output_tokens" | "max_tokens":
                return "truncated", TOKEN_CAP
            case "incomplete" | "queued" | "in_progress" | "cancelled", _:
                state = ": ".join(filter(None, (self.ending, self._reason)))
                return "truncated", _("The reply is not finished (%(state)s).", state=state)
        if any(
            slot.raw.get("status") == "incomplete"
            for slot in self._slots
            if slot.type in ("message", *_ARGUMENT_KEYS) or awaiting([slot.raw])
        ):
            return "truncated", _("An item of the reply is marked as incomplete.")
        return None


def _with_members(tools: list[Any]) -> Iterator[Json]:
    """The tools of a namespace come under their full names."""
    for tool in map(as_object, tools):
        yield tool
        for member in map(as_object, as_list(tool.get("tools"))):
            yield member | {"name": full_name(as_string(tool.get("name")), as_string(member.get("name")))}


def _index_of(event: Json) -> int | None:
    index = event.get("output_index")
    return index if type(index) is int else None


def _claim(free: list[_Slot], item_type: str, ids: set[str] | None) -> _Slot | None:
    for position, slot in enumerate(free):
        if slot.type == item_type and (ids is None or slot.ids & ids):
            return free.pop(position)
    return None


def _texts_of(item: Json) -> dict[PartKind, str]:
    content = [as_object(part) for part in as_list(item.get("content"))]
    if item.get("type") == "message":
        refusal = "".join(as_string(part.get("refusal")) for part in content)
        return {"text": text_of(item.get("content")), "refusal": refusal}
    if item.get("type") == "reasoning":
        sections = [*map(as_object, as_list(item.get("summary"))), *content]
        return {"reasoning": "\n\n".join(filter(None, (as_string(part.get("text")) for part in sections)))}
    return {}
