import re

from playwright.sync_api import expect

from tests.standin import calls

PASTED = "CSV, cells from a spreadsheet, or JSON Lines"
CASES = 'message,tools,arguments\nThank you!,none,\nWeather in Oslo?,get_weather,"{""city"": ""Bergen""}"\n'


def test_a_run_becomes_a_trial_whose_cells_open_real_runs_and_can_be_shared(user, visit):
    user.run()
    user.press("Make a trial case")
    user.sees('get_weather with {"city":"Tokyo"}', "#cases")
    user.unfold("Paste cases")
    user.field(PASTED).fill("message,tols\nHi,none")
    user.press("Add these cases")
    user.sees("“tols” is not a field", "#notice")
    user.field(PASTED).fill(CASES)
    user.press("Add these cases")
    user.sees("Added 2 cases.")
    user.press("Edit 3")
    user.field("Expected arguments").fill('{"city": "Lima"}')
    user.press("Save the case")
    user.sees("Lima", "#cases .listing")
    user.unfold("Add a variant")
    user.field("Tool choice").select_option("none")
    user.press("Add the variant")
    user.field("Repeats").fill("12")
    expect(user.page.locator("#outlook dd").first).to_have_text("72")
    user.press("Start the trial")

    user.sees("33 points worse than variant 1: more than noise.")
    user.sees("is not a model")
    expect(user.page.locator("svg.plot")).to_have_count(2)
    user.sees("get_weather", "#mistaken")
    user.press("Create link")
    reader = visit(user.role("textbox", "Share link").input_value())
    reader.page.locator("#grid a.error").last.click()
    reader.sees("It did not call get_weather.")
    expect(reader.role("link", "Open run 1")).to_have_count(0)

    user.page.locator("#grid tbody tr").last.locator("a.cell").first.click()
    user.sees('No call of get_weather had {"city":"Lima"}.')
    user.follow("Open run 2")
    expect(user.role("heading", re.compile("Round 2")).first).to_be_visible()
    user.sees("Weather in Oslo?", "#runs")


def test_cases_are_uploaded_and_removed(user):
    user.follow("Trials")
    user.press("New trial")
    user.sees("Add a case first.")
    file = {"name": "cases.csv", "mimeType": "text/csv", "buffer": CASES.encode("utf-8-sig")}
    user.page.locator("[type=file]").set_input_files(file)
    user.sees("Added 2 cases.")
    user.press("Remove 1")
    expect(user.page.locator("#cases .listing > li")).to_have_count(1)
    user.press("Delete")
    user.page.wait_for_url("**/trials/")


def test_a_check_links_to_its_exchanges_and_the_workbench_notes_what_was_ignored(user, stand_in):
    name, session = user.use(stand_in), user.page.url
    stand_in.will(*[calls(("get_weather", '{"city": "Paris"}'), ("get_weather", '{"city": "Tokyo"}'))] * 36)
    user.follow("Providers")
    user.page.get_by_role("listitem").filter(has_text=name).get_by_role("link", name="Check").click()
    user.sees("at most 36")
    user.press("Run the check")
    row = user.page.locator("#rulings tr", has_text="Parallel calls off")
    row.get_by_role("link", name="ignored").first.click()
    user.sees("although parallel_tool_calls is false", "#runs")

    user.page.goto(session)
    beside = user.page.locator(".field", has=user.page.locator("#parallel"))
    expect(beside).not_to_contain_text("ignored")
    user.field("Parallel calls").select_option("off")
    expect(beside).to_contain_text("In a check with small, the provider ignored this setting.")


def new_draft(user, cases):
    user.follow("Trials")
    user.press("New trial")
    user.unfold("Paste cases")
    user.field(PASTED).fill(cases)
    user.press("Add these cases")
    user.sees("Added")


