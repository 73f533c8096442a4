from contextlib import closing
from datetime import UTC, datetime

from tests.person import PASSWORD, Person, stranger
from tests.server import command

ONCE = "from playground.apps.accounts.links import *; print(link_for(the_owner(), once=True))"


def test_the_link_for_the_browser_is_used_up_even_by_someone_already_signed_in(start_server):
    server = start_server()
    owner = Person(server)
    link = command("shell", "-v", 0, "-c", ONCE, PLAYGROUND_DATA_DIR=server.folder / "data").stdout.strip()
    assert owner.get(link).url.path.startswith("/sessions/")
    assert stranger(server).get(link).url.path == "/sign-in/"


def test_a_new_password_ends_the_printed_link(start_server):
    server = start_server()
    owner = Person(server)
    owner.post("/account/", name="owner", password=PASSWORD)
    assert stranger(server).get(server.link).url.path == "/sign-in/"
    assert owner.get("/sessions/").url.path == "/sessions/"


def test_a_visitors_session_lasts_a_day_and_expired_ones_are_cleared(start_server):
    server = start_server()
    Person(server)
    with closing(server.database()) as database:
        database.execute("INSERT INTO django_session VALUES ('old', '', '2020-01-01')")
        stranger(server).get("/sign-in/")
        ends = [end for (end,) in database.execute("SELECT expire_date FROM django_session ORDER BY 1")]
    assert [(datetime.fromisoformat(f"{end}Z") - datetime.now(UTC)).days for end in ends] == [0, 89]


def test_an_error_is_logged_without_the_link(start_server):
    server = start_server()
    with closing(server.database()) as database:
        database.execute("ALTER TABLE accounts_user RENAME TO gone")
    assert stranger(server).get(server.link).is_server_error
    assert ("/enter/[secret]" in server.log, server.link.split("/")[-2] in server.log) == (True, False)
    server.forget_log()
