"""A gate before each request, for a provider whose use is limited."""

from typing import Protocol

from playground.core.jsontext import Json


class Meter(Protocol):
    async def admit(self, body: Json, size: int) -> "Ticket":
        """Reserves the most that the request can use. Raises InputError if it may not be sent."""


class Ticket(Protocol):
    async def settle(self, tokens: int) -> None:
        """Gives back what was not used. A ticket that is never settled keeps its whole reservation."""
