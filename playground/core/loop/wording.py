"""The part of a block that a person can type or attach. All else in it is kept as it is."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from playground.core.loop.blocks import Block
from playground.core.loop.variables import Values, names_in, retyped
from playground.core.wire.content import (
    Content,
    ContentPart,
    RefusalPart,
    TextPart,
    files_of,
    parts_of,
    text_in,
)
from playground.core.wire.conversation import Call, Message

ROLES = ("user", "assistant", "developer", "system")


@dataclass(frozen=True)
class CallWording:
    # Its id does not count. None for a result whose call is not in the conversation.
    call: Call | None
    # None if the tool has yet to answer.
    result: tuple[str, ...] | None
    # Which of the block's pairs it was. None for a new call.
    slot: int | None = None
    # The result's images and files. None if they stay as they are.
    files: tuple[ContentPart, ...] | None = None


@dataclass(frozen=True)
class Wording:
    role: str
    # Text may stand on both sides of an image, so there is one for each place.
    texts: tuple[str, ...] = ("",)
    calls: tuple[CallWording, ...] = ()
    # For the variables in the texts.
    values: Values = field(default_factory=dict, compare=False)
    # The message's images and files. None if they stay as they are.
    files: tuple[ContentPart, ...] | None = None


def wording_of(block: Block) -> Wording:
    texts = [text for item in block.said if isinstance(item, Message) for text in _texts_of(item)]
    calls = []
    for slot, (call, result) in enumerate(block.pairs):
        is_open = block.round is not None and block.round.calls[slot].state != "done"
        calls.append(CallWording(call, texts_in(result.output) if result and not is_open else None, slot))
    return Wording(block.role, tuple(texts) or ("",), tuple(calls))


def _texts_of(message: Message) -> tuple[str, ...]:
    return (message.template,) if message.template else texts_in(message.content)


def reworded(message: Message, typed: Iterator[str], values: Values) -> Message:
    """Takes as many of `typed` as the message has texts."""
    if message.template:
        text = next(typed, "")
        return (
            message if text == message.template else retyped(message, text, values, files_of(message.content))
        )
    new = replace(message, content=with_texts(message.content, typed))
    if new == message or new.role == "assistant" or texts_in(new.content)[1:] or not names_in(new.text):
        return new
    return replace(
        retyped(message, new.text, values, files_of(new.content)), extra=new.extra, origin=new.origin
    )


def with_these_files(content: Content, files: tuple[ContentPart, ...] | None) -> Content:
    """Those that it had stay in their places, and new ones come last."""
    if files is None:
        return content
    parts: list[ContentPart] = []
    waiting = list(files)
    for part in parts_of(content):
        if isinstance(part, TextPart | RefusalPart):
            parts.append(part)
        elif waiting[:1] == [part]:
            parts.append(waiting.pop(0))
    return (*parts, *waiting) if files or parts[1:] else text_in(tuple(parts))


def texts_in(content: Content) -> tuple[str, ...]:
    if isinstance(content, str):
        return (content,)
    return tuple(part.text for part in content if isinstance(part, TextPart | RefusalPart)) or ("",)


def with_texts(content: Content, typed: Iterator[str]) -> Content:
    """Takes as many of `typed` as `texts_in` gives."""
    before = texts_in(content)
    texts = (*islice(typed, len(before)), *[""] * len(before))[: len(before)]
    if texts == before:
        return content
    if isinstance(content, str):
        return texts[0]
    if not any(isinstance(part, TextPart | RefusalPart) for part in content):
        return (TextPart(texts[0]), *content)
    remaining = iter(texts)
    parts = (
        replace(part, text=next(remaining)) if isinstance(part, TextPart | RefusalPart) else part
        for part in content
    )
    return tuple(part for part in parts if not isinstance(part, TextPart | RefusalPart) or part.text) or ""
