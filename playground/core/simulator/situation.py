"""Where a conversation stands: the latest message, the calls made for it, and what came before."""

import re
from collections.abc import Sequence
from datetime import date

from playground.core.jsontext import as_object
from playground.core.schemas.samples import Sampler
from playground.core.simulator import dates
from playground.core.simulator.facts import AnsweredCall
from playground.core.simulator.mentions import Utterance
from playground.core.wire.conversation import Call, Item, Message, Opaque, Request, Result
from playground.core.wire.namespaces import every_tool

# How many calls of earlier turns a follow-up can draw on.
REMEMBERED_CALLS = 32

_TODAY = re.compile(r"(?:today|current date|今日|本日)\D{0,20}(2\d{3}[-/年]\d\d?[-/月]\d\d?)", re.I)


class Situation:
    def __init__(self, request: Request) -> None:
        items = request.items
        self.tools = every_tool(request)
        asked = [
            index for index, item in enumerate(items) if isinstance(item, Message) and item.role == "user"
        ]
        start = asked[-1] if asked else 0
        message = items[start] if items else None
        self.said = Utterance(message.text if isinstance(message, Message) else "", _today(request))
        self.outcomes = _outcomes(items[start:])
        self.searched = any(
            isinstance(item, Opaque) and item.label == "tool_search_call" for item in items[start:]
        )
        self.earlier = _outcomes(items[:start], REMEMBERED_CALLS)
        # The calls made for the last message that had any.
        last = max((index for index in range(start) if isinstance(items[index], Call)), default=0)
        opened = max((index for index in asked if index < last), default=0)
        self.previous = _outcomes(items[opened:start], REMEMBERED_CALLS)
        self.botched = {each.call.call_id for each in self.outcomes if each.failed and self._is_botched(each)}

    def _is_botched(self, outcome: AnsweredCall) -> bool:
        """The call was at fault, not the tool."""
        if (tool := self.tools.get(outcome.call.full_name)) is None:
            return True
        if tool.kind == "custom":
            return False
        schema = as_object(tool.parameters)
        return not isinstance(outcome.arguments, dict) or not Sampler(schema).accepts(
            schema, outcome.arguments
        )


def _outcomes(items: Sequence[Item], most: int = 0) -> list[AnsweredCall]:
    results = {item.call_id: item.text or item.shown for item in items if isinstance(item, Result)}
    calls = [item for item in items if isinstance(item, Call)][-most:]
    return [AnsweredCall.of(call, results.get(call.call_id, "")) for call in calls]


def _today(request: Request) -> date:
    rules = [
        item.text
        for item in request.items
        if isinstance(item, Message) and item.role in ("system", "developer")
    ]
    found = _TODAY.search("\n".join([request.instructions or "", *rules]))
    stated = dates.read_date(found[1], date.today()) if found else None
    return date.fromisoformat(stated) if stated else date.today()
