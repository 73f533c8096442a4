"""An item that awaits the client is kept as a call that only a person can answer."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from playground.core import jsontext
from playground.core.jsontext import Json
from playground.core.loop.transcript import CallRecord, Round
from playground.core.phrases import InputError, _
from playground.core.wire.awaited import AWAITED, Typed, answer_to, awaiting, id_of, read_answer, refusal_of
from playground.core.wire.content import ContentPart, ImagePart, text_in
from playground.core.wire.conversation import Call, Item, Message, Opaque
from playground.core.wire.item_types import asked_in, type_of
from playground.core.wire.reply import Reply

DENIED = "The user denied this call."
NOT_ANSWERED = "The run was stopped, so this call was not executed."


def records_for(reply: Reply) -> list[CallRecord]:
    items = awaiting(item.extra for item in reply.items if isinstance(item, Opaque))
    return [
        CallRecord(Call(id_of(item), item["type"], asked_in(item)), "asking", item=item) for item in items
    ]


def decided(item: Json, typed: Typed, files: Sequence[ContentPart]) -> tuple[Json, bool]:
    """The answer that a person gave, and whether it is a denial. Raises InputError."""
    try:
        match typed.get("verdict"):
            case "approve":
                return answer_to(item, _with_image(item, typed, files)), False
            case "deny":
                return refusal_of(item, f"{DENIED} {typed.get('reason', '').strip()}".strip()), True
        raise InputError(_("Choose whether to deny it."))
    except InputError as error:
        raise InputError(_("%(name)s: %(cause)s", name=type_of(item).title, cause=error.message)) from None


def _with_image(item: Json, typed: Typed, files: Sequence[ContentPart]) -> Typed:
    names = [blank.name for blank in AWAITED[item["type"]].blanks(item) if blank.takes_image]
    match names, files:
        case _, []:
            return typed
        case [name], [ImagePart(url=str(url))] if not typed.get(name, "").strip():
            return {**typed, name: url}
    raise InputError(_("It takes one image, attached or named, and no other file."))


def answers_in(round_: Round) -> Iterator[Item]:
    """One for each item that awaits the client, so that the next request is valid whatever happened."""
    # A round that an earlier version stored has no records for them.
    records = [record for record in round_.calls if record.item] or (
        records_for(round_.reply) if round_.reply else []
    )
    notes = []
    for record in records:
        item = record.item or {}
        answer, why = refusal_of(item, NOT_ANSWERED), NOT_ANSWERED
        with suppress(InputError):
            answer, why = read_answer(item, text_in(record.result)), DENIED if record.failed else ""
        yield Opaque(answer["type"], extra=answer, origin=round_.origin)
        if why and AWAITED[item["type"]].is_mute:
            notes.append(f"The output of {item['type']} {id_of(item)} is only a placeholder. {why}")
    if notes:
        yield Message("user", "\n".join(notes))


def answer_of(record: CallRecord) -> Json:
    with suppress(InputError):
        return jsontext.as_object(jsontext.parse_exact(text_in(record.result)))
    return {}


def without_approval(record: CallRecord) -> CallRecord:
    """A copy for a branch that lacks the approved call, which the provider would make a second time."""
    is_approved = record.item and answer_of(record).get("approve") is True
    return CallRecord(record.call, "asking", item=record.item) if is_approved else replace(record)
