"""An installation that the first release wrote, and what it must still hold after an upgrade."""

import io
import json
import re
import signal
import subprocess
import sys
import tarfile

import pytest

from playground.core.session_file.reading import read_file
from playground.core.session_file.writing import file_chunks
from tests.expanded import expanded
from tests.person import PASSWORD, Person, stranger
from tests.server import ROOT, environment
from tests.standin import Answer

RELEASE = "f61018a"
# Runs the migrations of `serve`, and dies at its nth statement that matches.
_DYING = """
import os, signal, sys
from playground.cli import installation
installation.set_up()
from django.db import connection
words, left = sys.argv[1], int(sys.argv[2])
def counted(execute, sql, *rest):
    global left
    left -= words in sql
    if not left:
        os.kill(os.getpid(), signal.SIGKILL)
    return execute(sql, *rest)
with connection.execute_wrapper(counted):
    installation.migrate()
"""
# In a change of tables, in a change of rows, and between keeping pieces and pointing at them.
_MOMENTS = [('CREATE TABLE "runs_holding"', 1), ('SET "summary"', 3), ("UPDATE runs_storedround SET", 1)]


def use_the_release(folder, provider_url, **variables):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip(f"This copy has no git history, so commit {RELEASE} cannot be run")
    code = folder.with_name("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(code, filter="data")
    script = ROOT / "tests" / "fixtures" / "use_release_1.py"
    done = subprocess.run(
        [sys.executable, script, folder, provider_url, json.dumps(variables)],
        env=environment(PYTHONPATH=code),
        stdout=subprocess.PIPE,
        check=True,
        timeout=180,
    )
    return json.loads(done.stdout)


def kill_in_mid_upgrade(folder, **variables):
    known = {"PLAYGROUND_DATA_DIR": folder / "data", "DJANGO_SETTINGS_MODULE": "playground.config.settings"}
    for words, count in _MOMENTS:
        dying = [sys.executable, "-c", _DYING, words, str(count)]
        assert (
            subprocess.run(dying, cwd=ROOT, env=environment(**known, **variables)).returncode
            == -signal.SIGKILL
        )


def _still_signed_in(server, cookies):
    person = Person(server, signed_in=False)
    person.http.cookies.update(cookies)
    person.http.headers["X-CSRFToken"] = re.search(r'"X-CSRFToken": "(\w+)"', person.get("/learn/").text)[1]
    return person


def assert_all_is_there(server, facts, stand_in):
    owner, learner = (_still_signed_in(server, facts["cookies"][name]) for name in ("owner", "learner"))
    talk, waiting, remote, _pasted = facts["sessions"]

    for session, old in zip(facts["sessions"], facts["exports"], strict=True):
        now = owner.export(session)
        assert raw_rounds(now) == raw_rounds(old)
        changed = list(differences(now, expanded(b"".join(file_chunks(read_file(json.dumps(old)))))))
        # An export now names the headers that stay behind, which the release's did not.
        named = [("/setup/tools/0/source/missing_headers/0", "X-Key", None)] if session == remote else []
        assert changed == named, changed
    assert f"{talk}?run=" in owner.get("/sessions/?q=hailstones+東京&tool=get_weather").text
    assert "get_weather" in owner.reads(f"{remote}tools/").partition("library")[2]

    assert stranger(server).get(facts["sign_in_link"]).url.path.startswith("/sessions/")
    assert (
        stranger(server).submit("/sign-in/", name=facts["member"], password=PASSWORD).url.path != "/sign-in/"
    )
    assert stranger(server).get(facts["invite"]).status_code == 200
    for link in facts["links"]:
        assert "hailstones" in stranger(server).reads(link)
    assert stranger(server).get(facts["trial_link"]).status_code == 200
    runs = json.loads(owner.get(f"{facts['trial']}?export=json").content)["runs"]
    assert len(runs) == 3
    assert all(now.items() >= old.items() for now, old in zip(runs, facts["trial_runs"], strict=True))
    assert facts["lesson"] in learner.reads("/learn/")

    owner.post(f"/providers/{facts['provider']}/test/")
    assert stand_in.seen[-1].headers["authorization"] == "Bearer sk-kept-since-release-1"
    stand_in.will(Answer(["warm"]))
    owner.run(remote, "Weather in Oslo?")
    assert stand_in.seen[-1].headers["x-key"] == "kept-header-1"
    owner.post(f"/runs/{facts['waiting_run']}/0/answer/", **{"slot-0": "drizzle"})
    owner.wait(waiting, "complete")


def raw_rounds(file):
    return [
        [filed[name] for name in ("request", "reply", "timings")]
        for run in file["runs"]
        for filed in run["rounds"]
    ]


def differences(left, right, at=""):
    if isinstance(left, list) and isinstance(right, list):
        left, right = dict(enumerate(left)), dict(enumerate(right))
    if isinstance(left, dict) and isinstance(right, dict):
        for key in left.keys() | right.keys():
            yield from differences(left.get(key), right.get(key), f"{at}/{key}")
    elif left != right:
        yield at, left, right
