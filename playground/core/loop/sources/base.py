"""What every result source has in common."""

from typing import Any, Protocol

from playground.core import jsontext, limits
from playground.core.phrases import InputError, Phrase
from playground.core.wire.content import Content, text_in


class ToolFailure(Exception):
    """The tool ran and failed. The text, in English, becomes the error result that the model reads."""


class SourceError(InputError):
    """A field of a tool cannot be used."""

    def __init__(self, field: str, message: Phrase) -> None:
        super().__init__(message)
        self.field = field


class Source(Protocol):
    kind: str
    # Running it twice may do something twice.
    has_effects: bool

    async def answer(self, arguments: Any) -> Content:
        """`arguments` is an object; a custom tool's text is under "input". Raises ToolFailure."""


def check_length(result: Content) -> None:
    if len(text_in(result)) > limits.RESULT_CHARACTERS:
        raise ToolFailure(f"The result is longer than {limits.RESULT_CHARACTERS:,} characters.")


def suggest(arguments: Any) -> str:
    """A placeholder result that shows which call it answers."""
    return jsontext.compact({**jsontext.as_object(arguments), "result": "ok"})


class Suggestion:
    kind = "suggested"
    has_effects = False

    async def answer(self, arguments: Any) -> str:
        return suggest(arguments)
