"""Close the runs that a dead process left running."""

from dataclasses import replace

from django.db import transaction

from playground import records
from playground.loop.transcript import Round
from playground.phrases import _
from playground.runs.models import Run, Status
from playground.runs.state import raw_reply
from playground.runs.writer import note_activity
from playground.wire.assemble import ReplyReader


@transaction.atomic
def interrupt_abandoned_runs() -> None:
    for run in Run.objects.filter(status=Status.RUNNING):
        stored = run.rounds.order_by("position").last()
        if stored and (round_ := records.load(stored.record_json, Round)).reply is None:
            reader = ReplyReader(round_.origin.provider)
            reader.feed(raw_reply(run.pk, stored.position))
            cause = _("The server went down while this reply was arriving.")
            round_.reply = replace(
                reader.finish(), outcome="truncated", cause=cause, quirks=(), echoed_tools=()
            )
            stored.record_json = records.dump(round_)
            stored.save(update_fields=["record_json"])
        Run.objects.filter(pk=run.pk).update(status=Status.INTERRUPTED)
        note_activity(run.session_id)
