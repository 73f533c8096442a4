"""What assembling a reply has in common in both formats, above all the verdict on how it ended."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Literal

from playground.core import jsontext
from playground.core.jsontext import Json, JsonError, well_formed
from playground.core.phrases import Phrase, _
from playground.core.wire.conversation import Call, Item, Origin
from playground.core.wire.reply import Outcome, Part, PartKind, ProviderError, Reply, Usage

MOST_PARTS = 2000

TOKEN_CAP = _("The reply reached the token limit before it was finished.")
FILTERED = _("The provider's content filter stopped the reply.")
NO_ENDING = _("The stream stopped without its ending, so the reply may not be whole.")
PROVIDER_FAILED = _("The provider reported an error.")


class TooManyParts(Exception):
    pass


def json_state(text: str) -> Literal["whole", "unfinished", "broken"]:
    try:
        jsontext.parse(text)
    except JsonError as error:
        return "unfinished" if error.unfinished else "broken"
    return "whole"


class Assembler(ABC):
    """Takes the events of a stream, or one whole body."""

    def __init__(self, origin: Origin, parts: list[Part]) -> None:
        self.origin = origin
        self.parts = parts
        self.response_id = self.model = self.ending = ""
        self.usage: Usage | None = None
        self.error: ProviderError | None = None
        self.echoed_tools: list[Json] = []
        self.stored = False
        self.annotations: list[Json] = []
        self._quirks: dict[str, Phrase] = {}

    @abstractmethod
    def take_event(self, event: Json) -> None: ...

    @abstractmethod
    def take_body(self, body: Json) -> None: ...

    @abstractmethod
    def items(self) -> list[Item]: ...

    @abstractmethod
    def early_end(self) -> tuple[Outcome, Phrase] | None:
        """What the reply's own ending says, unless it says that all is well."""

    def open_part(self, kind: PartKind) -> Part:
        if len(self.parts) >= MOST_PARTS:
            raise TooManyParts
        self.parts.append(Part(kind))
        return self.parts[-1]

    def note(self, quirk: Phrase) -> None:
        self._quirks[quirk.template] = quirk

    def finish(self) -> Reply:
        items = self.items()
        calls = [item for item in items if isinstance(item, Call)]
        outcome, cause = self._verdict(calls)
        ids = [call.call_id for call in calls if call.call_id]
        if len(ids) < len(calls):
            self.note(_("A call has no id. One is made up for its result."))
        if len(set(ids)) < len(ids):
            self.note(_("Several calls share one id. The later ones get a new id for their results."))
        for index, item in enumerate(items):
            finished = outcome == "complete" or (bool(calls) and item is not calls[-1])
            if isinstance(item, Call) and item.kind == "function" and finished and not item.arguments.strip():
                self.note(_("A call has no argument text. It is read as {}."))
                items[index] = replace(item, arguments="{}")
        return Reply(
            outcome,
            tuple(items),
            cause,
            self.error,
            well_formed(self.response_id),
            well_formed(self.model),
            well_formed(self.ending),
            self.usage,
            tuple(self._quirks.values()),
            tuple(self.echoed_tools),
            self.stored,
            tuple(self.annotations),
        )

    def _verdict(self, calls: list[Call]) -> tuple[Outcome, Phrase | None]:
        if self.error:
            return "error", PROVIDER_FAILED
        if early := self.early_end():
            if early[1] is NO_ENDING:
                self.note(_("The stream has no ending. It is read as cut short."))
            return early
        if any(part.kind == "refusal" and part.pieces for part in self.parts):
            return "refused", _("The model declined to answer.")
        last = calls[-1].arguments if calls and calls[-1].kind == "function" else ""
        if last.strip() and json_state(last) == "unfinished":
            self.note(
                _("The reply claims to be finished, but its last call is not. It is read as cut short.")
            )
            return "truncated", _("The last call's arguments stop in the middle of their JSON.")
        return "complete", None
