"""Judge calls that no run of ours has judged: those that were typed, edited or imported."""

from collections.abc import Iterable
from contextlib import suppress

from playground.core.loop.blocks import Block
from playground.core.loop.plan import define, define_hosted
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import CallRecord
from playground.core.loop.verdicts import judge_call
from playground.core.phrases import InputError, _
from playground.core.wire.conversation import Call, Item, Opaque, Request, ToolDefinition
from playground.core.wire.namespaces import called_tool, every_tool, identified


def offered_by(setup: Setup, items: Iterable[Item] = ()) -> Request:
    """The tools that can be read, even if the setup cannot run, and those that `items` brought."""
    tools: list[ToolDefinition | Opaque] = []
    for tool in setup.enabled_tools:
        with suppress(InputError):
            tools.append(define_hosted(tool) if tool.kind == "hosted" else define(tool))
    return Request(tools=tuple(every_tool(Request(tools=tuple(tools), items=tuple(items))).values()))


def records_of(block: Block, offered: Request) -> list[CallRecord]:
    """Each call with its verdict and the result that it got, whatever the verdict."""
    if block.round:
        return block.round.calls
    records = []
    for call, result in block.pairs:
        if call:
            record = _judged(call, offered)
        elif result:
            # Its call is in an earlier run or a stored response, or is missing.
            record = CallRecord(Call(result.call_id, "", "", result.kind))
        if result:
            record.finish(result.output, "")
        records.append(record)
    return records


def _judged(call: Call, offered: Request) -> CallRecord:
    tools = every_tool(offered)
    if called_tool(identified(call, tools), tools) is None:
        # An app may change its tools along the way, so this is no fault of the call.
        return CallRecord(call, rejection=_("It is not among the tools, so its arguments are not checked."))
    judged = judge_call(call, offered)
    return CallRecord(judged.call, rejection=judged.rejection, faults=judged.faults, caveat=judged.caveat)
