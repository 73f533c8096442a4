"""The faults that change what a reply says. Those that change how it travels are the server's."""

from dataclasses import replace

from playground.core.jsontext import as_list, as_object, compact
from playground.core.schemas.samples import Sampler
from playground.core.simulator.deciding import plan_reply
from playground.core.simulator.reply import MOST_OUTPUT_TOKENS, PlannedCall, SimulatedReply
from playground.core.wire.conversation import Request, ToolChoice
from playground.core.wire.namespaces import every_tool

_NEED_A_CALL = ("malformed-json", "invalid-arguments", "unknown-tool", "endless-calls", "cut-off")


def plan_with_fault(request: Request, fault: str) -> SimulatedReply:
    plan = plan_reply(request)
    if fault in _NEED_A_CALL and not plan.calls:
        plan = plan_reply(replace(request, tool_choice=ToolChoice("required")))
    first, others = (plan.calls[0] if plan.calls else None), plan.calls[1:]
    match fault:
        case "refusal":
            return SimulatedReply("I'm sorry, but I can't help with that request.", refused=True)
        case "endless-whitespace":
            return SimulatedReply("{" + "\n   " * MOST_OUTPUT_TOKENS)
        case "unknown-tool":
            return replace(
                plan, text="", calls=(_invented(first or PlannedCall("tool", "{}"), request), *others)
            )
        case "malformed-json" if first:
            return replace(plan, calls=(replace(first, arguments=_malformed(first.arguments)), *others))
        case "malformed-json":
            return replace(plan, text=_malformed(plan.text))
        case "invalid-arguments" if first:
            return replace(plan, calls=(replace(first, arguments=_against_schema(first, request)), *others))
        case "cut-off" if first:
            last = replace(plan.calls[-1], arguments=_most_of(plan.calls[-1].arguments))
            return replace(plan, calls=(*plan.calls[:-1], last), cut_off=True)
        case "cut-off":
            return replace(plan, text=_most_of(plan.text), cut_off=True)
    return plan


def _most_of(text: str) -> str:
    return text[: len(text) * 3 // 4]


def _malformed(text: str) -> str:
    # A trailing comma: broken, yet not to be mistaken for a reply that was cut off.
    return text.removesuffix("}") + ",}"


def _invented(call: PlannedCall, request: Request) -> PlannedCall:
    name, declared = f"imaginary_{call.name.rpartition('.')[2]}"[:60], every_tool(request)
    while name in declared:
        name += "2"
    return replace(call, name=name)


def _against_schema(call: PlannedCall, request: Request) -> str:
    schema = every_tool(request)[call.name].parameters or {}
    sampler = Sampler(schema)
    valid = as_object(sampler.value(schema))
    names = as_list(schema.get("required")) or list(as_object(schema.get("properties")))
    candidates = [valid | {str(name): wrong} for name in names[:3] for wrong in (12345, "many")]
    candidates.append(valid | {"unexpected": True})
    # A schema that takes any object still takes no list.
    return compact(next((value for value in candidates if not sampler.accepts(schema, value)), [valid]))
