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


def type_json(user, text):
    user.role("textbox", "JSON schema").focus()
    user.page.keyboard.press("Control+a")
    user.page.keyboard.press("Delete")
    user.page.keyboard.insert_text(text)


def write_json(user, text):
    type_json(user, text)
    user.saved()


def row(user, name):
    return user.page.locator("#fields").get_by_role("group", name=name, exact=True)


def delay_replies(user):
    user.page.evaluate(
        """() => { const real = fetch;
        window.fetch = async (...given) => { const reply = await real(...given);
            await new Promise((done) => setTimeout(done, 350)); return reply; }; }"""
    )


def strings(*names):
    return {"type": "object", "properties": {name: {"type": "string"} for name in names}}


def fields_of(user):
    return list(schema_of(user)["properties"].items())


def type_in(user, name, label, text):
    row(user, name).get_by_label(label, exact=True).select_text()
    user.page.keyboard.type(text, delay=60)


@pytest.fixture
def slow(editor):
    """The fields a to d, behind a slow network."""
    write_json(editor, json.dumps(strings(*"abcd")))
    delay_replies(editor)
    return editor


def test_fields_are_added_moved_deleted_and_undone_by_keyboard(editor):
    keys = editor.page.keyboard
    editor.role("button", "+ Add a field").press("Enter")
    keys.type("days")
    keys.press("Tab")
    keys.type("i")
    keys.press("Alt+ArrowUp")
    expect(editor.field("Field name").first).to_have_value("days")
    assert schema_of(editor)["properties"]["days"] == {"type": "integer"}
    row(editor, "city").get_by_role("button", name="Delete field").press("Enter")
    expect(row(editor, "city")).to_have_count(0)
    keys.press("Control+z")
    expect(row(editor, "city")).to_have_count(1)
    assert list(schema_of(editor)["properties"]) == ["days", "city"]
    editor.sees('"days"', ".cm-content")


def test_typing_loses_nothing_to_slow_replies(editor):
    delay_replies(editor)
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
    expect(row(editor, "a").get_by_label("Field name")).to_have_value("b")
    expect(row(editor, "a").get_by_label("Field name")).to_have_attribute("aria-invalid", "true")


def test_quick_deletions_and_typing_reach_their_own_fields(slow):
    for name in "aab":
        row(slow, name).get_by_label("Delete field").dispatch_event("click")
    type_in(slow, "c", "Field description", "typed while rows go")
    assert fields_of(slow) == [
        ("c", {"type": "string", "description": "typed while rows go"}),
        ("d", {"type": "string"}),
    ]
    expect(row(slow, "c").get_by_label("Field description")).to_be_focused()


def test_typing_right_after_an_edit_of_the_json_reaches_its_own_field(slow):
    type_json(slow, json.dumps(strings(*"za")))
    type_in(slow, "a", "Field description", "mine")
    assert fields_of(slow) == [("z", {"type": "string"}), ("a", {"type": "string", "description": "mine"})]


def test_edits_of_fields_wait_while_the_json_is_broken(slow):
    row(slow, "a").get_by_label("Delete field").click()
    row(slow, "b").get_by_label("Field description").fill("kept")
    write_json(slow, "{")
    write_json(slow, json.dumps(strings(*"ab")))
    assert fields_of(slow) == [("b", {"type": "string", "description": "kept"})]


def test_every_press_of_alt_up_moves_the_field_and_typing_goes_on(slow):
    row(slow, "d").get_by_label("Field name").press("End")
    for _ in range(3):
        slow.page.keyboard.press("Alt+ArrowUp")
    slow.saved()
    slow.page.keyboard.type("ay")
    slow.page.keyboard.press("Alt+ArrowDown")
    assert list(schema_of(slow)["properties"]) == ["a", "day", "b", "c"]


