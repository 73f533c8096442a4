"""Side by side, as a person uses it."""

import re

from playwright.sync_api import expect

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
    user.run("And Oslo?")
    expect(columns.locator(".status.complete")).to_have_count(3)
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
