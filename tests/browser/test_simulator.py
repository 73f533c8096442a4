import re

import pytest
from playwright.sync_api import expect

from playground.core.simulator.faults import FAULTS

OUTCOMES = {
    "malformed-json": ("Complete", "arguments are malformed"),
    "invalid-arguments": ("Complete", "do not fit the schema"),
    "unknown-tool": ("Complete", "No tool is named"),
    "endless-calls": ("Round cap reached", "Round 8"),
    "cut-off": ("Truncated", "token limit"),
    "refusal": ("Refused", "declined"),
    "endless-whitespace": ("Truncated", "whitespace"),
    "rate-limit": ("Failed", "HTTP 429"),
    "server-error": ("Failed", "HTTP 500"),
    "dropped-stream": ("Truncated", "without its ending"),
    **dict.fromkeys(("no-index", "all-index-zero", "no-ids"), ("Complete", "Stream 1")),
}


@pytest.mark.parametrize("endpoint", ["Chat Completions", "Responses"])
def test_each_fault_lasts_one_round_and_is_shown_as_what_it_is(user, endpoint):
    user.unfold("Simulator")
    user.role("radio", endpoint).check()
    user.field("Pace").select_option("instant")
    for fault in FAULTS:
        status, said = OUTCOMES[fault]
        user.field("Fault in the next round").select_option(fault)
        user.run(button="Run again" if user.page.locator(".turn").count() else "Run", until=status)
        if endpoint == "Chat Completions" or said != "Stream 1":
            user.sees(said, ".turn")
        expect(user.field("Fault in the next round")).to_have_value("")


def test_a_person_plays_the_model_and_sees_their_call_in_both_formats(user):
    user.unfold("Simulator")
    user.field("Play the model").check()
    user.run(until="Waiting for you")
    user.field("Tool of call 1").fill("get_weather")
    expect(user.field("Arguments of call 1")).to_have_value(re.compile("city"))
    user.field("Arguments of call 1").fill('{"city": "Tokyo"}')
    user.press("Send the reply")
    user.sees("sunny", ".call")
    user.field("Text of the reply").fill("I made this up.")
    user.press("Send the reply")
    user.waits_for("Complete")
    user.page.locator(".round").first.get_by_role("link", name="Both formats").click()
    user.sees(re.compile("tool_calls.*Tokyo.*function_call", re.DOTALL), "#wire")
