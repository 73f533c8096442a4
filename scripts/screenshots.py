"""Takes the pictures in docs/images again, from a new server in Chromium.

scripts/uv run python -m scripts.screenshots
"""

import re
import tempfile
from collections.abc import Iterator

from playwright.sync_api import sync_playwright

from tests.browser.chromium import launch
from tests.browser.user import User
from tests.server import ROOT, Server


def scenes(user: User) -> Iterator[str]:
    user.start("Weather")
    user.run()
    user.sees("received, assembled", "#wire")
    user.page.locator(".call").first.hover()
    yield "workbench"
    user.page.locator(".round").first.get_by_role("link", name="Stream").click()
    user.follow("Fill the window")
    user.role("slider", "Events so far").fill("7")
    yield "inspector"
    user.start("Recent orders")
    user.run()
    user.page.locator(".tools a").first.click()
    user.page.wait_for_selector(".cm-editor")
    yield "editor"
    user.go("/doctor/")
    user.press("Try an example")
    user.role("button", re.compile("^Repair all")).wait_for()
    user.page.wait_for_selector(".cm-lintRange")
    yield "doctor"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        server = Server(folder)
        try:
            browser = launch(playwright)
            page = browser.new_page(viewport={"width": 1400, "height": 860})
            page.goto(server.link)
            for name in scenes(User(page)):
                page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png", animations="disabled")
        finally:
            server.stop()


if __name__ == "__main__":
    main()
