import re

from tests.server import ROOT

# The manual's own example.
EXAMPLE = re.search(r"```toml\n(.*?)```", (ROOT / "docs/lessons.md").read_text("utf-8"), re.DOTALL)[1]
