"""Find the credentials that people type into a URL or a body, to leave them out of what is passed on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote_plus

# A value ends at a {{placeholder}}: what the model fills in is no secret.
_PARAMETER = re.compile(r"(?<=[?&])(?P<name>[^?&=#]*)=(?P<value>(?:(?!\{\{)[^&#])+)")
_SECRET_NAME = re.compile(
    r"(key|token|secret|password|passwd|signature|credentials?|authorization|appid|app_id"
    r"|(^|_)(auth|sig|pass|pwd|jwt|bearer|hmac))(_?(id|v?\d+))?$"
)
_HARMLESS_NAME = re.compile(
    r"(page|next|continuation|sync|sort|order|group|partition|primary|row|project|issue|cache|mon|tur)"
    r"_?(key|token)$"
)
_SECRET_VALUE = re.compile(r"(sk[-_]|gsk_|xai-|hf_|gh[pousr]_|github_pat_|xox[a-z]-|AIza|eyJ)[\w.-]{16,}")
_PATH_TOKEN = re.compile(r"(?<=/)(?:bot\d+:[\w-]{20,}|[A-Za-z0-9_-]{20,})(?=[/?#]|$)")
_JSON_PAIR = re.compile(r'"(?P<name>[^"\\\n]{1,100})"\s*:\s*"(?P<value>(?:[^"\\\n{]|\\.)+)"')
# Shorter than this, `code=` is a country and the text before a placeholder is a prefix.
_SHORTEST_UNLIKELY_VALUE = 16


@dataclass(frozen=True)
class Credential:
    # The query parameter's name, decoded.
    name: str
    # As it stands in the URL.
    value: str


def split_credentials(url: str) -> list[str | Credential]:
    """The URL in pieces, in order: text that may be shown, and the values that may not."""
    pieces: list[str | Credential] = []
    shown_from = 0
    for name, start, end in _places(url):
        pieces += [url[shown_from:start], Credential(name, url[start:end])]
        shown_from = end
    return [*pieces, url[shown_from:]]


def _places(url: str) -> Iterator[tuple[str, int, int]]:
    """Path segments that look random, as a webhook's do, and then query values."""
    if path := re.match(r"\s*\w+://[^/?#]*(/[^?#]*)", url):
        tokens = (found for found in _PATH_TOKEN.finditer(url, *path.span(1)) if _looks_random(found[0]))
        for number, token in enumerate(tokens, 1):
            yield f"path_{number}", *token.span()
    for found in _PARAMETER.finditer(url):
        name = unquote_plus(found["name"])
        if _is_credential(name, found["value"], is_prefix=url.startswith("{{", found.end())):
            yield name, *found.span("value")


def _is_credential(name: str, value: str, is_prefix: bool) -> bool:
    if _SECRET_VALUE.match(value):
        return True
    words = re.sub(r"\W|(?<=[a-z])(?=[A-Z])", "_", name).lower().strip("_")
    is_long = len(value) >= _SHORTEST_UNLIKELY_VALUE
    if words == "code":
        return is_long
    return (
        bool(_SECRET_NAME.search(words)) and not _HARMLESS_NAME.search(words) and (is_long or not is_prefix)
    )


def credentials_in_url(url: str) -> list[str]:
    found = [piece.value for piece in split_credentials(url) if isinstance(piece, Credential)]
    if login := re.match(r"\s*\w+://([^/@]+)@", url):
        found.append(login[1])
    return found


def _looks_random(token: str) -> bool:
    """Words joined by dashes change between letters and digits rarely."""
    changes = re.findall(r"[a-z](?=[A-Z0-9])|[0-9](?=[A-Za-z])", token)
    return bool(_SECRET_VALUE.match(token)) or (len(changes) >= 4 and any(map(str.isdigit, token)))


def credentials_in_text(text: str) -> list[str]:
    """In a JSON or form body, which need not parse."""
    found = [
        piece.value
        for piece in split_credentials(f"?{text}")
        if isinstance(piece, Credential) and '"' not in piece.value
    ]
    for pair in _JSON_PAIR.finditer(text):
        if _is_credential(pair["name"], pair["value"], is_prefix=False):
            found.append(re.sub(r"(?i)^(bearer|basic|token) +", "", pair["value"]))
        elif pair["value"].startswith("http"):
            found += credentials_in_url(pair["value"])
    return found


def credential_members(text: str) -> list[Credential]:
    """The members of JSON text that hold one."""
    pairs = (Credential(pair["name"], pair["value"]) for pair in _JSON_PAIR.finditer(text))
    return [pair for pair in pairs if _is_credential(pair.name, pair.value, is_prefix=False)]
