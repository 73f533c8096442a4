"""Put a backup in the database's place. The database that was there is kept beside it."""

import shutil
import sqlite3
from argparse import Namespace
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from playground.cli import installation
from playground.config import folder
from playground.core.phrases import InputError, _


def main(options: Namespace) -> int:
    installation.require_sqlite()
    backup = Path(options.file).absolute()
    _check(backup)
    had_key = (folder.data_folder() / folder.ENCRYPTION_KEY).exists()
    database = installation.prepare_folder() / folder.DATABASE
    with closing(installation.lock_data_folder()):
        incoming = database.with_suffix(".incoming")
        incoming.touch(mode=0o600)
        try:
            shutil.copyfile(backup, incoming)
        except OSError as error:
            incoming.unlink()
            raise InputError(
                _("%(name)s: %(cause)s", name=str(incoming), cause=error.strerror or "")
            ) from None
        if database.stat().st_size:
            kept = f"before-restore-{datetime.now(UTC):%Y%m%d-%H%M%S-%f}.sqlite3"
            for ending in ("", "-wal", "-shm"):
                with suppress(FileNotFoundError):
                    database.with_name(database.name + ending).rename(database.with_name(kept + ending))
            print(f"The database that was there is now {database.with_name(kept)}.")
        incoming.replace(database)
    print(f"Restored {backup}.")
    if not had_key:
        print(f"To keep its provider keys, put your old key at {database.with_name(folder.ENCRYPTION_KEY)}.")
    return 0


def _check(backup: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{backup.as_uri()}?mode=ro", uri=True)) as database:
            database.execute("SELECT 1 FROM runs_session")
            [verdict] = database.execute("PRAGMA quick_check").fetchone()
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict != "ok":
        raise InputError(_("%(file)s is not a whole backup: %(cause)s.", file=str(backup), cause=verdict))
