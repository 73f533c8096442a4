"""Show `core.secrets` where the bodies are in pasted text, which may be too broken to parse."""

import re
from collections.abc import Iterator

from playground.core.doctor.commands import is_command
from playground.core.doctor.sdk_calls import find_call
from playground.core.secrets.pasted import Paste

_DATA = re.compile(r"\{|\[(?=\s*[{\"'#/])|\A\s*+(?=\")")
_COMMAND_BODY = re.compile(
    r"<<-? ?['\"\\]?(?P<word>\w++)(?:[^\n\\<]|\\.|<(?!<))*+\n(?P<heredoc>.*?)(?:\n[ \t]*+(?P=word)\b|\Z)"
    # From a quote and a bracket to the quote that closes the last bracket, or that an option follows.
    r"|(?P<quote>['\"])(?P<quoted>\s{0,40}\^?\{(?!\w+\}).*?)(?:"
    r"(?<=\})\s{0,40}\^?(?P=quote)(?=[)@;|]|\s{0,40}\Z|\s{1,40}+[^,}\]])"
    r"|(?<![\\`'^])(?P=quote)(?=\s[\s\\^`]{0,40}--?[a-zA-Z])|\Z)",
    re.DOTALL,
)


def without_keys(text: str, *, seen_in: str = "") -> str:
    """`text` with every key replaced, also where it is repeated. Keys of `seen_in` are replaced too."""
    others = Paste(seen_in, _bodies(seen_in)).secrets if text else []
    return Paste(text, _bodies(text)).without_keys(others)


def _bodies(text: str) -> Iterator[tuple[int, int]]:
    if is_command(text):
        for found in _COMMAND_BODY.finditer(text):
            yield found.span("heredoc" if found["word"] else "quoted")
    elif opening := find_call(text) or _DATA.search(text):
        yield opening.end(), len(text)
