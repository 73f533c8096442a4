"""What a person does on the pages, by the names they see."""

import json
import re
import secrets

from playwright.sync_api import expect

from tests.person import eventually

_IS_EXAMINED = """() => {
  const { text, endpoint } = document.getElementById("doctor").elements;
  const answered = JSON.parse(document.getElementById("checked").dataset.fields ?? "{}");
  return answered.text === text.value && answered.endpoint === endpoint.value;
}"""


class User:
    def __init__(self, page):
        self.page = page

    def role(self, role, name):
        return self.page.get_by_role(role, name=name, exact=isinstance(name, str))

    def press(self, name):
        self.role("button", name).last.click()

    def follow(self, name):
        self.role("link", name).last.click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true")

    def go(self, path):
        self.page.goto(re.match(r"https?://[^/]+", self.page.url)[0] + path)

    def new_tab(self):
        page = self.page.context.new_page()
        page.goto(self.page.url)
        return User(page)

    def sees(self, text, within="body"):
        expect(self.page.locator(within).last).to_contain_text(text)

    def saved(self):
        expect(self.page.locator("#save-state")).to_have_text("Saved")

    def examined(self):
        """Waits for the doctor's verdict on what is in its form."""
        eventually(lambda: self.page.evaluate(_IS_EXAMINED))

    def start(self, starter):
        self.go("/sessions/")
        self.press(re.compile(f"^{starter}"))
        self.page.wait_for_url(re.compile(r"/sessions/\d+/$"))

    def run(self, message=None, until="Complete", button="Run"):
        if message is not None:
            self.field("Message").fill(message)
        before = self.page.locator("#after").input_value()
        self.press(button)
        expect(self.page.locator("#after")).not_to_have_value(before)
        self.waits_for(until)

    def waits_for(self, status):
        expect(self.page.locator(".turn").last.locator(".status").first).to_have_text(status)

    def answer_by_hand(self):
        self.follow("get_weather")
        self.role("radio", "Ask me").check()
        self.follow(re.compile("Back to the conversation"))

    def unfold(self, summary):
        details = self.page.locator("details", has=self.page.locator("summary", has_text=summary)).last
        if details.get_attribute("open") is None:
            details.locator("summary").first.click()

    def use(self, stand_in, key="", endpoint="Chat Completions"):
        """Add the stand-in as a provider, and choose it in this session."""
        session, name = self.page.url, f"Stand-in {secrets.token_hex(3)}"
        self.go("/providers/add/custom/")
        for label, value in (
            ("Name", name),
            ("Base URL", stand_in.url),
            ("API key", key),
            ("Default model", "small"),
        ):
            self.field(label).fill(value)
        self.press("Save")
        self.page.wait_for_url("**/providers/")
        self.page.goto(session)
        self.field("Provider").select_option(label=name)
        self.role("radio", endpoint).check()
        self.saved()
        return name

    def sent(self, round_index=0):
        """The exact request of a round of the last run."""
        link = (
            self.page.locator(".turn").last.get_by_role("link", name="Request", exact=True).nth(round_index)
        )
        url = re.match(r".*/sessions/\d+/", self.page.url)[0] + "wire/" + link.get_attribute("href") + "&raw"
        return json.loads(self.page.request.get(url).body())
