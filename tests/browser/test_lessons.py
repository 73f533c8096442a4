"""Every lesson, done in the browser by someone with the least rights: a learner."""

import json
import re

import pytest
from playwright.sync_api import expect

from playground.apps.lessons.catalogue import read_catalogue
from tests.browser.user import User

LESSONS = read_catalogue().entries


class Learner(User):
    def open(self, slug):
        self.go(f"/learn/{slug}/")
        self.done = 0
        if LESSONS[slug].lesson.beside == "workbench":
            expect(self.page.locator("#steps .done")).to_have_count(0)
            self.check()
            self.fails()
            self.choose("Pace", "Instant", under="Simulator")
        else:
            self.sees("Read as a request", "#findings")

    def check(self):
        with self.page.expect_response("**/learn/*/check/"):
            self.press(re.compile("Check my work|Send and check"))

    def fails(self):
        """The attempt brought a hint, and did no step."""
        self.sees("Not yet.", "#feedback")
        expect(self.page.locator("#steps .done")).to_have_count(self.done)

    def is_halfway(self):
        self.sees("Right so far.", "#feedback")
        expect(self.page.locator("#feedback .warning")).to_have_count(0)
        expect(self.page.locator("#steps .done")).to_have_count(self.done)

    def passes(self):
        """The attempt did the next step, and none after it."""
        self.done += 1
        expect(self.page.locator("#steps > li").nth(self.done - 1)).to_have_class("done")
        expect(self.page.locator("#steps .done")).to_have_count(self.done)
        expect(self.page.locator("#feedback .warning")).to_have_count(0)

    def run(self, message=None, until="Complete", button="Run"):
        super().run(message, until, button)
        self.checked()

    def checked(self):
        """What is asserted next is the verdict on this run, not one that was already on the page."""
        with self.page.expect_response("**/learn/*/check/") as reply:
            self.page.evaluate("document.dispatchEvent(new Event('settled'))")
        assert reply.value.text().count('class="done"') in (self.done, self.done + 1)
        expect(self.page.locator("#steps .done")).to_have_count(reply.value.text().count('class="done"'))

    def again(self, until="Complete"):
        self.run(until=until, button="Run again")

    def choose(self, label, option, under=None):
        if under:
            self.unfold(re.compile(f"^{under}$"))
        self.field(label).select_option(option)
        self.saved()

    def write(self, label, text, under=None):
        if under:
            self.unfold(under)
        self.field(label).fill(text)
        self.saved()

    def tick(self, name, role="checkbox"):
        self.role(role, name).check()
        self.saved()

    def fault(self, name):
        self.choose("Fault in the next round", name)

    def play(self, name, arguments):
        self.field("Tool of call 1").fill(name)
        self.field("Arguments of call 1").fill(arguments)
        self.press("Send the reply")
        self.sees("written by a person", ".turn")
        self.waits_for("Waiting for you")
        self.checked()

    def back(self):
        self.saved()
        self.follow(re.compile("Back to the conversation"))
        expect(self.page.locator("#lesson")).to_be_visible()

    @property
    def body(self):
        return json.loads(self.page.locator("#text").input_value())

    @property
    def reply(self):
        return json.loads(self.page.locator("#exchange pre").inner_text())

    def send(self, body=None):
        if body:
            self.field("Text to check").fill(json.dumps(body, indent=2))
        self.page.evaluate("document.getElementById('exchange').replaceChildren()")
        self.check()
        self.sees("HTTP", "#exchange")

    def converted(self):
        self.examined()
        expect(self.page.locator(".htmx-request")).to_have_count(0)
        self.press(re.compile("^Convert to"))
        return json.loads(self.page.locator("#converted-text").inner_text())


def loop(me):
    me.run("Hello")
    me.fails()
    me.run("What's the weather in Tokyo?", until="Waiting for you")
    me.passes()
    me.press("Send results")
    me.waits_for("Complete")
    me.fails()
    me.again(until="Waiting for you")
    me.role("textbox", re.compile("Result of call 1")).fill('{"conditions": "Snow"}')
    me.press("Send results")
    me.passes()
    me.tick("Play the model")
    me.again(until="Waiting for you")
    me.play("get_weather", '{"city": "Tokyo"}')
    me.passes()


def two_shapes(me):
    me.send()
    me.sees("Missing required parameter", "#exchange")
    me.fails()
    me.press("Repair all")
    me.sees("no faults found")
    me.send()
    me.passes()
    me.send()
    me.fails()
    body = me.body
    weather = body["tools"][0]["function"]
    clock = weather | {"name": "get_time"}
    me.send(body | {"tools": [{"type": "function", "function": tool} for tool in (weather, clock)]})
    me.passes()
    me.send({"model": "simulator", "input": body["messages"], "tools": me.body["tools"]})
    me.fails()
    me.send(me.body | {"tools": [{"type": "function", **tool} for tool in (weather, clock)]})
    me.passes()