def test_no_button_on_a_draft_drops_what_is_typed_elsewhere(user):
    new_draft(user, "message\n" + "Hello\n" * 26)
    user.unfold("Write a case")
    user.field("Message").fill("Half a case")
    user.unfold("Paste cases")
    user.field(PASTED).fill(CASES)
    user.press("Add these cases")
    user.sees("Added 2 cases.")
    expect(user.field("Message")).to_have_value("Half a case")

    user.unfold("Add a variant")
    user.field("Tool choice").select_option("none")
    user.press("Add the variant")
    user.sees("Tool choice: none", "#variants .listing")
    user.unfold("Add a variant")
    user.field("Model").fill("half-a-model")
    user.unfold("Paste cases")
    user.field(PASTED).fill("half a table")
    user.press("Previous")
    user.sees("Page 1 of 2")
    user.press("Remove 1")
    user.sees("27", "#cases .row .badge")
    user.press("Edit 1")
    user.sees("The case that you are writing", "#notice")
    user.press("Edit 2")
    user.sees("The variant that you are writing", "#notice")
    user.press("Remove 2")
    expect(user.page.locator("#variants .listing > li")).to_have_count(1)
    user.press("Remove all")
    user.sees("Add a case first.")
    file = {"name": "cases.csv", "mimeType": "text/csv", "buffer": CASES.encode()}
    user.page.locator("[type=file]").set_input_files(file)
    user.sees("Added 2 cases.")
    with user.page.expect_popup():
        user.follow("Open the session")

    for label, text, form, refusal in (
        ("Message", "Half a case", "case_editor", "The case that you are writing"),
        (PASTED, "half a table", "paste", "The cases that you pasted"),
        ("Model", "half-a-model", "variant_editor", "The variant that you are writing"),
    ):
        user.press("Start the trial")
        user.sees(refusal, "#notice")
        expect(user.field(label)).to_have_value(text)
        user.page.locator(f"#draft-{form}").get_by_role("button", name="Discard").click()
    user.press("Start the trial")
    user.sees("20 of 20 runs")


def test_an_edit_outlasts_the_removal_of_other_cases_and_of_its_own(user):
    new_draft(user, 'message,answer\nOne,\nTwo,"a\nb"\nThree,')
    messages = user.page.locator("#cases .listing .plain-line")
    for number, message in ((2, "Two"), (3, "Three")):
        user.press(f"Edit {number}")
        expect(user.field("Message")).to_have_value(message)
    user.field("Message").fill("Third")
    user.press("Remove 1")
    expect(messages).to_have_count(2)
    user.press("Save the case")
    expect(messages).to_have_text(["Two", "Third"])
    user.press("Edit 1")
    user.field("Message").fill("Second")
    user.press("Remove 1")
    expect(messages).to_have_count(1)
    user.press("Save the case")
    expect(messages).to_have_text(["Third", "Second"])


def test_a_variant_is_edited_and_an_untouched_form_does_not_hold_up_the_start(user):
    new_draft(user, CASES)
    user.unfold("Add a variant")
    user.field("Instructions").fill("Be brief.\nBe kind.")
    user.press("Add the variant")
    user.sees("Be kind.", "#variants .listing")
    user.press("Edit 2")
    user.field("Endpoint").select_option("chat")
    user.press("Save the variant")
    user.sees("Endpoint: Chat Completions", "#variants .listing")
    user.press("Edit 2")
    user.sees("Edit the variant")
    user.press("Start the trial")
    user.sees("40 of 40 runs")


def test_leaving_a_draft_with_a_half_written_case_asks_first(user):
    new_draft(user, CASES)
    asked = []
    user.page.on("dialog", lambda dialog: asked.append(dialog.type))
    user.unfold("Write a case")
    user.field("Message").fill("Half a case")
    user.follow("Doctor")
    user.sees("Text to check")
    assert asked == ["beforeunload"]


def test_a_variant_leaves_out_instructions_that_changed_in_another_tab(user):
    session = user.new_tab()
    new_draft(user, CASES)
    session.field("Instructions").fill("Words that are new.")
    session.saved()
    user.unfold("Add a variant")
    user.field("Strict mode").select_option("off")
    user.press("Add the variant")
    expect(user.page.locator("#draft-variants .plain-line")).to_have_text(["Strict mode: Off"])


def test_what_is_typed_just_before_making_a_case_is_in_the_session_and_the_trial(user):
    user.run()
    session = user.page.url
    user.field("Model").evaluate(
        """(model) => { model.value = "just-typed"; model.dispatchEvent(new Event("input", { bubbles: true }));
        document.querySelector("button[hx-post*=case]").click(); }"""
    )
    user.sees("just-typed", "#variants")
    user.page.goto(session)
    expect(user.field("Model")).to_have_value("just-typed")
