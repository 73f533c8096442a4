"""Take out of a session whatever must not leave its owner: providers, secrets and typed credentials."""

import html
import re
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar
from urllib.parse import unquote_plus

from playground.archive.format import FiledRound, SessionFile
from playground.loop.credentials import credentials_in_text, credentials_in_url
from playground.loop.masking import MASK, SHORTEST_SECRET, spellings
from playground.loop.setup import REMOTE_SOURCES, Setup, Tool

T = TypeVar("T")

SIMULATOR = "simulator"
_MASK = MASK.decode()


def typed_credentials(setup: Setup) -> set[str]:
    found = set(credentials_in_text(setup.extra_body))
    for tool in setup.tools:
        found.update(credentials_in_url(tool.http_url), credentials_in_text(tool.http_body))
    return found


class Redactor:
    """Replaces known secrets wherever they stand: in a setup, a raw reply or a page."""

    def __init__(self, secrets: Iterable[str]) -> None:
        plain = {
            form
            for secret in secrets
            for form in (secret, unquote_plus(secret))
            if len(form) >= SHORTEST_SECRET
        }
        forms = {form for secret in plain for form in spellings(secret)}
        forms |= {html.escape(form, quote) for form in forms for quote in (True, False)}
        self._forms = sorted(forms, key=len, reverse=True)

    def also(self, secrets: Iterable[str]) -> "Redactor":
        more = Redactor(secrets)
        more._forms = sorted({*self._forms, *more._forms}, key=len, reverse=True)
        return more

    def text(self, text: str) -> str:
        for form in self._forms:
            text = text.replace(form, _MASK)
        return text

    def data(self, data: bytes) -> bytes:
        return self.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def __call__(self, value: T) -> T:
        """A copy of any record with every string in it redacted."""
        found: Any = value
        if not self._forms:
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
    url, body = tool.http_url, tool.http_body
    for secret in credentials_in_url(url):
        url = re.sub(rf"(?<=[=/]){re.escape(secret)}(?=[&#/?@{{]|$)", _MASK, url)
    for secret in credentials_in_text(body):
        body = re.sub(rf'(?<=[=" ]){re.escape(secret)}(?=[&"]|$)', _MASK, body)
    return replace(tool, http_url=url, http_body=body, http_secret="")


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
            hidden = redact(filed)
            if hidden != filed:
                hidden.record.masked = True
            rounds.append(hidden)
        runs.append(replace(redact(replace(run, setup=public_setup(run.setup), rounds=[])), rounds=rounds))
    return replace(redact(replace(session, setup=public_setup(session.setup), runs=[])), runs=runs)


def received_tool(tool: Tool) -> Tool:
    """A tool that someone else wrote reaches the network only once its new owner has seen where it goes."""
    return replace(tool, http_secret="", unreviewed=tool.source in REMOTE_SOURCES)


def received(session: SessionFile) -> SessionFile:
    """Whatever a file says, it names none of the receiver's providers or secrets."""
    session = deepcopy(session)
    for setup in session.setups:
        setup.provider = SIMULATOR if setup.provider == SIMULATOR else ""
        setup.tools = [received_tool(tool) for tool in setup.tools]
    return session
