"""Redact a text while it is still arriving."""

import re

from playground.core.secrets.finding import find
from playground.core.secrets.redactor import Redactor
from playground.core.secrets.signs import MASK, NAME_ENDINGS

# Enough of what came before to hold a secret's name.
_CONTEXT = 120
_WORD = r"[!#-+\--~]"
_NAME_BEFORE = re.compile(rf"(?i)(?:{NAME_ENDINGS})(?: is |[\\\"' ]*[:=][\\\"' ]*)\Z")
_LONGEST_WORD = 4000
# How much longer a character can get by escaping.
_ESCAPED = 7


class GrowingText:
    """Holds back the end of the text for as long as it could be the start of a secret."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._before = self._held = ""

    def feed(self, piece: str) -> str:
        """What may be shown next."""
        text, done = self._before + self._held + piece, len(self._before)
        cut = self._safe_length(text)
        self._redactor.add(find(text[: cut + 1], "received"))
        cut = max(done, cut - self._longest_phrase() * _ESCAPED)
        shown = []
        for start, end in self._redactor.spans(text):
            if end > cut:
                cut = max(done, min(cut, start))
                break
            if end > done:
                shown += [text[done:start], MASK]
                done = end
        self._before, self._held = text[max(0, cut - _CONTEXT) : cut], text[cut:]
        return "".join([*shown, text[done:cut]])

    def _safe_length(self, text: str) -> int:
        """All but the last word, unless that is a plain word which begins no secret and follows no name."""
        backwards = re.match(f"{_WORD}*", text[: -_LONGEST_WORD - 1 : -1])
        start = len(text) - (backwards.end() if backwards else 0)
        word = text[start:]
        is_plain = (
            re.fullmatch(r"[A-Za-z][a-z]{2,14}[.!?]?", word)
            and not _NAME_BEFORE.search(text, max(0, start - _CONTEXT), start)
            and not any(secret.value.startswith(word) for secret in self._redactor.secrets)
        )
        return len(text) if is_plain else start

    def _longest_phrase(self) -> int:
        """Of the secrets that are more than one word."""
        values = (secret.value for secret in self._redactor.secrets)
        return max((len(value) for value in values if not re.fullmatch(f"{_WORD}+", value)), default=0)
