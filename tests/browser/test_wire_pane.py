"""What the wire pane shows without being asked, and what Copy takes from it."""

import json
import re

import pytest
from playwright.sync_api import expect

from playground.apps.workbench.inspector.templatetags import twin
from tests.standin import HOLD, says


def test_it_shows_what_was_just_sent_until_the_next_request_is_being_written(user):
    current = user.page.locator(".wire-nav [aria-current]").first
    user.run()
    expect(current).to_have_text("2")
    user.sees("received, assembled", "#wire")
    user.page.reload()
    expect(current).to_have_text("2")
    user.field("Message").fill("And in Oslo?")
    user.sees("And in Oslo?", "#wire")
    expect(current).to_have_text("Next request")


@pytest.mark.parametrize("is_cut", [False, True])
def test_a_long_line_is_shown_and_copied_whole(user, monkeypatch, is_cut):
    if is_cut:
        monkeypatch.setattr(twin, "_LONGEST_LINE", 1000)
    prompt = "Answer <briefly>. " * 500 + "The end."
    user.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    user.field("Instructions").fill(prompt)
    user.page.locator(".twin .long + button").first.click()
    user.sees("more characters" if is_cut else "The end.", "#wire")
    user.page.locator("[data-copy-side=chat]").click()
    user.role("button", "Copied").wait_for()
    copied = json.loads(user.page.evaluate("navigator.clipboard.readText()"))
    assert copied["messages"][0] == {"role": "system", "content": prompt}


def test_a_request_that_waits_shows_for_how_long_also_after_a_reload(user, stand_in):
    user.use(stand_in)
    stand_in.will(says(HOLD, "At last"))
    user.run(until="Running")
    timer = user.page.get_by_role("timer")
    expect(timer).to_have_text(re.compile(r"^\d+ s$"))
    user.page.reload()
    assert int(timer.get_attribute("data-ms")) >= 1000
    user.press("Stop")
    expect(timer).to_have_count(0)
