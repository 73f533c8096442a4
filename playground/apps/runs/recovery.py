"""Close the runs whose process died, keeping what had arrived of their replies."""

import logging
from dataclasses import replace

from django.db import DatabaseError, transaction

from playground.apps.runs import leases, status
from playground.apps.runs.models import Run, Status
from playground.apps.runs.search_index import index, round_row
from playground.apps.runs.storage.rounds import raw_reply, records_in, set_record
from playground.core import records
from playground.core.loop.transcript import Round
from playground.core.phrases import _
from playground.core.wire.assemble import ReplyReader

logger = logging.getLogger(__name__)


def interrupt_abandoned() -> list[int]:
    """Returns their sessions."""
    abandoned, sessions = leases.abandoned(Run.objects.all()), []
    for run in abandoned.defer("setup_json"):
        with transaction.atomic():
            if status.apply("abandon", abandoned.filter(pk=run.pk), Status.INTERRUPTED):
                sessions.append(run.session_id)
                try:
                    _keep_what_arrived(run)
                except DatabaseError:
                    raise
                except Exception:
                    # Whatever broke its driver must not keep it, and the runs after it, running for ever.
                    logger.exception("The last round of run %s could not be read", run.pk)
    return sessions


def _keep_what_arrived(run: Run) -> None:
    rounds = list(records_in(run.rounds.all()).values())
    if rounds:
        last = len(rounds) - 1
        cut_short(rounds[last], raw_reply(run.pk, last))
        set_record(run.pk, last, records.dump(rounds[last]))
    index([round_row(run, position, round_) for position, round_ in enumerate(rounds)])


def cut_short(round_: Round, raw: bytes) -> Round:
    """A round whose reply was still arriving gets what had arrived."""
    if round_.reply is None:
        reader = ReplyReader(round_.origin.provider)
        reader.feed(raw)
        cause = _("Interrupted while the reply was arriving.")
        round_.reply = replace(reader.finish(), outcome="truncated", cause=cause, quirks=(), echoed_tools=())
    return round_
