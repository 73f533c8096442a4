"""Send a provider check's probes to one endpoint, and fill that column of its table."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from playground.core.loop.setup import Setup
from playground.core.loop.transcript import Turn, opening_of
from playground.core.phrases import Phrase
from playground.core.trials.probes import Probe, probes_for
from playground.core.trials.rules import REFUSALS, RULES, Seen, Verdict
from playground.core.trials.unattended import Brake, Recording, Target, record
from playground.core.wire.conversation import Endpoint

DEFAULT_TOKEN_CAP = 1024
LEAST_TOKEN_CAP, MOST_TOKEN_CAP = 16, 100_000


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


def most_requests(*endpoints: Endpoint) -> int:
    """One more than the probes, for a model that refuses a temperature. Retries after a 429 come on top."""
    return sum(len(probes_for(endpoint)) + 1 for endpoint in endpoints)


async def check_endpoint(
    base: Setup, make_target: Callable[[Setup], Target], brake: Brake, heard: Callable[[Exchange], None]
) -> list[Cell]:
    """`base` gives the provider, model, endpoint and token cap."""
    probes = probes_for(base.endpoint)
    rules = {name: rule for name, rule in RULES.items() if rule.probes[0] in probes}
    evidence: dict[str, Seen] = {}

    async def send(name: str, probe: Probe) -> Seen:
        target = make_target(probe.setup(base))
        earlier = [evidence[probe.after].recording.turn] if probe.after else []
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
    # A missing endpoint, a wrong key or a server that is down would answer every probe alike.
    if first.failure and first.round.status in (None, 401, 402, 403, 404, 405, 429, 501):
        return [Cell(name, base.endpoint, *first.failure, ("call",)) for name in rules]
    for name, probe in probes.items():
        if name not in evidence:
            await send(name, probe)

    cells = []
    for name, rule in rules.items():
        seen, shown = evidence[rule.probes[0]], rule.probes
        after = probes[shown[0]].after
        if after and evidence[after].failure:
            seen, shown = evidence[after], (after,)
        verdict, reason = seen.failure or rule.judge(seen, evidence)
        # With even the plainest request refused, a refusal says nothing about this setting.
        plain = evidence["prose"].round.status in REFUSALS and first.round.status in REFUSALS
        if verdict == "refused" and plain:
            verdict = "inconclusive"
        cells.append(Cell(name, base.endpoint, verdict, reason, shown))
    return cells
