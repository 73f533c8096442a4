"""Each released format has a sample here, which every later release must open whole."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from playground.core.phrases import InputError
from playground.core.session_file.format import VERSION, read_file, schema, write_file
from playground.core.session_file.upgrade import setups
from playground.core.session_file.upgrade.openings import with_opening
from tests.person import Person
from tests.server import ROOT, command

FIXTURES = ROOT / "tests" / "fixtures"
versions = pytest.mark.parametrize("version", range(1, VERSION + 1))


def sample(version):
    return json.loads((FIXTURES / f"v{version}.session.json").read_bytes())


def upgraded(version):
    file = sample(version)
    file["runs"] = [with_opening(run) for run in file["runs"]]
    for holder in (file, *file["runs"]):
        holder["setup"] = setups.setup(holder["setup"])
    return file


def holds(whole, part):
    """Later versions may add fields."""
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items() if key != "version")
    return (
        len(whole) == len(part) and all(map(holds, whole, part)) if isinstance(part, list) else whole == part
    )


def test_the_published_schema_is_the_formats_own():
    published = json.loads((ROOT / "docs" / "session-file.schema.json").read_bytes())
    assert published == schema()
    Draft202012Validator(published).validate(upgraded(VERSION))


@versions
def test_a_released_file_opens_whole_and_runs(version):
    assert holds(json.loads(write_file(read_file(json.dumps(sample(version))))), upgraded(version))
    done = command("run", "--json", "--message", "And Lima?", FIXTURES / f"v{version}.session.json")
    [call] = json.loads(done.stdout)["rounds"][0]["calls"]
    assert (done.returncode, call["source"], json.loads(call["result"])["city"]) == (0, "mock", "Lima")


@versions
def test_a_released_database_opens_whole(version, start_server, tmp_path):
    data = tmp_path / "server0" / "data"
    data.mkdir(parents=True)
    with closing(sqlite3.connect(data / "playground.sqlite3")) as database:
        database.executescript((FIXTURES / f"v{version}.sqlite3.sql").read_text("utf-8"))
    assert holds(Person(start_server()).export("/sessions/2/"), upgraded(version))


def test_the_models_need_no_new_migration(tmp_path):
    assert command("makemigrations", "--check", "--dry-run", PLAYGROUND_DATA_DIR=tmp_path).returncode == 0


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@given(st.integers(0, 10_000), st.sampled_from([None, -1, 2**70, "", "%(x)s", [], {}, [{}], True]))
def test_a_damaged_file_is_read_or_refused_with_a_message(position, junk):
    file = sample(VERSION)
    found = list(places(file))
    holder, key = found[position % len(found)]
    holder[key] = junk
    try:
        outcome = write_file(read_file(json.dumps(file)))
    except InputError as error:
        outcome = str(error.message)
    assert "session" in outcome or "version" in outcome


def test_a_backup_made_while_serving_restores_elsewhere_with_its_key(start_server, stand_in, tmp_path):
    first = start_server()
    owner = Person(first)
    session, provider = owner.new_session(), owner.add_provider(stand_in.url, key="sk-backed-up-1")
    owner.run(session)
    backup, data = tmp_path / "backup.sqlite3", first.folder / "data"
    made = command("backup", backup, PLAYGROUND_DATA_DIR=data)
    assert (made.returncode, "encryption.key" in made.stdout) == (0, True)
    assert command("backup", backup, PLAYGROUND_DATA_DIR=data).returncode == 2
    assert "Another server" in command("restore", backup, PLAYGROUND_DATA_DIR=data).stderr
    assert (
        "not a whole backup"
        in command("restore", ROOT / "README.md", PLAYGROUND_DATA_DIR=tmp_path / "unused").stderr
    )

    assert command("restore", backup, PLAYGROUND_DATA_DIR=tmp_path / "server1" / "data").returncode == 0
    second = start_server()
    restored = Person(second)
    assert restored.export(session) == owner.export(session)
    assert "encryption.key has changed" in restored.post(f"/providers/{provider}/test/").text
    shutil.copy(data / "encryption.key", second.folder / "data")
    second.restart()
    restored.post(f"/providers/{provider}/test/")
    assert stand_in.seen[-1].headers["authorization"] == "Bearer sk-backed-up-1"


def test_restore_leaves_a_backup_in_the_data_folder_where_it_is(start_server):
    server = start_server()
    data = server.folder / "data"
    backup = data / "playground.sqlite3.bak"
    command("backup", backup, PLAYGROUND_DATA_DIR=data)
    server.stop()
    assert (command("restore", backup, PLAYGROUND_DATA_DIR=data).returncode, backup.exists()) == (0, True)
