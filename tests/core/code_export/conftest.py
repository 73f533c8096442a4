from contextlib import closing

import pytest

from tests.core.code_export.running import Bench
from tests.shared import program


@pytest.fixture(params=["python", "node"])
def language(request):
    return request.param


@pytest.fixture
def bench(request, language, tmp_path):
    if language == "node":
        (tmp_path / "node_modules").symlink_to(request.getfixturevalue("node_modules"))
    if language == "curl":
        program("sh")
        program("curl")
    with closing(Bench(language, tmp_path)) as made:
        yield made
