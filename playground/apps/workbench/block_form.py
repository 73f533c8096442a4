"""The form in which a block is written or edited, and how a link or a form names a block."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count

from django.http import QueryDict

from playground.apps.runs.models import Session
from playground.apps.runs.rewriting import MOVED_ON, Conversation
from playground.apps.runs.state import Tree
from playground.apps.web import typed, whole_number
from playground.apps.workbench.attachments import Attached
from playground.apps.workbench.forms import is_unchanged
from playground.core.loop import editing
from playground.core.loop.blocks import Block
from playground.core.loop.offered import offered_by
from playground.core.loop.setup import Setup
from playground.core.loop.wording import CallWording, Wording, wording_of
from playground.core.phrases import InputError, _
from playground.core.wire.content import Content, check_message_length
from playground.core.wire.conversation import Call, Message
from playground.core.wire.namespaces import every_tool

# Every field's name begins with this, which is also the name of the first text.
PREFIX = "edited"
MOST_CALLS = 150


@dataclass(frozen=True)
class BlockTarget:
    conversation: Conversation
    # None: the end of the conversation.
    index: int | None


def target_in(session: Session, values: QueryDict) -> BlockTarget:
    """`again` names a run, and `position` one of its rounds or `block` a block of its opening.

    The conversation is the one on the screen, which ends with `after`, unless that run stands beside it.
    """
    tree = Tree(session)
    run_id, last = (whole_number(values.get(name)) or None for name in ("again", "after"))
    if any(
        values.get(name) and each not in tree.parents for name, each in (("again", run_id), ("after", last))
    ):
        raise InputError(MOVED_ON)
    conversation = Conversation(
        session, tree, last if not run_id or run_id in tree.leading_to(last) else run_id
    )
    if run_id is None:
        return BlockTarget(conversation, None)
    is_round = "position" in values
    if not is_round and "block" not in values:
        # The run's own message.
        opening = (each.place for each in conversation.blocks if conversation.run_of(each).pk == run_id)
        number = max((place.number for place in opening if not place.is_round), default=0)
    else:
        number = whole_number(values.get("position" if is_round else "block"))
    return BlockTarget(conversation, conversation.index_of(run_id, number, is_round))


def address_of(conversation: Conversation, index: int) -> dict[str, int]:
    place = conversation.blocks[index].place
    run = conversation.states[place.turn].run
    return {"again": run.pk, "position" if place.is_round else "block": place.number}


def named(texts: tuple[str, ...], prefix: str = PREFIX) -> list[tuple[str, str]]:
    """Each text with the name of its field."""
    return list(zip(_names(prefix), texts, strict=False))


def _names(prefix: str) -> Iterator[str]:
    return (f"{prefix}-{number}" if number else prefix for number in count())


def changed_by(post: QueryDict, conversation: Conversation, index: int, attached: Attached) -> editing.Blocks:
    """The conversation as the form leaves it. With `slot`, the form has only that call's result."""
    blocks, setup = conversation.blocks, conversation.session.setup
    old = wording_of(blocks[index])
    if "slot" not in post:
        wording = with_attached(wording_in(post, old, setup), blocks[index], attached)
        return editing.edit(blocks, index, wording, offered_by(setup))
    slot, round_ = whole_number(post.get("slot")), blocks[index].round
    if round_ and len(old.calls) <= slot < len(round_.calls):
        return editing.edit_answer(blocks, index, slot, _text(post, PREFIX, ""))
    if slot >= len(old.calls):
        raise InputError(MOVED_ON)
    calls = list(old.calls)
    files = attached.changed_files(PREFIX, content_at(blocks[index], slot))
    calls[slot] = replace(calls[slot], result=_texts(post, PREFIX, calls[slot].result or ("",)), files=files)
    return editing.edit(blocks, index, replace(old, calls=tuple(calls)), offered_by(setup))


def content_at(block: Block | None, slot: int | None) -> Content:
    """Of the result of the call in `slot`. Empty for a new call."""
    result = block.pairs[slot][1] if block and slot is not None and slot < len(block.pairs) else None
    return result.output if result else ""


def message_in(block: Block | None) -> Content:
    """Empty for a reply, which holds no files."""
    first = block.items[0] if block and block.items else None
    return first.content if isinstance(first, Message) and first.role != "assistant" else ""


def with_attached(wording: Wording, block: Block | None, attached: Attached) -> Wording:
    calls = tuple(
        replace(each, files=attached.changed_files(f"{PREFIX}-call{row}", content_at(block, each.slot)))
        for row, each in enumerate(wording.calls)
    )
    return replace(wording, calls=calls, files=attached.changed_files(PREFIX, message_in(block)))


def wording_in(post: QueryDict, old: Wording, setup: Setup) -> Wording:
    """What was not posted stays as it is."""
    calls = old.calls
    if f"{PREFIX}-calls" in post:
        if (number := whole_number(post.get(f"{PREFIX}-calls"))) > max(MOST_CALLS, len(old.calls)):
            raise InputError(_("A message can have at most %(limit)s calls.", limit=MOST_CALLS))
        calls = tuple(_call(post, f"{PREFIX}-call{row}", old, setup) for row in range(number))
        slots = [each.slot for each in calls if each.slot is not None]
        if len(set(slots)) < len(slots):
            raise InputError(MOVED_ON)
    return Wording(
        str(post.get(f"{PREFIX}-role", old.role)), _texts(post, PREFIX, old.texts), calls, setup.variables
    )


def _call(post: QueryDict, prefix: str, old: Wording, setup: Setup) -> CallWording:
    before = CallWording(Call("", "", ""), ("",))
    if slot := post.get(f"{prefix}-slot"):
        if whole_number(slot) >= len(old.calls):
            raise InputError(MOVED_ON)
        before = old.calls[whole_number(slot)]
    result = None if post.get(f"{prefix}-rerun") else _texts(post, f"{prefix}-result", before.result or ("",))
    if (call := before.call) is None:
        return replace(before, result=result)
    arguments, name = (
        _text(post, f"{prefix}-arguments", call.arguments),
        typed(post, f"{prefix}-name").strip(),
    )
    is_cleared = not arguments.strip() and (before.slot is None or arguments != call.arguments)
    if name != call.full_name.strip():
        tool = every_tool(offered_by(setup)).get(name)
        call = Call("", tool.name, "", tool.kind, namespace=tool.called_in) if tool else Call("", name, "")
    if is_cleared and call.kind == "function":
        arguments = "{}"
    return CallWording(replace(call, arguments=arguments), result, before.slot)


def _texts(post: QueryDict, prefix: str, old: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(_text(post, name, text) for name, text in named(old, prefix))


def _text(post: QueryDict, name: str, old: str) -> str:
    text = typed(post, name)
    if name not in post or is_unchanged(old, text):
        return old
    check_message_length(text)
    return text
