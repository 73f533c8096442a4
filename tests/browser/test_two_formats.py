import json
import re

import pytest
from playwright.sync_api import expect

from tests.core.doctor.bodies import USER, answer, chat, nested, output, responses, turn
from tests.shared import CASES, needs_data, real_traffic
from tests.standin import Answer, says


def case(path):
    return json.loads((CASES / f"{path}.json").read_text("utf-8"))


def test_the_twin_marks_the_sent_side_and_lights_up_a_call_with_its_result(user):
    user.sees("Responses will be sent", ".twin-head")
    user.run()
    user.page.locator(".round").last.get_by_role("link", name="Both formats").click()
    user.sees("Chat Completions translation Responses sent", "#wire")
    user.sees("function_call_output", "#wire")
    user.page.locator(".call").first.hover()
    lit = user.page.locator(".twin-row.lit")
    expect(lit).to_have_count(2)
    expect(lit.last).to_contain_text(re.compile("tool_call_id.*function_call_output"))
    user.page.reload()
    user.sees("received, assembled", "#wire")


def test_run_on_both_sends_to_both_and_each_side_can_wait_for_its_own_results(user):
    user.answer_by_hand()
    user.run(button="Run on both", until="Waiting for you")
    expect(user.role("button", "Send results")).to_have_count(2)
    user.press("Send results")
    expect(user.role("button", "Send results")).to_have_count(1)
    user.press("Send results")
    expect(user.page.locator(".status.complete")).to_have_count(2)
    user.page.reload()
    assert ("input" in user.sent(0), "messages" in user.sent(2)) == (True, True)


def test_the_inspector_replays_a_stream_and_names_what_the_provider_did_wrong(user, stand_in):
    stand_in.will(Answer([case("streams/chat-duplicate-ids")["sse"]]), says("Done."))
    user.use(stand_in)
    user.field("Parallel calls").select_option("off")
    user.run()
    user.sees("although parallel_tool_calls is false", ".turn")
    user.role("link", re.compile("^Stream 1")).click()
    user.sees("share one id", "#wire")
    user.role("slider", "Events so far").fill("4")
    expect(user.page.locator(".assembly > div")).to_have_text(
        ['get_weatherindex 0{"city":"Bergen"}', "get_weatherindex 1"]
    )
    user.field("Filter the events").fill("Bodø")
    expect(user.page.locator(".events [data-index]")).to_have_count(1)
    expect(user.page.locator(".waterfall svg")).to_have_count(4)


def test_the_check_before_a_run_offers_a_repair_or_to_send_anyway(user):
    user.role("radio", "Chat Completions").check()
    user.field("Model").fill("gpt-5.6-sol")
    user.press("Run")
    user.sees("OpenAI would refuse")
    user.run(button="Send anyway", until="Failed")
    user.sees("Function tools with reasoning_effort", ".round")
    user.page.locator("[data-fix]").click()
    expect(user.page.locator("#effort")).to_have_value("none")
    user.run(button="Run again")


def test_json_mode_without_the_word_is_repaired_in_the_message(user):
    user.unfold("Output")
    user.field("Output format").select_option("JSON mode")
    user.press("Ask for JSON in the message")
    user.run()
    user.sees("Valid JSON")


def test_code_follows_the_setup_and_the_readers_choices(user):
    user.follow("Code")
    user.sees("responses.create", "#wire-code")
    user.page.locator("#wire").get_by_role("link", name="Chat Completions").click()
    user.sees("chat.completions.create", "#wire-code")
    user.follow("curl")
    user.sees("/chat/completions", "#wire-code")
    user.field("Instructions").fill("Speak softly")
    user.sees("Speak softly", "#wire-code")


def test_the_doctor_drops_a_key_repairs_converts_and_opens_a_session(user, server):
    body = case("requests/chat-valid-parallel-round-trip")["body"]
    broken = body | {"tool_choice": {"type": "function", "name": body["tools"][0]["function"]["name"]}}
    quoted = json.dumps(broken).replace("'", "'\\''")
    user.follow("Doctor")
    user.field("Text to check").fill(
        f"curl https://api.openai.com/v1/chat/completions -H 'Authorization: Bearer sk-planted-0003-abcdefghij' -d '{quoted}'"
    )
    user.sees("missing_required_parameter", "#findings")
    user.sees('"tool_choice"', ".cm-content")
    assert "sk-planted" not in user.page.locator("#text").input_value() + user.page.content()
    user.press("Repair all")
    user.sees("no faults found")
    user.press("Convert to Responses")
    user.sees("function_call_output", "#converted")
    repaired = json.loads(user.page.locator("#text").input_value())
    user.press("Open as session")
    user.run(button="Send this history")
    sent = user.sent()
    assert {key: sent[key] for key in repaired} == repaired


def test_the_doctor_locates_an_api_error_and_reads_a_stream(user):
    user.follow("Doctor")
    user.field("Text to check").fill(
        json.dumps(case("requests/responses-nested-tool-definition")["body"], indent=2)
    )
    user.field("The error it got (optional)").fill(
        "openai.BadRequestError: Error code: 400 - {'error': {'message': \"Missing required parameter: "
        "'tools[0].name'.\", 'param': 'tools[0].name', 'code': 'missing_required_parameter'}}"
    )
    user.sees("In the request: /tools/0")
    user.field("The error it got (optional)").fill("")
    user.field("Text to check").fill(case("streams/chat-length-mid-arguments")["sse"])
    user.sees("token limit", "#findings")
    user.sees("Antanan", ".assembly")


def open_as_session(user, body):
    user.go("/doctor/")
    user.field("Text to check").fill(json.dumps(body))
    user.press("Open as session")


