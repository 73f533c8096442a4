import shutil

from tests.person import Person
from tests.server import ROOT, command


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
