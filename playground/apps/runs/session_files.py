"""Sessions into the file's records and back: what export, fork, share and duplicate all do."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone

from playground.apps.accounts.models import User
from playground.apps.heavy.files import Download
from playground.apps.providers.choices import default_choice
from playground.apps.providers.known_secrets import redactor_of
from playground.apps.runs.models import PARTIAL, Session, Status, StoredRound
from playground.apps.runs.recovery import cut_short
from playground.apps.runs.storage.batches import among
from playground.apps.runs.storage.erasing import erase
from playground.apps.runs.storage.limit import check_storage
from playground.apps.runs.storage.new_runs import NewRun, store_runs
from playground.apps.runs.storage.pieces import keep
from playground.apps.runs.storage.rounds import filed_in
from playground.apps.runs.storage.runs import with_openings, with_setups
from playground.core import records
from playground.core.phrases import InputError, _
from playground.core.pieces.piece import in_pieces
from playground.core.progress import report_progress
from playground.core.secrets.redactor import Hidden
from playground.core.session_file.format import FiledRound, FiledRun, SessionFile
from playground.core.session_file.redaction import for_others, received
from playground.core.session_file.writing import file_chunks
from playground.core.text import storable

_DELETED = _("The session was deleted while it was being copied.")


def to_file(session: Session, run_ids: list[int] | None = None) -> SessionFile:
    """With secrets' names and providers' ids in it: for its owner's use inside this installation."""
    runs = session.runs.order_by("pk")
    if run_ids is not None:
        runs = runs.filter(pk__in=among(run_ids))
    report_progress(_("Reading the session"), 0, 0)
    try:
        # Statuses are read first, so a run that reads as ended has all its rounds.
        found = with_setups(with_openings(runs))
        rounds = filed_rounds(StoredRound.objects.filter(run__in=runs.values("pk")))
        setup = session.setup
    finally:
        # Erasing begins by saying so, and only then takes rows and pieces away.
        if not Session.everything.filter(pk=session.pk).exclude(kind=PARTIAL).exists():
            raise InputError(_DELETED)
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
    return SessionFile(title=session.title, setup=setup, message=session.message, runs=filed)


def filed_rounds(stored: QuerySet[StoredRound]) -> dict[int, list[FiledRound]]:
    """By the id of their run."""
    rounds = defaultdict(list)
    for (run_id, _position), filed in filed_in(stored).items():
        if filed.record.reply is None:
            cut_short(filed.record, bytes(filed.reply))
        rounds[run_id].append(filed)
    return rounds


def to_public_file(session: Session, file: SessionFile | None = None) -> tuple[SessionFile, list[Hidden]]:
    """With the list of what was hidden. `file` is a part of the session, if not all of it is to leave."""
    redact = redactor_of(session.owner)
    return for_others(file or to_file(session), redact), redact.hidden


def download_of(file: SessionFile) -> Download:
    return Download(file_chunks(file), file.title, ".session.json", "application/json")


def from_file(user: User, file: SessionFile, kind: str = "", source: Session | None = None) -> Session:
    """All or nothing, in many short writes: nobody sees the session until it is whole."""
    check_storage(user)
    session = Session.objects.create(
        owner=user, kind=PARTIAL, source=source, title=storable(file.title), message=storable(file.message)
    )
    row, setup = Session.everything.filter(pk=session.pk), in_pieces(records.dump(file.setup).encode())
    try:
        keep({session.pk: [setup]})
        store_runs(_new_runs(session, file), lambda: _go_on(user, row))
        check_storage(user, afresh=True)
        if not row.filter(deleted_at=None).update(kind=kind, setup_key=setup.key):
            raise InputError(_DELETED)
    except BaseException:
        # Where the database itself has failed, it is erased later, as a leftover.
        with suppress(DatabaseError):
            erase(row)
        raise
    return row.get()


def _go_on(user: User, row: QuerySet[Session]) -> None:
    """Each sign of life keeps the session from being erased as a leftover."""
    check_storage(user)
    row.update(updated_at=timezone.now())


def _new_runs(session: Session, file: SessionFile) -> list[NewRun]:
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
    return list(runs.values())


def from_elsewhere(user: User, file: SessionFile) -> Session:
    """An import or a fork. It goes on with the receiver's own default provider."""
    file = received(file)
    if not file.setup.provider:
        file.setup = replace(file.setup, provider=default_choice(user).key)
    return from_file(user, file)
