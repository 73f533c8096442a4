"""What the doctor shows is about the text that is on the page."""

import json

from playwright.sync_api import expect

from tests.core.doctor.bodies import chat, nested, responses

TEXT, ERROR = "Text to check", "The error it got (optional)"


def open_doctor(user):
    """A fill that begins in the plain box is stranded when the editor takes its place."""
    user.follow("Doctor")
    expect(user.page.locator("#text-box .cm-content")).to_be_visible()


def paste(user, text, until):
    user.field(TEXT).fill(text if isinstance(text, str) else json.dumps(text))
    user.examined()
    user.sees(until, "#findings")


def test_a_button_pressed_right_after_typing_is_not_undone_by_the_delayed_check(user):
    user.page.clock.install()
    open_doctor(user)
    paste(user, chat(), "no faults found")
    user.page.clock.pause_at("2100-01-01")
    user.field(TEXT).fill(json.dumps(chat(model="typed-last")))
    user.press("Convert to Responses")
    user.sees("typed-last", "#converted")
    sent = []
    user.page.on("request", lambda request: sent.append(request))
    user.page.clock.run_for(1000)
    user.sees("typed-last", "#converted")
    assert sent == []


def test_no_verdict_stands_while_the_server_cannot_be_reached(user):
    open_doctor(user)
    paste(user, chat(), "no faults found")
    user.page.context.set_offline(True)
    user.field(TEXT).fill(json.dumps(chat(stream="yes")))
    user.sees("has not been checked", "#findings")
    expect(user.page.locator("main")).not_to_contain_text("no faults found")
    user.page.context.set_offline(False)
    user.press("Check again")
    user.sees("1 fault", "#findings")


def test_a_repair_clears_the_error_that_it_cures_and_undo_brings_it_back(user):
    error = "Missing required parameter: 'tools[0].name'."
    open_doctor(user)
    user.field(ERROR).fill(error)
    paste(user, responses(tools=[nested()]), "In the request: /tools/0")
    user.press("Repair all")
    user.sees("no faults found")
    expect(user.page.locator("#findings .note.error")).to_have_count(0)
    expect(user.field(ERROR)).to_have_value("")
    user.press("Undo")
    expect(user.field(ERROR)).to_have_value(error)
    user.sees("In the request: /tools/0")


def test_what_a_command_implied_stays_with_its_body_and_not_with_the_next_paste(user):
    body = json.dumps(chat()).removesuffix("}") + ",}"
    open_doctor(user)
    paste(user, f"curl https://mine.openai.azure.com/openai/v1/responses -d '{body}'", "no comma")
    user.role("button", "Apply this repair").first.click()
    expect(user.page.locator("#findings")).not_to_contain_text("no comma")
    paste(user, user.page.locator("#text").input_value().replace("Weather?", "Rain?"), "Read as a request")
    user.sees("Responses Azure", "#findings [role=status]")
    paste(user, chat(), "no faults found")
    expect(user.page.locator("#findings [role=status]")).not_to_contain_text("Azure")
    expect(user.role("radio", "Detect")).to_be_checked()


def test_a_finding_is_marked_in_the_pasted_command_and_a_click_goes_there(user):
    open_doctor(user)
    body = json.dumps(chat(user="😀" * 9, stream="yes"), ensure_ascii=False)
    paste(user, f"curl https://api.openai.com/v1/chat/completions \\\n  -d '{body}'", "Line 2")
    expect(user.page.locator(".cm-lintRange-error").first).to_contain_text('"stream"')
    user.page.locator(".finding strong").click()
    assert user.page.evaluate("String(getSelection())") == '"stream": "yes"'


def test_what_is_pasted_while_the_page_loads_is_checked(user):
    held = []
    user.page.route("**/doctor_checks.js", lambda route: held.append(route))
    with user.page.expect_request("**/doctor_checks.js"):
        user.page.goto(user.page.url.partition("/sessions/")[0] + "/doctor/", wait_until="commit")
    user.field(TEXT).fill(json.dumps(chat(stream="yes")))
    held[0].continue_()
    user.sees("/stream", "#findings")
