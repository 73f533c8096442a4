"""Hide a secret that a server echoes back: the one change ever made to raw bytes."""

import json
import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote

MASK = b"[secret]"
# Anything shorter is a placeholder such as "ollama", and would match ordinary text.
SHORTEST_SECRET = 8
_SECRET_NAME = re.compile(r"auth|key|token|secret|cookie|pass|signature|credential", re.IGNORECASE)
_TOKEN_LIKE = re.compile(r"(?=.*[0-9])(?=.*[A-Za-z])[\w+/=.~-]{12,}|[\w+=.~-]{20,}")


def can_be_masked(secret: str) -> bool:
    """A short value, or a word such as "anything" or "json_schema", would match ordinary text."""
    return len(secret) >= SHORTEST_SECRET and not re.fullmatch(
        r"[a-z]{,12}|[a-z]{2,9}(_[a-z]{2,9}){1,2}", secret
    )


def secrets_in(headers: Mapping[str, str]) -> list[str]:
    found = []
    for name, value in headers.items():
        bare = re.sub(r"(?i)^(bearer|basic|token) +", "", value)
        if (_SECRET_NAME.search(name) and can_be_masked(bare)) or (
            _TOKEN_LIKE.fullmatch(bare) and name.lower() not in ("user-agent", "accept", "content-type")
        ):
            found.append(bare)
    return found


class Masker:
    """Holds back the end of a chunk while it could be the start of a secret."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._forms: list[bytes] = []
        self._held = b""
        self.masked = False
        self.add(secrets)

    def add(self, secrets: Iterable[str]) -> None:
        forms = {form.encode() for secret in secrets for form in spellings(secret)}
        self._forms = sorted({*self._forms, *forms}, key=len, reverse=True)

    def feed(self, chunk: bytes) -> bytes:
        data, self._held = self._held + chunk, b""
        for form in self._forms:
            if form in data:
                data, self.masked = data.replace(form, MASK), True
        # No secret has a line break in it, and nearly every chunk of a stream ends in one.
        if data.endswith(b"\n"):
            return data
        cut = min((_start_of_prefix(data, form) for form in self._forms), default=len(data))
        self._held = data[cut:]
        return data[:cut]

    def finish(self) -> bytes:
        held, self._held = self._held, b""
        if len(held) < SHORTEST_SECRET:
            return held
        self.masked = True
        return MASK


def spellings(secret: str) -> set[str]:
    escaped = json.dumps(secret)[1:-1]
    return {secret, escaped, escaped.replace("/", "\\/"), quote(secret, safe="")}


def _start_of_prefix(data: bytes, form: bytes) -> int:
    start = data.find(form[:1], max(0, len(data) - len(form) + 1))
    while start != -1 and not form.startswith(data[start:]):
        start = data.find(form[:1], start + 1)
    return len(data) if start == -1 else start


def mask_text(text: str, secrets: Iterable[str]) -> str:
    masker = Masker(secrets)
    return (masker.feed(text.encode(errors="replace")) + masker.finish()).decode(errors="replace")
