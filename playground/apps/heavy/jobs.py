"""Run a job where its size says, when its turn comes."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, TypeVar, TypeVarTuple, cast

from django.db import connection
from django.http import HttpRequest

from playground.apps.heavy import pool
from playground.apps.heavy.files import Download, Spool
from playground.apps.heavy.progress import published
from playground.apps.heavy.queue import Queue
from playground.core import limits
from playground.core.phrases import _

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

# Small jobs share the server's GIL, so several at once would finish no sooner, and would crowd out pages.
_small_jobs, _large_jobs = Queue(1), Queue(limits.LARGE_JOBS_AT_ONCE)
_in_small_job = ContextVar("in_small_job", default=False)


def heavy(
    request: HttpRequest | None, work: Callable[[*Arguments], T], *arguments: *Arguments, is_small: bool
) -> T:
    """`is_small` is for about a tenth of a second of work: starting a process would take longer than that."""
    # Another process would neither see what a transaction has written nor get past its lock.
    if pool.is_this_process or _in_small_job.get() or connection.in_atomic_block:
        return _here(work, arguments)
    # Everyone who is not signed in counts as one person.
    person = request.user.pk if request else "server"
    if is_small:
        with _small_jobs.turn(person, before_waiting=connection.close):
            token = _in_small_job.set(True)
            try:
                return _here(work, arguments)
            finally:
                _in_small_job.reset(token)
    with (
        published(request) as publish,
        _large_jobs.turn(person, before_waiting=lambda: publish(_("Waiting for other large jobs"), 0, 0)),
    ):
        publish(_("Starting"), 0, 0)
        result: T = pool.run(work, arguments, publish)
        return result


def _here(work: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    result = work(*arguments)
    return cast(T, replace(result, chunks=Spool(result.chunks))) if isinstance(result, Download) else result
