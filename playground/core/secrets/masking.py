"""Hide a secret that a server echoes back: the one change ever made to live traffic.

A model acts on what it reads, so nothing is masked here on a guess.
"""

import json
from collections.abc import Iterable, Mapping
from urllib.parse import quote, unquote_plus

from playground.core.secrets.finding import in_body, in_headers, in_url
from playground.core.secrets.signs import MASK, SHORTEST_SECRET, is_distinctive

_MASK = MASK.encode()


def credentials_of(headers: Mapping[str, str], url: str = "", body: str = "") -> list[str]:
    """What to mask in the answer to a request: its key, and the values with a credential's name."""
    found = (*in_headers(headers), *in_url(url), *in_body(body))
    values = [secret.value for secret in found if secret.kind == "credential"]
    return list(filter(is_distinctive, {*values, *(unquote_plus(value) for value in values)}))


def private_headers(headers: Mapping[str, str]) -> list[str]:
    """What to mask as well in a provider's error, which no model reads."""
    return [secret.value for secret in in_headers(headers) if secret.kind == "header" and secret.stands_out]


class Masker:
    """Holds back the end of a chunk while it could be the start of a secret."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._forms: list[bytes] = []
        self._held = b""
        self.masked = False
        self.add(secrets)

    def add(self, secrets: Iterable[str]) -> None:
        forms = {form.encode() for secret in secrets for form in _spellings(secret)}
        self._forms = sorted({*self._forms, *forms}, key=len, reverse=True)

    def feed(self, chunk: bytes) -> bytes:
        data, self._held = self._held + chunk, b""
        for form in self._forms:
            if form in data:
                data, self.masked = data.replace(form, _MASK), True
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
        return _MASK


def _spellings(secret: str) -> set[str]:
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
