"""Values as source code. Whatever a text holds, it stays text."""

import re
from collections.abc import Callable

_BEYOND_ASCII = re.compile(r"[^\x00-\x7e]")


def visible(text: str, escape: Callable[[str], str]) -> str:
    """Escape what an editor would hide, or show as a line break. Japanese stays readable."""
    return _BEYOND_ASCII.sub(lambda found: found[0] if found[0].isprintable() else escape(found[0]), text)
