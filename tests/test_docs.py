"""The examples in the docs are run, and their links followed."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.server import ROOT, command, environment

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize(
    ("index", "printed"), [(0, "get_time({})"), (1, '{"text":"Hi","calls":[],"outcome":"complete"}')]
)
def test_the_examples_of_the_commands_run(index, printed):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        blocks("commands.md", "sh")[index],
        shell=True,
        capture_output=True,
        text=True,
        env=environment(PATH=path),
    )
    assert (done.returncode, printed in done.stdout) == (0, True)


def test_the_smallest_session_file_runs():
    done = command("run", "--json", "-", stdin=blocks("session-file.md", "json")[0])
    assert "12:00" in json.loads(done.stdout)["text"]


def test_the_example_reader_prints_a_files_first_request():
    reader = [sys.executable, "-c", blocks("session-file.md", "python")[0]]
    printed = subprocess.check_output([*reader, ROOT / "tests" / "fixtures" / "v2.session.json"])
    old = json.loads((ROOT / "tests" / "fixtures" / "v1.session.json").read_bytes())
    assert printed.decode().rstrip() == old["runs"][0]["rounds"][0]["request"]
