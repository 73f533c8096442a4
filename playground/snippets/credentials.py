"""Find the credentials that people type into a URL, so that they can be left out of what is passed on."""

import re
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
# Shorter than this, `code=` is a country and the text before a placeholder is a prefix.
_SHORTEST_UNLIKELY_VALUE = 16


@dataclass(frozen=True)
class Credential:
    # The query parameter's name, decoded.
    name: str
    # As it stands in the URL.
    value: str


def split_credentials(url: str) -> list[str | Credential]:
    """The URL in pieces, in order: text that may be shown, and the query values that may not."""
    pieces: list[str | Credential] = []
    shown_from = 0
    for found in _PARAMETER.finditer(url):
        name = unquote_plus(found["name"])
        if _is_credential(name, found["value"], is_prefix=url.startswith("{{", found.end())):
            pieces += [url[shown_from : found.start("value")], Credential(name, found["value"])]
            shown_from = found.end()
    return [*pieces, url[shown_from:]]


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
