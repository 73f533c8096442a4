"""Change something a run received, in a copy of it. The original is kept."""

from copy import deepcopy
from dataclasses import replace

from playground.apps.runs.models import Run
from playground.apps.runs.session_files import filed_rounds
from playground.core import limits
from playground.core.phrases import InputError, _
from playground.core.session_file.format import FiledRound
from playground.core.wire.awaited import read_answer
from playground.core.wire.conversation import Message


def edited_rounds(run: Run, position: int, slot: int | None, text: str) -> list[FiledRound]:
    """The run's rounds up to `position`, with call `slot`'s result, or else the reply's text, changed."""
    stored = filed_rounds(run.rounds.filter(position__lte=position))[run.pk]
    rounds = [replace(filed, record=replace(deepcopy(filed.record), copied=True)) for filed in stored]
    last = rounds[-1].record if len(rounds) > position else None
    if last is None or last.reply is None or not last.complete or (slot or 0) > max(0, len(last.calls) - 1):
        raise InputError(_("Only a finished round can be edited."))
    if len(text) > limits.RESULT_CHARACTERS:
        raise InputError(
            _("A result can have at most %(limit)s characters.", limit=f"{limits.RESULT_CHARACTERS:,}")
        )
    if slot is not None and last.calls:
        record = last.calls[slot]
        if record.item:
            read_answer(record.item, text)
        record.rejection, record.faults, record.ms = None, [], None
        record.finish(text, "edited")
    else:
        # Reasoning belongs to what the model really said, and the provider's stored copy no longer matches.
        calls = [replace(call, extra={}) for call in last.reply.calls]
        awaited = [record.item for record in last.calls if record.item]
        asking = [item for item in last.reply.items if item.extra in awaited]
        last.reply = replace(last.reply, items=(Message("assistant", text), *calls, *asking), annotations=())
        for record in last.calls:
            record.call = replace(record.call, extra={})
        last.edited, last.stored, last.output_faults = True, False, None
    return rounds
