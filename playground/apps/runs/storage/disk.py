"""The disk under a SQLite database: giving space back, and keeping enough of it to delete something.

Even deleting has to write first. So a small file in the data folder holds some room in reserve, which is
given up to start the server, to sign in and to delete. PostgreSQL has its own disk, and its own vacuum.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from django.db import OperationalError, connection

RESERVE_BYTES = 4 * 2**20
# Below this, nothing new is begun, so that what is under way can still be stored.
LEAST_FREE_BYTES = 2 * RESERVE_BYTES
_SHRINKS_BY_ITSELF = 1


def is_full() -> bool:
    return connection.vendor == "sqlite" and _free_bytes() < LEAST_FREE_BYTES


def use_reserve() -> None:
    """If the disk is full."""
    if is_full():
        _reserve().unlink(missing_ok=True)
        empty_log()


def renew_reserve() -> None:
    if connection.vendor == "sqlite" and not _reserve().exists() and _free_bytes() > 2 * LEAST_FREE_BYTES:
        with suppress(OSError):
            # Not zeros, for which a compressing file system would keep no room.
            _reserve().write_bytes(os.urandom(2**18) * (RESERVE_BYTES // 2**18))


def empty_log() -> None:
    """Moves SQLite's log into the database, which is when that file shrinks. It waits for nobody."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        return
    with suppress(OperationalError), connection.cursor() as cursor:
        [patience] = cursor.execute("PRAGMA busy_timeout").fetchone()
        try:
            cursor.execute("PRAGMA busy_timeout = 0")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {patience}")


def shrink_from_now_on() -> None:
    """It takes one rewrite of the whole file, so it is done before serving."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        if cursor.execute("PRAGMA auto_vacuum").fetchone()[0] != _SHRINKS_BY_ITSELF:
            cursor.execute(f"PRAGMA auto_vacuum = {_SHRINKS_BY_ITSELF}")
            try:
                cursor.execute("VACUUM")
            finally:
                empty_log()


def _reserve() -> Path:
    return Path(connection.settings_dict["NAME"]).with_name("reserve")


def _free_bytes() -> int:
    return shutil.disk_usage(_reserve().parent).free
