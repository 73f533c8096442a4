"""Run cases × variants × repeats, within bounds on concurrency and spend."""

import asyncio
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from playground.core import jsontext
from playground.core.loop.plan import Plan
from playground.core.loop.prices import cost_of, price_per_million
from playground.core.loop.source_setups import (
    MockSetup,
)
from playground.core.loop.transcript import Turn
from playground.core.loop.variables import names_to_fill
from playground.core.phrases import InputError, _
from playground.core.session_file.format import FiledRound
from playground.core.trials.cases import Case
from playground.core.trials.grading import Grade, grade
from playground.core.trials.unattended import Brake, Recording, Target, record
from playground.core.trials.variables import target_for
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
from playground.core.wire.reply import Usage

MOST_RUNS = 20_000
MOST_CONCURRENCY = 64
DEFAULT_CONCURRENCY = 4
MOST_DOLLARS = 100_000
MOST_TOKENS = 10**12

_EXCERPT_CHARACTERS = 300
_EXCERPT_CALLS = 10
# For estimates only.
_BYTES_PER_TOKEN = 4
_TOKENS_PER_ITEM = 4
# About the means of recorded traffic.
_TOKENS_PER_CALL, _TOKENS_PER_ANSWER = 35, 60
# For a result that has no mock, and a reply that reports no usage.
_TOKENS_UNKNOWN = 100

# Positions of the variant, the case and the repeat.
Slot = tuple[int, int, int]


@dataclass(frozen=True)
class GradedRun:
    variant: int
    case: int
    repeat: int
    grade: Grade
    # The beginnings of its calls and of its answer.
    calls: tuple[str, ...]
    answer: str
    requests: int
    # The time that the provider took, without tools and without waiting out rate limits.
    ms: float
    tokens: int | None
    cost: float | None

    @property
    def has_whole_calls(self) -> bool:
        return len(self.calls) < _EXCERPT_CALLS and all(call.endswith(")") for call in self.calls)


@dataclass
class Budget:
    """No run starts once a limit is reached. Those under way finish."""

    most_dollars: float | None = None
    most_tokens: int | None = None
    dollars: float = 0
    tokens: int = 0

    @property
    def is_spent(self) -> bool:
        pairs = (self.dollars, self.most_dollars), (self.tokens, self.most_tokens)
        return any(most is not None and used > 0 and used >= most for used, most in pairs)


