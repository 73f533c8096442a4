"""The bar that shows how far a large job is."""

import json
from threading import Semaphore

import pytest
from playwright.sync_api import expect

from playground.apps.heavy import pool
from tests.many_runs import many_runs
from tests.person import Person


@pytest.fixture
def gate(monkeypatch):
    """Each large job stops at its first count, until it is let through."""
    semaphore, run = Semaphore(0), pool.run

    def held(work, arguments, watcher):
        counts = []

        def watch(what, done, total):
            watcher(what, done, total)
            if total and not counts:
                counts.append(semaphore.acquire(timeout=30))

        return run(work, arguments, watch)

    monkeypatch.setattr(pool, "run", held)
    return semaphore


def test_an_import_and_an_export_show_their_progress(visit, server, gate):
    content = many_runs(Person(server), 300)
    page = visit(server.link).page
    page.goto(f"{server.url}/sessions/")
    page.locator("[type=file]").set_input_files(
        {"name": "a.json", "mimeType": "text/plain", "buffer": content}
    )
    expect(page.get_by_role("progressbar", name="Checking runs")).to_be_visible()
    gate.release()
    page.wait_for_url("**/sessions/*/")

    # Playwright does not look at a page that is waiting to navigate, so the page itself tells.
    page.evaluate(
        """new MutationObserver(() => progress.hidden || console.log(progress.innerText))
        .observe(progress, { attributes: true })"""
    )
    with page.expect_download() as download:
        with page.expect_console_message(lambda message: "Looking for secrets" in message.text):
            page.get_by_role("link", name="Export").click(no_wait_after=True)
        gate.release()
    assert len(json.loads(download.value.path().read_bytes())["runs"]) == 300
    expect(page.get_by_role("progressbar")).to_be_hidden()
