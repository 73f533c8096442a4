"""Deleting gives space back, a full disk can be recovered from, and members have a limit."""

import random
import re
import signal
import subprocess
from contextlib import suppress

import pytest

from playground.apps.accounts.models import User
from playground.apps.providers import simulator
from playground.apps.providers.models import SimulatorState
from playground.apps.runs.models import Session
from tests.person import Person, eventually
from tests.standin import HOLD, says


def noisy_file(person, megabytes, seed=0):
    """A session file that does not compress."""
    session = person.new_session()
    person.run(session)
    file = person.export(session)
    [run], noise = file["runs"], random.Random(seed)
    rounds = [run["rounds"][1] | {"reply": noise.randbytes(2**16).hex()} for _ in range(megabytes * 16)]
    return file | {"runs": [run | {"rounds": rounds}]}


def destroy(person, session):
    person.post(f"{session}delete/")
    person.post(f"{session}destroy/")


def database_size(server):
    return sum(file.stat().st_size for file in (server.folder / "data").glob("playground.sqlite3*"))


def test_deleting_for_good_gives_the_space_back(owner, server):
    file = noisy_file(owner, 8)
    session = owner.import_file(file)
    assert database_size(server) > 8 * 2**20
    destroy(owner, session)
    assert database_size(server) < 2**20


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "server0" / "data"
    folder.mkdir(parents=True)
    mount = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder]
    try:
        subprocess.run(mount, check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("A small disk cannot be mounted here")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with (folder / "other").open("ab", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(4096))


@pytest.mark.parametrize("restart", [signal.SIGTERM, signal.SIGKILL, None])
def test_on_a_full_disk_the_server_starts_reads_and_exports_and_deleting_makes_room(
    small_disk, start_server, stand_in, restart
):
    server = start_server()
    owner = Person(server)
    file = noisy_file(owner, 16)
    big, small = owner.import_file(file), owner.new_session()
    if restart:
        stand_in.will(says("Cut", HOLD))
        owner.start(owner.new_session(provider=owner.add_provider(stand_in.url), endpoint="chat"))
        server.stop(restart)
    fill(small_disk)
    if restart:
        server.start()

    owner = Person(server)
    assert "disk is full" in owner.reads("/sessions/")
    assert "Tokyo" in owner.reads(big)
    assert owner.export(big)["runs"][0]["rounds"] == file["runs"][0]["rounds"]
    assert "disk is full" in owner.post(f"{small}run/", expect=422, message="Hello").text
    destroy(owner, big)
    owner.run(small)
    assert eventually((small_disk / "reserve").exists)


def test_a_member_is_refused_past_the_limit_until_they_delete_something(owner, settings, monkeypatch):
    # A worker process reads its own settings.
    monkeypatch.setenv("PLAYGROUND_MEMBER_MB", "3")
    settings.STORAGE_MB = {"member": 3, "learner": 1}
    member = owner.bring_in()
    first, second = (noisy_file(owner, 2, seed) for seed in (1, 2))
    kept, session = member.import_file(first), member.new_session()
    copy = member.post(f"{kept}duplicate/").headers["HX-Redirect"]
    assert "at most 3 MB" in member.import_file(second, expect=422)
    assert Session.everything.filter(owner=member.id, runs__isnull=False).count() == 2
    assert re.search(r"You use 2\.\d MB of your 3 MB", member.reads("/sessions/"))
    member.run(session)

    settings.STORAGE_MB = {"member": 2}
    assert "at most 2 MB" in member.post(f"{session}run/", expect=422, message="Hello").text
    assert member.export(kept)["runs"]
    for doomed in (kept, copy):
        destroy(member, doomed)
    member.run(session, "Hello")
    assert "MB of your" not in owner.reads("/sessions/")


def test_the_cases_of_a_trial_count_towards_the_limit(owner, settings):
    settings.STORAGE_MB = {"member": 1}
    member = owner.bring_in()
    session = member.new_session()
    trial = member.post("/trials/new/", session=session.split("/")[2]).url.path
    cases = "message\n" + "".join(f"{number} {'long ' * 1200}\n" for number in range(100))
    member.post(f"{trial}cases/change/", pasted=cases)
    assert "You use 0.6 MB" in member.reads("/sessions/")
    copy = member.post(f"{trial}copy/").headers["HX-Redirect"]
    for path, fields in (
        (f"{trial}copy/", {}),
        (f"{trial}cases/change/", {"pasted": cases}),
        ("/trials/new/", {"session": session.split("/")[2]}),
    ):
        assert "at most 1 MB" in member.post(path, expect=422, **fields).text
    member.post(f"{copy}cases/change/", clear=1)
    member.run(session)


def test_what_the_simulator_remembers_has_a_limit_of_its_own(owner, settings, monkeypatch):
    settings.STORAGE_MB = {"member": 1}
    monkeypatch.setattr(simulator, "MOST_REMEMBERED", 1_500_000)
    member = owner.bring_in()
    headers = {"Authorization": f"Bearer {User.objects.get(pk=member.id).simulator_token}"}
    body = {"model": "simulator", "input": [{"role": "developer", "content": "x" * 600_000}]}
    ids = [
        member.http.post("/simulator/v1/responses", json=body, headers=headers).json()["id"] for _ in "abc"
    ]
    assert set(SimulatorState.objects.values_list("response_id", flat=True)) == set(ids[1:])
    assert "You use 0.0 MB" in member.reads("/sessions/")


def test_a_trial_stops_at_the_storage_limit_and_says_so(owner, settings):
    member = owner.bring_in()
    session = member.new_session()
    trial = member.post("/trials/new/", session=session.split("/")[2]).url.path
    member.post(f"{trial}cases/change/", pasted="message,tools\nHello,none")
    settings.STORAGE_MB = {"member": 0}
    member.post(f"{trial}start/", repeats=3)
    assert eventually(lambda: "at most 0 MB" in member.reads(trial))
