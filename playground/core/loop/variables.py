"""Fill `{{name}}` in what a person typed.

Only a message made by `typed_message` has a template, so imported and received text is never filled. A value
is put in once and is not read again. A name that has no value stays as it was typed.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import takewhile

from playground.core import limits
from playground.core.loop.setup import Setup
from playground.core.loop.sources.template import PLACEHOLDER
from playground.core.phrases import InputError, _
from playground.core.wire.content import ContentPart, files_of, with_files
from playground.core.wire.conversation import Item, Message

MOST_VARIABLES = 100

Values = Mapping[str, str]


def names_in(*texts: str) -> list[str]:
    return list(dict.fromkeys(name for text in texts for name in PLACEHOLDER.findall(text)))


def check_filled(text: str, values: Values) -> None:
    """Raises InputError if it would become too long."""
    added = sum(len(values.get(name, "")) for name in PLACEHOLDER.findall(text))
    if added and len(text) + added > limits.MESSAGE_CHARACTERS:
        message = _(
            "With its variables filled in, a text can have at most %(limit)s characters.",
            limit=f"{limits.MESSAGE_CHARACTERS:,}",
        )
        raise InputError(message)


def filled(text: str, values: Values) -> str:
    check_filled(text, values)
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text) if values else text


def instructions_of(setup: Setup) -> str | None:
    """As they are sent."""
    text = setup.instructions if setup.literal_instructions else filled(setup.instructions, setup.variables)
    return text if text.strip() else None


def typed_message(
    text: str, values: Values, files: tuple[ContentPart, ...] = (), role: str = "user"
) -> Message:
    names = names_in(text)
    return Message(
        role,
        with_files(filled(text, values), files),
        template=text if names else "",
        unfilled=tuple(name for name in names if name not in values),
    )


def as_typed(message: Message) -> str:
    return message.template or message.text


def retyped(message: Message, text: str, values: Values, files: tuple[ContentPart, ...]) -> Message:
    """After an edit. A message that came with braces in it, and was not typed here, stays plain text."""
    if names_in(message.text) and not message.template:
        return Message(message.role, with_files(text, files))
    return typed_message(text, values, files, message.role)


def open_to_filling(items: tuple[Item, ...]) -> tuple[Message, ...]:
    """The messages that nothing has answered yet. What a model has replied to stays as it was sent."""
    last = takewhile(lambda item: isinstance(item, Message) and item.role != "assistant", reversed(items))
    return tuple(item for item in last if isinstance(item, Message))[::-1]


def names_to_fill(items: Iterable[Item]) -> list[str]:
    return names_in(*(message.template for message in open_to_filling(tuple(items))))


def unfilled_names(items: tuple[Item, ...]) -> list[str]:
    return [name for message in open_to_filling(items) for name in message.unfilled]


def refilled(items: tuple[Item, ...], values: Values) -> tuple[Item, ...]:
    """To be sent again, with the values of today."""
    last = open_to_filling(items)
    return (*items[: len(items) - len(last)], *(_refilled(message, values) for message in last))


def _refilled(message: Message, values: Values) -> Message:
    if not message.template:
        return message
    new = typed_message(message.template, values, files_of(message.content), message.role)
    return replace(new, extra=message.extra, origin=message.origin)
