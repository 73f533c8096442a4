"""Compare runs: what each spent, and which of their calls differ.

Calls are compared by what they ask for. Ids, spacing, the order of keys and the spelling of a number do not
count, and neither does the order of the calls.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any

from playground.core import jsontext
from playground.core.loop.transcript import Round
from playground.core.wire.conversation import Call


@dataclass(frozen=True)
class Figures:
    """Of the rounds that a run sent. A branch did not send those that it took over."""

    rounds: int
    # Requests and tools; not the time spent waiting for a person.
    ms: float
    # In and out.
    tokens: tuple[int, int] | None
    cost: float | None


def figures_of(rounds: Sequence[Round]) -> Figures:
    sent = [round_ for round_ in rounds if not round_.copied]
    usages = [round_.reply.usage for round_ in sent if round_.reply and round_.reply.usage]
    costs = [round_.cost for round_ in sent if round_.cost is not None]
    return Figures(
        len(sent),
        sum(
            (round_.ms or 0) + max((record.ms or 0 for record in round_.calls), default=0) for round_ in sent
        ),
        (sum(usage.input for usage in usages), sum(usage.output for usage in usages)) if usages else None,
        sum(costs) if costs else None,
    )


def meaning_of(call: Call) -> Hashable:
    return call.full_name, _arguments(call)


def _arguments(call: Call) -> Hashable:
    return call.arguments if call.kind == "custom" else _parsed(call.arguments)


# Columns are compared again whenever one of them ends a round.
@lru_cache(maxsize=1024)
def _parsed(arguments: str) -> Hashable:
    try:
        return _frozen(jsontext.parse_exact(arguments))
    except jsontext.JsonError:
        return arguments


def _frozen(value: Any) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, _frozen(inner)) for key, inner in value.items())
    if isinstance(value, list):
        return tuple(map(_frozen, value))
    # As text, true is not 1 and "1" is not 1. As a decimal, 2 is 2.0 and a long number keeps its digits.
    return Decimal(repr(value)) if jsontext.json_type(value) in (int, float) else repr(value)


@dataclass(frozen=True)
class Difference:
    # The place of the other side's call of the same tool, if it has one to spare.
    counterpart: int | None = None
    # The arguments in which the two differ, where they have names.
    arguments: tuple[str, ...] = ()


def differences(own: Sequence[Call], other: Sequence[Call]) -> dict[int, Difference]:
    """By their place, the calls that the other side has not made."""
    by_meaning: dict[Hashable, deque[int]] = defaultdict(deque)
    for place, call in enumerate(other):
        by_meaning[meaning_of(call)].append(place)
    unmatched = []
    for place, call in enumerate(own):
        if same := by_meaning[meaning_of(call)]:
            same.popleft()
        else:
            unmatched.append(place)
    spare: dict[str, deque[int]] = defaultdict(deque)
    for place in sorted(place for places in by_meaning.values() for place in places):
        spare[other[place].full_name].append(place)
    found = {}
    for place in unmatched:
        if alike := spare[own[place].full_name]:
            theirs = alike.popleft()
            found[place] = Difference(theirs, _differing_arguments(own[place], other[theirs]))
        else:
            found[place] = Difference()
    return found


def _differing_arguments(call: Call, other: Call) -> tuple[str, ...]:
    own, theirs = _arguments(call), _arguments(other)
    if isinstance(own, frozenset) and isinstance(theirs, frozenset):
        return tuple(sorted({name for name, _value in own ^ theirs}))
    return ()
