"""Jobs for tests. A worker process has to be able to import them."""

import os
import sys
import time
from importlib import import_module
from pathlib import Path

from django.db import OperationalError
from django.utils.translation import gettext

from playground.apps.heavy.files import Download
from playground.core.phrases import InputError, _
from playground.core.progress import report_progress


def where():
    print("This must not get among the answers.")
    return os.getpid(), gettext("Export")


def loaded_for_an_export():
    import_module("playground.apps.history.copying")
    return set(sys.modules)


def fail(kind):
    if kind == "exit":
        os._exit(9)
    if kind == "database":
        raise OperationalError("full") from OSError(28, "No space")
    raise {"input": InputError(_("Choose a session file.")), "memory": MemoryError(), "bug": KeyError("k")}[
        kind
    ]


def wait_for(path):
    report_progress(_("Storing runs"), 3, 7)
    deadline = time.monotonic() + 30
    while not Path(path).exists() and time.monotonic() < deadline:
        time.sleep(0.01)


def digits(count):
    return Download((b"%d," % number * 1000 for number in range(count)), "Digits", ".txt", "text/plain")
