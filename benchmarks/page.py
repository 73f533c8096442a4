"""What one person waits for, in Chromium."""

import statistics
import time

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.rig import Figures, megabytes, ms, owner_of_a_server
from tests.browser.chromium import launch
from tests.person import Person

# From the click until the frame after the text is in the page.
_CLICK_TO_DRAWN = """(text) => new Promise((done) => {
  const before = document.querySelector(".turn:last-child")?.id;
  const began = performance.now();
  new MutationObserver((_, observer) => {
    const turn = document.querySelector(".turn:last-child");
    if (turn?.id === before || !turn.textContent.includes(text)) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
  }).observe(document.getElementById("runs"), { childList: true, subtree: true, characterData: true });
  document.getElementById("run").click();
})"""
_SCRUB = """async () => {
  const range = document.querySelector("[type=range]");
  let slowest = 0;
  for (let step = 0; step <= 40; step++) {
    const began = performance.now();
    range.value = (range.max * step) / 40;
    range.dispatchEvent(new Event("input"));
    document.body.offsetHeight;
    slowest = Math.max(slowest, performance.now() - began);
    await new Promise(requestAnimationFrame);
  }
  return slowest;
}"""


def _page(browser: Browser, owner: Person) -> Page:
    context = browser.new_context(viewport={"width": 1400, "height": 900})
    context.add_cookies(
        [
            {"name": name, "value": value, "url": owner.server.url}
            for name, value in owner.http.cookies.items()
        ]
    )
    return context.new_page()


def cold_load(browser: Browser, owner: Person, path: str, ready: str, times: int = 5) -> str:
    seconds, size = [], 0
    for _ in range(times):
        page = _page(browser, owner)
        page.goto(owner.server.url + path)
        page.wait_for_selector(ready)
        entries = page.evaluate(
            "performance.getEntries().filter((e) => 'transferSize' in e).map((e) => e.toJSON())"
        )
        size = sum(entry["transferSize"] for entry in entries)
        seconds.append(max(entry.get("loadEventEnd", entry["responseEnd"]) for entry in entries) / 1000)
        page.context.close()
    return f"{size / 1000:.0f} KB, {ms(statistics.median(seconds))}"


def _click_to(page: Page, owner: Person, model: str, text: str) -> str:
    taken = []
    for _ in range(15):
        page.goto(owner.server.url + owner.new_session(model=model))
        page.wait_for_timeout(400)
        taken.append(page.evaluate(_CLICK_TO_DRAWN, text) / 1000)
        page.wait_for_selector(".status.complete")
    return ms(statistics.median(taken))


def _start(owner: Person) -> float:
    owner.server.stop()
    began = time.perf_counter()
    owner.server.start()
    owner.get("/").raise_for_status()
    return time.perf_counter() - began


def measure() -> Figures:
    with owner_of_a_server() as owner, sync_playwright() as playwright:
        session = owner.new_session()
        figures = [("Start to first page", ms(statistics.median(_start(owner) for _ in range(5))))]
        owner.run(owner.new_session())
        figures.append(("Memory after a run", megabytes(owner)))
        browser = launch(playwright)
        figures.append(("Workbench, cold cache", cold_load(browser, owner, session, "#run")))
        figures.append(
            ("Editor, cold cache", cold_load(browser, owner, f"{session}tools/get-weather/", ".cm-editor"))
        )
        page = _page(browser, owner)
        figures.append(("Run click to first token drawn", _click_to(page, owner, "text-10-50", "@")))
        figures.append(
            ("5,000 deltas: click to last drawn", _click_to(page, owner, "text-5000-0", "THE-END"))
        )
        session = owner.new_session(model="text-20000-0")
        run_id = owner.run(session)
        began = time.perf_counter()
        page.goto(f"{owner.server.url}{session}?round={run_id}.0&view=stream")
        page.wait_for_selector(".events [data-index]")
        opened = time.perf_counter() - began
        figures.append(
            (
                "Inspector, 20,000 events",
                f"opens in {ms(opened)}, slowest scrub step {ms(page.evaluate(_SCRUB) / 1000)}",
            )
        )
    return figures
