"""The Request view and the twin of each round, reading only what its request adds to the one before."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from playground.apps.sharing.offline.growth import grown, grown_remarks, in_steps
from playground.apps.workbench.inspector.pane import LONGEST_SHOWN, RoundPane
from playground.core import jsontext
from playground.core.doctor.twin import Twin
from playground.core.jsontext import Json, JsonError, as_list, as_object, without
from playground.core.pieces.piece import Piece
from playground.core.wire.media import without_base64

_CONVERSATION = {"chat": "messages", "responses": "input"}
# The first item of a list is drawn with its opening bracket, so an excerpt begins with one that is not used.
_FIRST = {"role": "user", "content": "…"}


@dataclass(frozen=True)
class Sent:
    """A round's request. One that is not compact JSON with a list of items has only the first two."""

    pane: RoundPane
    raw: Piece
    body: Json = field(default_factory=dict)
    # Later requests share this list and add to it. This one has the first `count`.
    items: list[Any] = field(default_factory=list)
    count: int = 0
    # How many of them the request before had, if this one only adds to that.
    known: int = 0
    # What follows the last item.
    ending: bytes = b""
    # How long its items are, counted until they outrun the Request view, and how many that takes.
    size: int = 0
    enough: int = 0

    def with_items(self, items: list[Any]) -> Json:
        return self.body | {_CONVERSATION[self.pane.endpoint]: items}

    @property
    def to_show(self) -> bytes:
        """It begins as the request does, for as long as the Request view goes."""
        if not self.enough:
            return bytes(self.raw)
        return jsontext.compact(self.with_items(self.items[: self.enough])).encode()


def read_in_turn(rounds: Iterable[tuple[RoundPane, Piece]]) -> Iterator[Sent]:
    last = None
    for pane, raw in rounds:
        last = (last and _continued(last, pane, raw)) or _read(pane, raw)
        yield last


def _read(pane: RoundPane, raw: Piece) -> Sent:
    data, key = bytes(raw), _CONVERSATION[pane.endpoint]
    with suppress(JsonError, UnicodeDecodeError):
        body = as_object(jsontext.parse_exact(data.decode()))
        if items := as_list(body.get(key)):
            keys = list(body)
            rest = jsontext.compact(without(body, *keys[: keys.index(key)]) | {key: []})
            ending = rest[rest.index("]") :].encode()
            if data.endswith(ending):
                return _counted(Sent(pane, raw, body | {key: []}, ending=ending), items)
    return Sent(pane, raw)


def _continued(last: Sent, pane: RoundPane, raw: Piece) -> Sent | None:
    if not last.ending or (pane.endpoint, pane.provider) != (last.pane.endpoint, last.pane.provider):
        return None
    old, new = _after_common_start(last.raw, raw)
    kept = old.removesuffix(last.ending) + b","
    if old.endswith(last.ending) and new.startswith(kept) and new.endswith(last.ending):
        with suppress(JsonError, UnicodeDecodeError):
            if added := jsontext.parse_exact(f"[{new[len(kept) : -len(last.ending)].decode()}]"):
                return _counted(replace(last, pane=pane, raw=raw, known=last.count), added)
    return None


def _counted(sent: Sent, added: list[Any]) -> Sent:
    size, enough = sent.size, sent.enough
    for count, item in enumerate(added, sent.count + 1):
        if not enough and (size := size + len(without_base64(jsontext.compact(item)))) > LONGEST_SHOWN:
            enough = count
    sent.items.extend(added)
    return replace(sent, count=len(sent.items), size=size, enough=enough)


def _after_common_start(old: Piece, new: Piece) -> tuple[bytes, bytes]:
    """The pieces that both begin with are not looked into."""
    left, right = [old], [new]
    while left and right:
        if left[-1] == right[-1]:
            del left[-1], right[-1]
        elif left[-1].parts or right[-1].parts:
            for stack in (left, right):
                stack[-1:] = stack[-1].parts[::-1] or stack[-1:]
        else:
            break
    return b"".join(map(bytes, left[::-1])), b"".join(map(bytes, right[::-1]))


def twins(requests: list[Sent]) -> Iterator[tuple[Sent, Twin | None]]:
    for sent, twin in in_steps(requests, _whole_twin, _next_twin):
        yield sent, twin if twin.rows else None


def _whole_twin(sent: Sent) -> Twin:
    """With its rows in a list, so that it can equal one that was grown."""
    twin = sent.pane.twin_in(bytes(sent.raw)) or Twin([], [])
    return replace(twin, rows=list(twin.rows))


def _next_twin(twin: Twin, last: Sent, sent: Sent) -> Twin | None:
    if not sent.known:
        return None
    before, after = (
        sent.pane.twin_of(without(sent.with_items([_FIRST, *sent.items[last.known : end]]), "tools"))
        for end in (last.count, sent.count)
    )
    rows = grown(twin.rows, before.rows, after.rows)
    remarks = grown_remarks(twin.remarks, before.remarks, after.remarks)
    return None if rows is None or remarks is None else Twin(rows, remarks)
