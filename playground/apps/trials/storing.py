"""Store finished runs as the workbench's own rows, many at once."""

import json
from datetime import UTC, datetime

from playground.apps.runs.models import PREAMBLE, Run, Segment, Session, Status, StoredRound
from playground.core import records
from playground.core.trials.unattended import Recording, Target
from playground.core.wire.conversation import Item


def hidden_session(owner_id: int, title: str, setup_json: str) -> Session:
    return Session(owner_id=owner_id, kind="trial", title=title[:200], setup_json=setup_json)


def run_row(
    session_id: int,
    target: Target,
    setup_json: str,
    message: str,
    preamble: tuple[Item, ...],
    recording: Recording,
) -> Run:
    return Run(
        session_id=session_id,
        provider_name=target.provider_name,
        model=target.setup.model.strip()[:200],
        endpoint=target.setup.endpoint,
        # Nobody is going to answer it.
        status=Status.STOPPED if recording.ending == "waiting" else recording.ending,
        created_at=datetime.fromtimestamp(recording.turn.rounds[0].started_at, UTC),
        message=message,
        preamble_json=records.dump(preamble, PREAMBLE) if preamble else "",
        setup_json=setup_json,
    )


def store_runs(runs: list[Run], recordings: list[Recording]) -> None:
    Run.objects.bulk_create(runs)
    rounds = [
        (run.pk, position, filed)
        for run, recording in zip(runs, recordings, strict=True)
        for position, filed in enumerate(recording.rounds)
    ]
    StoredRound.objects.bulk_create(
        StoredRound(
            run_id=run_id,
            position=position,
            record_json=records.dump(filed.record),
            request=filed.request.encode(),
        )
        for run_id, position, filed in rounds
    )
    Segment.objects.bulk_create(
        Segment(
            run_id=run_id, position=position, data=filed.reply_bytes, timings_json=json.dumps(filed.timings)
        )
        for run_id, position, filed in rounds
    )
