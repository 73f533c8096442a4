"""What will be hidden is listed before a trial's results or a library tool leave their owner."""

import re

import pytest

from playground.apps.tools.models import LibraryTool
from playground.apps.trials.models import TrialLink
from tests.apps.trials.test_trials import draft, ended
from tests.person import stranger, words

KEY = "sk-proj-0123456789abcdefTYPED"


def finished_trial(owner, message):
    trial = draft(owner, owner.new_session(), f"message\n{message}")
    owner.post(f"{trial}start/", repeats=1)
    ended(owner, trial)
    return trial


def test_a_trial_lists_what_is_hidden_before_it_makes_a_link(owner, server):
    trial = finished_trial(owner, f"Use {KEY}")
    review = words(owner.post(f"{trial}share/", review=1).text)
    assert "1 value is hidden" in review
    assert (KEY in review, TrialLink.objects.count()) == (False, 0)
    link = re.search(r"/t/[\w-]+/", owner.post(f"{trial}share/").text)[0]
    assert "Use [secret]" in stranger(server).reads(link)


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_a_trials_export_is_reviewed_first(owner, kind):
    trial = finished_trial(owner, f"Use {KEY}")
    review = owner.get(f"{trial}?export={kind}&review")
    assert "A key, from a message" in words(review.text)
    assert "content-disposition" not in review.headers
    file = owner.get(re.search(r'href="([^"]*)"[^>]*>Download the file', review.text)[1])
    assert f".trial.{kind}" in file.headers["content-disposition"]
    assert ("Use [secret]" in file.text, KEY in file.text + review.text) == (True, False)


def test_with_nothing_to_hide_there_is_no_review(owner):
    trial = finished_trial(owner, "Hello")
    assert "/t/" in owner.post(f"{trial}share/", review=1).text
    assert "content-disposition" in owner.get(f"{trial}?export=csv&review").headers
    owner.edit_tool(owner.new_session(), shelve=1)
    owner.post(f"/library/{LibraryTool.objects.get().pk}/shelf/", review=1)
    assert LibraryTool.objects.get().on_shelf


def test_a_library_tool_lists_what_is_hidden_before_it_is_on_the_shelf(owner):
    session = owner.new_session()
    url = "https://weather.example/now?appid=TYPED-query-1"
    owner.edit_tool(session, source="http", http_url=url, headers="X-Key: TYPED-header-1", shelve=1)
    shelf = f"/library/{LibraryTool.objects.get().pk}/shelf/"
    review = words(owner.post(shelf, review=1).text)
    assert "The value of appid, from the tool get_weather" in review
    assert "The value of X-Key" in review
    assert ("TYPED" in review, LibraryTool.objects.get().on_shelf) == (False, False)
    owner.post(shelf)
    assert LibraryTool.objects.get().on_shelf
    replacing = words(owner.edit_tool(session, http_url=f"{url}&token=TYPED-query-2", shelve=1).text)
    assert "The value of token" in replacing
    owner.post(shelf, review=1)
    assert not LibraryTool.objects.get().on_shelf


def test_a_learner_neither_takes_a_tool_from_the_shelf_nor_puts_one_there(owner):
    member, learner = owner.bring_in(), owner.bring_in("learner")
    owner.edit_tool(owner.new_session(), description="For members only", shelve=1)
    offered = LibraryTool.objects.get().pk
    owner.post(f"/library/{offered}/shelf/")
    session = learner.new_session()
    assert "For members only" in member.reads(f"{member.new_session()}tools/")
    assert "For members only" not in learner.reads(f"{session}tools/")
    learner.post(f"{session}tools/add/", expect=404, library=offered)
    learner.edit_tool(session, shelve=1)
    own = LibraryTool.objects.exclude(pk=offered)
    assert "Put on the team shelf" not in learner.reads(f"{session}tools/")
    learner.post(f"/library/{own.get().pk}/shelf/", expect=422)
    assert not own.get().on_shelf
