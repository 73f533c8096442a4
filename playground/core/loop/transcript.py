"""What happened in a run. These records are stored, so a new field needs a default."""

from dataclasses import dataclass, field
from typing import Literal

from playground.core.jsontext import Json
from playground.core.phrases import Phrase
from playground.core.wire.content import Content, as_plain_text
from playground.core.wire.conversation import Call, Item, Message, Origin
from playground.core.wire.reply import Reply

# How the loop can end. A store adds "running", "stopped" and "interrupted".
Ending = Literal["complete", "waiting", "capped", "truncated", "refused", "error", "invalid"]
CallState = Literal["ready", "asking", "confirming", "running", "done"]
# What a run adds to the conversation before its first round.
OPENING = tuple[Item, ...]


@dataclass
class CallRecord:
    # With an id that is unique in the conversation.
    call: Call
    state: CallState = "ready"
    # Why it was not executed, and the schema's complaints.
    rejection: Phrase | None = None
    faults: list[str] = field(default_factory=list)
    # What could not be checked.
    caveat: Phrase | None = None
    # A custom tool's input was checked against a grammar, and fits it.
    fits_grammar: bool = False
    result: Content = ""
    failed: bool = False
    # Who gave the result: a source's kind, "person", "edited", "denied" or "rejected".
    answered_by: str = ""
    # Milliseconds after the round began.
    started_ms: float | None = None
    ms: float | None = None
    # The arguments that a person approved, if they differ.
    edited_arguments: str | None = None
    # It was started and never finished, so it may have had its effect.
    maybe_ran: bool = False
    # Not a call of a tool, but this item that awaits the client. Its result is the answering item's JSON.
    item: Json | None = None

    @property
    def shown_result(self) -> str:
        return as_plain_text(self.result)

    def finish(self, result: Content, answered_by: str, failed: bool = False) -> None:
        self.state, self.result, self.answered_by, self.failed = "done", result, answered_by, failed


@dataclass
class Round:
    # A retry of a round has the same number.
    number: int
    origin: Origin
    # Seconds since the epoch.
    started_at: float = 0
    # The forcing tool choice no longer applied.
    relaxed: bool = False
    # The provider keeps the response, so a later request may chain to it.
    stored: bool = False
    left_out: list[Phrase] = field(default_factory=list)

    # The Simulator was told to misbehave in this way, or to say what a person wrote.
    fault: str = ""
    played: bool = False
    # Copied from the original run, not sent again; `edited` if a person then changed its text.
    copied: bool = False
    edited: bool = False
    # A copy from after a change, so its request holds the conversation as it was before.
    outdated: bool = False

    # False if it never left: no connection was made, or an allowance held it back.
    sent: bool = True
    status: int | None = None
    request_id: str = ""
    # Seconds that the provider asked us to wait.
    retry_after: float | None = None
    # None while it is arriving.
    reply: Reply | None = None
    masked: bool = False
    first_token_ms: float | None = None
    ms: float | None = None
    cost: float | None = None
    # Those of the reply in their order, and then the items that await the client.
    calls: list[CallRecord] = field(default_factory=list)
    # JSON output: None if there was nothing to check.
    output_faults: list[str] | None = None
    # Rules of the request that the reply broke.
    ignored: list[Phrase] = field(default_factory=list)

    @property
    def tool_calls(self) -> list[CallRecord]:
        """Those of functions and custom tools."""
        return [record for record in self.calls if record.item is None]

    @property
    def differs_from_original(self) -> bool:
        return self.outdated or self.edited

    @property
    def complete(self) -> bool:
        return self.reply is not None and self.reply.outcome == "complete"


@dataclass
class Turn:
    """One run: what opened it (usually one user message) and its rounds."""

    opening: tuple[Item, ...]
    rounds: list[Round] = field(default_factory=list)


def opening_of(message: str, earlier: tuple[Item, ...] = ()) -> tuple[Item, ...]:
    """A typed message after the earlier items. With nothing typed, those stand alone."""
    return earlier if earlier and not message else (*earlier, Message("user", message))


def split_message(opening: tuple[Item, ...]) -> tuple[str, tuple[Item, ...]]:
    """Undoes `opening_of`. A message that a text box could not hold whole stays among the items."""
    match opening:
        case (*earlier, Message("user", str(text), extra=extra)) if text and not extra:
            return text, tuple(earlier)
    return "", opening


def summary_of(opening: tuple[Item, ...]) -> str:
    """How the user's last message begins, on one line."""
    asked = (
        item.text or item.shown
        for item in reversed(opening)
        if isinstance(item, Message) and item.role == "user"
    )
    return " ".join(next(asked, "")[:1000].split())[:200]
