"""A gate before each request, for a provider whose use is limited."""

from typing import Protocol

from playground.core.jsontext import Json
from playground.core.wire.reply import Part

# No tokenizer averages more on any language.
_MOST_BYTES_PER_TOKEN = 16


class Meter(Protocol):
    async def admit(self, body: Json, size: int) -> "Ticket":
        """Reserves the most that the request can use. Raises InputError if it may not be sent."""


class Ticket(Protocol):
    @property
    def cap(self) -> int:
        """The tokens reserved for the reply."""

    async def settle(self, tokens: int) -> None:
        """Gives back what was not used. A ticket that is never settled keeps its whole reservation."""


def least_tokens(parts: list[Part]) -> int:
    """A lower bound, for a provider that ignores the token cap or reports no usage."""
    text = " ".join(part.text for part in parts)
    return max(len(text.split()), len(text.encode()) // _MOST_BYTES_PER_TOKEN)


class CapWatch:
    """Notices a stream that has certainly passed the tokens reserved for it."""

    def __init__(self, cap: int) -> None:
        self._cap = cap
        self._received, self._next_count = 0, cap

    def is_passed(self, chunk: bytes, parts: list[Part]) -> bool:
        self._received += len(chunk)
        if self._received <= self._next_count:
            return False
        # Counting reads the whole text, so it is done only each time the stream has grown by a tenth.
        self._next_count = self._received + self._received // 10
        return least_tokens(parts) > self._cap
