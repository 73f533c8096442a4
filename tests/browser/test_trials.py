import re

from playwright.sync_api import expect

from tests.standin import calls

CASES = 'message,tools,arguments\nThank you!,none,\nWeather in Oslo?,get_weather,"{""city"": ""Bergen""}"\n'


def test_a_run_becomes_a_trial_whose_cells_open_real_runs_and_can_be_shared(user, visit):
    user.run()
    user.press("Make a trial case")
    user.sees('get_weather with {"city":"Tokyo"}', "#cases")
    user.unfold("Paste cases")
    user.field("CSV, cells from a spreadsheet, or JSON Lines").fill("message,tols\nHi,none")
    user.press("Add these cases")
    user.sees("“tols” is not a field", "#notice")
    user.field("CSV, cells from a spreadsheet, or JSON Lines").fill(CASES)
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

    user.page.locator("#grid tbody tr").last.locator("a").first.click()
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
    user.page.locator("section", has_text=name).get_by_role("link", name="Check").click()
    user.sees("at most 36")
    user.press("Run the check")
    row = user.page.locator("#rulings tr", has_text="Parallel calls off")
    row.get_by_role("link", name="ignored").first.click()
    user.sees("although parallel_tool_calls is false", "#runs")

    user.page.goto(session)
    beside = user.page.locator(".field", has=user.page.locator("#parallel"))
    expect(beside).not_to_contain_text("ignored")
    user.field("Parallel calls").select_option("off")
    expect(beside).to_contain_text("This provider ignored this when it was checked with small.")
