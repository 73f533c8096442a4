import re
import signal

import pytest
from playwright.sync_api import expect

from tests.standin import HOLD, Answer, calls, chunk, fails, says

PARIS = '{"city": "Paris"}'


def test_a_newcomer_presses_run_once_and_gets_an_answer_from_two_calls(visit, start_server):
    user = visit(start_server().link)
    expect(user.role("radio", "Responses")).to_be_checked()
    user.run()
    expect(user.role("group", "get_weather")).to_have_count(2)
    expect(user.role("heading", "Round 2")).to_be_visible()
    user.sees(re.compile(r"Tokyo.*21.*Paris.*18", re.DOTALL), ".answer")
    expect(user.field("Message")).to_have_value("")


def test_the_environments_provider_is_preselected_and_used(visit, start_server, stand_in):
    stand_in.will(calls(("get_weather", PARIS)), says("Cloudy."))
    user = visit(
        start_server(
            OPENAI_BASE_URL=stand_in.url, OPENAI_API_KEY="sk-environment-1", PLAYGROUND_MODEL="m"
        ).link
    )
    user.role("radio", "Chat Completions").check()
    user.run()
    assert user.sent(1) == stand_in.bodies[1]
    assert (stand_in.bodies[0]["model"], stand_in.seen[-1].headers["authorization"]) == (
        "m",
        "Bearer sk-environment-1",
    )


def test_settings_are_sent_as_on_the_screen_even_when_run_is_pressed_at_once(user):
    user.unfold("Advanced")
    user.field("Tool choice").select_option("One function")
    user.field("Parallel calls").select_option("off")
    user.field("Instructions").fill("Be brief.")
    user.field("Temperature").fill("0.5")
    user.field("Extra body").fill('{"top_p": 0.9}')
    user.run()
    wanted = {"instructions": "Be brief.", "temperature": 0.5, "top_p": 0.9, "parallel_tool_calls": False}
    assert (
        user.sent().items() >= {**wanted, "tool_choice": {"type": "function", "name": "get_weather"}}.items()
    )
    user.sees("tool_choice relaxed to auto")
    user.page.reload()
    expect(user.field("Temperature")).to_have_value("0.5")


def test_text_that_does_not_parse_is_kept_marked_and_blocks_run(user):
    user.unfold("Advanced")
    user.field("Extra body").fill('{"top_p": ')
    user.press("Run")
    user.sees("Nothing was sent")
    user.page.reload()
    expect(user.field("Extra body")).to_have_value('{"top_p": ')
    expect(user.field("Extra body")).to_have_attribute("aria-invalid", "true")
    expect(user.page.locator(".run")).to_have_count(0)


def test_a_second_tab_follows_edits_and_never_overwrites_them_unasked(user):
    other = user.new_tab()
    user.field("Instructions").fill("From the first tab")
    expect(other.field("Instructions")).to_have_value("From the first tab")

    other.page.route_web_socket("**/live/**", lambda _socket: None)
    other.page.reload()
    user.field("Instructions").fill("Changed again")
    user.saved()
    other.field("Instructions").fill("From the second tab")
    other.sees("changed in another tab")
    user.page.reload()
    expect(user.field("Instructions")).to_have_value("Changed again")
    other.press("Keep mine")
    expect(user.field("Instructions")).to_have_value("From the second tab")


def test_a_reload_and_a_second_tab_mid_run_show_everything_once(user, stand_in):
    stand_in.will(says("One <b>", " two", HOLD, " three"))
    user.use(stand_in)
    user.run(until="Running")
    user.sees("One <b> two", ".answer")
    other = user.new_tab()
    user.page.reload()
    expect(user.page.locator(".answer")).to_have_text("One <b> two")
    user.page.close()
    stand_in.released.set()
    other.waits_for("Complete")
    expect(other.page.locator(".answer")).to_have_text("One <b> two three")


def test_arguments_appear_as_they_arrive_and_stop_hangs_up(user, stand_in):
    opening = {"index": 0, "id": "call_1", "function": {"name": "get_weather", "arguments": '{"city": "Pa'}}
    stand_in.will(
        Answer([chunk({"reasoning_content": "Hmm."}), chunk({"tool_calls": [opening]}), HOLD]), says("Fine.")
    )
    user.use(stand_in)
    user.run(until="Running")
    user.sees('{"city": "Pa', ".call")
    user.sees("Hmm.", ".reasoning")
    user.press("Stop")
    user.waits_for("Stopped")
    assert stand_in.hung_up.wait(5)
    user.sees("not run", ".call")
    user.run("Never mind")
    assert [message["role"] for message in stand_in.bodies[1]["messages"]] == ["user", "user"]


def test_an_error_shows_its_cause_without_the_key_and_retry_goes_on(user, stand_in):
    stand_in.will(
        fails(401, "Bad key sk-planted-0001"), says("Hello ![x](https://example.com/x.png) <img src=x>")
    )
    user.use(stand_in, key="sk-planted-0001")
    user.run(until="Failed")
    user.sees("did not accept the key")
    user.follow("Reply")
    user.sees("Bad key [secret]", "#wire")
    user.press("Retry")
    user.waits_for("Complete")
    expect(user.page.locator(".answer img")).to_have_count(0)
    assert "sk-planted" not in user.page.content()


def test_run_again_keeps_both_runs_with_their_own_setups(user):
    user.run()
    user.role("radio", "Chat Completions").check()
    user.run(button="Run again")
    assert "messages" in user.sent()
    user.role("navigation", "Runs of this message").get_by_role("link", name="1").click()
    user.sees("Responses", ".round")
    assert "input" in user.sent()


