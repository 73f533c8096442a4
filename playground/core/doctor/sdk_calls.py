"""The request in a pasted Python or JavaScript call of the SDK. Nothing is run."""

import re
from dataclasses import dataclass

from playground.core.jsontext import Json, as_object, merged, without
from playground.core.phrases import InputError, _
from playground.core.schemas.importers.loose import read_arguments
from playground.core.schemas.importers.text import checked, unwrapped
from playground.core.wire.conversation import Endpoint

# From the start of a line, so that a call in a string or a comment does not count.
_CALL = re.compile(
    r"""^[ \t]*+(?:[^\n"'`#/]|"[^"\n]{0,300}+"|'[^'\n]{0,300}+'){0,200}?"""
    r"\b(?P<resource>chat\s{0,40}\.completions|ChatCompletion|responses)\s{0,40}"
    r"\.(?P<method>a?create|parse|stream) ?\(",
    re.MULTILINE,
)
_METHOD = re.compile(r"\.(?:a?create|parse|stream) ?\(")
_TRACEBACK = re.compile(r"^(?:Traceback \(most recent|[\w.]{0,60}Error: )", re.MULTILINE)
_BASE_URL = re.compile(r"""\b(?:base_url|baseURL) ?[=:] ?["']([^"'\s]{1,300})["']""")
# These steer the SDK, and are not part of the body.
_OPTIONS = ("extra_body", "extra_headers", "extra_query", "timeout", "api_key")


@dataclass(frozen=True)
class SdkCall:
    endpoint: Endpoint
    body: Json
    on_azure: bool
    # The client's base URL, if the code spells it out.
    address: str


def find_call(text: str) -> re.Match[str] | None:
    """A traceback quotes the call, but is about the error."""
    if text.lstrip().startswith(("{", "[")) or not _METHOD.search(text):
        return None
    found = _CALL.search(text)
    return None if found and _TRACEBACK.search(text) else found


def read_call(text: str) -> SdkCall | None:
    """None if the text holds no call."""
    if not find_call(text) or not (found := find_call(text := unwrapped(checked(text)))):
        return None
    arguments, end = read_arguments(text, found.end(), ignored=_OPTIONS[1:])
    if _CALL.search(text, end):
        raise InputError(_("The code makes more than one request. Paste one call at a time."))
    body = merged(without(arguments, *_OPTIONS), as_object(arguments.get("extra_body")))
    if found["method"] == "stream":
        body["stream"] = True
    endpoint: Endpoint = "responses" if found["resource"] == "responses" else "chat"
    before = text[: found.end()]
    addresses = _BASE_URL.findall(before)
    return SdkCall(endpoint, body, "AzureOpenAI(" in before, addresses[0] if len(addresses) == 1 else "")