def test_alternatives_keep_their_rows_as_they_move_and_go(slow):
    kinds = [{"type": kind} for kind in ("string", "number", "boolean", "integer")]
    write_json(slow, json.dumps({"type": "object", "properties": {"u": {"anyOf": kinds}}}))
    first, second, _third, last = row(slow, "alternative").element_handles()
    first.query_selector("[aria-label='Delete field']").click()
    last.query_selector("[aria-label='Move up']").click()
    second.query_selector("[aria-label='Duplicate field']").click()
    last.query_selector("textarea").fill("whole")
    assert schema_of(slow)["properties"]["u"]["anyOf"] == [
        kinds[1],
        kinds[1],
        kinds[3] | {"description": "whole"},
        kinds[2],
    ]

    type_json(slow, json.dumps({"type": "object", "properties": {"u": {"anyOf": kinds}}}))
    last.query_selector("textarea").fill("astray")
    assert schema_of(slow)["properties"]["u"]["anyOf"] == kinds
    slow.sees("An edit was left out")


def test_a_refused_name_stays_with_its_own_field(slow):
    type_in(slow, "b", "Field name", "d")
    slow.sees("already in use")
    row(slow, "a").get_by_label("Delete field").click()
    assert list(schema_of(slow)["properties"]) == ["b", "c", "d"]
    write_json(slow, json.dumps(strings("x", "y", "z")))
    slow.field("Description").first.fill("Moved on")
    assert list(schema_of(slow)["properties"]) == ["x", "y", "z"]


def test_keys_pressed_right_after_adding_or_duplicating_go_to_the_new_field(slow):
    keys = slow.page.keyboard
    slow.role("button", "+ Add a field").press("Enter")
    keys.type("days", delay=30)
    keys.press("Tab")
    keys.type("i")
    slow.role("button", "+ Add a field").press("Enter")
    keys.type("a_rather_long_name", delay=60)
    row(slow, "a").get_by_label("Duplicate field").press("Enter")
    keys.type("copy", delay=30)
    properties = schema_of(slow)["properties"]
    assert list(properties) == ["a", "copy", "b", "c", "d", "days", "a_rather_long_name"]
    assert properties["days"] == {"type": "integer"}
    expect(row(slow, "copy").get_by_label("Field name")).to_be_focused()


def test_a_new_field_takes_the_name_that_the_server_gives_it(slow):
    for _ in range(2):
        slow.press("+ Add a field")
    slow.saved()
    expect(slow.page.locator(":focus")).to_have_value("field_2")
    slow.page.keyboard.type("e")
    assert list(schema_of(slow)["properties"])[-2:] == ["field", "e"]


def test_cases_are_removed_added_and_typed_in_at_speed(editor):
    delay_replies(editor)
    editor.role("button", "Remove case").first.click()
    editor.press("+ Add a case")
    editor.page.keyboard.type("Oslo in winter", delay=60)
    editor.saved()
    editor.page.reload()
    expect(editor.field("Equals")).to_have_count(2)
    assert [box.input_value() for box in editor.field("Equals").all()] == ["東京", "Oslo in winter"]


def test_a_rename_is_carried_into_every_template_and_undone_there_too(editor):
    editor.role("radio", "HTTP").check()
    editor.field("Method").select_option("POST")
    editor.field("URL").fill("http://127.0.0.1/city/{{ city }}")
    editor.field("Body").fill('{"city": {{city}}}')
    editor.role("radio", "Mock").check()
    editor.saved()
    mock = editor.field("Mock result").input_value()
    delay_replies(editor)
    row(editor, "city").get_by_label("Field name").select_text()
    editor.page.keyboard.type("town", delay=280)
    editor.field("Mock result").focus()
    expect(editor.field("Mock result")).to_have_value(mock.replace("{{city}}", "{{town}}"))
    expect(editor.field("Argument").last).to_have_value("town")
    expect(editor.field("Result in this case").last).to_have_value(re.compile("{{town}}"))
    editor.role("radio", "HTTP").check()
    expect(editor.field("URL")).to_have_value("http://127.0.0.1/city/{{ town }}")
    expect(editor.field("Body")).to_have_value('{"city": {{town}}}')
    while "city" not in schema_of(editor)["properties"]:
        editor.press("Undo")
    expect(editor.field("Body")).to_have_value('{"city": {{city}}}')


