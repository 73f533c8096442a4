import base64
import json
import re

from playwright.sync_api import expect

from playground.core.wire.awaited import BLANK_SCREEN
from tests.hosted_items import APPROVAL, COMPUTER, IMAGE, SHELL, WEB_SEARCH, message
from tests.standin import HOLD, Answer, response


def write(editor, text):
    editor.press("ControlOrMeta+a")
    editor.press("Delete")
    editor.page.keyboard.insert_text(text)


def test_a_hosted_tool_is_added_edited_and_forced(user):
    user.follow("+ Add a tool")
    user.press("+ web_search")
    editor = user.page.locator("#code-definition .cm-content")
    write(editor, '{\n"type": "file_search"\n}')
    user.sees("vector_store_ids is required here.")
    write(editor, '{"type": "file_search", "vector_store_ids": ["vs_1"]}')
    expect(user.page.locator("#marks-definition li")).to_have_count(0)
    user.follow(re.compile("Back to the conversation"))
    user.sees("file_search", "#setup")
    user.page.wait_for_load_state()
    user.field("Tool choice").select_option("named")
    user.page.locator("#forced").select_option(label="file_search")
    user.run("Find it")
    assert user.sent()["tool_choice"] == {"type": "file_search"}


def test_items_arrive_live_and_wait_for_the_person(user, stand_in):
    user.use(stand_in, endpoint="Responses")
    added = {"type": "response.output_item.added", "output_index": 0, "item": WEB_SEARCH}
    reply = response(WEB_SEARCH, IMAGE, APPROVAL, SHELL, COMPUTER)
    stand_in.will(Answer([f"data: {json.dumps(added)}\n\n", HOLD, *reply.pieces]), response(message("Done.")))
    user.run("Go", until="Running")
    user.sees("Web search", ".live")
    stand_in.released.set()
    user.waits_for("Waiting for you")
    image = user.role("group", "Image generation").locator("img")
    image.scroll_into_view_if_needed()
    expect(image).to_have_js_property("naturalWidth", 1)
    user.field("stdout of ls -l").fill("a.py")
    screen = {"name": "s.png", "mimeType": "image/png", "buffer": base64.b64decode(IMAGE["result"])}
    user.role("group", "Computer actions").locator("[type=file]").set_input_files(screen)
    expect(user.role("group", "Computer actions").locator("img")).to_be_visible()
    user.press("Send results")
    assert len(stand_in.bodies) == 1
    user.role("radio", "Approve").check()
    user.press("Send results")
    user.waits_for("Complete")
    approval, shell, computer = stand_in.bodies[1]["input"][-3:]
    assert (approval["approve"], shell["output"][0]["stdout"]) == (True, "a.py")
    assert computer["output"]["image_url"] == BLANK_SCREEN