def ids(me):
    me.send()
    me.fails()
    body = me.body
    lima, sun, snow = body["input"][-3:]
    lima["call_id"] = "call_a"
    me.send(body)
    me.passes()
    me.send(body | {"input": [*body["input"][:-2], snow, sun]})
    me.fails()
    sun["call_id"], snow["call_id"] = snow["call_id"], sun["call_id"]
    me.send(body)
    me.passes()
    me.send(me.converted())
    me.passes()


def parallel(me):
    me.press("Send this history")
    me.sees("OpenAI would refuse")
    me.check()
    me.fails()
    me.run(button="Send anyway", until="Failed")
    me.sees("must be followed by tool messages", ".round")
    me.passes()
    me.follow("New conversation")
    me.run("What's the weather in Tokyo and Paris?")
    me.fails()
    me.follow("New conversation")
    me.run("What's the weather in Tokyo, Paris and Lima?")
    me.passes()
    me.choose("Parallel calls", "off")
    me.again()
    me.passes()


def tool_choice(me):
    me.run()
    me.fails()
    me.choose("Tool choice", "none")
    me.again()
    me.passes()
    me.choose("Tool choice", "One function")
    me.again()
    me.fails()
    me.choose("The function to call", "get_time")
    me.again()
    me.passes()
    me.choose("Tool choice", "allowed_tools: auto")
    me.tick("Allowed: get_weather")
    me.again()
    me.passes()
    me.choose("Tool choice", "required")
    me.write("Round cap", "3", under="Advanced")
    me.again()
    me.fails()
    me.tick("Force it in every round")
    me.again(until="Round cap reached")
    me.passes()


def strict(me):
    me.run()
    me.fails()
    me.follow("New conversation")
    me.run("What's the weather in Paris?", button="Run on both")
    me.passes()
    me.follow("get_weather")
    me.sees("so that days may be null", "#steps")
    me.press("Make strict")
    me.press("Apply")
    me.sees("strict-ready")
    me.back()
    me.again()
    me.passes()
    me.write("Model", "ft:gpt-5.4:acme::1")
    me.follow("New conversation")
    me.run("What's the weather in Oslo?")
    me.fails()
    me.press("Turn parallel calls off")
    me.again()
    me.passes()


def streaming(me):
    me.run()
    me.fails()
    me.tick("Stream the reply")
    me.again()
    me.passes()
    me.tick("Responses", "radio")
    me.again()
    me.is_halfway()
    me.run("response.output_item.done")
    me.fails()
    me.run("response.output_item.added")
    me.passes()
    me.fault("A dropped stream")
    me.run("What's the weather in Oslo?", until="Truncated")
    me.passes()


def state(me):
    me.run()
    me.is_halfway()
    me.run("And Osaka?")
    me.passes()
    me.tick("Responses", "radio")
    me.again()
    me.fails()
    me.choose("Reasoning effort", "low", under="Advanced")
    me.again()
    me.passes()
    me.choose("State", "previous_response_id")
    me.again()
    me.passes()


def json_output(me):
    me.press("Run")
    me.run(button="Send anyway", until="Failed")
    me.fails()
    me.run("What's the weather in Tokyo and Paris? Answer in JSON.")
    me.passes()
    me.choose("Output format", "JSON schema")
    me.again()
    me.passes()
    me.fault("A refusal")
    me.again(until="Refused")
    me.passes()
    me.write("Token cap", "2000", under="Advanced")
    me.again()
    me.fails()
    me.write("Token cap", "20")
    me.again(until="Truncated")
    me.passes()


def misbehaviour(me):
    me.run()
    me.fails()
    for fault in ("Arguments that are not valid JSON", "A call to a tool that does not exist"):
        me.fault(fault)
        me.again()
        me.passes()
    me.tick("Play the model")
    me.again(until="Waiting for you")
    me.play("get_weather", '{"city": 5,}')
    me.check()
    me.fails()
    me.again(until="Waiting for you")
    me.play("get_weather", '{"city": 5}')
    me.passes()


def good_tools(me):
    me.run()
    me.fails()
    me.follow("fn_17")
    me.write("Description", "Track a parcel by its id.")
    me.back()
    me.again()
    me.passes()
    me.follow("fn_17")
    detail = me.page.locator("#fields").get_by_role("group", name="detail", exact=True)
    detail.get_by_text("Constraints").click()
    detail.get_by_label("enum, one value a line").fill("brief\nfull")
    me.back()
    me.again()
    me.passes()
    me.role("checkbox", "Enabled: refund_payment").uncheck()
    me.saved()
    me.again()
    me.fails()
    me.tick("Enabled: refund_payment")
    me.choose("Tool choice", "allowed_tools: auto")
    me.tick("Allowed: fn_17")
    me.again()
    me.passes()


def migration(me):
    me.send()
    me.fails()
    body = me.converted()
    me.send({key: value for key, value in body.items() if key != "store"})
    me.fails()
    me.send(body)
    me.passes()
    call = me.reply["output"][0]
    result = {"type": "function_call_output", "call_id": call["call_id"], "output": "rain"}
    me.send(body | {"input": [*body["input"], call, result | {"call_id": call["id"]}]})
    me.fails()
    body["input"] += [call, result]
    me.send(body)
    me.passes()
    chained = body | {"input": "And Paris?"}
    me.send(chained | {"previous_response_id": me.reply["id"]})
    me.sees("not found", "#exchange")
    me.fails()
    me.send(body | {"store": True})
    me.is_halfway()
    me.send(chained | {"previous_response_id": me.reply["id"]})
    me.passes()


