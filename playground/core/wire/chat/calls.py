"""Assemble the tool calls of a Chat Completions reply.

The format joins pieces by `index`. Compatible servers leave it out, repeat it, repeat ids, names or
arguments, so each piece is placed by all that is known about it, and what was odd is noted.
"""

from dataclasses import dataclass, field

from playground.core.jsontext import Json, as_object, as_string, as_text, merged, without
from playground.core.phrases import _
from playground.core.wire.assembler import Assembler, json_state
from playground.core.wire.conversation import Call, ToolKind
from playground.core.wire.reply import Part


@dataclass(eq=False)
class _Draft:
    part: Part
    kind: ToolKind
    index: int | None
    extra: Json = field(default_factory=dict)
    # The last piece, for as long as each piece has begun with the one before it.
    snapshot: str | None = ""
    cumulative: bool = False
    # The name came again with nothing else: the next piece shows whether a new call began.
    named_again: bool = False

    def is_whole(self) -> bool:
        pieces = self.part.pieces
        return (
            bool(pieces) and pieces[-1].rstrip()[-1:] in ("}", "") and json_state(self.part.text) == "whole"
        )


class CallAssembler:
    def __init__(self, reply: Assembler) -> None:
        self._reply = reply
        self._drafts: list[_Draft] = []
        self._by_index: dict[int, _Draft] = {}
        self._by_id: dict[str, _Draft] = {}

    def take(self, entry: Json, whole: bool) -> None:
        custom = entry.get("type") == "custom" or ("custom" in entry and not entry.get("function"))
        inner = as_object(entry.get("custom" if custom else "function"))
        piece = inner.get("input" if custom else "arguments")
        if not isinstance(piece, str):
            if piece is not None:
                self._reply.note(
                    _("Arguments came as a JSON value, not as a string. They are read as its text.")
                )
            piece = "" if piece is None else as_text(piece)
        index = entry["index"] if type(entry.get("index")) is int else None
        name, call_id = as_string(inner.get("name")), as_text(entry.get("id") or "")

        draft = None if whole else self._continued(index, call_id, name, piece)
        if draft is None:
            if not name and index in self._by_index:
                name = self._by_index[index].part.name
            draft = _Draft(self._reply.open_part("call"), "custom" if custom else "function", index)
            self._drafts.append(draft)
        if index is not None:
            self._by_index[index] = draft
        if name or call_id:
            self._identify(draft, name, call_id, piece)
        if len(entry) > 2 and (extra := without(entry, "index", "id", "type", "function", "custom")):
            draft.extra = merged(draft.extra, {key: value for key, value in extra.items() if value})
        if piece:
            self._grow(draft, piece)

    def _continued(self, index: int | None, call_id: str, name: str, piece: str) -> _Draft | None:
        """The call that this piece belongs to, or None if it opens a new one."""
        if index is None:
            self._reply.note(_("Call pieces have no index. They are told apart by id, name and order."))
        if not self._drafts:
            if index:
                self._reply.note(_("The first call's index is not 0. Calls are kept in order of arrival."))
            return None
        known = self._by_id.get(call_id)
        draft = (known or self._drafts[-1]) if index is None else self._by_index.get(index)
        if draft is None:
            last = known or self._drafts[-1]
            if (
                name
                or (call_id and not known)
                or (piece.startswith("{") and last.part.pieces and last.is_whole())
            ):
                return None
            self._reply.note(_("One call's pieces carry different indexes. They are joined in order."))
            return last
        opens = piece.lstrip().startswith("{")
        if call_id and draft.part.call_id and call_id != draft.part.call_id:
            if known and known.index == index:
                return known
            continues = piece and not opens and draft.kind == "function" and not draft.is_whole()
            if continues or not (name or (opens and draft.is_whole())):
                self._reply.note(_("One call's pieces carry different ids. The first is kept."))
                return draft
        elif not self._begins_again(draft, index, call_id, name, piece):
            return draft
        if index is not None:
            self._reply.note(_("Several calls share one index. They are told apart by id and name."))
        return None

    def _begins_again(self, draft: _Draft, index: int | None, call_id: str, name: str, piece: str) -> bool:
        part = draft.part
        if name and part.name and name != part.name:
            # With an index and no arguments yet, this is the rest of the name.
            return index is None or bool(part.pieces)
        if not (name or draft.named_again) or not piece.lstrip().startswith("{") or not draft.is_whole():
            return False
        return not (call_id and part.text in (piece, "{}"))

    def _identify(self, draft: _Draft, name: str, call_id: str, piece: str) -> None:
        part = draft.part
        if name and name == part.name:
            self._reply.note(_("A call's name is repeated on its later pieces. It is read once."))
            draft.named_again = not piece
        elif name and not name.startswith(part.name):
            name = part.name + name
        part.identify(name, part.call_id or call_id)
        if part.call_id:
            self._by_id[part.call_id] = draft

    def _grow(self, draft: _Draft, piece: str) -> None:
        part, snapshot = draft.part, draft.snapshot
        draft.named_again = False
        draft.snapshot = piece if snapshot is not None and piece.startswith(snapshot) else None
        if draft.kind == "function" and piece[0] == "{" and part.pieces:
            # '{"a":' then '{"a":1}' may be honest nesting: it is a repeat only if joining breaks the JSON.
            if draft.snapshot and (draft.cumulative or json_state(part.text + piece) == "broken"):
                draft.cumulative = True
                self._replace(part, piece)
                return
            if draft.is_whole() and part.text in (piece, "{}"):
                self._replace(part, piece)
                return
        part.add(piece)

    def _replace(self, part: Part, text: str) -> None:
        self._reply.note(_("Argument pieces repeat what came before. Only the new part is kept."))
        part.settle(text)

    def calls(self) -> list[Call]:
        for draft in self._drafts:
            last = draft.snapshot if draft.kind == "function" else None
            if last and json_state(last) == "whole" and json_state(draft.part.text) != "whole":
                self._replace(draft.part, last)
        origin = self._reply.origin
        return [
            Call(
                draft.part.call_id,
                draft.part.name,
                draft.part.text,
                draft.kind,
                extra=draft.extra,
                origin=origin,
            )
            for draft in self._drafts
        ]
