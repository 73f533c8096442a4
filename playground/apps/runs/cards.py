"""Items that opened a run, grouped as a reply is drawn: what was said, then each call with its result."""

from dataclasses import dataclass, field

from playground.core.loop.transcript import CallRecord
from playground.core.wire.conversation import Call, Item, Message, Opaque, Result


@dataclass
class Block:
    """One message from a person, or all that the model said before the next result or message."""

    role: str
    said: list[Message | Opaque] = field(default_factory=list)
    calls: list[CallRecord] = field(default_factory=list)


def blocks_of(items: tuple[Item, ...]) -> list[Block]:
    blocks: list[Block] = []
    unanswered: dict[str, CallRecord] = {}
    reply: Block | None = None
    for item in items:
        if isinstance(item, Result):
            reply = None
            if (record := unanswered.pop(item.call_id, None)) is None:
                # Its call is in an earlier run or a stored response, or is missing.
                record = CallRecord(Call(item.call_id, "", "", item.kind))
                blocks.append(Block("tool", calls=[record]))
            record.finish(item.output, "")
        elif isinstance(item, Message) and item.role != "assistant":
            reply = None
            blocks.append(Block(item.role, [item]))
        else:
            # Words that follow a call are drawn after it.
            if reply is None or (reply.calls and not isinstance(item, Call)):
                blocks.append(reply := Block("assistant"))
            if isinstance(item, Call):
                reply.calls.append(record := CallRecord(item))
                unanswered[item.call_id] = record
            else:
                reply.said.append(item)
    return blocks
