"""What trials and provider checks ran, as runs that the workbench can open."""

from datetime import UTC, datetime

from playground.apps.runs.models import Session, Status
from playground.apps.runs.storing import NewRun
from playground.core.trials.unattended import Recording, Target


def hidden_session(owner_id: int, title: str, setup_json: str) -> Session:
    return Session(owner_id=owner_id, kind="trial", title=title[:200], setup_json=setup_json)


def finished_run(session_id: int, target: Target, recording: Recording) -> NewRun:
    return NewRun(
        session_id,
        target.setup,
        recording.turn.opening,
        # Nobody is going to answer a run that waits.
        Status.STOPPED if recording.ending == "waiting" else recording.ending,
        recording.rounds,
        target.provider_name,
        datetime.fromtimestamp(recording.turn.rounds[0].started_at, UTC),
    )
