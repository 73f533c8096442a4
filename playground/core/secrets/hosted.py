"""Find the credentials that a hosted tool's JSON hands to the provider."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from playground.core.secrets.finding import Secret, in_body, in_headers, in_url
from playground.core.secrets.signs import without_scheme

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_MEMBER = re.compile(rf"({_STRING})\s*:\s*({_STRING})")
_HOLDER = re.compile(rf'"(headers|domain_secrets)"\s*:\s*((?:{_STRING}|[^"}}\]]|\}}(?=\s*,\s*\{{))*+)')


def in_tools_json(text: str) -> Iterator[Secret]:
    """In one hosted tool, or a body that has some. A draft that does not parse is shared too."""
    yield from in_body(text)
    for name, value in _members(text):
        if name == "server_url":
            yield from in_url(value)
        elif name == "authorization":
            yield Secret(without_scheme(value), name)
    for holder in _HOLDER.finditer(text):
        for name, value in _members(holder[2]):
            if holder[1] == "headers":
                yield from in_headers({name: value})
            elif name == "value":
                yield Secret(value, name)


def _members(text: str) -> Iterator[tuple[str, str]]:
    for member in _MEMBER.finditer(text):
        with suppress(ValueError):
            yield json.loads(member[1]), json.loads(member[2])
