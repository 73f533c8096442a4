from tests.released import assert_all_is_there, kill_in_mid_upgrade, use_the_release


def test_a_postgresql_database_of_the_first_release_opens_whole_after_kills(
    postgres, start_server, stand_in, tmp_path
):
    database = {"PLAYGROUND_DATABASE_URL": postgres.new_database()}
    facts = use_the_release(tmp_path / "server0", stand_in.url, **database)
    kill_in_mid_upgrade(tmp_path / "server0", **database)
    assert_all_is_there(start_server(**database), facts, stand_in)
