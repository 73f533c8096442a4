"""Change a conversation. Each function returns new blocks, and leaves the old ones as they were.

No change makes a valid conversation invalid, on either endpoint:

1. A call and its result are in one block, so they move and go together. Each call has an id of its own.
2. Responses ties reasoning to the items after it by their ids, and refuses one without the other. So a
   reply that is changed loses both.
3. A response that the provider has stored includes all that came before it, so none after a change is
   chained to.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, takewhile

from playground.core.jsontext import as_string, without
from playground.core.loop.blocks import Block, Pair, Place, received
from playground.core.loop.client_items import without_approval
from playground.core.loop.transcript import CallRecord, Round, Turn
from playground.core.loop.verdicts import judge_call
from playground.core.loop.wording import (
    ROLES,
    CallWording,
    Wording,
    reworded,
    with_texts,
    with_these_files,
    wording_of,
)
from playground.core.phrases import InputError, _
from playground.core.wire.awaited import read_answer
from playground.core.wire.content import TextPart, parts_of
from playground.core.wire.conversation import Call, Item, Message, Opaque, Request, Result

Blocks = list[Block]


def insert(blocks: Blocks, index: int, wording: Wording) -> Blocks:
    """Raises InputError, as `edit` does, if the wording is not a message."""
    place = Place(blocks[min(index, len(blocks) - 1)].place.turn if blocks else 0)
    empty = Block((Message(wording.role, ""),), place)
    return [*blocks[:index], Block(_items_of(empty, wording, blocks), place), *_from(blocks, index)]


def edit(blocks: Blocks, index: int, wording: Wording, offered: Request) -> Blocks:
    """`offered` has the tools by which a changed call is judged."""
    old = blocks[index]
    if old.round and wording == wording_of(old):
        return blocks
    items = _items_of(old, wording, blocks)
    if items == old.items and not old.round:
        return blocks
    new = Block(items, old.place)
    if old.round:
        new = received(_edited_round(old, new, wording, offered), old.place)
    rest = blocks[index + 1 :] if _replied(new) == _replied(old) else _from(blocks, index + 1)
    return [*blocks[:index], new, *rest]


def edit_answer(blocks: Blocks, index: int, slot: int, text: str) -> Blocks:
    """Of an item that awaited the client, as JSON. Raises InputError."""
    block = blocks[index]
    assert block.round is not None
    calls = list(block.round.calls)
    read_answer(calls[slot].item or {}, text)
    calls[slot] = replace(calls[slot], ms=None)
    calls[slot].finish(text, "edited")
    return [*blocks[:index], replace(block, round=replace(block.round, calls=calls)), *blocks[index + 1 :]]


def delete(blocks: Blocks, index: int) -> Blocks:
    return [*blocks[:index], *_from(blocks, index + 1)]


def move(blocks: Blocks, index: int, to: int) -> Blocks:
    if to == index or not 0 <= to < len(blocks):
        return blocks
    moved = blocks[index]
    rest = delete(blocks, index)
    if not moved.round and not any(map(_is_reasoning, moved.items)):
        moved = replace(moved, items=tuple(map(_unnamed, moved.items)))
    return [*rest[:to], moved, *_from(rest, to)]


@dataclass(frozen=True)
class Copy:
    """A run of a branch."""

    turn: Turn
    # The turn that its rounds came from, and their positions there.
    source: int
    positions: list[int]


def branch_of(before: Blocks, after: Blocks, start: int | None = None) -> tuple[int, list[Copy]]:
    """How many turns stay as they are, and what follows them. `start` is the most that may stay."""
    same = sum(1 for _pair in takewhile(lambda pair: pair[0] is pair[1], zip(before, after, strict=False)))
    kept = before[same].place.turn if same < len(before) else before[-1].place.turn + 1 if before else 0
    kept = kept if start is None else min(kept, start)
    copies: list[Copy] = []
    for index, block in enumerate(after):
        if index < same and block.place.turn < kept:
            continue
        last = copies[-1] if copies else None
        if not last or (last.positions and (not block.round or block.place.turn != last.source)):
            copies.append(last := Copy(Turn(()), block.place.turn, []))
        if not block.round:
            last.turn.opening += block.items
            continue
        # Results follow the stored response, so a change to them alone leaves it true.
        earlier = before[index].round if index <= same and index < len(before) else None
        is_as_sent = earlier is not None and earlier.reply is block.round.reply
        stored, outdated = block.round.stored and is_as_sent, block.round.outdated or not is_as_sent
        # An answer that this very change wrote is meant to be sent.
        given = earlier.calls if earlier and is_as_sent else block.round.calls
        is_acted_on = any(map(_holds_mcp_call, after[index + 1 : index + 2]))
        calls = [
            replace(record) if is_acted_on or record not in given else without_approval(record)
            for record in block.round.calls
        ]
        last.positions.append(block.place.number)
        last.turn.rounds.append(
            replace(
                block.round,
                number=len(last.positions),
                copied=True,
                outdated=outdated,
                stored=stored,
                calls=calls,
            )
        )
        copies[-1] = replace(last, source=block.place.turn)
    return kept, copies


def _holds_mcp_call(block: Block) -> bool:
    return any(isinstance(item, Opaque) and item.extra.get("type") == "mcp_call" for item in block.items)


def _items_of(block: Block, wording: Wording, blocks: Blocks) -> tuple[Item, ...]:
    if wording.role != block.role and (block.round or len(block.items) > 1 or block.pairs):
        raise InputError(_("Only a message that stands alone can change its role."))
    if wording.role not in ROLES and (
        wording.role != block.role or block.items == (Message(block.role, ""),)
    ):
        raise InputError(_("Choose one of these roles: %(roles)s.", roles=", ".join(ROLES)))
    if wording.role != "assistant" and any(each.call for each in wording.calls):
        raise InputError(_("Only the assistant can call a tool."))
    if wording.role == "assistant" and wording.files:
        raise InputError(_("An assistant’s message cannot hold images or files."))
    ids = _free_ids(blocks)
    pairs = [(each.slot, _pair(block, each, ids)) for each in wording.calls]
    replied = list(_replied_anew(block, wording, pairs))
    results = [result for _slot, (_call, result) in pairs if result]
    if replied != _replied(block):
        replied = _without_reasoning(replied)
    if not replied and not results:
        raise InputError(_("Write some text, or delete the message."))
    return (*replied, *results)


def _pair(block: Block, wording: CallWording, ids: Iterator[str]) -> Pair:
    call, result = (None, None) if wording.slot is None else block.pairs[wording.slot]
    if typed := wording.call:
        if not typed.name.strip():
            raise InputError(_("Name the tool that is called."))
        if call and replace(typed, call_id="", arguments="", extra={}, origin=None) == replace(
            call, call_id="", arguments="", extra={}, origin=None
        ):
            call = replace(call, arguments=typed.arguments)
        else:
            call = replace(typed, call_id=call.call_id if call else next(ids), extra={}, origin=None)
    named = call or result
    assert named is not None
    if result is None or result.kind != named.kind:
        result = Result(named.call_id, result.output if result else "", named.kind)
    output = with_these_files(with_texts(result.output, iter(wording.result or ())), wording.files)
    if output != result.output:
        result = replace(result, output=output, extra=without(result.extra, "id"))
    return call, result


def _replied_anew(block: Block, wording: Wording, pairs: list[tuple[int | None, Pair]]) -> Iterator[Item]:
    """In the order that they had. New text comes before the calls, and new calls come last."""
    texts, slots = iter(wording.texts), count()
    calls = {slot: call for slot, (call, _result) in pairs}
    has_message = any(isinstance(item, Message) for item in block.items)
    added = [] if has_message or not wording.texts[0].strip() else [Message("assistant", wording.texts[0])]
    for item in _replied(block):
        if isinstance(item, Message):
            recast = (
                item if wording.role == item.role else replace(item, role=wording.role, extra={}, origin=None)
            )
            new = reworded(recast, texts, wording.values)
            new = replace(new, content=with_these_files(new.content, wording.files))
            is_blank = isinstance(new.content, str) and not new.content.strip()
            if not is_blank or (new == item and item.origin):
                yield new
        elif isinstance(item, Call):
            yield from added
            added = []
            if call := calls.get(next(slots)):
                yield call
        else:
            yield item
    yield from added
    yield from (call for slot, (call, _result) in pairs if slot is None and call)


def _replied(block: Block) -> list[Item]:
    return [item for item in block.items if not isinstance(item, Result)]


def _free_ids(blocks: Blocks) -> Iterator[str]:
    taken = {item.call_id for block in blocks for item in block.items if isinstance(item, Call | Result)}
    # Mistral takes only ids of nine letters and digits.
    return (name for number in count(1) if (name := f"call{number:05d}") not in taken)


def _without_reasoning(items: list[Item]) -> list[Item]:
    """Reasoning stays where the provider demands it: before a hosted item, and on Chat beside calls."""
    has_calls = any(isinstance(item, Call) for item in items)
    kept: list[Item] = []
    for item in reversed(items):
        on_chat = item.origin is not None and item.origin.endpoint == "chat"
        is_needed = has_calls if on_chat else bool(kept) and isinstance(kept[-1], Opaque)
        if is_needed or not _is_reasoning(item):
            kept.append(_unnamed(item))
    return kept[::-1]


def _is_reasoning(item: Item) -> bool:
    if not isinstance(item, Opaque):
        return False
    is_reference = item.label == "item_reference" and as_string(item.extra.get("id")).startswith("rs_")
    return item.label == "reasoning" or is_reference


def _unnamed(item: Item) -> Item:
    """Without the id by which the provider knows it."""
    if not isinstance(item, Message | Call) or not item.origin or item.origin.endpoint == "chat":
        return item
    item = replace(item, extra=without(item.extra, "id", "status"))
    if isinstance(item, Call) or item.role != "assistant" or isinstance(item.content, str):
        return item
    # Only an item with an id may hold the assistant's words as parts.
    if all(isinstance(part, TextPart) for part in parts_of(item.content)):
        return replace(item, content=item.text)
    return Message(item.role, item.content)


def _from(blocks: Blocks, index: int) -> Blocks:
    """The blocks from `index` on, with none tied to reasoning before it.

    Some apps put each result straight after its call, so one reply's items may span several blocks.
    """

    def is_written_reply(block: Block) -> bool:
        return block.role == "assistant" and not block.round

    earlier = takewhile(is_written_reply, reversed(blocks[:index]))
    if not any(_is_reasoning(item) for block in earlier for item in block.items):
        return blocks[index:]
    tied = takewhile(
        lambda block: is_written_reply(block) and not _is_reasoning(block.items[0]), blocks[index:]
    )
    freed = [replace(block, items=tuple(map(_unnamed, block.items))) for block in tied]
    return [*freed, *blocks[index + len(freed) :]]


def _edited_round(old: Block, new: Block, wording: Wording, offered: Request) -> Round:
    round_, before = old.round, wording_of(old).calls
    assert round_ is not None
    assert round_.reply is not None
    records: list[CallRecord] = []
    in_order = sorted(wording.calls, key=lambda each: len(before) if each.slot is None else each.slot)
    for each, (call, result) in zip(in_order, new.pairs, strict=True):
        assert call is not None
        if each.slot is not None and each == before[each.slot]:
            records.append(replace(round_.calls[each.slot], call=call))
            continue
        records.append(record := judge_call(call, offered))
        if result and each.result is not None:
            record.finish(result.output, "edited")
    records += (record for record in round_.calls if record.item)
    if _replied(new) == _replied(old):
        return replace(round_, calls=records)
    reply = replace(round_.reply, items=tuple(_replied(new)), annotations=())
    return replace(
        round_, reply=reply, calls=records, edited=True, stored=False, output_faults=None, ignored=[]
    )
