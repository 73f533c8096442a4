import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from playground.apps.heavy.queue import Queue
from playground.core import limits
from playground.core.phrases import InputError


def line_up(pool, queue, person, served):
    is_waiting = threading.Event()

    def job():
        with queue.turn(person, is_waiting.set):
            served.append(person)

    pool.submit(job)
    assert is_waiting.wait(20)


def test_people_take_turns():
    queue, served = Queue(1), []
    with ThreadPoolExecutor(9) as pool, queue.turn("a", pytest.fail):
        for person in "aaabbc":
            line_up(pool, queue, person, served)
    assert "".join(served) == "bcabaa"


def test_one_person_leaves_room_for_another():
    queue, served = Queue(2), []
    with ThreadPoolExecutor(9) as pool, queue.turn("a", pytest.fail):
        line_up(pool, queue, "a", served)
        with queue.turn("b", pytest.fail):
            assert served == []
    assert served == ["a"]


def test_past_a_limit_a_job_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MOST_JOBS_OF_ONE_PERSON", 2)
    monkeypatch.setattr(limits, "MOST_JOBS", 3)
    queue, served = Queue(1), []
    with ThreadPoolExecutor(9) as pool, queue.turn("a", pytest.fail):
        line_up(pool, queue, "a", served)
        with pytest.raises(InputError, match="You already have"), queue.turn("a", pytest.fail):
            pass
        line_up(pool, queue, "b", served)
        with pytest.raises(InputError, match="The server already has"), queue.turn("c", pytest.fail):
            pass
    assert served == ["b", "a"]
