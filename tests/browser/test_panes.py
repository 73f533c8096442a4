"""Panes that resize and fold, and a tool or the instructions beside the conversation."""

import json
import re

import pytest
from playwright.sync_api import expect

_REPEATED_IDS = """() => {
  const ids = [...document.querySelectorAll("[id]")].map(({ id }) => id);
  return ids.filter((id, at) => ids.indexOf(id) !== at);
}"""


def width_of(user, selector):
    return round(user.page.locator(selector).bounding_box()["width"])


@pytest.fixture
def beside(user):
    user.follow("get_weather")
    expect(user.page.locator("#tool-holder .cm-editor")).to_be_visible()
    return user


def test_panes_are_resized_and_folded_and_are_drawn_so_before_any_module_has_run(user):
    assert width_of(user, "#pane-conversation") > width_of(user, "#pane-wire")
    before = width_of(user, "#pane-setup")
    divider = user.role("separator", "Width of Setup")
    box, mouse = divider.bounding_box(), user.page.mouse
    mouse.move(box["x"] + 4, 400)
    mouse.down()
    mouse.move(box["x"] + 104, 400)
    mouse.up()
    divider.press("ArrowRight")
    assert width_of(user, "#pane-setup") == before + 132
    user.role("separator", "Width of Wire").press("Enter")
    expect(user.role("button", "Expand Wire")).to_be_focused()

    user.page.route("**/panes.js", lambda route: route.abort())
    user.page.reload()
    assert (width_of(user, "#pane-setup"), width_of(user, "#pane-wire")) == (before + 132, 36)


def test_a_link_to_a_request_unfolds_the_wire_pane(user):
    user.press("Collapse Wire")
    user.run()
    user.follow("Request")
    expect(user.page.locator("#wire-text")).to_be_visible()


def test_instructions_open_wide_and_are_sent(user):
    user.press("Open wide")
    user.page.keyboard.type("Be brief.")
    assert width_of(user, "#instructions") > 600
    user.run()
    assert user.sent()["instructions"] == "Be brief."
    user.field("Instructions").press("Escape")
    expect(user.field("Model")).to_be_visible()


def test_help_is_shown_on_demand(user):
    tip = user.page.locator("#help-choice")
    expect(tip).to_be_hidden()
    user.page.locator("[popovertarget=help-choice]").press("Enter")
    expect(tip).to_be_visible()
    expect(tip).to_contain_text("The model decides")


def test_run_uses_the_tool_as_it_is_on_the_screen(beside):
    assert beside.page.evaluate(_REPEATED_IDS) == []
    beside.field("Strict mode").select_option("off")
    beside.field("Description").fill("Typed a moment ago")
    beside.page.keyboard.press("Control+Enter")
    beside.waits_for("Complete")
    [tool] = beside.sent()["tools"]
    assert (tool["description"], tool["strict"]) == ("Typed a moment ago", False)

    beside.page.reload()
    expect(beside.field("Description")).to_have_value("Typed a moment ago")
    beside.follow("Back to the conversation")
    beside.field("Instructions").fill("Be brief.")
    beside.run("Weather in Oslo?")
    assert beside.sent()["tools"] == [tool]


def test_a_tool_is_duplicated_and_deleted_without_leaving_the_page(beside):
    beside.page.evaluate("window.stayed = true")
    beside.press("Duplicate tool")
    expect(beside.field("Name")).to_have_value(re.compile("get_weather.+"))
    beside.field("Tool to edit").select_option(label="get_weather")
    expect(beside.field("Name")).to_have_value("get_weather")
    beside.press("Delete tool")
    expect(beside.field("Model")).to_be_visible()
    expect(beside.role("link", "get_weather")).to_have_count(0)
    assert beside.page.evaluate("window.stayed")


def test_the_open_tool_follows_an_edit_on_its_own_page(beside):
    other = beside.new_tab()
    other.follow("Open on a page of its own")
    other.page.wait_for_url("**/tools/get-weather/")
    other.field("Description").fill("From the other tab")
    expect(beside.field("Description")).to_have_value("From the other tab")


def test_typing_does_not_restyle_the_whole_page(user, browser):
    """One rule such as `:has(…) > :not(…)` is enough for that, as its end names no class, id or tag."""
    page = user.page
    user.run()
    browser.start_tracing(page=page, categories=["devtools.timeline"])
    with page.expect_response("**/save/"):
        user.field("Message").press("a")
    user.saved()
    events = json.loads(browser.stop_tracing())["traceEvents"]
    restyled = [each["args"].get("elementCount", 0) for each in events if each["name"] == "UpdateLayoutTree"]
    assert 0 < max(restyled) < page.locator("body *:visible").count() * 0.8