def test_a_rename_inside_a_list_or_a_definition_is_carried(editor):
    stops = {"type": "array", "items": {"$ref": "#/$defs/Stop"}}
    write_json(
        editor,
        json.dumps(
            {"type": "object", "properties": {"stops": stops, "zip": {}}, "$defs": {"Stop": strings("zip")}}
        ),
    )
    editor.field("Mock result").fill("[{{stops.0.zip}}, {{zip}}]")
    row(editor, "zip").last.get_by_label("Field name").fill("code")
    expect(editor.field("Mock result")).to_have_value("[{{stops.0.code}}, {{zip}}]")


def test_try_sends_nothing_that_was_not_confirmed(editor, stand_in):
    stand_in.will(Answer(["removed"]))
    editor.role("radio", "HTTP").check()
    editor.field("URL").fill(stand_in.root + "/{{city}}")
    editor.saved()
    delay_replies(editor)
    editor.page.evaluate(
        """() => { const method = document.getElementById("http_method"); method.value = "DELETE";
        method.dispatchEvent(new Event("input", { bubbles: true })); document.getElementById("try").click(); }"""
    )
    editor.sees("Nothing was sent", "#tried")
    assert stand_in.seen == []
    editor.field("Method").select_option("POST")
    editor.press("Try the result source")
    editor.sees("removed", "#tried")


def test_what_a_box_cannot_hold_is_left_to_the_json(editor):
    fields = {
        "level": {"type": "string", "enum": ["", "low"], "pattern": "a\nb"},
        "two\nlines": {"type": "string"},
    }
    write_json(editor, json.dumps({"type": "object", "properties": fields}))
    expect(row(editor, "level").get_by_label("enum, one value a line")).to_have_count(0)
    expect(row(editor, "level")).to_contain_text("Also in the JSON: enum")
    editor.field("Description").first.fill("Moved on")
    assert schema_of(editor)["properties"] == fields


def test_advice_is_given_once_on_a_row(editor):
    write_json(
        editor,
        json.dumps({"type": "object", "properties": {"pet": {"oneOf": [strings("a", "b"), strings("c")]}}}),
    )
    expect(row(editor, "pet").get_by_text("Describe this field")).to_have_count(1)


def test_a_diff_leaves_out_what_is_only_indented_anew(editor):
    inner = strings("a") | {"required": ["a"], "additionalProperties": False}
    write_json(
        editor,
        json.dumps(
            {
                "type": "object",
                "properties": {"at": {"allOf": [inner]}},
                "required": ["at"],
                "additionalProperties": False,
            }
        ),
    )
    editor.press("Make strict")
    editor.sees("allOf", ".diff")
    assert not any(
        "string" in line for line in editor.page.locator(".diff :is(.added, .removed)").all_inner_texts()
    )


def test_a_long_schema_is_paged_and_gets_a_sample_on_request(editor):
    write_json(editor, json.dumps(strings("city", *(f"n{at}" for at in range(500)))))
    editor.press("Write a sample")
    editor.sees("fits the schema", "#try-row")
    editor.press("+ Add a field")
    editor.page.keyboard.type("last")
    assert list(schema_of(editor)["properties"])[-2:] == ["n499", "last"]
    editor.sees("501–502 of 502", "#fields")
    expect(row(editor, "last").get_by_label("Field name")).to_be_focused()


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
    expect(user.page.locator(".tools tr")).to_have_count(3)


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
    editor.press("Run the approved calls")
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
    editor.follow(re.compile("Back to the conversation"))
    editor.role("radio", endpoint).check()
    editor.run()
    editor.sees("asked about", ".call")
    assert editor.sent()["tools"][0]["type"] == "custom"


def test_changing_the_tools_between_runs_is_noted(user):
    user.run()
    user.field("strict: get_weather").select_option("off")
    user.sees("prompt cache starts afresh")
