import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db import OperationalError
from django.utils import timezone

from playground.apps.once import middleware
from playground.apps.once.models import Action
from playground.apps.runs.models import Session
from playground.apps.workbench import sessions
from tests.person import PASSWORD, eventually, stranger


def create(person, **fields):
    return person.post("/sessions/new/", starter="weather", **fields).url.path


def test_requests_with_one_token_act_once_and_get_one_answer(owner):
    with ThreadPoolExecutor(4) as pool:
        made = set(pool.map(lambda _number: create(owner, once="a"), range(4)))
    assert made == {create(owner, once="a")}
    assert Session.objects.filter(pk__gte=made.pop().split("/")[2]).count() == 1


def test_another_token_or_none_acts_again(owner):
    assert len({create(owner, once="a"), create(owner, once="b"), create(owner), create(owner)}) == 4


def test_the_same_message_can_be_sent_again_at_once(owner):
    session = owner.new_session()
    for token in ("a", "a", "b", ""):
        owner.run(session, "Hello", once=token)
    assert len(owner.run_ids(session)) == 3


def test_a_refused_action_can_be_tried_again(owner):
    session = owner.new_session()
    owner.post(f"{session}run/", 422, message="", once="a")
    owner.run(session, "Hello", once="a")


def test_a_token_gets_nobody_the_answer_of_another(owner):
    assert create(owner, once="a") != create(owner.bring_in(), once="a")


def test_a_repeat_signs_in_the_browser_that_dropped_the_first_answer(owner, server):
    invite, newcomer = owner.invite(), stranger(server)
    token = re.search(r'csrfmiddlewaretoken"\s+value="(\w+)"', newcomer.get(invite).text)[1]
    form = {"csrfmiddlewaretoken": token, "name": "ada", "password": PASSWORD, "once": "a"}
    newcomer.on(server).post(invite, **form)
    newcomer.post(invite, **form)
    assert newcomer.get("/sessions/").url.path == "/sessions/"


def test_a_repeat_that_would_wait_too_long_says_so(owner, monkeypatch):
    go_on, load = threading.Event(), sessions.load_starter
    monkeypatch.setattr(middleware, "WAIT_SECONDS", 0)
    monkeypatch.setattr(sessions, "load_starter", lambda *given: go_on.wait(30) and load(*given))
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(create, owner, once="a")
        eventually(Action.objects.exists)
        assert "has not finished" in owner.post("/sessions/new/", 425, once="a").text
        go_on.set()
    assert first.result() == create(owner, once="a")


def test_old_answers_are_cleared_away(owner):
    Action.objects.create(key="old", created_at=timezone.now() - timedelta(days=1))
    create(owner, once="a")
    assert Action.objects.count() == 1


def test_an_action_goes_ahead_if_its_token_cannot_be_stored(owner, monkeypatch):
    def full(*_arguments, **_options):
        raise OperationalError("database or disk is full")

    session = create(owner)
    monkeypatch.setattr(Action, "save", full)
    owner.post(f"{session}delete/", once="a")
    assert owner.get(session).status_code == 404
