"""What a trial is likely to use and to cost, before it starts."""

from dataclasses import dataclass, field

from playground.core import jsontext
from playground.core.loop.plan import Plan
from playground.core.loop.prices import price_per_million
from playground.core.loop.source_setups import MockSetup
from playground.core.loop.variables import names_to_fill
from playground.core.trials.cases import Case
from playground.core.trials.trial import UNKNOWN_TOKENS, Runner
from playground.core.wire.content import RefusalPart, TextPart
from playground.core.wire.conversation import (
    Call,
    Item,
    Message,
    Request,
    Result,
    ToolChoice,
    ToolDefinition,
)
from playground.core.wire.tokens import estimated_tokens

# About the means of recorded traffic.
_TOKENS_PER_CALL, _TOKENS_PER_ANSWER = 35, 60


@dataclass
class Estimate:
    runs: int
    requests: int = 0
    most_requests: int = 0
    tokens: int = 0
    dollars: float = 0
    # Models whose price is not known, and so is not in `dollars`.
    unpriced: list[str] = field(default_factory=list)


def _likely_rounds(plan: Plan, expected: set[str], answered: set[str]) -> int:
    """A round of calls and an answer, or one round if no call gets a result. tool_choice overrules a case."""
    choice = plan.request.tool_choice
    if isinstance(choice, ToolChoice):
        if choice.mode == "none":
            return 1
        if choice.forces and any(map(choice.allows, answered)):
            return plan.round_cap if plan.force_every_round else min(plan.round_cap, 2)
    return min(plan.round_cap, 2 if expected and expected <= answered else 1)


def _item_tokens(item: Item) -> int:
    """Only what the model reads is billed: not ids, field names or encrypted reasoning."""
    match item:
        case Call():
            return estimated_tokens(item.name + item.arguments)
        case Message(content=tuple(parts)) | Result(output=tuple(parts)):
            # The size of an image or a file says little about its tokens.
            unknown = sum(not isinstance(part, TextPart | RefusalPart) for part in parts)
            return estimated_tokens(item.text) + UNKNOWN_TOKENS * unknown
    return estimated_tokens(item.text)


def _tokens_beyond_message(case: Case) -> int:
    """Of its own values in the instructions."""
    in_message = names_to_fill(case.opening)
    return sum(estimated_tokens(value) for name, value in case.variables.items() if name not in in_message)


def _setup_tokens(request: Request) -> int:
    tools = [
        (tool.name, tool.description, tool.parameters or tool.format)
        if isinstance(tool, ToolDefinition)
        else tool.extra
        for tool in request.tools
    ]
    schema = request.output.details if request.output else ""
    return estimated_tokens(jsontext.compact([tools, schema]) + (request.instructions or ""))


def _round_of_calls(case: Case, results: dict[str, int]) -> tuple[int, int]:
    """The tokens of the calls, and of their results."""
    usual = sum(results.values()) // max(len(results), 1)
    if not case.calls:
        return _TOKENS_PER_CALL, usual
    return (
        sum(max(_TOKENS_PER_CALL, estimated_tokens(jsontext.compact(call.arguments))) for call in case.calls),
        sum(results.get(call.name, usual) for call in case.calls),
    )


def estimate(runner: Runner) -> Estimate:
    found = Estimate(runner.total)
    openings = [sum(map(_item_tokens, case.opening)) + _tokens_beyond_message(case) for case in runner.cases]
    for target in runner.targets:
        plan, connection = target.plan, target.connection
        fixed = _setup_tokens(plan.request)
        answered = {name for name, handler in plan.handlers.items() if handler.source}
        results = dict.fromkeys(answered, UNKNOWN_TOKENS) | {
            tool.full_name: estimated_tokens(tool.source.result)
            for tool in target.setup.tools
            if tool.enabled and isinstance(tool.source, MockSetup) and tool.mock
        }
        sent = received = 0
        for case, opening in zip(runner.cases, openings, strict=True):
            names = answered if case.calls is None else {call.name for call in case.calls}
            rounds = _likely_rounds(plan, names, answered)
            found.requests += rounds * runner.repeats
            called, returned = _round_of_calls(case, results)
            # Each request holds all the rounds before it.
            sent += rounds * (fixed + opening) + rounds * (rounds - 1) // 2 * (called + returned)
            received += (rounds - 1) * called + _TOKENS_PER_ANSWER
        found.most_requests += (plan.round_cap if plan.handlers else 1) * len(openings) * runner.repeats
        found.tokens += (sent + received) * runner.repeats
        model = plan.request.model or ""
        if prices := price_per_million(model, connection.base_url):
            found.dollars += (sent * prices[0] + received * prices[1]) * runner.repeats / 1e6
        elif not connection.simulator and model not in found.unpriced:
            found.unpriced.append(model)
    return found
