"""Run cases × variants × repeats, within bounds on concurrency and spend."""

import asyncio
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from playground.core.loop.prices import cost_of
from playground.core.loop.transcript import Turn
from playground.core.phrases import InputError, _
from playground.core.session_file.format import FiledRound
from playground.core.text import excerpt
from playground.core.trials.cases import Case
from playground.core.trials.grading import Grade, grade
from playground.core.trials.unattended import Brake, Recording, Target, record
from playground.core.trials.variables import target_for
from playground.core.wire.reply import Usage
from playground.core.wire.tokens import BYTES_PER_TOKEN

MOST_RUNS = 20_000
MOST_CONCURRENCY = 64
DEFAULT_CONCURRENCY = 4
MOST_DOLLARS = 100_000
MOST_TOKENS = 10**12

_EXCERPT_CHARACTERS = 300
_EXCERPT_CALLS = 10
# For a result that has no mock, and a reply that reports no usage.
UNKNOWN_TOKENS = 100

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
                usage = Usage(len(bytes(filed.request)) // BYTES_PER_TOKEN, UNKNOWN_TOKENS)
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
        calls=tuple(excerpt(call, _EXCERPT_CHARACTERS) for call in calls[:_EXCERPT_CALLS]),
        answer=excerpt(replies[-1].text or replies[-1].refusal, _EXCERPT_CHARACTERS),
        requests=len(rounds),
        ms=round(sum(round_.ms or 0 for round_ in rounds if round_.status != 429), 1),
        tokens=sum(usages) if usages else None,
        cost=sum(costs) if costs else None,
    )
