"""Take out of a session whatever must not leave its owner: providers, secrets and typed credentials."""

import html
import re
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar
from urllib.parse import unquote_plus

from playground.core.loop.credentials import (
    Credential,
    credential_members,
    credentials_in_text,
    credentials_in_url,
)
from playground.core.loop.masking import MASK, can_be_masked, spellings
from playground.core.loop.setup import SIMULATOR, Setup, Tool
from playground.core.loop.source_setups import (
    HttpSetup,
)
from playground.core.session_file.format import FiledRound, SessionFile

T = TypeVar("T")

_MASK = MASK.decode()


def typed_credentials(setup: Setup) -> set[str | Credential]:
    found: set[str | Credential] = {
        *credentials_in_text(setup.extra_body),
        *credential_members(setup.extra_body),
    }
    for source in (source for tool in setup.tools for source in tool.remote_sources):
        found.update(credentials_in_url(source.url))
        if isinstance(source, HttpSetup):
            found.update(credentials_in_text(source.body))
    return found


class Redactor:
    """Replaces known secrets wherever they stand: in a setup, a raw reply or a page.

    One that is too short or too ordinary for that is replaced only as a JSON member, beside its name.
    """

    def __init__(self, secrets: Iterable[str | Credential]) -> None:
        self._secrets = set(secrets)
        masks: dict[str, str] = {}
        for secret in self._secrets:
            if isinstance(secret, Credential):
                heads = (f'"{secret.name}"{colon}"' for colon in (":", ": ", " : "))
                masks |= {f'{head}{secret.value}"': f'{head}{_MASK}"' for head in heads}
            elif can_be_masked(secret):
                forms = spellings(secret) | spellings(unquote_plus(secret))
                masks |= {html.escape(form, quote): _MASK for form in forms for quote in (True, False)}
                masks |= dict.fromkeys(forms, _MASK)
        self._masks = sorted(masks.items(), key=lambda pair: -len(pair[0]))

    def also(self, secrets: Iterable[str | Credential]) -> "Redactor":
        return (
            self
            if self._secrets.issuperset(secrets := list(secrets))
            else Redactor([*self._secrets, *secrets])
        )

    def text(self, text: str) -> str:
        for form, mask in self._masks:
            text = text.replace(form, mask)
        return text

    def data(self, data: bytes) -> bytes:
        return self.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def __call__(self, value: T) -> T:
        """A copy of any record with every string in it redacted."""
        found: Any = value
        if not self._masks:
            return value
        if isinstance(found, str):
            found = self.text(found)
        elif isinstance(found, list | tuple):
            found = type(found)(map(self, found))
        elif isinstance(found, dict):
            found = {key: self(inner) for key, inner in found.items()}
        elif is_dataclass(found) and not isinstance(found, type):
            found = replace(
                found, **{field.name: self(getattr(found, field.name)) for field in fields(found)}
            )
        return found  # type: ignore[no-any-return]


def public_tool(tool: Tool) -> Tool:
    """Short credentials too are taken out here, where their place is known."""
    tool = deepcopy(tool)
    for source in tool.remote_sources:
        source.secret = ""
        for secret in credentials_in_url(source.url):
            source.url = re.sub(rf"(?<=[=/]){re.escape(secret)}(?=[&#/?@{{]|$)", _MASK, source.url)
        if isinstance(source, HttpSetup):
            for secret in credentials_in_text(source.body):
                source.body = re.sub(rf'(?<=[=" ]){re.escape(secret)}(?=[&"]|$)', _MASK, source.body)
    return tool


def public_setup(setup: Setup) -> Setup:
    provider = SIMULATOR if setup.provider == SIMULATOR else ""
    return replace(setup, provider=provider, tools=[public_tool(tool) for tool in setup.tools])


def for_others(session: SessionFile, secrets: Iterable[str]) -> SessionFile:
    """`secrets` are the owner's keys, headers and private base URLs."""
    redact = Redactor([*secrets, *(found for setup in session.setups for found in typed_credentials(setup))])
    runs = []
    for run in session.runs:
        rounds = []
        for filed in run.rounds:
            if filed.reply_base64:
                reply = redact.data(filed.reply_bytes)
                filed = FiledRound.of(filed.record, filed.request.encode(), reply, filed.timings)
            filed = replace(filed, record=replace(filed.record, stored=False))
            hidden = redact(filed)
            if hidden != filed:
                hidden.record.masked = True
            rounds.append(hidden)
        runs.append(replace(redact(replace(run, setup=public_setup(run.setup), rounds=[])), rounds=rounds))
    return replace(redact(replace(session, setup=public_setup(session.setup), runs=[])), runs=runs)


def received_tool(tool: Tool) -> Tool:
    """A tool that someone else wrote reaches the network only once its new owner has seen where it goes."""
    tool = deepcopy(tool)
    for source in tool.remote_sources:
        source.secret = ""
    return replace(tool, unreviewed=bool(tool.remote_sources))


def received(session: SessionFile) -> SessionFile:
    """Whatever a file says, it names none of the receiver's providers or secrets."""
    session = deepcopy(session)
    for setup in session.setups:
        setup.provider = SIMULATOR if setup.provider == SIMULATOR else ""
        setup.tools = [received_tool(tool) for tool in setup.tools]
    # What a provider stored under the author's key cannot be chained to.
    for filed in (filed for run in session.runs for filed in run.rounds):
        filed.record.stored = False
    return session
