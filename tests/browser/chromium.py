"""The browser of the tests, the benchmarks and the screenshots."""

import os

from tests.shared import program


def launch(playwright):
    path = program(os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
