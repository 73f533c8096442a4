from contextlib import closing

from tests.released import assert_all_is_there, kill_in_mid_upgrade, use_the_release
from tests.server import command


def test_a_database_of_the_first_release_opens_whole_after_kills_in_mid_upgrade(
    start_server, stand_in, tmp_path
):
    facts = use_the_release(tmp_path / "server0", stand_in.url)
    kill_in_mid_upgrade(tmp_path / "server0")
    server = start_server()
    with closing(server.database()) as database:
        loose = database.execute("SELECT run_id FROM runs_storedround WHERE record_key IS NULL").fetchall()
    assert (facts["waiting_run"],) in loose
    assert len(loose) <= 2, "Only the last round of a waiting run stays loose"
    assert_all_is_there(server, facts, stand_in)


def test_the_models_need_no_new_migration(tmp_path):
    assert command("makemigrations", "--check", "--dry-run", PLAYGROUND_DATA_DIR=tmp_path).returncode == 0
