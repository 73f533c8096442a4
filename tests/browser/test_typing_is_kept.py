"""Whatever was typed is still there after leaving, reloading or passing over it with the arrow keys."""

import json
import re

import pytest
from playwright.sync_api import expect

from playground.apps.tools.models import LibraryTool
from tests.in_process import aside

HEADER = "X-Key: planted-header-1"


@pytest.fixture
def http(user):
    user.follow("get_weather")
    user.role("radio", "HTTP").check()
    user.saved()
    return user


def header_sent(user, stand_in):
    user.press("Try the result source")
    expect(user.page.locator("#tried")).not_to_be_empty()
    return stand_in.seen[-1].headers["x-key"]


def test_a_header_typed_before_the_url_is_bound_to_it_once_it_is_finished(http, stand_in):
    http.field("Secret headers").fill(HEADER)
    expect(http.page.locator("#save-state")).to_have_text("Not saved")
    http.field("URL").click()
    for piece in (stand_in.root[:10], stand_in.root[10:]):
        http.page.keyboard.type(piece)
        http.saved()
    assert header_sent(http, stand_in) == "planted-header-1"
    http.field("URL").fill("http://127.0.0.1:1/")
    http.sees("The saved headers are not for this host")


@pytest.mark.parametrize("leave", ["Control+Enter", "reload"])
def test_a_header_that_is_still_being_typed_is_saved_on_leaving(http, stand_in, leave):
    http.field("URL").fill(stand_in.root)
    http.saved()
    http.field("Secret headers").fill(HEADER)
    if leave == "reload":
        http.page.reload()
    else:
        http.page.keyboard.press(leave)
        http.page.wait_for_url(re.compile("run="))
        http.page.reload()
    expect(http.field("Secret headers")).to_have_value("X-Key: (saved)")
    assert header_sent(http, stand_in) == "planted-header-1"
    assert "planted" not in http.page.evaluate("JSON.stringify(sessionStorage)")


def test_a_header_that_is_refused_stays_in_its_box_and_is_not_called_saved(http):
    http.field("Secret headers").fill("planted-header-1")
    http.field("Description").fill("Kept all the same")
    expect(http.field("Secret headers")).to_have_attribute("aria-invalid", "true")
    expect(http.page.locator("#save-state")).to_have_text("Not saved")
    expect(http.field("Secret headers")).to_have_value("planted-header-1")
    http.field("Secret headers").fill(HEADER)
    http.press("Save headers")
    expect(http.field("Secret headers")).to_have_value("X-Key: (saved)")
    http.saved()
    http.role("radio", "MCP").check()
    expect(http.field("Server URL")).to_be_visible()
    expect(http.field("Secret headers")).to_have_value("")
    http.role("radio", "HTTP").check()
    expect(http.field("Secret headers")).to_have_value("X-Key: (saved)")
    expect(http.field("Description")).to_have_value("Kept all the same")


def test_sample_arguments_outlast_a_reload(http):
    http.field("Sample arguments").fill('{"city": "Oslo"}')
    http.saved()
    http.page.reload()
    http.saved()
    expect(http.field("Sample arguments")).to_have_value('{"city": "Oslo"}')


def test_played_calls_outlast_a_reload(user):
    user.unfold("Simulator")
    user.field("Play the model").check()
    user.run(until="Waiting for you")
    user.field("Tool of call 2").fill("get_weather")
    example = user.field("Arguments of call 2").input_value()
    user.field("Arguments of call 1").fill('{"city": "Oslo"}')
    user.page.reload()
    expect(user.field("Tool of call 2")).to_have_value("get_weather")
    expect(user.field("Arguments of call 1")).to_have_value('{"city": "Oslo"}')
    assert "city" in example
    expect(user.field("Arguments of call 2")).to_have_value(example)


def test_a_denial_outlasts_a_reload(user):
    user.follow("get_weather")
    user.role("checkbox", re.compile("^Ask before running")).check()
    user.follow(re.compile("Back to the conversation"))
    user.run("Weather in Oslo?", until="Waiting for you")
    user.role("radio", "Deny").check()
    user.page.reload()
    expect(user.role("radio", "Deny")).to_be_checked()


def test_the_library_asks_before_it_replaces_another_tool(user):
    def library():
        return aside(lambda: {entry.name: entry.tool.description for entry in LibraryTool.objects.all()})

    user.follow("get_weather")
    for description, choice in (
        ("First", None),
        ("First", None),
        ("Second", "Keep both"),
        ("Third", "Replace it"),
    ):
        before = library()
        user.field("Description").fill(description)
        user.saved()
        user.press("Save to library")
        if choice:
            user.sees("already has another tool named get_weather")
            assert library() == before
            user.press(choice)
        user.sees("It is in your library")
    assert library() == {"get_weather": "Third", "get_weather_2": "Second"}


def test_a_tool_that_is_switched_off_and_on_keeps_its_tick(user):
    user.field("Tool choice").select_option("allowed_auto")
    user.role("checkbox", "Allowed: get_weather").check()
    user.field("Enabled: get_weather").uncheck()
    user.saved()
    user.field("Enabled: get_weather").check()
    user.saved()
    expect(user.role("checkbox", "Allowed: get_weather")).to_be_checked()


@pytest.mark.parametrize("slowly", [False, True])
def test_arrowing_through_providers_keeps_a_typed_model(user, stand_in, slowly):
    user.use(stand_in)
    user.field("Model").fill("my-own")
    away, back = ("ArrowUp", "ArrowDown")[
        :: 1 if user.field("Provider").evaluate("(list) => list.selectedIndex") else -1
    ]
    user.field("Provider").press(away)
    if slowly:
        user.saved()
        user.page.reload()
        expect(user.field("Model")).to_have_value("simulator")
    user.field("Provider").press(back)
    user.saved()
    expect(user.field("Model")).to_have_value("my-own")


def test_a_model_named_on_the_simulator_goes_along_to_a_provider(user, stand_in):
    name = user.use(stand_in)
    user.start("Weather")
    user.field("Model").fill("my-own")
    user.field("Provider").select_option(label=name)
    user.saved()
    expect(user.field("Model")).to_have_value("my-own")


def test_arrowing_through_types_keeps_inner_fields_and_leaves_nothing_behind(user):
    inner = {
        "type": "object",
        "properties": {"zip": {"type": "string", "pattern": "^1"}},
        "required": ["zip"],
    }
    schema = {"type": "object", "properties": {"city": inner}}
    user.follow("get_weather")
    user.page.get_by_role("textbox", name="JSON schema").fill(json.dumps(schema))
    expect(user.field("Field name")).to_have_count(2)
    kind = user.field("Type").first
    for other in kind.locator("option").all_text_contents():
        kind.select_option(other)
        user.saved()
    kind.select_option("object")
    user.saved()
    assert json.loads(user.page.locator("#parameters").input_value()) == schema
    expect(user.field("Field name").last).to_have_value("zip")


def test_the_repair_for_json_mode_reaches_run_again(user):
    user.run("Hello")
    user.unfold("Output")
    user.field("Output format").select_option("json_object")
    user.saved()
    # The setup is drawn again after a run, which would replace the refusal if it came later.
    user.page.reload(wait_until="networkidle")
    user.press("Run again")
    user.sees("Not sent")
    expect(user.role("button", "Ask for JSON in the message")).to_have_attribute(
        "hx-post", re.compile("run/")
    )
    user.run(button="Ask for JSON in the message")
    assert user.sent()["input"] == [{"role": "user", "content": "Hello Answer in JSON."}]
    expect(user.field("Message")).to_have_value("")
