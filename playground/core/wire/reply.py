"""A reply in neither format: its parts while they grow, and the whole once it has ended."""

from dataclasses import dataclass, field
from typing import Any, Literal

from playground.core.jsontext import Json, as_object, as_string, as_text, well_formed
from playground.core.phrases import Phrase
from playground.core.wire.conversation import Call, Item, Message, Opaque, full_name

Outcome = Literal["complete", "truncated", "refused", "error"]
PartKind = Literal["text", "reasoning", "refusal", "call", "item"]


@dataclass(frozen=True)
class Usage:
    # Cache reads and writes are parts of the input, and reasoning is part of the output.
    input: int = 0
    output: int = 0
    cached: int = 0
    reasoning: int = 0
    cache_write: int = 0


def read_usage(value: Any, input_name: str, output_name: str) -> Usage | None:
    """The formats differ only in what they call input and output."""
    usage = as_object(value)
    sent, received = (as_object(usage.get(f"{name}_tokens_details")) for name in (input_name, output_name))
    input_, output = _count(usage, f"{input_name}_tokens"), _count(usage, f"{output_name}_tokens")
    # xAI and Gemini bill reasoning as output, but count it only in the total.
    billed = max(output, _count(usage, "total_tokens") - input_) if input_ else output
    found = Usage(
        input_,
        billed,
        cached=_count(sent, "cached_tokens"),
        reasoning=_count(received, "reasoning_tokens"),
        cache_write=_count(sent, "cache_write_tokens"),
    )
    return found if found != Usage() else None


def _count(counts: Json, name: str) -> int:
    count = counts.get(name)
    return count if type(count) is int and 0 <= count < 10**12 else 0


@dataclass(frozen=True)
class ProviderError:
    """An error in the provider's own words."""

    message: str
    code: str = ""
    param: str = ""


def read_error(value: Any) -> ProviderError:
    error = as_object(value)
    message = error.get("message") or error.get("detail") or value
    code, param = error.get("code") or "", as_string(error.get("param"))
    return ProviderError(*(well_formed(as_text(text))[:4000] for text in (message, code, param)))


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    # A call's id is as the server gave it: it may be empty or repeated.
    items: tuple[Item, ...] = ()
    # Why it is not complete.
    cause: Phrase | None = None
    error: ProviderError | None = None
    response_id: str = ""
    model: str = ""
    # The finish_reason or status, as sent.
    ending: str = ""
    usage: Usage | None = None
    # What the server did wrong, and how it was read.
    quirks: tuple[Phrase, ...] = ()
    # Responses echoes each function as it understood it.
    echoed_tools: tuple[Json, ...] = ()
    # It says that the provider has kept it.
    stored: bool = False
    # The citations of a Chat Completions reply, which it does not take back. Responses has them in its items.
    annotations: tuple[Json, ...] = ()

    @property
    def calls(self) -> list[Call]:
        return [item for item in self.items if isinstance(item, Call)]

    @property
    def text(self) -> str:
        return "".join(item.text for item in self.items if isinstance(item, Message))

    @property
    def refusal(self) -> str:
        return "".join(item.refusal for item in self.items if isinstance(item, Message))

    @property
    def reasoning(self) -> str:
        return "\n\n".join(item.text for item in self.items if isinstance(item, Opaque) and item.text)


@dataclass(eq=False, slots=True)
class Part:
    """Text that is still arriving. A viewer remembers how many pieces it has seen, and reads on."""

    kind: PartKind
    # A call's tool, or an item's type.
    name: str = ""
    call_id: str = ""
    pieces: list[str] = field(default_factory=list)
    # Counts changes other than appending, after which a viewer starts over.
    revision: int = 0
    namespace: str = ""
    _half: str = ""

    def add(self, piece: str) -> None:
        if self._half or not piece.isascii():
            # Relays written in JavaScript cut an emoji between its UTF-16 halves.
            piece, self._half = self._half + piece, ""
            if "\ud800" <= piece[-1:] <= "\udbff":
                piece, self._half = piece[:-1], piece[-1]
            piece = well_formed(piece)
        if piece:
            self.pieces.append(piece)

    def settle(self, text: str) -> None:
        """Make `text` the whole text."""
        text, so_far, self._half = well_formed(text), self.text, ""
        if text.startswith(so_far):
            self.add(text[len(so_far) :])
        else:
            self.pieces = [text]
            self.revision += 1

    def identify(self, name: str, call_id: str, namespace: str = "") -> None:
        identity = (
            well_formed(name) or self.name,
            well_formed(call_id) or self.call_id,
            well_formed(namespace),
        )
        if identity != (self.name, self.call_id, self.namespace):
            self.name, self.call_id, self.namespace = identity
            self.revision += 1

    @property
    def full_name(self) -> str:
        return full_name(self.namespace, self.name)

    @property
    def text(self) -> str:
        return "".join(self.pieces)
