import json
import re

import pytest
from playwright.sync_api import expect

from tests.shared import cases
from tests.standin import Answer, says


@pytest.fixture
def editor(user):
    user.follow("get_weather")
    expect(user.page.locator(".cm-editor")).to_be_visible()
    return user


def schema_of(user):
    user.saved()
    return json.loads(user.page.locator("#parameters").input_value())


def write_json(user, text):
    user.role("textbox", "JSON schema").focus()
    user.page.keyboard.press("Control+a")
    user.page.keyboard.press("Delete")
    user.page.keyboard.insert_text(text)
    user.saved()


def row(user, name):
    return user.page.locator("#fields").get_by_role("group", name=name, exact=True)


def test_fields_are_added_moved_deleted_and_undone_by_keyboard(editor):
    keys = editor.page.keyboard
    editor.role("button", "+ Add a field").press("Enter")
    expect(editor.page.locator("#f-1-name")).to_be_focused()
    keys.type("days")
    keys.press("Tab")
    keys.type("i")
    keys.press("Alt+ArrowUp")
    expect(editor.page.locator("#f-0-name")).to_have_value("days")
    assert schema_of(editor)["properties"]["days"] == {"type": "integer"}
    row(editor, "city").get_by_role("button", name="Delete field").press("Enter")
    expect(row(editor, "city")).to_have_count(0)
    keys.press("Control+z")
    expect(row(editor, "city")).to_have_count(1)
    assert list(schema_of(editor)["properties"]) == ["days", "city"]
    editor.sees('"days"', ".cm-content")


def test_typing_loses_nothing_to_slow_replies(editor):
    editor.page.evaluate(
        """() => { const real = fetch;
        window.fetch = async (...given) => { const reply = await real(...given);
            await new Promise((done) => setTimeout(done, 350)); return reply; }; }"""
    )
    editor.page.locator("#f-0-name").press("End")
    editor.page.keyboard.type("_name", delay=280)
    editor.page.locator("#f-0-description").fill("")
    editor.page.keyboard.type("a b c", delay=280)
    expect(editor.page.locator("#f-0-description")).to_be_focused()
    assert schema_of(editor)["properties"] == {"city_name": {"type": "string", "description": "a b c"}}


def test_the_form_keeps_what_it_cannot_show_and_what_it_refuses(editor):
    schema = {
        "x-team": 1,
        "properties": {"b": {"examples": [2], "type": "number"}, "a": {"type": "string"}},
        "type": "object",
    }
    write_json(editor, json.dumps(schema))
    row(editor, "b").get_by_text("Constraints").click()
    row(editor, "b").get_by_label("minimum", exact=True).fill("1")
    row(editor, "a").get_by_label("Field name").fill("b")
    editor.field("Description").first.fill("Moved on")
    schema["properties"]["b"]["minimum"] = 1
    assert json.dumps(schema_of(editor)) == json.dumps(schema)
    expect(editor.page.locator("#f-1-name")).to_have_value("b")
    expect(editor.page.locator("#f-1-name")).to_have_attribute("aria-invalid", "true")


def test_every_schema_case_is_marked_at_its_field_and_line(editor):
    for param in cases("schemas"):
        [case] = param.values
        write_json(editor, json.dumps(case["schema"], indent=2))
        assert ("strict-ready" in editor.page.locator("#verdict").inner_text()) == case["expect"][
            "strict_ok"
        ], param.id
        assert bool(editor.page.locator(".cm-lintRange-error").count()) != case["expect"]["strict_ok"], (
            param.id
        )
        names = editor.page.locator(".field-rows > li:has(.note.error)").evaluate_all(
            "rows => rows.map(row => row.ariaLabel)"
        )
        assert names == [
            at.split("/")[-1].replace("items", "each item") for at in case["expect"]["at"] if at
        ], param.id


def test_make_strict_shows_a_diff_before_it_repairs(editor):
    write_json(editor, '{"type": "object", "properties": {"city": {"enum": ["a"], "type": "string"}}}')
    editor.press("Make strict")
    editor.sees('"additionalProperties": false', ".diff")
    editor.sees("changes the meaning")
    assert "required" not in schema_of(editor)
    editor.press("Apply")
    editor.sees("strict-ready")
    assert schema_of(editor)["properties"]["city"]["enum"] == ["a", None]


