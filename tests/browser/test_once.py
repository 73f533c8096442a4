"""Double clicks and double Enters, as quick as a machine's and as slow as a person's."""

import re

import pytest
from playwright.sync_api import expect

from playground.apps.providers.models import Provider
from playground.apps.runs.models import Run, Session
from tests.in_process import aside


def double_click(user, control, gap):
    control.hover()
    for count in (1, 2):
        user.page.mouse.down(click_count=count)
        user.page.mouse.up(click_count=count)
        user.page.wait_for_timeout(gap)


def double_enter(user, control, gap):
    control.focus()
    for _press in range(2):
        user.page.keyboard.press("Enter")
        user.page.wait_for_timeout(gap)


def click_twice_by_script(user, control, gap):
    """Past the page's own care for double clicks, so that only the token stands in the way."""
    control.evaluate("(button) => { button.click(); setTimeout(() => button.click()); }")


twice = pytest.mark.parametrize(
    ("press", "gap"),
    [
        (double_click, 0),
        (double_click, 200),
        (double_enter, 0),
        (double_enter, 200),
        (click_twice_by_script, 0),
    ],
)


def count(model):
    return aside(model.objects.count)


@twice
def test_each_action_happens_once(user, press, gap):
    user.unfold("Simulator")
    user.field("Pace").select_option("instant")
    user.field("Message").fill("Hello")
    press(user, user.field("Message") if press is double_enter else user.role("button", "Run"), gap)
    user.waits_for("Complete")
    expect(user.field("Message")).to_have_value("")
    user.saved()
    assert count(Run) == 1

    sessions = count(Session)
    user.go("/sessions/")
    press(user, user.role("button", re.compile("^Weather")), gap)
    expect(user.field("Message")).to_be_visible()
    assert count(Session) == sessions + 1

    user.go("/providers/add/custom/")
    user.field("Name").fill("Mine")
    user.field("Base URL").fill("https://example.com/v1")
    press(user, user.role("button", "Save"), gap)
    expect(user.page).to_have_url(re.compile("/providers/$"))
    assert count(Provider) == 1


def test_a_message_can_be_sent_again_on_purpose(user):
    user.unfold("Simulator")
    user.field("Pace").select_option("instant")
    for turns in (1, 2):
        user.field("Message").fill("Hello")
        user.field("Message").press("Enter")
        expect(user.page.locator(".turn")).to_have_count(turns)
        user.waits_for("Complete")


def test_an_action_whose_answer_was_lost_is_not_done_again(user):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    user.page.route("**/run/", lose_the_answer, times=1)
    user.press("Run")
    user.waits_for("Complete")
    user.press("Run")
    expect(user.field("Message")).to_have_value("")
    assert count(Run) == 1


def test_a_double_click_deletes_one_field_and_a_further_click_the_next(user):
    user.start("Recent orders")
    user.follow("get_recent_orders")
    delete = user.role("button", "Delete field")
    expect(delete).to_have_count(3)
    delete.first.hover()
    for clicks in (1, 2):
        user.page.mouse.down(click_count=clicks)
        user.page.mouse.up(click_count=clicks)
        user.saved()
        expect(delete).to_have_count(2)
    delete.first.click()
    expect(delete).to_have_count(1)
