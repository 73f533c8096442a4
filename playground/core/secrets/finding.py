"""Find the secrets in headers, URLs, bodies and free text.

The less is known of a place, the more a value must look the part. Whatever stands after `token=` in a tool's
URL is a secret; in a result, `"token": "ETH"` is data.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal
from urllib.parse import unquote, unquote_plus

from playground.core.phrases import Phrase
from playground.core.secrets import signs
from playground.core.secrets.idioms import named_values
from playground.core.secrets.signs import MASK, certainty_of, is_mixed, is_placeholder, is_words, looks_random

# A setting is sent to a server as it stands. Other text was typed by a person, or received from a program.
Provenance = Literal["setting", "typed", "received"]


@dataclass(frozen=True)
class Secret:
    value: str = field(repr=False)
    # What it stood beside. Empty if it is known by its look.
    name: str = ""
    kind: Literal["credential", "webhook", "header", "address"] = "credential"
    # Where it is kept or was found, for the list of what was hidden.
    source: Phrase | None = field(default=None, compare=False)

    @cached_property
    def stands_out(self) -> bool:
        """Whether it can be told from ordinary text without its name beside it."""
        value = self.value
        if self.kind == "header":
            return bool(re.fullmatch(r"[\w+/=.~-]{12,}", value)) and (is_mixed(value) or len(value) >= 20)
        if value.isdecimal():
            return len(value) >= 12
        return signs.is_distinctive(value) or (is_mixed(value) and len(value) >= 4)


# A value ends at a {{placeholder}}: what the model fills in is no secret.
_PARAMETER = re.compile(r"(?<=[?&])(?P<name>[^?&=#]*)=(?P<value>(?:(?!\{\{)[^&#])+)")
_SEGMENT = re.compile(r"(?<=/)(?:\[secret\]|bot\d+:[\w-]{20,}|[A-Za-z0-9_=-]{16,})(?=[/?#]|$)")
_WEBHOOK = re.compile(r"hook|\bmcp\b|\bping\b|trigger|/(key|token|secret)/|/bot\d+:", re.IGNORECASE)
# As in /projects/ID: what follows names a thing, and opens nothing.
_COLLECTION = re.compile(r"/([A-Za-z_-]{2,}s|d|id|commit|blob|tree|item|user|project|order)/$")
_LOGIN = re.compile(r"://(?P<name>[^\s/:@\"'\\]{0,200})(?::(?P<value>[^\s/@\"'\\]{1,500}))?@")
_URL = re.compile(r"https?:(?:\\*/){2}(?:[A-Za-z0-9_.:@=%~-]|\\*/){1,2000}")
_PRIVATE_KEY = re.compile(r"PRIVATE KEY-----(?:\\+[nr]|\s)*+((?:[A-Za-z0-9+/=\s]|\\+[nr/]){40,20000})")
_BEARER = re.compile(r"Bearer (?P<value>[A-Za-z0-9_.~+/=-]{16,})")
_NAME_END = re.compile(
    rf"(?:{signs.NAME_ENDINGS})(?:[_-]?(?:id|v?\d+))?(?=\\*[\"']|\s?[:=]|\s+=| is )".encode()
)
_NAME_START = re.compile(r"(?:\\+(?:u[0-9a-f]{4}|[nrt]))?((?:(?i:api) )?[A-Za-z0-9_-]*)\Z")
_VALUE = re.compile(
    r"(?:\\*[\"']\]?)?(?P<sign>(?:: ?(?:str(?: \| None)?|string|Final|(?:Final|Optional)\[str\]))?"
    r" {0,20}(?::?=(?!=)|:| is )) {0,20}"
    r"(?:(?P<quote>\\*[\"'`])(?P<quoted>[^\n]{0,4000}?)(?<!\\)(?P=quote)"
    rf"|{signs.SCHEME}?(?P<bare>[A-Za-z0-9!#$%*+./:=@^_|~-]{{1,4000}}+)(?P<goes_on>[(\[]|\{{\{{)?)"
)
_STANDARD_HEADERS = ("accept", "accept-encoding", "accept-language", "content-type", "user-agent")


def in_headers(headers: Mapping[str, str]) -> Iterator[Secret]:
    """Every stored header. One without a credential's name has the kind "header"."""
    for name, whole in headers.items():
        value = signs.without_scheme(whole)
        if name.lower() in _STANDARD_HEADERS or is_placeholder(value):
            continue
        is_credential = signs.names_a_credential(name, value) or signs.is_issued_key(value)
        yield Secret(value, name, "credential" if is_credential else "header")
        if name.lower() == "cookie":
            crumbs = re.findall(r"([^\s=;]+)=([^\s;]{8,})", value)
            yield from (Secret(crumb, label) for label, crumb in crumbs if is_mixed(crumb))