def large_tool_sets(me):
    def tokens():
        return int(re.search(r"(\d+) tokens in", me.page.locator(".turn").last.inner_text())[1])

    me.run("Get order A-17.")
    me.fails()
    me.follow("New conversation")
    me.run("Get invoice INV-2041.")
    me.passes()
    me.sees("billing.get → billing__get", ".turn")
    in_full = tokens()
    me.choose("Tool choice", "allowed_tools: auto")
    me.tick("Allowed: billing.get")
    me.again()
    me.passes()
    assert tokens() == in_full
    me.choose("Tool choice", "auto")
    me.tick("Responses", role="radio")
    me.press("Add a tool_search tool")
    me.saved()
    me.again()
    me.passes()
    assert tokens() < in_full * 0.7
    me.follow("track_parcel")
    me.write("Namespace", "shipping", under="Namespace and deferred loading")
    me.tick("Defer loading")
    me.back()
    me.run("Track parcel P-5120.")
    me.fails()
    me.follow("shipping.track_parcel")
    me.write("Namespace’s description", "Parcels on their way.")
    me.back()
    me.again()
    me.passes()


SOLUTIONS = {
    "loop": loop,
    "two-shapes": two_shapes,
    "ids": ids,
    "parallel": parallel,
    "tool-choice": tool_choice,
    "strict": strict,
    "streaming": streaming,
    "state": state,
    "json": json_output,
    "misbehaviour": misbehaviour,
    "good-tools": good_tools,
    "migration": migration,
    "large-tool-sets": large_tool_sets,
}


@pytest.fixture
def join(visit, server, owner):
    def as_learner(**options):
        learner = owner.bring_in("learner")
        me = Learner(
            visit(f"{server.url}/healthz", **{"viewport": {"width": 1280, "height": 720}, **options}).page
        )
        me.page.context.add_cookies(
            [{"name": key, "value": value, "url": server.url} for key, value in learner.http.cookies.items()]
        )
        me.name = learner.name
        return me

    return as_learner


@pytest.mark.parametrize("slug", LESSONS)
def test_a_wrong_attempt_fails_a_lesson_and_the_right_one_finishes_it(join, slug):
    me = join()
    me.open(slug)
    SOLUTIONS[slug](me)
    me.sees("Lesson finished.", "#feedback")
    me.follow("Learn")
    me.sees("1 of 13 lessons finished")


def test_work_outlasts_a_reload_until_the_lesson_is_started_over(join):
    me = join()
    me.open("two-shapes")
    original = me.body
    with me.page.expect_response(
        lambda reply: "draft" in reply.url and reply.request.post_data.count("function") > 1
    ):
        me.press("Repair all")
    me.page.reload()
    me.send()
    me.passes()
    me.page.reload()
    me.sees("1 of 3 steps done")
    me.press("Start over")
    expect(me.page.locator("#steps .done")).to_have_count(0)
    assert me.body == original


def test_on_a_phone_the_lesson_folds_down_to_its_current_step(join):
    me = join(viewport={"width": 390, "height": 800})
    me.go("/learn/loop/")
    me.press("Go to the task")
    me.press("Run")
    expect(me.page.locator("#steps > li:visible")).to_contain_text(["the loop waits", "Make it snow"])
    expect(me.role("button", "Send results")).to_be_in_viewport()
    assert me.page.evaluate("document.documentElement.scrollWidth") == 390
    me.press("Start over")
    expect(me.page.locator(".turn")).to_have_count(0)
    expect(me.field("Message")).to_have_value("What's the weather in Tokyo?")


def test_on_a_phone_a_step_that_is_just_done_can_still_be_read_to_its_end(join):
    me = join(viewport={"width": 390, "height": 800})
    me.go("/learn/state/")
    me.press("Go to the task")
    me.done = 0
    me.run()
    me.run("And Osaka?")
    expect(me.page.locator("#steps > .done")).to_be_in_viewport(ratio=0.95)
    me.sees("were sent again", "#steps > .done")


@pytest.mark.parametrize("leave", ["link", "reload", "start over"])
def test_text_typed_for_the_doctor_just_before_leaving_is_kept_unless_starting_over(join, leave):
    me = join()
    me.open("two-shapes")
    original = me.page.locator("#text").input_value()
    me.field("Text to check").fill("Half a thought")
    if leave == "link":
        me.follow("Learn")
        me.sees("lessons finished")
        me.go("/learn/two-shapes/")
    elif leave == "reload":
        me.page.reload()
    else:
        me.press("Start over")
    expect(me.page.locator("#text")).to_have_value(original if leave == "start over" else "Half a thought")


@pytest.mark.parametrize("locale", ["en-US", "ja-JP"])
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_comparison_prints_on_one_page(join, locale, paper):
    me = join(locale=locale)
    me.go("/learn/comparison/")
    assert len(re.findall(rb"/Type /Page\b", me.page.pdf(format=paper))) == 1
