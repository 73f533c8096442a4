"""WCAG 2.2 AA: axe on every page in both themes, the loop by keyboard, and what a screen reader is told."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.core.doctor.bodies import answer, chat, nested
from tests.person import Person
from tests.shared import CASES
from tests.standin import HOLD, calls, fails, says

PHONE = {"width": 390, "height": 800}
VIEWS = ("Both formats", "Request", "Reply", "Stream")
VIOLATIONS = """async (only) => {
    const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
    const { violations } = await axe.run({ runOnly: only ?? tags, resultTypes: ["violations"], preload: false });
    return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}: ${node.failureSummary}`));
}"""
# The themes differ in colour alone.
COLOUR_RULES = ["color-contrast", "link-in-text-block"]


@pytest.fixture
def audit(node_modules):
    """Checks the page as it is now. The test fails at its end, with the faults of all its states."""
    axe, faults = (node_modules / "axe-core" / "axe.min.js").read_text("utf-8"), []

    def check(user, state, phone=False):
        page, size = user.page, user.page.viewport_size
        page.wait_for_load_state()
        expect(page.locator(".htmx-request")).to_have_count(0)
        if not page.evaluate("'axe' in window"):
            page.evaluate(axe)
        # A control that is scrolled behind the sticky header would count as crowded by its links.
        page.evaluate("scrollTo(0, 0)")
        for scheme, only in (("light", None), ("dark", COLOUR_RULES)):
            page.emulate_media(color_scheme=scheme)
            faults.extend(f"{state}, {scheme}: {fault}" for fault in page.evaluate(VIOLATIONS, only))
        page.set_viewport_size(PHONE)
        if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
            faults.append(f"{state}: wider than a phone")
        if phone:
            faults.extend(f"{state}, phone: {fault}" for fault in page.evaluate(VIOLATIONS))
        page.set_viewport_size(size)

    yield check
    assert not faults, "\n".join(faults)


def open_view(user, name, within):
    user.page.locator(within).get_by_role("link", name=name, exact=True).first.click()
    expect(user.page.locator(".wire-nav [aria-current]").last).to_have_text(name)


def test_axe_passes_the_pages_around_the_workbench(user, visit, server, audit):
    for path in (
        "account",
        "providers",
        "providers/add/openai",
        "team",
        "learn",
        "learn/comparison",
        "learn/progress",
        "nowhere",
    ):
        user.go(f"/{path}/")
        audit(user, path.replace("/", " "))
    for lesson in ("loop", "two-shapes"):
        user.go(f"/learn/{lesson}/")
        user.press(re.compile("Check my work|Send and check"))
        user.sees("Not yet.", "#feedback")
        audit(user, f"lesson {lesson}", phone=True)
    stranger = visit(f"{server.url}/sign-in/")
    audit(stranger, "sign-in")
    stranger.go(Person(server).invite())
    audit(stranger, "join")


def test_axe_passes_the_workbench_and_the_history(user, audit):
    for section in ("Advanced", "Output", "Simulator"):
        user.unfold(section)
    audit(user, "empty")
    user.run()
    audit(user, "complete", phone=True)
    for view in (*VIEWS, "Code", "Setup"):
        open_view(user, view, ".round" if view in VIEWS else "#wire")
        audit(user, view)
    user.page.locator(".result").first.get_by_role("button", name="Edit").click()
    user.field("Edited text").fill("a typhoon")
    audit(user, "edit form")
    user.run(button="Go on from here")
    session = user.page.url
    user.follow("Compare")
    audit(user, "compare")
    user.page.goto(session)
    user.follow("New conversation")
    user.run("Weather in Oslo and Lima?", button="Run on both")
    expect(user.page.locator(".status.complete")).to_have_count(2)
    audit(user, "run on both")
    wide = user.page.viewport_size
    user.page.set_viewport_size(PHONE)
    for pane in ("Setup", "Wire"):
        user.role("navigation", "Panes").get_by_role("link", name=pane).click()
        audit(user, f"{pane} pane")

    user.page.set_viewport_size(wide)
    user.follow("Sessions")
    audit(user, "sessions")
    user.field("Search").fill("typhoon")
    user.sees("typhoon", "#found mark")
    audit(user, "search")
    user.go("/sessions/")
    user.page.locator(".listing > li").first.get_by_role("button", name="Delete").click()
    expect(user.role("button", "Undo")).to_be_visible()
    user.go("/sessions/?deleted")
    audit(user, "deleted")


def test_axe_passes_runs_that_wait_or_fail(user, audit):
    user.answer_by_hand()
    user.run(until="Waiting for you")
    audit(user, "waiting", phone=True)
    open_view(user, "Request", "#wire")
    user.press("Stop")
    user.waits_for("Stopped")
    user.unfold("Simulator")
    user.field("Play the model").check()
    user.run(button="Run again", until="Waiting for you")
    audit(user, "playing")
    user.press("Stop")
    user.waits_for("Stopped")
    user.field("Play the model").uncheck()
    user.role("radio", "Chat Completions").check()
    user.field("Model").fill("gpt-5.6-sol")
    user.press("Run again")
    user.sees("OpenAI would refuse")
    audit(user, "findings", phone=True)
    user.run(button="Send anyway", until="Failed")
    audit(user, "failed")


def test_axe_passes_a_run_in_progress_whose_long_texts_scroll(user, stand_in, audit):
    stand_in.will(calls(("get_weather", json.dumps({"city": "Oslo " * 400}))), says("It is", HOLD))
    user.use(stand_in)
    user.run("Weather?\n" * 30, until="Running")
    user.sees("It is", ".answer")
    audit(user, "running")
    user.press("Stop")


def test_axe_passes_the_editor_and_an_approval(user, stand_in, audit):
    user.follow("+ Add a tool")
    user.field("Text to import").fill('def double(number: int):\n    """Double it."""\n    return 2 * number')
    expect(user.role("button", "Add this tool")).to_be_visible()
    audit(user, "add a tool")
    user.follow("get_weather")
    expect(user.page.locator(".cm-editor")).to_be_visible()
    audit(user, "mock", phone=True)
    fields = {name: {"type": "string"} for name in ("city", "day", "hour", "unit", "language")}
    user.role("textbox", "JSON schema").press("Control+a")
    user.page.keyboard.press("Delete")
    user.page.keyboard.insert_text(json.dumps({"type": "object", "properties": fields}))
    user.press("Make strict")
    user.sees("additionalProperties", ".diff")
    audit(user, "make strict", phone=True)
    user.press("Apply")
    for source in ("Ask me", "Python", "MCP", "HTTP"):
        user.role("radio", source).check()
        user.saved()
        audit(user, source)
    user.field("Method").select_option("POST")
    user.field("URL").fill(stand_in.root + "/{{city}}")
    user.follow(re.compile("Back to the conversation"))
    user.run(until="Waiting for you")
    audit(user, "approval")


def test_axe_passes_the_doctor(user, audit):
    user.follow("Doctor")
    user.field("Text to check").fill(json.dumps(chat(*map(answer, "abcdefgh"), tools=[nested()]), indent=2))
    expect(user.page.locator(".finding").first).to_be_visible()
    audit(user, "doctor findings")
    stream = json.loads((CASES / "streams/chat-length-mid-arguments.json").read_bytes())["sse"]
    user.field("Text to check").fill(stream)
    user.sees("Antanan", ".assembly")
    audit(user, "doctor stream")


def test_axe_passes_what_is_shared(user, visit, tmp_path, audit):
    user.run()
    user.press("Share")
    user.field("Who can open it").select_option("shelf")
    user.press("Create link")
    link = user.role("textbox", "Share link").input_value()
    audit(user, "share preview")
    with user.page.expect_download() as saved:
        user.follow("Download an offline file")
    saved.value.save_as(tmp_path / "shared.html")
    user.go("/shelf/")
    audit(user, "shelf")
    user.page.goto(link)
    audit(user, "shared page")
    audit(visit((tmp_path / "shared.html").as_uri()), "offline file")


def test_axe_passes_trials_and_the_provider_check(user, visit, audit):
    user.run()
    user.press("Make a trial case")
    user.unfold("Add a variant")
    user.field("Tool choice").select_option("none")
    audit(user, "trial draft")
    user.press("Add the variant")
    user.field("Repeats").fill("2")
    expect(user.page.locator("#outlook dd").first).to_have_text("4")
    user.press("Start the trial")
    expect(user.page.locator("svg.plot").first).to_be_visible()
    user.press("Create link")
    reader = visit(user.role("textbox", "Share link").input_value())
    audit(user, "trial results")
    reader.page.locator("#grid a.error").last.click()
    reader.sees("It did not call get_weather.")
    audit(reader, "shared trial")
    user.follow("Trials")
    audit(user, "trials")
    user.go("/providers/simulator/check/")
    user.press("Run the check")
    expect(user.page.locator("#rulings a").first).to_be_visible()
    audit(user, "provider check")


@pytest.mark.parametrize(("locale", "starter"), [("en", "Weather"), ("ja", "天気")])
def test_the_whole_header_fits_a_phone(visit, server, locale, starter):
    user = visit(server.link, locale=locale, viewport=PHONE)
    user.start(starter)
    for control in user.page.locator(".top :is(a:not(.skip), button)").all():
        expect(control).to_be_in_viewport(ratio=0.99)
    assert user.page.locator(".top").bounding_box()["height"] < 90


def tab_to(user, control, key="Tab"):
    for _ in range(80):
        if control.evaluate("element => element === document.activeElement"):
            return
        user.page.keyboard.press(key)
    pytest.fail(f"{key} does not reach {control}")


def has_focus_in(user, selector):
    expect(user.page.locator(f":is({selector}):focus-within")).to_have_count(1)


def test_the_first_tab_stop_skips_the_header(user):
    user.go("/providers/")
    user.page.keyboard.press("Tab")
    expect(user.role("link", "Skip to the content")).to_be_in_viewport()
    user.page.keyboard.press("Enter")
    user.page.keyboard.press("Tab")
    has_focus_in(user, "main")


def test_the_loop_is_done_by_keyboard_and_the_focus_is_never_lost(user, stand_in):
    stand_in.will(
        calls(("get_weather", '{"city": "Oslo"}')), says("It is", HOLD), fails(401, "No"), says("Snow.")
    )
    user.use(stand_in)
    user.answer_by_hand()
    keys = user.page.keyboard

    def press(name, key="Tab"):
        tab_to(user, user.role("button", name).last, key)
        keys.press("Enter")

    expect(user.field("Message")).to_be_focused()
    press("Run")
    expect(user.role("textbox", re.compile("Result of call 1"))).to_be_focused()
    keys.press("Control+a")
    keys.type("heavy snow")
    press("Send results")
    user.sees("It is", ".answer")
    has_focus_in(user, "#transcript")
    assert stand_in.bodies[1]["messages"][-1]["content"] == "heavy snow"
    press("Stop")
    user.waits_for("Stopped")
    expect(user.field("Message")).to_be_focused()
    for button, key, status in (("Run again", "Shift+Tab", "Failed"), ("Retry", "Tab", "Complete")):
        press(button, key)
        user.waits_for(status)
        has_focus_in(user, "#transcript")

    shown = user.page.locator(".wire-nav [aria-current]").last
    for view in VIEWS:
        link = user.page.locator(".round").last.get_by_role("link", name=view, exact=True)
        tab_to(user, link)
        keys.press("Enter")
        expect(shown).to_have_text(view)
        expect(link).to_be_focused()
    tab_to(user, user.role("link", "Code"))
    keys.press("Enter")
    expect(shown).to_have_text("Code")
    expect(shown).to_be_focused()


def test_the_editor_keeps_the_focus_when_a_field_or_the_repair_goes(user):
    user.follow("get_weather")
    user.role("checkbox", "required").press("Space")
    user.saved()
    user.role("button", "Make strict").press("Enter")
    expect(user.role("button", "Apply")).to_be_focused()
    user.page.keyboard.press("Enter")
    user.sees("strict-ready", "#verdict")
    has_focus_in(user, "#schema")
    user.role("button", "Delete field").press("Enter")
    expect(user.role("button", "+ Add a field")).to_be_focused()


def test_on_a_phone_the_focus_follows_a_link_into_the_wire_pane(user):
    user.page.set_viewport_size(PHONE)
    user.run()
    user.page.locator(".round").first.get_by_role("link", name="Reply").press("Enter")
    user.sees("HTTP 200", "#wire")
    has_focus_in(user, "#pane-wire")


# Notes what each live region says whenever it changes, or arrives with something to say.
LISTEN = """() => {
    const LIVE = "[aria-live]:not([aria-live=off]), :is([role=status], [role=alert], [role=log], output):not([aria-live=off])";
    window.announced = [];
    new MutationObserver((changes) => {
        const regions = changes.flatMap(({ target, addedNodes }) => [
            (target.closest ? target : target.parentElement)?.closest(LIVE),
            ...[...addedNodes].flatMap((node) => (node.matches ? [node.closest(LIVE), ...node.querySelectorAll(LIVE)] : [])),
        ]);
        announced.push(...[...new Set(regions)].map((region) => region?.textContent.trim()).filter(Boolean));
    }).observe(document.body, { subtree: true, childList: true, characterData: true });
}"""


def test_a_screen_reader_hears_each_status_once_and_none_of_the_stream(user, visit, stand_in):
    stand_in.will(calls(("get_weather", '{"city": "Oslo"}')), says("One", " two", HOLD, " three"))
    user.use(stand_in)
    presenter = user.new_tab()
    user.press("Share")
    user.follow("Live, for a class")
    user.press("Create link")
    listeners = [presenter, visit(user.role("textbox", "Share link").input_value())]
    for listener in listeners:
        listener.page.evaluate(LISTEN)
    presenter.run(until="Running")
    for listener in listeners:
        listener.sees("One two", ".answer")
    stand_in.released.set()
    for listener in listeners:
        listener.sees("Complete", "#controls")
        assert listener.page.evaluate("announced") == ["Running", "Complete"]
