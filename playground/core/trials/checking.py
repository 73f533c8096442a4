"""Send a provider check's probes to one endpoint, and fill that column of its table."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from playground.core.loop.setup import Setup
from playground.core.loop.transcript import Turn, opening_of
from playground.core.phrases import Phrase, _
from playground.core.trials.probes import Probe, probes_for
from playground.core.trials.rules import REFUSALS, RULES, Seen, Verdict
from playground.core.trials.unattended import Brake, Recording, Target, record
from playground.core.wire.conversation import Endpoint

DEFAULT_TOKEN_CAP = 1024
LEAST_TOKEN_CAP, MOST_TOKEN_CAP = 16, 100_000
# No connection, or a fault of the key or the account.
_HOPELESS = (None, 401, 402, 403, 429)


@dataclass(frozen=True)
class Exchange:
    probe: str
    target: Target
    message: str
    recording: Recording
    # The probe that it went on from.
    after: str


@dataclass(frozen=True)
class Cell:
    rule: str
    endpoint: Endpoint
    verdict: Verdict
    reason: Phrase
    # The probe that shows it, then those that it was compared with.
    probes: tuple[str, ...]

    @property
    def is_about_endpoint(self) -> bool:
        """The endpoint answered nothing, so no one setting is to blame."""
        return self.probes == ("call",) and self.rule != "calls"


def most_requests(*endpoints: Endpoint) -> int:
    """One more than the probes, for a model that refuses a temperature. Retries after a 429 come on top."""
    return sum(len(probes_for(endpoint)) + 1 for endpoint in endpoints)


async def check_provider(
    bases: Sequence[Setup], make_target: Callable[[Setup], Target], heard: Callable[[Exchange], None]
) -> list[Cell]:
    """Each base gives the provider, model, endpoint and token cap of a column."""
    brake, answered = Brake(), False

    def note(exchange: Exchange) -> None:
        nonlocal answered
        answered = answered or exchange.recording.ending != "error"
        heard(exchange)

    async with asyncio.TaskGroup() as group:
        columns = [group.create_task(_check_endpoint(base, make_target, brake, note)) for base in bases]
    cells = [cell for column in columns for cell in column.result()]
    # An endpoint is refused only if the other one shows that the address and the model are right.
    return cells if answered else [replace(cell, verdict="inconclusive") for cell in cells]


def _as_if_stored(turn: Turn) -> Turn:
    """Otherwise the loop would send an unstored reply again, and the chain would seem to hold."""
    return replace(turn, rounds=[replace(round_, stored=True) for round_ in turn.rounds])


async def _check_endpoint(
    base: Setup, make_target: Callable[[Setup], Target], brake: Brake, heard: Callable[[Exchange], None]
) -> list[Cell]:
    probes = probes_for(base.endpoint)
    rules = {name: rule for name, rule in RULES.items() if rule.probes[0] in probes}
    evidence: dict[str, Seen] = {}

    async def send(name: str, probe: Probe) -> Seen:
        target = make_target(probe.setup(base))
        earlier = [_as_if_stored(evidence[probe.after].recording.turn)] if probe.after else []
        recording = await record(target, [*earlier, Turn(opening_of(probe.message))], brake)
        heard(Exchange(name, target, probe.message, recording, probe.after))
        evidence[name] = Seen(recording, target.plan.request.max_tokens or DEFAULT_TOKEN_CAP)
        return evidence[name]

    # At temperature 0, a probe and the one it is compared with differ by the setting and not by chance.
    base = replace(base, temperature="0", round_cap="1", pace="instant")
    first = await send("call", probes["call"])
    if first.round.status in (400, 422):
        base = replace(base, temperature="")
        first = await send("call", probes["call"])
    # A missing endpoint, a wrong model or key, or a server that is down would answer every probe alike.
    if first.failure and (
        first.round.status in _HOPELESS
        or (first.round.status in REFUSALS and (await send("prose", probes["prose"])).failure)
    ):
        return [Cell(name, base.endpoint, *first.failure, ("call",)) for name in rules]
    for name, probe in probes.items():
        if name not in evidence:
            await send(name, probe)

    cells = []
    for name, rule in rules.items():
        seen, shown = evidence[rule.probes[0]], rule.probes
        probe = probes[shown[0]]
        if probe.after and evidence[probe.after].failure:
            seen, shown = evidence[probe.after], (probe.after,)
        verdict, reason = seen.failure or rule.judge(seen, evidence)
        plain = first if probe.setup(base).tools else evidence["prose"]
        if verdict == "refused" and plain is not seen and plain.round.status in REFUSALS:
            verdict, reason = "inconclusive", _("A request without this setting was refused too.")
        cells.append(Cell(name, base.endpoint, verdict, reason, shown))
    return cells
