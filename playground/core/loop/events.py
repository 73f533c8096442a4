"""What the loop tells whoever drives it. The loop does not go on until the event has been handled."""

from dataclasses import dataclass

from playground.core.loop.transcript import Ending, Round
from playground.core.wire.reply import Part


@dataclass(frozen=True, slots=True)
class RoundStarted:
    round: Round
    request: bytes
    # Grows as the reply arrives.
    parts: list[Part]


@dataclass(frozen=True, slots=True)
class Received:
    chunk: bytes
    # Since the request was sent.
    ms: float


@dataclass(frozen=True, slots=True)
class RoundChanged:
    """Its reply ended, or one of its calls moved on."""

    round: Round
    # A crash must not forget it: a reply has ended, or a tool with effects has begun or finished.
    store_first: bool = True


@dataclass(frozen=True, slots=True)
class Ended:
    ending: Ending


Event = RoundStarted | Received | RoundChanged | Ended
