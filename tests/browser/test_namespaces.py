import json
import re

from playwright.sync_api import expect

from tests.toolsets import CLIENT_SEARCH, INVOICE, function, toolset


def test_a_tool_is_put_in_a_namespace_deferred_and_found(user):
    user.role("radio", "Responses").check()
    user.saved()
    user.follow("get_weather")
    user.unfold("Namespace and deferred loading")
    user.page.locator("#namespace").press_sequentially("forecasts", delay=30)
    user.field("Namespace’s description").fill("Weather around the world.")
    user.role("checkbox", "Defer loading").check()
    user.page.locator("#grouping").get_by_role("button", name="Add a tool_search tool").click()
    expect(user.page.get_by_role("button", name="Add a tool_search tool")).to_have_count(0)
    user.follow(re.compile("Back to the conversation"))
    user.run("What's the weather in Oslo?")
    user.sees("Tools found", ".turn")
    user.sees("forecasts.get_weather", ".turn")
    namespace, search = user.sent()["tools"]
    assert (namespace["name"], namespace["description"]) == ("forecasts", "Weather around the world.")
    assert (namespace["tools"][0]["defer_loading"], search) == (True, {"type": "tool_search"})


def test_a_clients_search_is_answered_by_ticking_what_it_found(user, owner):
    many = [function(f"fn_{number}", "Lorem ipsum. " * 20, "x", defer_loading=True) for number in range(110)]
    tools = [
        {"type": "namespace", "name": "etc", "description": "More.", "tools": many},
        *toolset(CLIENT_SEARCH),
    ]
    body = {"model": "simulator", "input": INVOICE, "tools": tools}
    user.go(owner.post("/doctor/open/", text=json.dumps(body)).headers["HX-Redirect"])
    user.run(until="Waiting for you")
    user.role("checkbox", "billing Invoices.").check()
    user.page.reload()
    expect(user.role("checkbox", "billing Invoices.")).to_be_checked()
    user.press("Send results")
    user.sees("fits the schema", ".turn")
    assert user.sent(1)["input"][-1]["tools"] == [tools[3]]
    expect(user.role("group", "billing.get").first).to_be_visible()


def test_all_the_tools_that_are_shown_are_deferred_at_once(user, owner):
    tools = [*toolset(), *(function(f"fn_{number}", f"Number {number}.", "x") for number in range(8))]
    body = {"model": "simulator", "input": INVOICE, "tools": tools}
    user.go(owner.post("/doctor/open/", text=json.dumps(body)).headers["HX-Redirect"])
    user.field("Search the tools").fill("fn_")
    user.role("group", "defer_loading for all shown:").get_by_role("button", name="on").click()
    user.press("Add a tool_search tool")
    user.saved()
    user.run(until="Waiting for you")
    deferred = [tool | {"defer_loading": True} for tool in tools[4:]]
    assert user.sent()["tools"] == [*tools[:4], *deferred, {"type": "tool_search"}]
