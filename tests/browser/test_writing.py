"""Writing and rewinding a conversation on the page."""

from playwright.sync_api import expect


def settled(user):
    expect(user.page.locator("form.editing, .block-menu, #runs[aria-busy]")).to_have_count(0)


def said(user):
    return user.page.locator(".said p")


def test_a_conversation_with_a_call_is_written_from_nothing_and_run(user):
    user.field("Message").fill("")
    user.press("+ Add a message")
    user.field("Text").fill("Weather in Oslo?")
    user.press("Add")
    settled(user)
    user.page.keyboard.press("Enter")
    expect(user.role("radio", "assistant")).to_be_checked()
    user.press("+ Add a call")
    expect(user.field("Tool to call")).to_be_focused()
    user.page.keyboard.type("get_weather")
    assert "city" in user.field("Arguments").input_value()
    user.field("Result").fill("sleet")
    user.page.keyboard.press("Control+Enter")
    settled(user)
    user.sees("fits the schema", ".round.given")
    user.page.reload()
    user.run()
    _asked, call, result = user.sent()["input"]
    assert (result["call_id"], result["output"]) == (call["call_id"], "sleet")
    expect(user.page.locator(".versions")).to_have_count(0)


def test_the_keyboard_alone_edits_moves_and_deletes_in_one_branch_that_another_tab_follows(user):
    user.run("First")
    user.run("Second")
    other, keys = user.new_tab(), user.page.keyboard
    user.field("Message").focus()
    for key in "ArrowUp", "ArrowUp", "e":
        keys.press(key)
    expect(user.field("Edited text")).to_be_focused()
    keys.type(" thought")
    keys.press("Escape")
    expect(user.field("Edited text")).to_have_value("Second thought")
    keys.press("Control+s")
    settled(user)
    for expected in ["First", "Second thought"], ["Second thought", "First"]:
        before = user.page.locator("#after").input_value()
        keys.press("Shift+ArrowUp")
        expect(user.page.locator("#after")).not_to_have_value(before)
        settled(user)
        expect(said(user)).to_have_text(expected)
    keys.press("ArrowDown")
    keys.press("Delete")
    expect(said(user)).to_have_text(["Second thought"])
    expect(said(other)).to_have_text(["Second thought"])
    settled(user)
    expect(user.page.locator(".versions a[title]")).to_have_count(2)
    keys.press("ArrowUp")
    keys.press("r")
    user.waits_for("Complete")
    assert [item["content"] for item in user.sent()["input"]] == ["Second thought"]


def test_a_calls_arguments_are_changed_and_the_tool_answers_again(user):
    user.run("Weather in Lima?")
    user.page.locator(".round > header").first.get_by_role("button", name="Edit").click()
    user.field("Arguments").fill('{"city": "Oslo"}')
    user.page.get_by_label("Get the result from the tool").check()
    user.page.locator(".said").get_by_role("button", name="Edit").click()
    expect(user.page.locator("form.editing")).to_have_count(1)
    user.run(button="Go on from here")
    expect(user.page.locator(".result").first).to_contain_text("Oslo")
    settled(user)
