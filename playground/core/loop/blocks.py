"""A conversation as people see it: each message, and each reply together with the results of its calls."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from playground.core.loop.history import broken_off, result_of
from playground.core.loop.transcript import Round, Turn
from playground.core.wire.awaited import answered_id, awaiting, id_of
from playground.core.wire.conversation import Call, Item, Message, Opaque, Result

# Either is missing only in a history from elsewhere.
Pair = tuple[Call | None, Result | None]


@dataclass(frozen=True)
class Place:
    """Among the blocks of a run's opening, or among its rounds."""

    turn: int = 0
    number: int = 0
    is_round: bool = False


@dataclass(frozen=True)
class Block:
    items: tuple[Item, ...]
    # Where it stood when the conversation was read.
    place: Place = Place()
    # The finished round in which it was received.
    round: Round | None = None

    @property
    def role(self) -> str:
        first = self.items[0] if self.items else None
        return (
            first.role if isinstance(first, Message) else "tool" if isinstance(first, Result) else "assistant"
        )

    @property
    def said(self) -> list[Message | Opaque]:
        return [item for item in self.items if isinstance(item, Message | Opaque)]

    @cached_property
    def pairs(self) -> list[Pair]:
        results: dict[str, deque[Result]] = defaultdict(deque)
        for item in self.items:
            if isinstance(item, Result):
                results[item.call_id].append(item)
        pairs: list[Pair] = [
            (call, results[call.call_id].popleft() if results[call.call_id] else None)
            for call in self.items
            if isinstance(call, Call)
        ]
        return pairs + [(None, result) for left in results.values() for result in left]

    @property
    def has_hosted_items(self) -> bool:
        return any(isinstance(item, Opaque) and item.label != "reasoning" for item in self.items)

    @property
    def awaits_reply(self) -> bool:
        """It would be the model's turn next."""
        if self.role != "assistant" or self.pairs:
            return True
        if self.round:
            return bool(self.round.calls)
        return any(isinstance(item, Opaque) and answered_id(item.extra) for item in self.items[-1:])


def blocks_of(items: Sequence[Item], turn: int = 0) -> list[Block]:
    """A result joins its call, and an answer the item that awaits it, wherever it stands."""
    groups: list[list[Item]] = []
    unanswered: dict[str, list[list[Item]]] = defaultdict(list)
    previous: Item | None = None
    for item in items:
        answered = item.call_id if isinstance(item, Result) else answered_id(item.extra) or None
        if answered is not None and unanswered[answered]:
            unanswered[answered].pop().append(item)
        elif previous and _goes_with(previous, item):
            groups[-1].append(item)
        else:
            groups.append([item])
        if isinstance(item, Call):
            unanswered[item.call_id].append(groups[-1])
        elif isinstance(item, Opaque) and awaiting([item.extra]):
            unanswered[id_of(item.extra)].append(groups[-1])
        previous = item
    return [Block(tuple(group), Place(turn, number)) for number, group in enumerate(groups)]


def _goes_with(previous: Item, item: Item) -> bool:
    if any(isinstance(each, Message) and each.role != "assistant" for each in (previous, item)):
        return False
    if isinstance(item, Result):
        # Its call is not here. A reference to a stored item may stand for it.
        return isinstance(previous, Opaque)
    if isinstance(previous, Result):
        return False
    return isinstance(item, Call) or isinstance(previous, Opaque)


def conversation_of(turns: Sequence[Turn]) -> list[Block]:
    return [block for number, turn in enumerate(turns) for block in _blocks_in(turn, number)]


def awaits_reply(turns: Sequence[Turn]) -> bool:
    """The conversation ends in a result, or in a message that the model has not answered."""
    last = next(filter(None, (list(_blocks_in(turn, 0)) for turn in reversed(turns))), None)
    return last is not None and last[-1].awaits_reply


def _blocks_in(turn: Turn, number: int) -> Iterator[Block]:
    yield from blocks_of(turn.opening, number)
    for position, round_ in enumerate(turn.rounds):
        if round_.complete:
            yield received(round_, Place(number, position, is_round=True))
    if said := broken_off(turn):
        yield Block((said,), Place(number, len(turn.rounds) - 1, is_round=True))


def received(round_: Round, place: Place) -> Block:
    calls = (record.call for record in round_.tool_calls)
    replied = round_.reply.items if round_.reply else ()
    said = [next(calls, item) if isinstance(item, Call) else item for item in replied]
    return Block((*said, *(result_of(record, record.call) for record in round_.tool_calls)), place, round_)
