"""What trials and provider checks ran, as runs that the workbench can open."""

from datetime import UTC, datetime

from playground.apps.runs.models import Session, Status
from playground.apps.runs.storage.new_runs import NewRun
from playground.apps.runs.storage.pieces import keep
from playground.core import records
from playground.core.loop.setup import Setup
from playground.core.pieces.piece import in_pieces
from playground.core.session_file.format import once_each
from playground.core.trials.unattended import Recording, Target


def hidden_sessions(owner_id: int, titles: list[str], setups: list[Setup]) -> list[Session]:
    """There may be thousands, so they share their setups' pieces. Call it in a transaction."""
    texts = list(map(once_each(lambda setup: in_pieces(records.dump(setup).encode())), setups))
    sessions = Session.objects.bulk_create(
        Session(owner_id=owner_id, kind="trial", title=title[:200], setup_key=text.key)
        for title, text in zip(titles, texts, strict=True)
    )
    keep({session.pk: [text] for session, text in zip(sessions, texts, strict=True)})
    return sessions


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
