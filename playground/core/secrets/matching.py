"""Where known secrets stand in a text, whether it is plain, JSON within JSON, a URL or HTML."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html.entities import codepoint2name
from urllib.parse import unquote_plus

from playground.core.secrets.finding import Secret
from playground.core.secrets.signs import SCHEME, SHORTEST_SECRET

Span = tuple[int, int]

# Up to this many, looking for each in turn is faster than one pattern for all.
_FEW = 40
_LONGEST_ESCAPE = 16
_WORD_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=\\u[0-9a-f]{4})|(?<=%[0-9A-F]{2}))"
_WORD_END = r"(?![A-Za-z0-9_-])"
_QUOTE = r"(?:\\*[\"'`]|&quot;|&#x27;|&#39;|%22)"
_SIGN = r"(?:: ?str)? {0,20}(?:[:=]|%3[AD]|\\+u003d| is ) {0,20}"


class Matcher:
    """Looks for a run of each secret's letters and digits, which no escaping changes, and then around it."""

    def __init__(self, secrets: Iterable[Secret]) -> None:
        self._by_anchor: dict[str, list[Secret]] = defaultdict(list)
        for secret in secrets:
            self._by_anchor[_anchor(secret)].append(secret)
        self._unanchored = self._by_anchor.pop("", [])
        self._any = re.compile(f"(?=({_tree(self._by_anchor)}))") if len(self._by_anchor) > _FEW else None

    def spans(self, text: str) -> Iterator[tuple[Span, Secret]]:
        """In no order. They may repeat and overlap."""
        for secret in self._unanchored:
            yield from ((found.span("value"), secret) for found in _pattern(secret).finditer(text))
        searched_to: dict[Secret, int] = {}
        for anchor, at in self._anchors_in(text):
            for secret in self._by_anchor[anchor]:
                if at < searched_to.get(secret, 0):
                    continue
                margin = 100 + len(secret.name) + len(secret.value) * _LONGEST_ESCAPE
                start, end, searched_to[secret] = max(0, at - margin), at + 2 * margin, at + margin
                if secret.stands_out or secret.name.lower() in text[start:end].lower():
                    matches = _pattern(secret).finditer(text, start, end)
                    yield from ((found.span("value"), secret) for found in matches if found.end() < end)

    def _anchors_in(self, text: str) -> Iterator[tuple[str, int]]:
        if self._any:
            for found in self._any.finditer(text):
                starts = (found[1][: length + 1] for length in range(len(found[1])))
                yield from ((start, found.start()) for start in starts if start in self._by_anchor)
            return
        for anchor in self._by_anchor:
            at = text.find(anchor)
            while at != -1:
                yield anchor, at
                at = text.find(anchor, at + 1)


def _anchor(secret: Secret) -> str:
    """The end of the run, because keys of one issuer begin alike."""
    runs: list[str] = re.findall(r"[A-Za-z0-9]+", re.sub(r"%[0-9A-Fa-f]{2}", " ", secret.value))
    return max(reversed(runs), key=len, default="")[-12:]


def _tree(words: Iterable[str]) -> str:
    """A pattern for the longest of the words, which takes no longer however many there are."""
    rests = defaultdict(list)
    for word in words:
        rests[word[:1]].append(word[1:])
    branches = [first + _tree(rests[first]) if first else "" for first in sorted(rests, reverse=True)]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


@lru_cache(maxsize=20_000)
def _pattern(secret: Secret) -> re.Pattern[str]:
    forms = dict.fromkeys([secret.value, unquote_plus(secret.value)])
    value = f"(?P<value>{'|'.join(''.join(map(_spellings, form)) for form in forms)})"
    if not secret.stands_out:
        # After a quoted name only a quoted value, so that JSON stays JSON.
        between = rf"(?:(?:{_QUOTE}\]?)?{_SIGN}{_QUOTE}|{_SIGN}){SCHEME}?"
        return re.compile(f"{_WORD_START}(?i:{re.escape(secret.name)}){between}{value}{_WORD_END}")
    if len(secret.value) < SHORTEST_SECRET or secret.kind == "address" or secret.value.isdecimal():
        return re.compile(f"{_WORD_START}{value}{_WORD_END}")
    return re.compile(value)


def _spellings(character: str) -> str:
    if character.isascii() and (character.isalnum() or character in "_-"):
        return character
    code, units = ord(character), character.encode("utf-16-be", "surrogatepass").hex()
    escapes = [
        "".join(rf"\\+u{units[at : at + 4]}" for at in range(0, len(units), 4)),
        "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="surrogatepass")),
        f"&#(?:{code}|x{code:x});",
        *([f"&{codepoint2name[code]};"] if code in codepoint2name else []),
    ]
    plain = {" ": "[ +]", "\\": r"\\+", "\n": r"\n|\\+n", "\t": r"\t|\\+t"}.get(character)
    escaped = r"\\*" if character in "\"'/" else ""
    return f"(?:(?i:{'|'.join(escapes)})|{plain or escaped + re.escape(character)})"
