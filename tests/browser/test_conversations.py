"""What is on the screen is what goes on, and stays up to date."""

import json
import re
from queue import SimpleQueue

from playwright.sync_api import expect

from tests.browser.test_sharing import make_link
from tests.person import Person
from tests.standin import Answer, chunk, says


def said(user):
    return user.page.locator(".said p")


def test_a_new_conversation_is_still_new_after_a_look_at_a_tool(user):
    user.run("Hello from before")
    user.follow("New conversation")
    user.follow("get_weather")
    user.follow(re.compile("Back to the conversation"))
    user.run("Afresh")
    assert [item["content"] for item in user.sent()["input"]] == ["Afresh"]


def test_an_older_conversation_outlasts_a_deleted_tool_and_a_reload(user):
    user.run("First")
    user.follow("New conversation")
    user.run("Second")
    user.role("navigation", "Conversations").get_by_role("link", name="1").click()
    user.follow("get_weather")
    user.press("Delete tool")
    expect(said(user)).to_have_text(["First"])
    user.page.reload()
    expect(said(user)).to_have_text(["First"])
    user.follow("Sessions")
    user.follow("First")
    expect(said(user)).to_have_text(["Second"])


def test_a_branch_of_an_older_conversation_outlasts_a_reload_and_is_compared_with_its_origin(user):
    user.run("First")
    user.follow("New conversation")
    user.run("Unrelated")
    expect(user.role("link", "Compare")).to_have_count(0)
    user.role("navigation", "Conversations").get_by_role("link", name="1").click()
    user.page.locator(".said", has_text="First").hover()
    user.page.locator(".said").get_by_role("button", name="Edit").click()
    user.field("Edited text").fill("First, reworded")
    user.run(button="Go on from here")
    user.page.reload()
    expect(said(user)).to_have_text(["First, reworded"])
    user.follow("Compare")
    expect(user.role("row", re.compile("^Message")).locator("td")).to_have_text(["First", "First, reworded"])


def test_going_on_from_a_column_sends_to_its_endpoint(user):
    user.run(button="Run on both")
    user.field("Message").fill("And Oslo?")
    user.press("Go on from this column")
    expect(user.role("radio", "Chat Completions")).to_be_checked()
    user.run()
    assert user.sent()["messages"][-1]["content"] == "And Oslo?"


def test_the_stream_view_keeps_up_with_a_reply_and_keeps_the_readers_place(user, stand_in):
    words = SimpleQueue()
    stand_in.will(Answer(chunk({"content": word}) for word in iter(words.get, None)))
    user.use(stand_in)
    user.run(until="Running")
    user.page.locator(".round").get_by_role("link", name="Stream").click()
    user.sees("No event has arrived yet", "#wire")
    for word in ("One", "two"):
        words.put(word)
        user.sees(word, ".assembly")
    user.field("Events so far").fill("1")
    words.put("three")
    user.sees("1 / 3", "stream-inspector output")
    user.waits_for("Running")
    words.put(None)


def test_a_live_viewer_sees_the_current_setup_whatever_the_wire_pane_shows(user, visit):
    user.run("Hello")
    presenter = user.new_tab()
    viewer = visit(make_link(user, "Live, for a class"))
    viewer.page.locator(".round").get_by_role("link", name="Request").click()
    presenter.follow("New conversation")
    presenter.field("Instructions").fill("Answer in verse.")
    presenter.run("Hello again")
    viewer.sees("Answer in verse.", "#shared-setup")
    viewer.page.locator("#wire").get_by_role("link", name="Reply").click()
    expect(viewer.page.locator("#wire").get_by_role("link", name="Reply")).to_have_attribute(
        "aria-current", "true"
    )
    viewer.sees("Answer in verse.", "#shared-setup")


def test_the_tokens_left_drop_after_each_run_however_quick(visit, server, stand_in):
    owner = Person(server)
    offer = {"offered": "on", "offered_models": "small", "daily_tokens": 70_000, "most_output_tokens": 100}
    provider, member = owner.add_provider(stand_in.url, **offer), owner.bring_in()
    user = visit(f"{server.url}/sign-in/")
    cookies = member.http.cookies.items()
    user.page.context.add_cookies(
        [{"name": name, "value": value, "url": server.url} for name, value in cookies]
    )
    user.go(member.new_session(provider=provider, model="small", endpoint="chat"))
    usage = {"choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}}
    for left in ("69,985", "69,970", "69,955"):
        answer = says("Hello")
        answer.pieces.insert(-1, f"data: {json.dumps(usage)}\n\n")
        stand_in.will(answer)
        user.run("Hi")
        user.sees(f"{left} tokens left", "#setup")