@pytest.mark.parametrize(
    "body",
    [
        chat(answer("orphan")),
        responses(output("orphan")),
        chat(turn("a", "b"), answer("a")),
    ],
)
def test_a_faulty_request_opens_with_its_fault_so_that_the_refusal_can_be_reproduced(user, body):
    open_as_session(user, body)
    user.press("Send this history")
    user.sees("OpenAI would refuse")
    user.run(button="Send anyway", until="Failed")
    sent = user.sent()
    assert {key: sent[key] for key in body} == body


def test_the_doctors_example_can_be_undone_opens_as_a_session_that_runs_and_is_there_after_back(user):
    user.follow("Doctor")
    text = user.field("Text to check")
    text.fill('{"mine": 1}')
    expect(user.page.locator("#findings")).not_to_be_empty()
    user.press("Try an example")
    user.sees("Responses has no role tool", "#findings")
    user.press("Undo")
    expect(text).to_have_text('{"mine": 1}')
    user.press("Redo")
    expect(user.page.locator("#undo")).to_have_text("Undo")
    user.sees("Responses has no role tool", "#findings")
    user.press("Convert to Chat Completions")
    user.sees("Still to be repaired at /tools/0/parameters: ", "#converted ul")
    user.press("Open as session")
    user.press("Make the schema strict")
    user.run(button="Send this history")
    user.page.go_back()
    user.sees("Responses has no role tool", "#findings")


def test_while_a_run_waits_the_next_request_is_the_one_that_its_results_complete(user):
    user.answer_by_hand()
    user.run(until="Waiting for you")
    user.role("radio", "Chat Completions").check()
    user.page.wait_for_url(re.compile("view=twin"))
    user.page.reload()
    user.sees('"output": "…"', "#wire")
    user.sees("Responses will be sent", "#wire")
    user.field("Message").fill("Never mind")
    user.sees("this call was not executed", "#wire")


def test_the_conversation_can_go_on_from_the_other_side_of_a_pair(user):
    user.run(button="Run on both")
    expect(user.page.locator(".status.complete")).to_have_count(2)
    expect(user.page.locator(".versions")).to_have_count(0)
    user.press("Go on from this column")
    expect(user.role("radio", "Chat Completions")).to_be_checked()
    user.run("And Oslo?")
    assert user.page.locator(".column.followed .call").first.get_attribute("data-call") in str(user.sent())
    user.follow("New conversation")
    user.run("Hello")
    user.role("navigation", "Conversations").get_by_role("link", name="1").click()
    user.follow("See how it went on")
    user.sees("And Oslo?", ".turn")


def test_back_finds_the_doctors_choices_and_never_a_key(user):
    user.follow("Doctor")
    user.role("radio", "Chat Completions").check()
    user.examined()
    user.press("Try an example")
    user.press(re.compile("^Line"))
    user.field("The error it got (optional)").fill("Incorrect API key: sk-planted-0004-abcdefghijklmnopqrstu")
    user.page.evaluate("document.dispatchEvent(new Event('htmx:after:swap'))")
    assert "sk-planted" not in user.page.evaluate("JSON.stringify(history.state)")
    user.follow("Sessions")
    user.page.go_back()
    user.sees("Chat Completions", "#findings [role=status]")


def test_opening_keeps_a_system_field_and_refuses_what_it_cannot_read(user):
    open_as_session(user, chat({"type": "reasoning", "summary": []}))
    user.sees("/messages/1/role is missing")
    open_as_session(user, chat(tool_choice={"type": "function", "function": {"name": "wether"}}))
    user.sees("cannot be opened as it is. tool_choice names wether")
    open_as_session(user, chat(system="Be brief."))
    expect(user.field("Instructions")).to_have_value("Be brief.")


def essence(value):
    """Without the null and empty fields, which mean the same as absent ones."""
    if isinstance(value, dict):
        return {key: essence(inner) for key, inner in value.items() if inner not in (None, "")}
    return list(map(essence, value)) if isinstance(value, list) else value


@needs_data
@pytest.mark.parametrize("endpoint", ["chat", "responses"])
def test_real_requests_are_sent_again_as_they_were(user, endpoint):
    key = "messages" if endpoint == "chat" else "input"
    bodies = [
        e["request"] for e in real_traffic() if (e["host"], e["endpoint"]) == ("api.openai.com", endpoint)
    ]
    answered = [b for b in bodies if "call_id" in json.dumps(b[key][-1]) and "previous_response_id" not in b]
    for body in answered[:: len(answered) // 3][:3]:
        open_as_session(user, body)
        user.run(button="Send this history", until=re.compile("Complete|Waiting for you"))
        sent, pasted = essence({"stream": False} | user.sent()), essence(body)
        # A session lists hosted tools last.
        for request in (sent, pasted):
            request.get("tools", []).sort(key=lambda tool: tool["type"] != "function")
        assert {name: sent.get(name) for name in pasted} == pasted


def test_the_profile_of_an_azure_command_outlasts_a_repair_and_can_be_chosen(user):
    body = json.dumps({"messages": [USER], "tools": [nested()]})
    user.follow("Doctor")
    user.field("Text to check").fill(
        f"curl https://r.openai.azure.com/openai/deployments/d/chat/completions -d '{body}'"
    )
    user.press("Repair all")
    expect(user.role("button", "Repair all")).to_have_count(0)
    user.sees("Azure", "#findings [role=status]")
    user.field("Strict mode rules").select_option("Azure")
    user.field("Text to check").fill(json.dumps(chat()))
    user.sees("strict is not guaranteed", "#findings")
    user.field("Strict mode rules").select_option("OpenAI")
    expect(user.page.locator(".finding")).to_have_count(0)
