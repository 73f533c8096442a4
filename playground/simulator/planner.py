"""Decide what to say next: calls, or an answer."""

import re

from playground.jsontext import as_object, compact
from playground.schemas.samples import sample
from playground.simulator.plan import Plan, PlannedCall
from playground.wire.conversation import Message, Request, Result, ToolDefinition, text_of


def plan_reply(request: Request) -> Plan:
    said = [
        index for index, item in enumerate(request.items) if isinstance(item, Message) and item.role == "user"
    ]
    turn = request.items[said[-1] :] if said else ()
    results = [text_of(item.output) for item in turn if isinstance(item, Result)]
    tools = [tool for tool in request.tools if isinstance(tool, ToolDefinition)]
    if results or not tools or not isinstance(turn[0], Message):
        return Plan("\n".join(results) or "I am the Simulator, not a model.")
    base = as_object(sample(tools[0].parameters))
    names = re.findall(r"(?<= )[A-Z]\w+", turn[0].text)
    calls = (
        PlannedCall(tools[0].name, compact(base | dict.fromkeys(list(base)[:1], name))) for name in names
    )
    return Plan(calls=tuple(calls))
