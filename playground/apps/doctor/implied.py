"""A repair replaces a command by its body. The endpoint and the rules that it implied stay with that text.

They travel in a hidden field with a print of each half of the text. An edit leaves one half as it was, and
another paste leaves neither, so it is detected afresh.
"""

from dataclasses import astuple, dataclass
from hashlib import sha256


@dataclass(frozen=True)
class Implied:
    """Each is empty if it is to be detected."""

    endpoint: str = ""
    profile: str = ""
    provider: str = ""


def remember(implied: Implied, text: str) -> str:
    if implied == Implied():
        return ""
    half = len(text) // 2
    return " ".join((*astuple(implied), str(half), *_prints(text, half)))


def recall(field: str, text: str) -> Implied:
    match field.split(" "):
        case [endpoint, profile, provider, half, *prints] if half.isdecimal() and len(half) < 10:
            if set(prints) & set(_prints(text, int(half))):
                return Implied(endpoint, profile, provider)
    return Implied()


def _prints(text: str, half: int) -> list[str]:
    return [sha256(part.encode(errors="replace")).hexdigest()[:16] for part in (text[:half], text[-half:])]
