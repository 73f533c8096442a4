"""Copy the database into one file, safely while it is being served."""

import sqlite3
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from playground.cli import installation
from playground.config import folder
from playground.core.phrases import InputError, _


def main(options: Namespace) -> int:
    installation.require_sqlite()
    source, target = folder.data_folder() / folder.DATABASE, Path(options.file)
    if not source.is_file():
        raise InputError(_("There is no database in %(folder)s.", folder=str(source.parent)))
    try:
        target.touch(mode=0o600, exist_ok=False)
    except OSError as error:
        raise InputError(
            _("%(file)s cannot be created: %(cause)s.", file=str(target), cause=error.strerror or "")
        ) from None
    try:
        with closing(sqlite3.connect(source)) as database:
            database.execute("VACUUM INTO ?", [str(target)])
    except sqlite3.Error as error:
        target.unlink()
        raise InputError(
            _("%(file)s cannot be created: %(cause)s.", file=str(target), cause=str(error))
        ) from None
    print(f"Backed up to {target}.")
    key = source.with_name(folder.ENCRYPTION_KEY)
    print(f"Provider keys in it are encrypted. Keep {key} too, somewhere else.")
    return 0
