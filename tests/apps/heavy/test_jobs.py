"""Where a job runs, and what comes back from it."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from types import SimpleNamespace

import psutil
import pytest
from django.db import OperationalError, transaction
from django.utils import translation

from playground.apps.accounts.links import the_owner
from playground.apps.heavy import files, pool
from playground.apps.heavy.jobs import heavy
from playground.core.phrases import InputError
from tests import heavy_work
from tests.in_process import aside
from tests.person import Person, eventually


def large(work, *arguments):
    return heavy(None, work, *arguments, is_small=False)


def test_a_small_job_runs_here_and_so_does_one_in_a_transaction(server):
    assert heavy(None, os.getpid, is_small=True) == os.getpid()
    with transaction.atomic():
        assert large(os.getpid) == os.getpid()


def test_a_large_job_runs_in_a_modest_process_that_goes_when_idle(server, monkeypatch):
    with translation.override("ja"):
        pid, word = large(heavy_work.where)
        assert word == translation.gettext("Export") != "Export"
    assert pid != os.getpid()
    assert psutil.Process(pid).nice() > psutil.Process().nice()
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0)
    assert large(heavy_work.where) == (pid, "Export")
    eventually(lambda: not psutil.pid_exists(pid))


def test_a_worker_loads_no_large_library_that_an_export_does_not_need(server):
    large_ones = {"openai", "aiohttp", "mcp", "jsonschema_rs", "cryptography", "llguidance"}
    assert large(heavy_work.loaded_for_an_export) & large_ones == set()


def test_what_a_job_raises_is_raised_here(server):
    with pytest.raises(InputError) as refused:
        large(heavy_work.fail, "input")
    assert refused.value.message.english == "Choose a session file."
    with pytest.raises(OperationalError) as failed:
        large(heavy_work.fail, "database")
    assert failed.value.__cause__.errno == errno.ENOSPC
    with pytest.raises(KeyError, match=r"heavy_work\.py"):
        large(heavy_work.fail, "bug")


@pytest.mark.parametrize("kind", ["exit", "memory"])
def test_a_worker_that_dies_gives_a_message_and_the_next_job_runs(server, kind):
    with pytest.raises(InputError, match="lack of memory"):
        large(heavy_work.fail, kind)
    assert ("code 9 during fail" in server.log) == (kind == "exit")
    server.forget_log()
    assert large(abs, -1) == 1


def test_only_the_person_who_waits_sees_the_progress_and_stopping_ends_the_wait(owner, tmp_path):
    request = SimpleNamespace(user=the_owner(), path="/somewhere/")
    others = [owner.bring_in(), Person(owner.server, False)]

    def begin(flag):
        job = threads.submit(aside, lambda: heavy(request, heavy_work.wait_for, flag, is_small=False))
        eventually(lambda: "Storing" in owner.get("/progress/?of=/somewhere/").text)
        return job

    with ThreadPoolExecutor() as threads:
        job = begin(tmp_path / "go")
        seen = [person.get("/progress/?of=/somewhere/") for person in (owner, *others)]
        (tmp_path / "go").touch()
        job.result()
        assert seen[0].json() == {"what": "Storing runs", "done": 3, "total": 7}
        assert [answer.status_code for answer in seen[1:]] == [204, 204]
        assert owner.get("/progress/?of=/somewhere/").status_code == 204

        job = begin(tmp_path / "never")
        owner.server.stop()
        with pytest.raises(InputError, match="The server is stopping"):
            job.result()


class _NearlyFull(BytesIO):
    def write(self, data):
        if self.tell() > 400_000:
            raise OSError(errno.ENOSPC, "No space left on device")
        return super().write(data[:1500])


@pytest.mark.parametrize("is_small", [True, False])
@pytest.mark.parametrize("is_full", [True, False])
def test_a_download_arrives_whole_even_on_a_full_disk(server, monkeypatch, is_small, is_full):
    if is_full:
        monkeypatch.setattr(files.tempfile, "TemporaryFile", lambda **_options: _NearlyFull())
    download = heavy(None, heavy_work.digits, 300, is_small=is_small)
    assert b"".join(download.chunks) == b"".join(heavy_work.digits(300).chunks)
