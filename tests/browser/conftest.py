import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import launch
from tests.browser.user import User
from tests.person import Person

expect.set_options(timeout=15_000)


# Playwright keeps an event loop running in this thread, so it must be gone before any asyncio test.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def visit(browser, server, start_server):
    """Opens a URL as someone new. A script error or a breach of the CSP fails the test.

    It names the servers so that they stop after the pages have closed.
    """
    contexts, faults = [], []

    def open_page(url, **options):
        # A blinking cursor is drawn sixty times a second, without a graphics card.
        defaults = {"viewport": {"width": 1400, "height": 900}, "reduced_motion": "reduce"}
        context = browser.new_context(**defaults | options)
        context.set_default_timeout(15_000)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on(
            "console", lambda message: "Content Security" in message.text and faults.append(message.text)
        )
        context.on("dialog", lambda dialog: dialog.accept())
        contexts.append(context)
        page = context.new_page()
        page.goto(url)
        return User(page)

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def user(visit, server):
    """The owner, in a new weather session."""
    Person(server).post("/sessions/new/", starter="weather")
    return visit(server.link)
