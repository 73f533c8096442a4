"""Side by side, as a person uses it."""

import json
import re

from playwright.sync_api import expect

from tests.person import Person
from tests.standin import HOLD, calls, says


def add_column(user, number):
    user.press("Add a column")
    user.sees(f"What column {number} changes")
    return user.page.locator(".column-editor")


def test_columns_save_themselves_run_together_and_one_becomes_the_setup(user):
    add_column(user, 2).get_by_label("Endpoint").select_option("chat")
    third = add_column(user, 3)
    expect(third.get_by_label("Endpoint")).to_have_value("")
    third.get_by_label("Model", exact=True).fill("other")
    third.get_by_label("get_weather", exact=True).uncheck()
    user.saved()
    user.page.reload()
    user.run()
    columns = user.page.locator(".turn").last.locator(".column")
    expect(columns.locator(".agreement")).to_have_text(
        ["= Same calls as column 1", "≠ Other calls than column 1"]
    )
    expect(columns.first.locator(".differs")).to_have_text(["Column 3 has no such call."] * 2)
    expect(user.field("Message")).to_have_value("")
    user.role("button", re.compile("^Edit column 2")).click()
    user.run("And Oslo?")
    expect(columns.locator(".status.complete")).to_have_count(3)
    user.sees("What column 2 changes")
    user.press("Go on from this column")
    user.sees("Run sends to column 1 alone.")
    expect(user.page.locator("#model")).to_have_value("other")
    user.run("Thanks")
    assert (user.sent()["model"], "tools" in user.sent()) == ("other", False)
    user.press("Make a trial")
    user.page.wait_for_url(re.compile("/trials/"))
    user.sees("With: get_weather", "#variants .listing")


def test_a_slow_column_is_stopped_alone_while_another_waits_for_a_person(user, stand_in):
    stand_in.will(says("Thinking", HOLD), calls(("get_weather", '{"city": "Tokyo"}')))
    name = user.use(stand_in)
    user.page.locator("#provider").select_option("simulator")
    user.answer_by_hand()
    add_column(user, 2).get_by_label("Provider").select_option(label=name)
    user.run(until="Waiting for you")
    first, second = (user.role("group", f"Column {number}") for number in (1, 2))
    expect(second).to_contain_text("Thinking")
    first.locator("textarea").first.fill("Half a result")
    user.press("Stop column 2")
    expect(second.locator(".status")).to_have_text("Stopped")
    expect(first.locator("textarea").first).to_have_value("Half a result")
    user.press("Retry")
    expect(second.locator(".agreement")).to_have_text("≠ Other calls than column 1")
    expect(first.locator("textarea").first).to_have_value("Half a result")


def test_with_many_tools_the_editor_opens_only_the_description_that_is_picked(user, server):
    tools = [{"name": f"tool_{number}", "description": f"Does {number}."} for number in range(20)]
    session = re.search(r"/sessions/\d+/", user.page.url)[0]
    Person(server).post(f"{session}tools/add/", paste=json.dumps(tools))
    user.page.reload()

    def change(editor, text):
        expect(editor.locator("textarea")).to_have_count(1)
        editor.get_by_role("button", name="All off").click()
        expect(editor).to_contain_text("Tools: 0 of 21")
        editor.get_by_label("tool_7", exact=True).check()
        editor.get_by_label("Change a description").fill("tool_7")
        editor.get_by_label("Change a description").blur()
        editor.get_by_label("Description of tool_7").fill(text)

    change(add_column(user, 2), "Better.")
    user.press("Done")
    user.run()
    expect(user.field("Message")).to_have_value("")
    expect(user.page.locator(".status.complete")).to_have_count(2)
    assert [tool["description"] for tool in user.sent(-1)["tools"]] == ["Better."]
    user.press("Make a trial")
    user.page.wait_for_url(re.compile("/trials/"))
    user.unfold("Add a variant")
    change(user.page.locator(".variant"), "Best.")
    user.press("Add the variant")
    user.sees("tool_7: Best. Without: 20 tools", "#variants .listing > li")
