import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.mcp_server import TOKEN, McpStandIn


@pytest.fixture
def mcp():
    with closing(McpStandIn()) as stand_in:
        yield stand_in


def test_tools_are_picked_from_a_server_tried_and_run(user, mcp):
    user.start("Blank")
    user.follow("+ Add a tool")
    user.field("Server URL").fill(mcp.url)
    user.press("Connect")
    user.sees("Check the secret headers", "#mcp-tools")
    user.field("Secret headers").fill(f"Authorization: Bearer {TOKEN}")
    user.press("Connect")
    user.field("All 7 tools").check()
    expect(user.role("checkbox", re.compile("^figures"))).to_be_checked()
    user.field("All 7 tools").uncheck()
    user.press("Add the picked tools")
    user.sees("Pick at least one tool", "#notice")
    for name in ("weather.get", "whoami"):
        user.role("checkbox", re.compile(f"^{name}")).check()
    user.field("Make them strict").check()
    user.press("Add the picked tools")

    user.follow("whoami")
    expect(user.role("radio", "MCP")).to_be_checked()
    expect(user.field("Secret headers")).to_have_value("Authorization: (saved)")
    user.press("Try the result source")
    user.sees("You are Bearer [secret]", "#tried")
    user.field("Name on the server").fill("fail")
    user.press("Try the result source")
    user.sees("Error result", "#tried")
    assert TOKEN not in user.page.content()

    mcp.calls.clear()
    user.follow(re.compile("Back to the conversation"))
    user.run("What's the weather in Tokyo?", until="Waiting for you")
    assert mcp.calls == []
    user.press("Run the approved calls")
    user.waits_for("Complete")
    user.sees("hazy", ".answer")
    assert [(name, arguments["city"]) for name, arguments in mcp.calls] == [("weather.get", "Tokyo")]
    assert user.sent()["tools"][0]["name"] == "weather_get"


def test_choosing_mcp_in_the_editor_turns_asking_on_until_it_is_turned_off(user):
    user.follow("get_weather")
    user.role("radio", "MCP").check()
    asking = user.role("checkbox", re.compile("Ask before running"))
    expect(asking).to_be_checked()
    asking.uncheck()
    user.saved()
    user.page.reload()
    expect(asking).not_to_be_checked()
