"""Where requests go. The provider in the environment and the Simulator are connections like any other."""

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urlsplit, urlunsplit

from playground.core.doctor.provider_facts import OPENAI, ProviderFacts, facts_at
from playground.core.loop.addresses import Reach, check_url
from playground.core.loop.metering import Meter
from playground.core.phrases import InputError, _
from playground.core.wire.conversation import Endpoint, Origin

if TYPE_CHECKING:
    from playground.core.simulator.server import Simulator

OPENAI_URL = "https://api.openai.com/v1"
# Any other provider's address may be private.
PUBLIC_HOSTS = ("api.openai.com", "openrouter.ai", "api.apiyi.com")
DEFAULT_MODEL = "gpt-5.4"
SIMULATOR_URL = "http://simulator/v1"

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_FRAMING_HEADERS = ("host", "content-length", "transfer-encoding", "connection")


@dataclass(frozen=True)
class Connection:
    base_url: str
    # The key is among them.
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    reach: Reach = "public"
    simulator: "Simulator | None" = None
    meter: Meter | None = None
    # What the user chose under Providers. It tells a server that may be at any address.
    preset: str = ""

    @property
    def facts(self) -> ProviderFacts:
        return provider_facts(self.base_url, self.preset)

    def url(self, path: str) -> str:
        parts = urlsplit(self.base_url)
        return urlunsplit(parts._replace(path=f"{parts.path.rstrip('/')}/{path}", fragment=""))

    def origin(self, endpoint: Endpoint) -> Origin:
        return origin_of(self.base_url, endpoint)


def provider_facts(base_url: str, preset: str = "") -> ProviderFacts:
    return OPENAI if base_url == SIMULATOR_URL else facts_at(base_url, preset)


def origin_of(base_url: str, endpoint: Endpoint) -> Origin:
    return Origin(endpoint, hashlib.sha256(base_url.rstrip("/").encode()).hexdigest()[:12])


def with_key(key: str, headers: Mapping[str, str]) -> dict[str, str]:
    lowered = {name.lower(): value for name, value in headers.items()}
    return ({"authorization": f"Bearer {key}"} if key else {}) | lowered


def parse_headers(text: str) -> dict[str, str]:
    """One `Name: value` a line. An error never quotes the line, which may hold a secret."""
    headers = {}
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            continue
        name, colon, value = (piece.strip() for piece in line.partition(":"))
        if not colon or not _HEADER_NAME.fullmatch(name):
            raise InputError(_("Line %(number)s is not a header. Write it as Name: value.", number=number))
        if not (value.isascii() and value.isprintable()):
            raise InputError(_("Line %(number)s has a character that a header cannot carry.", number=number))
        if name.lower() in _FRAMING_HEADERS:
            raise InputError(_("The header %(name)s is set by the connection itself.", name=name))
        headers[name] = value
    return headers


def from_environment() -> Connection | None:
    """The only place that reads the SDK's variables, so they reach this base URL and no other."""
    key, base_url = (os.environ.get(name, "").strip() for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"))
    if not key and not base_url:
        return None
    lines = [
        f"{header}: {os.environ[name]}"
        for header, name in (
            ("OpenAI-Organization", "OPENAI_ORG_ID"),
            ("OpenAI-Project", "OPENAI_PROJECT_ID"),
        )
        if os.environ.get(name)
    ]
    if not (key.isascii() and key.isprintable()):
        raise InputError(_("OPENAI_API_KEY has a character that a key cannot have."))
    try:
        headers = parse_headers("\n".join([os.environ.get("OPENAI_CUSTOM_HEADERS", ""), *lines]))
    except InputError as error:
        raise InputError(
            _("%(name)s: %(cause)s", name="OPENAI_CUSTOM_HEADERS", cause=error.message)
        ) from None
    try:
        check_url(base_url or OPENAI_URL)
    except InputError as error:
        raise InputError(_("%(name)s: %(cause)s", name="OPENAI_BASE_URL", cause=error.message)) from None
    return Connection(base_url or OPENAI_URL, with_key(key, headers), "private")


def environment_model() -> str:
    return os.environ.get("PLAYGROUND_MODEL", "").strip() or DEFAULT_MODEL
