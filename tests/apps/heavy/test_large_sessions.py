"""Sessions that are too large for the server's own process."""

import re
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest
from django.db import connection

from playground.apps.heavy import pool
from playground.apps.runs.models import Session
from playground.apps.runs.session_files import to_file
from playground.apps.runs.state import Tree
from playground.apps.runs.storage.erasing import erase
from playground.core.phrases import InputError
from tests.many_runs import many_runs
from tests.person import Person, eventually


@pytest.fixture
def sent_away(monkeypatch):
    """The names of the jobs that went to a worker."""
    names, run = [], pool.run
    monkeypatch.setattr(pool, "run", lambda work, *rest: names.append(work.__name__) or run(work, *rest))
    return names


def count(server, rows):
    with closing(server.database()) as database:
        return database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


@pytest.mark.parametrize("runs", [3, 600])
def test_every_job_gives_the_same_at_either_size(owner, sent_away, runs):
    session = owner.import_file(many_runs(owner, runs, in_a_row=3))
    exported = owner.export(session)["runs"]
    assert len(exported) == runs
    assert f"Town{runs - 1}" in exported[-1]["rounds"][0]["request"]
    copy = owner.post(f"{session}duplicate/").headers["HX-Redirect"]
    assert owner.export(copy)["runs"] == exported
    link = owner.share(session, live=1)[0]
    assert len(Person(owner.server, False).get(f"{link}?file").json()["runs"]) == runs
    owner.bring_in().post(f"{link}fork/")
    owner.post(f"{session}delete/")
    owner.post(f"{session}destroy/")
    # The run that the file was made from, the copy and the fork.
    assert count(owner.server, "runs_run") == 1 + 2 * runs
    expected = "_import _export _duplicate _export _freeze _export _fork _remove"
    assert sent_away == (expected.split() if runs == 600 else [])


def test_what_is_small_only_while_packed_is_a_large_job(owner, sent_away):
    pieces = {"a": "a" * 3000, "b": ["a"] * 60, "c": ["b"] * 60}
    file = {"format": "fc-playground-session", "version": 2, "setup": {}}
    owner.import_file(file | {"pieces": pieces})
    session = owner.import_file(file | {"setup": {"instructions": "a" * 2**20}})
    owner.export(session)
    assert sent_away == ["_import", "_import", "_export"]


def test_a_large_file_is_refused_in_the_person_s_language(owner):
    owner.http.headers["Accept-Language"] = "ja"
    assert "セッションファイル" in owner.import_file(b"{}" + b" " * 3_000_000, expect=422)


def test_a_session_that_is_erased_while_its_job_waits_is_not_copied_in_part(owner):
    owner.run(owner.new_session())
    session = Session.objects.latest("pk")
    erase(Session.everything.filter(pk=session.pk))
    with pytest.raises(InputError, match="deleted"):
        to_file(session)


@pytest.mark.parametrize("in_a_row", [1, 600])
def test_more_runs_than_sqlite_takes_variables(owner, in_a_row):
    path = owner.import_file(many_runs(owner, 600, in_a_row))
    session = Session.objects.latest("pk")
    connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 500)
    tree = Tree(session)
    assert len(to_file(session, tree.leads).runs) == 600
    assert len(tree.load(tree.leading_to(tree.newest))) == in_a_row
    if in_a_row == 1:
        page = owner.get(f"{path}?run={tree.leads[299]}").text
        numbers = [int(number) for number in re.findall(r'href="\?run=\d+"\s+title=[^>]*>\s*(\d+)', page)]
        assert numbers == [1, 200, 270, *range(290, 311), 330, 400, 600]


@pytest.mark.parametrize("victim", ["worker", "server"])
def test_an_import_that_is_killed_half_way_leaves_nothing(start_server, victim):
    server = start_server()
    owner = Person(server)
    content = many_runs(owner, 3000)
    with ThreadPoolExecutor() as threads:
        importing = threads.submit(owner.http.post, "/sessions/import/", files={"file": content})
        eventually(lambda: count(server, "runs_run") > 100, 60)
        [worker] = psutil.Process(server.process.pid).children()
        if victim == "worker":
            worker.kill()
            assert "This was not finished" in importing.result().text
            assert "Many runs" not in owner.get("/sessions/").text + owner.get("/sessions/?q=Town1").text
            server.forget_log()
        else:
            server.stop(signal.SIGKILL)
            eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
    assert count(server, "runs_run") < 3000
    server.restart()
    assert "Many runs" not in owner.get("/sessions/").text
    eventually(lambda: count(server, "runs_session WHERE kind = 'partial'") == 0, 60)
    assert count(server, "runs_run") == 1
    assert count(server, "runs_storedpiece WHERE id NOT IN (SELECT piece_id FROM runs_holding)") == 0
