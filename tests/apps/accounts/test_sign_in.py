from contextlib import closing
from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from playground.apps.accounts.links import link_for, the_owner
from tests.person import PASSWORD, Person, stranger


def test_the_link_for_the_browser_is_used_up_even_by_someone_already_signed_in(server, owner):
    link = link_for(the_owner(), once=True)
    assert owner.get(link).url.path.startswith("/sessions/")
    assert stranger(server).get(link).url.path == "/sign-in/"


def test_a_new_password_ends_the_printed_link(server, owner):
    owner.post("/account/", name="owner", password=PASSWORD)
    assert stranger(server).get(server.link).url.path == "/sign-in/"
    assert owner.get("/sessions/").url.path == "/sessions/"


def test_a_visitors_session_lasts_a_day_and_expired_ones_are_cleared(server):
    Person(server)
    Session.objects.create(session_key="old", expire_date=timezone.now() - timedelta(seconds=1))
    stranger(server).get("/sign-in/")
    ends = Session.objects.order_by("expire_date").values_list("expire_date", flat=True)
    assert [(end - timezone.now()).days for end in ends] == [0, 89]


def test_an_error_is_logged_without_the_link(server):
    with closing(server.database()) as database:
        database.execute("ALTER TABLE accounts_user RENAME TO gone")
    assert stranger(server).get(server.link).is_server_error
    assert ("/enter/[secret]" in server.log, server.link.split("/")[-2] in server.log) == (True, False)
    server.forget_log()
