import re

from playwright.sync_api import expect

from tests.pictures import PDF, b64, png

# Pastes or drops a file, as the browser would.
GIVE = """(target, [type, name, data]) => {
  const files = new DataTransfer();
  files.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
  const options = { bubbles: true, cancelable: true, clipboardData: files, dataTransfer: files };
  target.dispatchEvent(type === "paste" ? new ClipboardEvent(type, options) : new DragEvent(type, options));
}"""


def choose(area, name, data):
    area.get_by_label("Attach").set_input_files({"name": name, "mimeType": "", "buffer": data})


def is_drawn(image):
    image.scroll_into_view_if_needed()
    expect(image).to_have_js_property("naturalWidth", 40)


def test_files_are_chosen_pasted_and_dropped_and_outlast_a_reload(user):
    page, composer = user.page, user.page.locator("#composer")
    choose(composer, "report.pdf", PDF)
    page.locator("#message").evaluate(GIVE, ["paste", "shot.png", b64(png())])
    page.locator("#transcript").evaluate(GIVE, ["drop", "notes.txt", b64(b"Hello")])
    expect(composer.locator(".attachment .name")).to_have_text(["report.pdf", "shot.png", "notes.txt"])
    composer.get_by_role("button", name="Remove notes.txt").click()
    expect(composer.locator(".attachment")).to_have_count(2)
    user.saved()
    page.reload()
    with page.expect_request("**/save/") as save:
        page.locator("#message").fill("What's the weather in Oslo?")
    assert len(save.value.post_data) < 2000
    user.run()
    is_drawn(page.locator(".said img"))
    expect(page.locator(".said").get_by_role("link", name="report.pdf")).to_be_visible()
    expect(composer.locator(".attachment")).to_have_count(0)
    expect(page.locator("#message")).to_have_value("")


def test_run_waits_for_an_upload(user):
    page, held = user.page, []
    page.route("**/attachments/?place=*", lambda route: held.append(route), times=1)
    choose(page.locator("#composer"), "shot.png", png())
    page.locator("#message").press("Enter")
    user.sees("Attaching…", "#composer")
    held[0].continue_()
    is_drawn(page.locator(".said img"))


def test_a_mock_returns_an_image(user):
    page = user.page
    page.get_by_role("link", name="get_weather").first.click()
    choose(page.locator("#source-card"), "map.png", png())
    is_drawn(page.locator("#source-card .attachment img"))
    page.locator("#mock").fill('{"sky": "grey"}')
    user.run("What's the weather in Oslo?")
    is_drawn(page.locator(".result img"))
    user.sees("grey", ".result")


def test_a_variable_gets_an_editor_and_is_filled(user):
    page = user.page
    page.locator("#message").fill("What's the weather in {{city}}?")
    page.get_by_role("group", name="Variables").get_by_label("city").fill("Oslo")
    user.run()
    expect(page.locator(".said")).to_contain_text(re.compile("weather in Oslo"))


def test_a_typed_result_keeps_its_image_across_a_reload(user):
    page = user.page
    user.answer_by_hand()
    user.run("What's the weather in Oslo?", until="Waiting for you")
    page.locator(".calls textarea").evaluate(GIVE, ["paste", "map.png", b64(png())])
    expect(page.locator(".calls .attachment")).to_have_count(1)
    page.reload()
    expect(page.locator(".calls .attachment")).to_have_count(1)
    user.press("Send results")
    user.waits_for("Complete")
    is_drawn(page.locator(".result .figure img"))


def test_an_edit_swaps_one_file_for_another(user):
    page, form = user.page, user.page.locator("form.editing")
    choose(page.locator("#composer"), "report.pdf", PDF)
    user.run("What's the weather in Oslo?")
    page.locator(".said").hover()
    page.locator(".said").get_by_role("button", name="Edit").click()
    form.get_by_role("checkbox", name=re.compile("report.pdf")).check()
    choose(form, "shot.png", png())
    expect(form.locator(".attachment")).to_have_count(2)
    user.press("Go on from here")
    expect(page.locator(".said .figure img")).to_have_count(1)
    expect(page.locator(".said .figure")).to_have_count(1)
