import re

from playwright.sync_api import expect

from tests.person import PASSWORD, Person
from tests.standin import HOLD, says


def make_link(user, *choices):
    user.press("Share")
    for choice in choices:
        user.follow(choice)
    user.press("Create link")
    return user.role("textbox", "Share link").input_value()


def test_a_colleague_sees_what_happened_joins_and_carries_on(user, visit, server):
    user.run()
    link = make_link(user)
    reader = visit(link)
    reader.sees("21", ".answer")
    only_for_reading = "[data-copy], [data-copy-side], [data-fold-pane], [data-unfold-pane]"
    expect(reader.page.locator(f"main button:not({only_for_reading})")).to_have_count(0)
    reader.follow("Stream")
    expect(reader.role("slider", "Events so far")).to_be_visible()
    reader.follow("Code")
    reader.sees("get_weather", "#wire-code")

    reader.go(Person(server).invite(landing=link))
    reader.field("Your name").fill(f"Reader {link[-7:-1]}")
    reader.field("Choose a password").fill(PASSWORD)
    reader.press("Join")
    reader.press("Fork")
    reader.run("And Oslo?")
    expect(reader.page.locator(".turn")).to_have_count(2)


def test_the_offline_file_needs_no_server(user, visit, tmp_path):
    user.field("Instructions").fill("</script></template><b>text</b>")
    user.run()
    user.press("Share")
    with user.page.expect_download() as saved:
        user.follow("Download an offline file")
    saved.value.save_as(tmp_path / "shared.html")
    reader = visit((tmp_path / "shared.html").as_uri(), offline=True)
    reader.sees("</script></template><b>text</b>", "#shared-setup")
    reader.sees("translation", "#wire")
    reader.follow("Stream")
    reader.role("slider", "Events so far").fill("6")
    reader.sees("6 /", "#wire output")
    reader.follow("Code")
    reader.role("link", "Node.js").press("Enter")
    reader.sees("import OpenAI", "#wire-code")
    expect(reader.role("link", "Node.js")).to_be_focused()


def test_a_class_watches_live_until_the_link_is_revoked(user, visit, stand_in):
    stand_in.will(says("Good morning", HOLD))
    user.use(stand_in)
    presenter = user.new_tab()
    viewer = visit(make_link(user, "Live, for a class"))
    presenter.run(until="Running")
    viewer.sees("Good morning", ".answer")
    user.press("Revoke")
    expect(viewer.page.get_by_text("the link has ended")).to_be_visible()


def test_a_result_is_edited_in_place_and_the_branches_compared(user):
    user.run()
    result = user.page.locator(".result").first
    result.hover()
    result.get_by_role("button", name="Edit").click()
    user.field("Edited text").fill("a typhoon")
    user.run(button="Go on from here")
    user.sees("a typhoon", ".answer")
    user.follow("Compare")
    user.sees(re.compile("sunny.*a typhoon", re.DOTALL), "table")


def test_a_deleted_session_can_be_undone_and_found_by_search(user):
    user.run("Weather in Ulaanbaatar?")
    user.follow("Sessions")
    user.page.locator(".listing > li", has_text="Ulaanbaatar").get_by_role("button", name="Delete").click()
    user.press("Undo")
    user.page.wait_for_url("**/sessions/")
    user.field("Search").fill("ulaan")
    user.sees("Ulaanbaatar", "#found form")


def test_a_long_conversation_is_drawn_whole_after_its_end(user, server):
    owner = Person(server)
    session = owner.new_session()
    owner.run(session)
    file = owner.export(session)
    runs = [file["runs"][0] | {"id": number, "parent": number - 1 or None} for number in range(1, 21)]
    user.go(owner.import_file(file | {"runs": runs}))
    expect(user.page.locator(".round")).to_have_count(40)
    user.follow("Next request")
    user.sees("will be sent", "#wire")
    user.run("And Oslo?")


def test_a_long_offline_file_unpacks_and_keeps_the_round_in_view(server, visit, tmp_path, monkeypatch):
    monkeypatch.setattr("playground.apps.sharing.offline.page.LONGEST_PLAIN", 0)
    owner = Person(server)
    session = owner.new_session(choice="required", force_every_round=1, round_cap=20)
    owner.run(session, "Weather in Oslo?", until="capped")
    (tmp_path / "long.html").write_text(owner.get(f"{owner.preview(session)}offline/").text, "utf-8")
    reader = visit((tmp_path / "long.html").as_uri(), offline=True)
    current = reader.page.locator(".wire-nav [aria-current]")
    expect(current).to_have_text(["20", "Both formats"])
    expect(current.first).to_be_in_viewport()
    reader.page.locator(".round").nth(18).get_by_role("link", name="Reply").click()
    reader.page.click(".wire-nav [data-view=code]")
    reader.role("link", "Node.js").click()
    reader.sees("import OpenAI", "#wire-code")
    expect(current).to_have_text(["19", "Code"])
    expect(current.first).to_be_in_viewport()
