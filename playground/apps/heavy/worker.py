"""A worker process. It reads jobs from its standard input, and answers on its standard output."""

import gc
import os
import pickle
import signal
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

import django
from django.conf import settings
from django.db import connection
from django.utils import translation

from playground.apps.heavy import pool
from playground.apps.heavy.files import CHUNK_BYTES, Download
from playground.core.phrases import Phrase
from playground.core.progress import Watcher, watching_progress

# No lower: the server waits for a worker that is put aside while it holds the database.
_NICENESS = 5
_PROGRESS_SECONDS = 0.3


def main() -> None:
    # Ctrl+C is for the server, which then stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _give_way()
    jobs, answers = _listen(), _Answers()
    pool.is_this_process = True
    # One job at a time needs one connection.
    settings.DATABASES["default"].get("OPTIONS", {}).pop("pool", None)  # type: ignore[attr-defined]
    # A job builds millions of objects that stay alive. Walking them could fall in a write, and make it long.
    gc.set_threshold(10_000, 10**9)
    django.setup()
    while True:
        try:
            answers.send("result", _do(jobs.get(), answers))
        except Exception as error:
            answers.send("error", _portable(error))
        connection.close()
        gc.collect()


def _give_way() -> None:
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    # When memory runs out, Linux then kills this process and not the server.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def _listen() -> SimpleQueue[bytes]:
    """The pipe closes however the server ends, and then so does this process."""

    def listen(pipe: IO[bytes]) -> None:
        try:
            while True:
                jobs.put(pickle.load(pipe))
        finally:
            os._exit(0)

    jobs: SimpleQueue[bytes] = SimpleQueue()
    # On Windows, loading a library can hang while a thread waits on the standard input itself.
    pipe = os.fdopen(os.dup(0), "rb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=listen, args=[pipe], daemon=True).start()
    return jobs


class _Answers:
    def __init__(self) -> None:
        self._pipe = os.fdopen(os.dup(1), "wb")
        # Whatever is printed goes to the log.
        os.dup2(2, 1)

    def send(self, kind: str, value: Any) -> None:
        data = pickle.dumps((kind, value))
        try:
            self._pipe.write(data)
            self._pipe.flush()
        except OSError:
            os._exit(0)


def _progress_to(answers: _Answers) -> Watcher:
    last: Phrase | None = None
    told_at = 0.0

    def watcher(what: Phrase, done: int, total: int) -> None:
        nonlocal last, told_at
        if what != last or time.monotonic() - told_at > _PROGRESS_SECONDS:
            last, told_at = what, time.monotonic()
            answers.send("progress", (what, done, total))

    return watcher


def _do(job: bytes, answers: _Answers) -> Any:
    language, work, arguments = pickle.loads(job)
    with translation.override(language), watching_progress(_progress_to(answers)):
        result = work(*arguments)
        if not isinstance(result, Download):
            return result
        unsent = bytearray()
        for chunk in result.chunks:
            unsent += chunk
            while len(unsent) >= CHUNK_BYTES:
                answers.send("chunk", bytes(unsent[:CHUNK_BYTES]))
                del unsent[:CHUNK_BYTES]
        answers.send("chunk", bytes(unsent))
        return replace(result, chunks=())


def _portable(error: Exception) -> tuple[BaseException, BaseException | None]:
    """With its cause, which pickle leaves out, and its traceback as a note for the server's log."""
    trace = "".join(traceback.format_exception(error))
    error.add_note(f"In the worker:\n{trace}")
    for pair in ((error, error.__cause__), (error, None)):
        with suppress(Exception):
            pickle.loads(pickle.dumps(pair))
            return pair
    return RuntimeError(trace), None


if __name__ == "__main__":
    main()