def split_url(url: str) -> list[str | Secret]:
    """A URL or a form in pieces, in order: text that may be shown, and the values that may not.

    A value that has been hidden already counts as one of those, since it has to come from elsewhere.
    """
    pieces: list[str | Secret] = []
    shown_from = 0
    for secret, start in (*_in_path(url, "setting"), *_in_query(url)):
        pieces += [url[shown_from:start], secret]
        shown_from = start + len(secret.value)
    return [*pieces, url[shown_from:]]


def in_url(url: str) -> Iterator[Secret]:
    """In the address of a tool or a provider."""
    yield from (
        piece for piece in split_url(url.strip()) if isinstance(piece, Secret) and piece.value != MASK
    )
    if (login := _LOGIN.search(url)) and not is_placeholder(login["value"] or login["name"]):
        yield Secret(login["value"], login["name"]) if login["value"] else Secret(login["name"])


def masked_url(url: str) -> str:
    """Here even a short secret is known by its place."""
    url = "".join(piece if isinstance(piece, str) else MASK for piece in split_url(url))
    return _LOGIN.sub(
        lambda login: f"://{login['name']}:{MASK}@" if login["value"] else f"://{MASK}@", url, 1
    )


def in_body(body: str) -> Iterator[Secret]:
    """In a JSON, form or text body, which need not parse."""
    if re.fullmatch(r"[^\s\"{=]+=[^\"\n]*", body := body.strip()):
        yield from (secret for secret, _start in _in_query(f"?{body}"))
    yield from find(body, "setting")


def find(text: str, provenance: Provenance = "typed") -> Iterator[Secret]:
    """In a message, a result or code, however deeply it is quoted."""
    yield from _by_name(text, provenance)
    yield from _by_idiom(text, provenance)
    yield from by_look(text)
    if "://" in text or ":\\" in text:
        for url in _URL.findall(text):
            yield from (secret for secret, _start in _in_path(url.replace("\\", "").rstrip(".:"), provenance))
        for login in _LOGIN.finditer(text):
            if (value := login["value"]) and not is_placeholder(value) and not is_words(value):
                yield Secret(value, login["name"])


def by_look(text: str) -> Iterator[Secret]:
    for found in signs.ISSUED_KEY.finditer(text):
        before = text[max(0, found.start() - 6) : found.start()]
        starts_a_word = re.search(r"(^|[^A-Za-z0-9_+-]|\\[nrt]|\\u\w{4}|%\w\w)\Z", before)
        if starts_a_word and signs.is_issued_key(found[0]):
            yield Secret(found[0])
    for found in _BEARER.finditer(text):
        value = found["value"].rstrip(".")
        if not is_placeholder(value) and not is_words(value) and (is_mixed(value) or len(value) >= 20):
            yield Secret(value, "Bearer")
    for found in _PRIVATE_KEY.finditer(text):
        lines = re.split(r"\\+[nr]|\s", found[1])
        yield from (Secret(line.replace("\\", ""), "PRIVATE KEY") for line in lines if len(line) >= 16)


