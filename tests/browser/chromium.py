"""The browser of the tests, the benchmarks and the screenshots."""

import os

from tests.shared import program


def launch(playwright):
    # The headless shell draws the same pages with half the work, having no browser around them.
    first = os.environ.get("CHROMIUM", "chromium-headless-shell")
    path = program(first, "chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
