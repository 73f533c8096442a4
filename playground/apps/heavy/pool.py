"""The server's side of its worker processes: each starts when it is needed, and goes when it is idle.

multiprocessing is not used because it keeps a helper process for good, and runs the main module again.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any, cast

from django.utils.translation import get_language

from playground.apps.heavy.files import Download, Spool
from playground.core.phrases import InputError, _
from playground.core.progress import Watcher

IDLE_SECONDS = 3
# True in a worker.
is_this_process = False

logger = logging.getLogger(__name__)
_lock = threading.Lock()
_busy: set["_Worker"] = set()
_idle: dict["_Worker", threading.Timer] = {}
_is_closed = False


class _Worker:
    def __init__(self) -> None:
        variables = {
            "DJANGO_SETTINGS_MODULE": "playground.config.settings",
            "PYTHONPATH": os.pathsep.join(sys.path),
        }
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "playground.apps.heavy.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | variables,
            creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
        )
        self._jobs, self._answers = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)

    def run(self, job: bytes, watcher: Watcher) -> tuple[Any, BaseException | None]:
        """The result, or what was raised. Raises EOFError if the process has died."""
        with suppress(OSError):
            pickle.dump(job, self._jobs)
            self._jobs.flush()
        spool = Spool()
        while True:
            match self._next_answer():
                case "progress", progress:
                    watcher(*progress)
                case "chunk", data:
                    spool.add(data)
                case "result", result:
                    return (replace(result, chunks=spool) if isinstance(result, Download) else result), None
                case "error", (error, cause):
                    error.__cause__ = cause
                    return None, error

    def _next_answer(self) -> tuple[str, Any]:
        try:
            return cast(tuple[str, Any], pickle.load(self._answers))
        except pickle.UnpicklingError:
            raise EOFError from None

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self._jobs, self._answers):
            with suppress(OSError):
                pipe.close()


def run(work: Callable[..., Any], arguments: tuple[Any, ...], watcher: Watcher) -> Any:
    job, worker = pickle.dumps((get_language(), work, arguments)), _take()
    try:
        result, error = worker.run(job, watcher)
    except EOFError:
        _retire(worker)
        if _is_closed:
            raise _stopping() from None
        logger.error("A worker ended with code %s during %s", worker.process.returncode, work.__name__)
        raise _out_of_memory() from None
    except BaseException:
        _retire(worker)
        raise
    if isinstance(error, MemoryError):
        _retire(worker)
        raise _out_of_memory()
    _rest(worker)
    if error:
        raise error
    return result


def _take() -> _Worker:
    with _lock:
        if _is_closed:
            raise _stopping()
        while _idle:
            worker, timer = _idle.popitem()
            timer.cancel()
            if worker.process.poll() is None:
                break
            worker.stop()
        else:
            worker = _Worker()
        _busy.add(worker)
        return worker


def _rest(worker: _Worker) -> None:
    """Jobs come in bursts: a class forks a link, or someone looks at a preview and then downloads it."""

    def expire() -> None:
        with _lock:
            if _idle.get(worker) is not timer:
                return
            del _idle[worker]
        worker.stop()

    timer = threading.Timer(IDLE_SECONDS, expire)
    timer.daemon = True
    with _lock:
        _busy.remove(worker)
        _idle[worker] = timer
    timer.start()


def _retire(worker: _Worker) -> None:
    with _lock:
        _busy.remove(worker)
    worker.stop()


def allow() -> None:
    global _is_closed
    _is_closed = False


def close() -> None:
    """The server cannot exit while a request's thread waits for a job."""
    global _is_closed
    with _lock:
        _is_closed = True
        for worker in _busy:
            worker.process.kill()
        while _idle:
            worker, timer = _idle.popitem()
            timer.cancel()
            worker.stop()


def _stopping() -> InputError:
    return InputError(_("The server is stopping, so this was not finished. Try again when it is back."))


def _out_of_memory() -> InputError:
    return InputError(
        _("This was not finished: the process that was doing it stopped, perhaps for lack of memory.")
    )