def _in_path(url: str, provenance: Provenance) -> Iterator[tuple[Secret, int]]:
    path = re.match(r"[\s&]*\w+://[^/?#]*(/[^?#]*)", url)
    for found in _SEGMENT.finditer(url, *path.span(1)) if path else ():
        value, before = found[0], url[: found.start()]
        if _WEBHOOK.search(url, 0, found.end() if ":" in value else found.start()):
            is_secret = not is_words(value) and (len(value) >= 20 or looks_random(value))
        else:
            is_an_id = signs.is_uuid(value) or _COLLECTION.search(before)
            is_secret = provenance == "setting" and looks_random(value) and not is_an_id
        if is_secret or value == MASK or signs.is_issued_key(value):
            yield Secret(value, kind="webhook"), found.start()


def _in_query(url: str) -> Iterator[tuple[Secret, int]]:
    for found in _PARAMETER.finditer(url):
        name, value = unquote_plus(found["name"]), found["value"]
        certainty = certainty_of(name)
        if value == MASK or signs.is_issued_key(value) or (certainty and looks_random(value)):
            is_secret = True
        elif is_placeholder(value) or (url.startswith("{{", found.end()) and len(value) < 16):
            is_secret = False
        elif certainty == "possible":
            # `key=` is how many services take theirs, and `code=` is mostly a country.
            is_secret = name.lower() == "key" and not is_words(unquote(value))
        else:
            is_secret = certainty is not None
        if is_secret:
            yield Secret(value, name), found.start("value")


def _by_name(text: str, provenance: Provenance) -> Iterator[Secret]:
    done = 0
    # One byte for each character, so that positions hold.
    for ending in _NAME_END.finditer(text.encode("ascii", "replace").lower()):
        end = ending.end()
        if end < done or not (found := _VALUE.match(text, end)) or found["goes_on"]:
            continue
        done = found.end("bare")
        start = _NAME_START.search(text, max(0, end - 60), end)
        name = start[1] if start else ""
        value = found["bare"].rstrip(".:!?") if found["bare"] else _unescaped(found["quoted"], found["quote"])
        value = signs.without_scheme(value)
        in_query = found["sign"] == "=" and text.endswith(("?", "&", "&amp;", "u0026"), 0, end - len(name))
        is_literal = in_query or (bool(found["quote"]) and found["sign"] != " is ")
        if _is_credential(
            name, value, "typed" if in_query and provenance == "received" else provenance, is_literal
        ):
            yield Secret(value, name)


def _by_idiom(text: str, provenance: Provenance) -> Iterator[Secret]:
    """An idiom is less sure than an assignment, so the value must not be a plain word."""
    for name, value in named_values(text):
        if (
            _is_credential(name, value, provenance, is_literal=False)
            and (secret := Secret(value, name)).stands_out
        ):
            yield secret


def _unescaped(value: str, quote: str) -> str:
    """A quote has 0, 1, 3 or 7 backslashes before it, by how many strings it lies within."""
    with suppress(ValueError):
        for _level in range(len(quote).bit_length() if "\\" in value else 0):
            value = json.loads(f'"{value}"')
    return value


def _is_credential(name: str, value: str, provenance: Provenance, is_literal: bool) -> bool:
    """A value that is not a literal may be a variable, a type or the next word of a sentence."""
    certainty = certainty_of(name)
    if certainty is None or is_placeholder(value) or not re.search(r"\w", value):
        return False
    if certainty == "possible":
        is_token = looks_random(value) and re.fullmatch(r"[\w+=-]+", value) and not signs.is_uuid(value)
        return provenance != "received" and bool(is_token) and name.lower() != "code"
    if provenance == "setting" and is_literal:
        return True
    is_password = certainty == "sure" and "pass" in name.lower()
    if is_password and is_literal:
        # With spaces and nothing but letters, it is a label or a complaint.
        return " " not in value or is_mixed(value) or not re.search(r"(?i)pass|required|invalid|must", value)
    if " " in value or not value.isascii() or value.startswith(("0x", "http")):
        return False
    if is_words(value) and not (is_mixed(value) and certainty == "sure"):
        return False
    if not is_literal and re.fullmatch(r"[a-z_]+(\.\w+)+", value):
        return False
    is_unusual = (is_mixed(value) and len(value) >= 4) or looks_random(value)
    return is_unusual or (certainty == "sure" and (is_literal or (value.isdecimal() and len(value) >= 4)))
