"""Close the runs that a dead process left running."""

from dataclasses import replace

from django.db import transaction

from playground import records
from playground.loop.transcript import Round
from playground.phrases import _
from playground.runs.models import Run, Status
from playground.runs.searching import index_of
from playground.runs.state import raw_reply
from playground.runs.writer import note_activity
from playground.wire.assemble import ReplyReader


def cut_short(round_: Round, raw: bytes) -> Round:
    """A round whose reply was still arriving gets what had arrived."""
    if round_.reply is None:
        reader = ReplyReader(round_.origin.provider)
        reader.feed(raw)
        cause = _("Interrupted while the reply was arriving.")
        round_.reply = replace(reader.finish(), outcome="truncated", cause=cause, quirks=(), echoed_tools=())
    return round_


@transaction.atomic
def interrupt_abandoned_runs() -> None:
    for run in Run.objects.filter(status=Status.RUNNING):
        rounds = [
            records.load(record, Round)
            for record in run.rounds.order_by("position").values_list("record_json", flat=True)
        ]
        if rounds:
            last = len(rounds) - 1
            run.rounds.filter(position=last).update(
                record_json=records.dump(cut_short(rounds[last], raw_reply(run.pk, last)))
            )
        Run.objects.filter(pk=run.pk).update(status=Status.INTERRUPTED)
        index_of(run, rounds).save()
        note_activity(run.session_id)
