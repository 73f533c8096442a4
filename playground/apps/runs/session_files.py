"""Sessions into the file's records and back: what export, fork, share and duplicate all do."""

import json
from collections import defaultdict
from dataclasses import replace

from django.db import transaction

from playground.apps.accounts.models import User
from playground.apps.providers.choices import default_choice
from playground.apps.providers.known_secrets import redactor_of
from playground.apps.runs.models import Segment, Session, Status, StoredRound
from playground.apps.runs.recovery import cut_short
from playground.apps.runs.storing import NewRun, store_runs
from playground.core import records
from playground.core.loop.transcript import Round
from playground.core.secrets.redactor import Hidden
from playground.core.session_file.format import FiledRound, FiledRun, SessionFile
from playground.core.session_file.redaction import for_others, received
from playground.core.text import storable


def to_file(session: Session, run_ids: list[int] | None = None) -> SessionFile:
    """With secrets' names and providers' ids in it: for its owner's use inside this installation."""
    runs = (
        session.runs.order_by("pk") if run_ids is None else session.runs.filter(pk__in=run_ids).order_by("pk")
    )
    # Statuses are read first, so a run that reads as ended has all its rounds.
    found = list(runs)
    rounds = filed_rounds([run.pk for run in found])
    numbers = {run.pk: number for number, run in enumerate(found, 1)}
    filed = [
        FiledRun(
            id=numbers[run.pk],
            setup=run.setup,
            status=Status.INTERRUPTED.value if run.status == Status.RUNNING else run.status,  # type: ignore[arg-type]
            created_at=run.created_at.replace(microsecond=0),
            parent=numbers.get(run.parent_id or 0),
            beside=numbers.get(run.beside_id or 0),
            branched_from=numbers.get(run.branched_from_id or 0),
            opening=run.opening,
            provider_name=run.provider_name,
            rounds=rounds[run.pk],
        )
        for run in found
    ]
    return SessionFile(title=session.title, setup=session.setup, message=session.message, runs=filed)


def filed_rounds(run_ids: list[int]) -> dict[int, list[FiledRound]]:
    # Rounds before segments, for the same reason as in `to_file`.
    found = list(StoredRound.objects.filter(run__in=run_ids).order_by("run", "position"))
    segments = defaultdict(list)
    for segment in Segment.objects.filter(run__in=run_ids).order_by("pk"):
        segments[segment.run_id, segment.position].append(segment)
    rounds = defaultdict(list)
    for stored in found:
        own = segments[stored.run_id, stored.position]
        reply = b"".join(segment.data for segment in own)
        timings = [(length, ms) for segment in own for length, ms in json.loads(segment.timings_json)]
        record = cut_short(records.load(stored.record_json, Round), reply)
        rounds[stored.run_id].append(FiledRound.of(record, bytes(stored.request), reply, timings))
    return rounds


def to_public_file(session: Session, file: SessionFile | None = None) -> tuple[SessionFile, list[Hidden]]:
    """With the list of what was hidden. `file` is a part of the session, if not all of it is to leave."""
    redact = redactor_of(session.owner)
    return for_others(file or to_file(session), redact), redact.hidden


@transaction.atomic
def from_file(user: User, file: SessionFile, kind: str = "") -> Session:
    session = Session.objects.create(
        owner=user,
        kind=kind,
        title=storable(file.title),
        message=storable(file.message),
        setup_json=records.dump(file.setup),
    )
    runs: dict[int | None, NewRun] = {}
    for filed in file.runs:
        runs[filed.id] = NewRun(
            session.pk,
            filed.setup,
            filed.opening,
            filed.status,
            filed.rounds,
            filed.provider_name,
            filed.created_at,
            parent=runs.get(filed.parent),
            beside=runs.get(filed.beside),
            branched_from=runs.get(filed.branched_from),
        )
    store_runs(list(runs.values()))
    return session


def from_elsewhere(user: User, file: SessionFile) -> Session:
    """An import or a fork. It goes on with the receiver's own default provider."""
    file = received(file)
    if not file.setup.provider:
        file.setup = replace(file.setup, provider=default_choice(user).key)
    return from_file(user, file)
