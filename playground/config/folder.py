"""The data folder: the database and the two keys."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

SIGNING_KEY = "signing.key"
ENCRYPTION_KEY = "encryption.key"
DATABASE = "playground.sqlite3"


def data_folder() -> Path:
    chosen = os.environ.get("PLAYGROUND_DATA_DIR")
    return (
        Path(chosen).expanduser().absolute()
        if chosen
        else platformdirs.user_data_path("fc-playground", False)
    )


def prepare() -> Path:
    """Create what is missing, readable by this user alone. Nothing is overwritten."""
    folder = data_folder()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (folder / DATABASE).touch(mode=0o600)
    for name in (SIGNING_KEY, ENCRYPTION_KEY):
        if not (folder / name).exists():
            # Linked into place whole, so that processes which start together agree on one key.
            descriptor, draft = tempfile.mkstemp(dir=folder)
            with os.fdopen(descriptor, "w") as file:
                file.write(secrets.token_urlsafe(48))
            with suppress(FileExistsError):
                os.link(draft, folder / name)
            Path(draft).unlink()
    return folder


def read_key(name: str) -> str:
    """Before `prepare` there is nothing to protect, and a throwaway key lets `check` and the like run."""
    path = data_folder() / name
    return path.read_text().strip() if path.exists() else secrets.token_urlsafe(48)