def test_a_tab_follows_its_session_again_after_a_deletion_is_undone(user, owner):
    session = re.search(r"/sessions/\d+/", user.page.url)[0]
    user.run()
    owner.post(f"{session}delete/")
    expect(user.page.locator("#offline")).to_be_visible()
    owner.post(f"{session}restore/")
    user.run("And Oslo?")
    expect(user.page.locator(".turn")).to_have_count(2)


def test_a_double_click_starts_one_run(user):
    user.role("button", "Run").dblclick()
    user.waits_for("Complete")
    user.page.reload()
    expect(user.page.locator(".turn")).to_have_count(1)
    expect(user.page.locator(".versions")).to_have_count(0)


def test_ask_me_waits_across_a_restart(visit, start_server):
    server = start_server()
    user = visit(server.link)
    user.answer_by_hand()
    user.run(until="Waiting for you")
    server.restart(signal.SIGKILL)
    user.page.reload()
    expect(user.role("textbox", re.compile("Result of call 2"))).to_have_value(re.compile("Paris"))
    user.role("textbox", re.compile("Result of call 1")).fill("heavy snow")
    user.press("Send results")
    user.waits_for("Complete")
    user.sees("heavy snow", ".answer")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=["kill", "term"])
def test_a_run_cut_off_by_the_server_keeps_its_rounds_and_can_be_retried(visit, start_server, stand_in, how):
    stand_in.will(calls(("get_weather", PARIS)), says("It is", HOLD), says("Cloudy."))
    server = start_server()
    user = visit(server.link)
    user.use(stand_in)
    user.run(until="Running")
    user.sees("It is", ".answer")
    user.page.wait_for_timeout(1000 if how == signal.SIGKILL else 0)
    server.restart(how)
    user.waits_for("Interrupted")
    user.sees("cloudy", ".call")
    user.sees("It is", ".answer")
    user.press("Retry")
    user.waits_for("Complete")
    assert stand_in.bodies[1] == stand_in.bodies[2]


def test_strict_omitted_shows_what_responses_made_of_it(user):
    user.press("omitted")
    expect(user.field("strict: get_weather")).to_have_value("omit")
    user.run()
    assert "strict" not in user.sent()["tools"][0]
    user.sees("Responses made get_weather strict")


def test_a_fine_tuned_model_gets_a_warning_with_a_fix(user):
    user.field("Model").fill("ft:gpt-5.4:acme::1")
    user.press("Turn parallel calls off")
    expect(user.field("Parallel calls")).to_have_value("off")


def test_a_provider_is_tested_suggests_models_and_loses_its_key_with_its_url(user, stand_in):
    name = user.use(stand_in, key="sk-planted-0002")
    expect(user.page.locator("datalist option[value=large]")).to_have_count(1)
    user.go("/providers/")
    user.page.locator(".listing li", has_text=name).get_by_role("link", name="Edit").click()
    user.press("Test connection")
    user.sees("It lists 2 models")
    assert stand_in.seen[-1].headers["authorization"] == "Bearer sk-planted-0002"
    assert "sk-planted" not in user.page.content()
    user.field("Base URL").fill(stand_in.root + "/other/v1/chat/completions")
    with user.page.expect_response("**/providers/*/"):
        user.press("Test connection")
    assert (stand_in.seen[-1].path, "authorization" in stand_in.seen[-1].headers) == (
        "/other/v1/models",
        False,
    )


def test_the_presets_that_sell_gpt_5_4_suggest_three_models_with_prices(user):
    for preset in ("openai", "apiyi"):
        user.go(f"/providers/add/{preset}/")
        expect(user.field("Default model")).to_have_value("gpt-5.4")
        user.sees("gpt-5.4-mini: cheap routing · $0.75 in, $4.50 out")


def test_on_a_phone_the_panes_are_tabs(visit, server):
    user = visit(server.link, viewport={"width": 390, "height": 800})
    user.start("Weather")
    user.run()
    user.follow("Request")
    user.sees("function_call_output", "#wire")
    user.role("navigation", "Panes").get_by_role("link", name="Setup").click()
    expect(user.field("Model")).to_be_visible()
    assert user.page.evaluate("document.documentElement.scrollWidth") == 390


def test_another_tabs_edit_reaches_a_field_that_has_the_focus(user):
    user.field("Instructions").fill("from A")
    user.saved()
    other = user.new_tab()
    other.field("Instructions").fill("from B")
    expect(user.field("Instructions")).to_have_value("from B")


def test_what_is_typed_just_before_a_reload_or_just_after_enter_is_kept(user):
    user.field("Message").fill("Weather in Oslo?")
    user.page.reload()
    expect(user.field("Message")).to_have_value("Weather in Oslo?")
    expect(user.page.locator("body")).not_to_have_attribute("inert", "")
    user.field("Message").press("End")
    user.page.keyboard.type("\nAnd Rome?")
    user.waits_for("Complete")
    expect(user.page.locator(".said p")).to_have_text("Weather in Oslo?")
    expect(user.field("Message")).to_have_value("And Rome?")


def test_a_new_conversation_in_one_tab_leaves_the_other_alone(user):
    user.run()
    other = user.new_tab()
    other.follow("New conversation")
    other.run("Hello there")
    user.sees("Tokyo and Paris", ".said")
    user.follow("All runs")
    expect(user.page.locator(".listing > li")).to_have_count(2)
