"""Get the data folder and Django ready, for the commands that use them."""

import os
import re
import sqlite3
from argparse import Namespace
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import django

from playground.config import folder
from playground.core import limits
from playground.core.loop.addresses import check_url
from playground.core.phrases import InputError, _

_SERVICES = (
    ("PLAYGROUND_DATABASE_URL", "postgresql://|postgres://", "psycopg"),
    ("PLAYGROUND_REDIS_URL", "redis://|rediss://|unix://", "channels_redis"),
)
_MIGRATION_LOCK = 0x66637067


def set_up() -> None:
    if public := os.environ.get("PLAYGROUND_URL", "").strip():
        try:
            check_url(public)
        except InputError as error:
            raise InputError(_("%(name)s: %(cause)s", name="PLAYGROUND_URL", cause=error.message)) from None
        if urlsplit(public).path.strip("/"):
            raise InputError(
                _("PLAYGROUND_URL cannot have a path. Give the playground a host name of its own.")
            )
    for name, scheme, module in _SERVICES:
        if (url := os.environ.get(name, "").strip()) and not re.match(scheme, url):
            raise InputError(
                _("%(name)s must start with %(scheme)s.", name=name, scheme=scheme.split("|")[0])
            )
        if url and not find_spec(module):
            raise InputError(_("%(name)s needs the team extra: install fc-playground[team].", name=name))
    for name in (f"PLAYGROUND_{role.upper()}_MB" for role in limits.STORAGE_MB):
        if (megabytes := os.environ.get(name, "").strip()) and not megabytes.isdecimal():
            raise InputError(_("%(name)s must be a whole number of megabytes, such as 500.", name=name))
    prepare_folder()
    django.setup()


def require_sqlite() -> None:
    if os.environ.get("PLAYGROUND_DATABASE_URL"):
        raise InputError(_("This is for SQLite. With PostgreSQL, use pg_dump and pg_restore."))


def prepare_folder() -> Path:
    try:
        return folder.prepare()
    except OSError as error:
        message = _(
            "The data folder %(folder)s cannot be used: %(cause)s. Choose another with PLAYGROUND_DATA_DIR.",
            folder=str(folder.data_folder()),
            cause=error.strerror or "",
        )
        raise InputError(message) from None


def lock_data_folder() -> sqlite3.Connection:
    """A second server would take the first one's runs for abandoned. SQLite's lock works everywhere."""
    lock = sqlite3.connect(folder.data_folder() / "serve.lock", timeout=1, isolation_level=None)
    try:
        # With no journal it writes nothing, and so works on a full disk.
        lock.execute("PRAGMA journal_mode=OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        lock.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise cannot_open(error) from None
        message = _(
            "Another server is already using %(folder)s. Stop it first. "
            "`fc-playground link` prints a link to it; PLAYGROUND_DATA_DIR chooses another folder.",
            folder=str(folder.data_folder()),
        )
        raise InputError(message) from None
    return lock


def migrate() -> None:
    from django.db import DatabaseError, OperationalError, connection
    from django.db.migrations.executor import MigrationExecutor

    from playground.apps.accounts.links import the_owner
    from playground.apps.runs.storage import disk
    from playground.apps.runs.storage.packing import pack_everything

    try:
        disk.use_reserve()
        if connection.vendor == "postgresql":
            # Processes that start together migrate one after the other.
            connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
        executor = MigrationExecutor(connection)
        if set(executor.loader.applied_migrations) - set(executor.loader.disk_migrations):
            raise InputError(
                _("The database was written by a newer release. Upgrade fc-playground to open it.")
            )
        if executor.migration_plan(targets := executor.loader.graph.leaf_nodes()):
            executor.migrate(targets)
        # These only save room, so a full disk need not stop the server here.
        with suppress(OperationalError):
            pack_everything()
            disk.shrink_from_now_on()
        disk.renew_reserve()
        the_owner()
        if connection.vendor == "postgresql":
            connection.cursor().execute("SELECT pg_advisory_unlock_all()")
    except DatabaseError as error:
        raise cannot_open(error) from None


def cannot_open(error: Exception) -> InputError:
    return InputError(_("The database cannot be opened: %(cause)s.", cause=str(error)))


def host_name(options: Namespace) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)
    return f"[{host}]" if ":" in host else str(host)


def address(options: Namespace) -> str:
    from django.conf import settings

    return settings.PUBLIC_URL or f"http://{host_name(options)}:{options.port}"
