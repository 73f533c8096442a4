"""Take keys out of a pasted command, program or request before anything reads, shows or stores it.

Around a body, a name such as key= gives a secret away. Inside one, only a credential's field does, and what
a message says is judged as any free text is. The text may be unreadable, so nothing here parses it.
"""

import re
from collections.abc import Iterable, Iterator

from playground.core.secrets import signs
from playground.core.secrets.finding import Secret, find, in_url
from playground.core.secrets.matching import Span
from playground.core.secrets.redactor import Redactor

REMOVED = "KEY_REMOVED"

_NAME = r"(?P<name>[\w-]{1,80})"
_SCHEME = rf"{signs.SCHEME}?+"
_TOKEN = r"(?P<value>[^\s\"'`^\\&,;{}\[\]]+)"
_TO_QUOTE = r"(?P<value>[^\"'`^\\\n]+)"
_OPENING = r"\s{0,4}\$?\^?[\"']"
_FIELD = rf"(?<![\w-]){_NAME}[\"']? {{0,4}}[:=] {{0,4}}[\"']{_SCHEME}{_TOKEN}(?=[\"'])"
_ADDRESS = re.compile(r"://[^\s\"'`^\\]+")
_AROUND = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # curl's options.
        rf"(?<!\S)(?:-H|--header){_OPENING}{_NAME}: {{0,4}}+{_SCHEME}{_TO_QUOTE}",
        rf"(?<!\S)(?:-H|--header)\s{{0,4}}{_NAME}:{_TOKEN}",
        rf"(?<!\S)(?:-b|--cookie){_OPENING}(?=[\w.-]+=){_TO_QUOTE}",
        rf"(?<!\S)(?:-u|--user|--proxy-user) {{1,4}}\^?[\"']?[\w.@-]*:{_TOKEN}",
        rf"(?<!\S)--oauth2-bearer {{1,4}}\^?[\"']?{_TOKEN}",
        # A header line, a field in code, a variable.
        rf"^[> ]{{0,4}}{_NAME}: {{0,4}}+{_SCHEME}{_TOKEN}(?=\r?$)",
        _FIELD,
        rf"\b(?P<name>[A-Z_]{{3,80}})=[\"']?{_TOKEN}",
        rf"System\.Net\.Cookie\(\"[^\"\n]{{0,200}}\", \"{_TO_QUOTE}",
    )
]
# Strings are stepped over whole, so that what a message says is never taken for a field.
_IN_BODY = re.compile(
    rf"[\"']?server_url[\"']? ?: ?(?P<address>\"[^\"\n]*+\"|'[^'\n]*+')|[\"']?{_FIELD}."
    r"|\"{3}.*?(?:\"{3}|\Z)|'{3}.*?(?:'{3}|\Z)|(?<=[:=] )`(?:[^`\\]++|\\.)*+`?"
    r"|\"(?:[^\"\\\n]++|\\.)*+\"?|'(?:[^'\\\n]++|\\.)*+'?|\\.|\s++",
    re.DOTALL,
)
_NAMES_A_FIELD = re.compile(r"authorization|[a-z][-_]?key|[a-z][-_]?token[\"']|secret|password|server_url")
_SHELL_ESCAPED = re.compile(r'[\s^{]*+(?:[\\`]\^?"|"")')
# OpenAI's error shows both ends of the key.
_QUOTED_KEY = re.compile(rf"Incorrect API key provided: {_TOKEN}")


class Paste:
    """`bodies` are the spans of `text` that hold a request."""

    def __init__(self, text: str, bodies: Iterable[Span]) -> None:
        self._text = text
        self._placed = sorted(_placed(text, bodies), key=lambda pair: pair[0])
        # A word is dropped where it stands, but not from a message that happens to use it.
        self.secrets = [secret for _span, secret in self._placed if secret.stands_out]

    def without_keys(self, others: Iterable[Secret] = ()) -> str:
        pieces, done = [], 0
        for (start, end), _secret in self._placed:
            if start >= done:
                pieces += [self._text[done:start], REMOVED]
            done = max(done, end)
        text = "".join([*pieces, self._text[done:]])
        return Redactor([*self.secrets, *others, *find(text)], REMOVED).text(text)


def _placed(text: str, bodies: Iterable[Span]) -> Iterator[tuple[Span, Secret]]:
    done = 0
    for start, end in bodies:
        yield from _around(text, done, start)
        yield from _in_body(text, start, end)
        done = end
    yield from _around(text, done, len(text))
    yield from ((found.span("value"), Secret(found["value"])) for found in _QUOTED_KEY.finditer(text))


def _around(text: str, start: int, end: int) -> Iterator[tuple[Span, Secret]]:
    for pattern in _AROUND:
        for found in pattern.finditer(text, start, end):
            name, value = found.groupdict().get("name", ""), found["value"].strip()
            if not signs.is_placeholder(value) and (not name or signs.names_a_credential(name, value)):
                yield found.span("value"), Secret(value, name)
    yield from _in_addresses(text, start, end)


def _in_addresses(text: str, start: int, end: int) -> Iterator[tuple[Span, Secret]]:
    for address in _ADDRESS.finditer(text, start, end):
        for secret in in_url(f"https{address[0]}"):
            places = re.compile(rf"(?<=[=:/]){re.escape(secret.value)}(?=[&#/?@{{]|$)")
            yield from ((found.span(), secret) for found in places.finditer(text, *address.span()))


def _in_body(text: str, start: int, end: int) -> Iterator[tuple[Span, Secret]]:
    # While it is escaped for a shell, its strings cannot be told apart. It comes again once it is unquoted.
    if _SHELL_ESCAPED.match(text, start) or not _NAMES_A_FIELD.search(text[start:end].lower()):
        return
    for found in _IN_BODY.finditer(text, start, end):
        if found["address"]:
            yield from _in_addresses(text, *found.span("address"))
        elif not signs.is_placeholder(found["value"] or "") and signs.certainty_of(found["name"]) == "sure":
            yield found.span("value"), Secret(found["value"])
