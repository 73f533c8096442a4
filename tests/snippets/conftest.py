import os
import shutil
import subprocess
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.snippets.running import NODE_FOLDER, Bench


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


@pytest.fixture(scope="session")
def node_modules():
    require("node", "npm")
    installed = NODE_FOLDER / "node_modules"
    if not installed.exists():
        # Installed aside and moved in whole, since test workers may get here together.
        with TemporaryDirectory(dir=NODE_FOLDER) as folder:
            for name in ("package.json", "package-lock.json"):
                shutil.copy(NODE_FOLDER / name, folder)
            subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=folder, check=True, timeout=300)
            with suppress(OSError):
                Path(folder, "node_modules").rename(installed)
    return installed


@pytest.fixture(params=["python", "node"])
def language(request):
    return request.param


@pytest.fixture
def bench(request, language, tmp_path):
    if language == "node":
        (tmp_path / "node_modules").symlink_to(request.getfixturevalue("node_modules"))
    if language == "curl":
        require("sh", "curl")
    with closing(Bench(language, tmp_path)) as made:
        yield made
