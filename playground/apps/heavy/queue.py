"""Whose job is next. People take turns, and nobody has more than one job going."""

import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

from playground.core import limits
from playground.core.phrases import InputError, _


class Queue:
    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._lock = threading.Lock()
        # Each person's jobs, oldest first. A job is set when it may go. Whoever was served goes to the back.
        self._jobs: dict[Hashable, deque[threading.Event]] = {}

    @contextmanager
    def turn(self, person: Hashable, before_waiting: Callable[[], object]) -> Iterator[None]:
        job = threading.Event()
        with self._lock:
            self._check_room(person)
            self._jobs.setdefault(person, deque()).append(job)
            self._start_next()
        try:
            if not job.is_set():
                before_waiting()
                job.wait()
            yield
        finally:
            with self._lock:
                self._jobs[person].remove(job)
                if others := self._jobs.pop(person):
                    self._jobs[person] = others
                self._start_next()

    def _start_next(self) -> None:
        waiting = [jobs[0] for jobs in self._jobs.values() if not jobs[0].is_set()]
        going = len(self._jobs) - len(waiting)
        for job in waiting[: self._at_once - going]:
            job.set()

    def _check_room(self, person: Hashable) -> None:
        if len(self._jobs.get(person, ())) >= limits.MOST_JOBS_OF_ONE_PERSON:
            message = _(
                "You already have %(limit)s jobs waiting, such as imports and exports. "
                "Try again when some have finished.",
                limit=limits.MOST_JOBS_OF_ONE_PERSON,
            )
            raise InputError(message)
        if sum(map(len, self._jobs.values())) >= limits.MOST_JOBS:
            message = _(
                "The server already has %(limit)s jobs waiting, such as imports and exports. "
                "Try again in a minute.",
                limit=limits.MOST_JOBS,
            )
            raise InputError(message)