@dataclass
class Runner:
    targets: list[Target]
    cases: list[Case]
    repeats: int
    concurrency: int = DEFAULT_CONCURRENCY
    budget: Budget = field(default_factory=Budget)
    brake: Brake = field(default_factory=Brake)

    def __post_init__(self) -> None:
        if self.total > MOST_RUNS:
            message = _(
                "That makes %(count)s runs, and a trial can have at most %(limit)s.",
                count=f"{self.total:,}",
                limit=f"{MOST_RUNS:,}",
            )
            raise InputError(message)

    @property
    def total(self) -> int:
        return len(self.targets) * len(self.cases) * self.repeats

    async def run(
        self,
        heard: Callable[[GradedRun, Recording], None],
        done: Collection[Slot] = (),
        begun: Mapping[Slot, list[FiledRound]] | None = None,
    ) -> bool:
        """False if the budget ran out first.

        A run that has `begun` goes on from those rounds. Starting it again would give a second chance to
        fail to just the runs that had got past their first round.
        """
        slots = (slot for slot in self._slots() if slot not in done)
        finished = True

        async def work() -> None:
            nonlocal finished
            for slot in slots:
                if self.budget.is_spent:
                    finished = False
                    return
                case = self.cases[slot[1]]
                earlier = (begun or {}).get(slot, [])
                turn = Turn(case.opening, [filed.record for filed in earlier])
                recording = await record(target_for(self.targets[slot[0]], case), [turn], self.brake)
                outcome = _outcome(slot, case, recording)
                await self._charge(self.targets[slot[0]], recording)
                heard(outcome, replace(recording, rounds=[*earlier, *recording.rounds]))
                # A run on the Simulator may never have had to wait, and would starve the server.
                await asyncio.sleep(0)

        async with asyncio.TaskGroup() as workers:
            for _worker in range(self.concurrency):
                workers.create_task(work())
        return finished

    async def _charge(self, target: Target, recording: Recording) -> None:
        """A reply that reports no usage, or names its model in another way, must not slip past the limits."""
        model, base_url = target.plan.request.model or "", target.connection.base_url
        for filed in recording.rounds:
            round_ = filed.record
            usage, cost = round_.reply and round_.reply.usage, round_.cost
            if not usage and round_.status == 200:
                usage = Usage(len(bytes(filed.request)) // _BYTES_PER_TOKEN, _TOKENS_UNKNOWN)
            if usage and cost is None and base_url.startswith("https:"):
                cost = await asyncio.to_thread(cost_of, usage, model, base_url)
            self.budget.tokens += usage.input + usage.output if usage else 0
            self.budget.dollars += cost or 0

    def _slots(self) -> Iterator[Slot]:
        """Variants take turns, so that they meet the same load and a trial cut short is still fair."""
        for repeat in range(self.repeats):
            for case in range(len(self.cases)):
                for variant in range(len(self.targets)):
                    yield variant, case, repeat


def _outcome(slot: Slot, case: Case, recording: Recording) -> GradedRun:
    rounds = recording.turn.rounds
    replies = [round_.reply for round_ in rounds if round_.reply]
    calls = [f"{call.full_name}({call.arguments})" for reply in replies for call in reply.calls]
    usages = [reply.usage.input + reply.usage.output for reply in replies if reply.usage]
    costs = [round_.cost for round_ in rounds if round_.cost is not None]
    return GradedRun(
        *slot,
        grade=grade(case, rounds, recording.ending),
        calls=tuple(map(_excerpt, calls[:_EXCERPT_CALLS])),
        answer=_excerpt(replies[-1].text or replies[-1].refusal),
        requests=len(rounds),
        ms=round(sum(round_.ms or 0 for round_ in rounds if round_.status != 429), 1),
        tokens=sum(usages) if usages else None,
        cost=sum(costs) if costs else None,
    )


def _excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT_CHARACTERS else f"{text[:_EXCERPT_CHARACTERS]}…"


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


def _tokens_in(text: str) -> int:
    return _TOKENS_PER_ITEM + len(text.encode()) // _BYTES_PER_TOKEN


def _item_tokens(item: Item) -> int:
    """Only what the model reads is billed: not ids, field names or encrypted reasoning."""
    match item:
        case Call():
            return _tokens_in(item.name + item.arguments)
        case Message(content=tuple(parts)) | Result(output=tuple(parts)):
            # The size of an image or a file says little about its tokens.
            unknown = sum(not isinstance(part, TextPart | RefusalPart) for part in parts)
            return _tokens_in(item.text) + _TOKENS_UNKNOWN * unknown
    return _tokens_in(item.text)


def _tokens_beyond_message(case: Case) -> int:
    """Of its own values in the instructions."""
    in_message = names_to_fill(case.opening)
    return sum(_tokens_in(value) for name, value in case.variables.items() if name not in in_message)


def _setup_tokens(request: Request) -> int:
    tools = [
        (tool.name, tool.description, tool.parameters or tool.format)
        if isinstance(tool, ToolDefinition)
        else tool.extra
        for tool in request.tools
    ]
    schema = request.output.details if request.output else ""
    return _tokens_in(jsontext.compact([tools, schema]) + (request.instructions or ""))


def _round_of_calls(case: Case, results: dict[str, int]) -> tuple[int, int]:
    """The tokens of the calls, and of their results."""
    usual = sum(results.values()) // max(len(results), 1)
    if not case.calls:
        return _TOKENS_PER_CALL, usual
    return (
        sum(max(_TOKENS_PER_CALL, _tokens_in(jsontext.compact(call.arguments))) for call in case.calls),
        sum(results.get(call.name, usual) for call in case.calls),
    )


def estimate(runner: Runner) -> Estimate:
    found = Estimate(runner.total)
    openings = [sum(map(_item_tokens, case.opening)) + _tokens_beyond_message(case) for case in runner.cases]
    for target in runner.targets:
        plan, connection = target.plan, target.connection
        fixed = _setup_tokens(plan.request)
        answered = {name for name, handler in plan.handlers.items() if handler.source}
        results = dict.fromkeys(answered, _TOKENS_UNKNOWN) | {
            tool.full_name: _tokens_in(tool.source.result)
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