def test_broken_json_survives_a_reload_and_blocks_run(editor):
    write_json(editor, '{"type": "object",\n "properties": {,}}')
    editor.page.reload()
    editor.sees("Line 2", ".marks")
    editor.follow(re.compile("Back to the conversation"))
    editor.press("Run")
    editor.sees("Nothing was sent")


def test_a_pasted_function_is_a_tool_with_a_handler_and_goes_into_the_library(user):
    user.follow("+ Add a tool")
    user.field("Text to import").fill(
        'def double(number: int, label: str = "x"):\n    """Double a number."""\n    print("hi")\n    return 2 * number'
    )
    user.press("Add this tool")
    user.field("Sample arguments").fill('{"number": "4", "label": null}')
    user.sees("do not fit the schema")
    user.field("Sample arguments").fill('{"number": 4, "label": null}')
    user.press("Try the result source")
    user.sees(re.compile(r"8\s+Printed\s*hi"), "#tried")
    user.press("Save to library")
    user.sees("It is in your library")

    user.start("Blank")
    user.follow("+ Add a tool")
    user.role("group", "double").get_by_role("button", name="Add").click()
    user.run("Double the number 21")
    user.sees("42", ".answer")


def test_a_file_reads_as_pasted_text_does(user, tmp_path):
    path = tmp_path / "tools.json"
    path.write_bytes(
        b'\xef\xbb\xbf// mine\r\n[{"name": "a", "input_schema": {"type": "object"}}, {"name": "b", "inputSchema": {"type": "object"}},]'
    )
    user.follow("+ Add a tool")
    user.field("Or open a file").set_input_files(path)
    user.press("Add 2 tools")
    expect(user.page.locator(".tools li")).to_have_count(3)


def test_describe_it_needs_a_model_and_gives_a_strict_tool(user, stand_in):
    session = user.page.url
    user.follow("+ Add a tool")
    user.sees("This needs a model")
    user.page.goto(session)
    stand_in.will(
        says(
            '```json\n{"name": "ping", "parameters": {"type": "object", "properties": {"host": {"type": "string"}}}}\n```'
        )
    )
    user.use(stand_in)
    user.follow("+ Add a tool")
    user.field("What the tool should do").fill("Ping a host")
    user.press("Write the tool")
    user.press("Add this tool")
    user.sees("strict-ready", "#verdict")
    assert stand_in.bodies[0]["messages"][-1]["content"] == "Ping a host"


def test_a_post_asks_first_and_its_secret_header_is_sent_but_never_shown(editor, stand_in):
    stand_in.will(Answer(["booked"]))
    editor.role("radio", "HTTP").check()
    editor.field("Method").select_option("POST")
    editor.field("URL").fill(stand_in.root + "/book/{{city}}")
    editor.field("Secret headers").fill("X-Key: planted-header-1")
    editor.press("Save headers")
    expect(editor.field("Secret headers")).to_have_value("X-Key: (saved)")
    editor.follow(re.compile("Back to the conversation"))
    editor.run(until="Waiting for you")
    assert stand_in.seen == []
    editor.role("textbox", "Arguments of call 1, get_weather").fill('{"city": "Kyoto"}')
    editor.role("radio", "Deny").last.check()
    editor.press("Send results")
    editor.waits_for("Complete")
    assert [(seen.path, seen.headers["x-key"]) for seen in stand_in.seen] == [
        ("/book/Kyoto", "planted-header-1")
    ]
    assert "planted-header" not in editor.page.content()


@pytest.mark.parametrize("endpoint", ["Chat Completions", "Responses"])
def test_a_custom_tool_with_a_grammar_runs(editor, endpoint):
    editor.field("Kind").select_option("custom")
    editor.field("Grammar syntax").select_option("regex")
    editor.field("Grammar").fill("(?=a)")
    editor.sees("look", "#grammar-card .note")
    editor.field("Grammar").fill("[A-Z][a-z]+")
    editor.field("Mock result").fill('"asked about {{input}}"')
    for _ in range(2):
        editor.role("button", "Remove case").first.click()
        editor.page.wait_for_timeout(300)
    editor.follow(re.compile("Back to the conversation"))
    editor.role("radio", endpoint).check()
    editor.run()
    editor.sees("asked about", ".call")
    assert editor.sent()["tools"][0]["type"] == "custom"


def test_changing_the_tools_between_runs_is_noted(user):
    user.run()
    user.field("strict: get_weather").select_option("off")
    user.sees("prompt cache starts afresh")
