"""Answer a call with an HTTP request. Arguments are encoded, and can never change where it goes."""

import asyncio
import re
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from playground.core import limits
from playground.core.jsontext import Json
from playground.core.loop.addresses import Network, check_url, site_of
from playground.core.loop.files import FILE_BYTES, known_part, unusable
from playground.core.loop.hidden_values import refuse_hidden
from playground.core.loop.source_setups import HttpSetup
from playground.core.loop.sources.base import SourceError, ToolFailure, check_length
from playground.core.loop.sources.template import JsonTemplate, ParametersTemplate, Template, UrlTemplate
from playground.core.phrases import InputError, _
from playground.core.secrets.masking import credentials_of, mask_text
from playground.core.wire.content import Content

if TYPE_CHECKING:
    import httpx2

_TEXT_TYPE = re.compile(r"text/|.*(json|xml|yaml|javascript|urlencoded)$")
_CONTROL_CHARACTER = re.compile("[\x01-\x08\x0e-\x1a]")

_CONTENT_TYPES = {
    "json": "application/json",
    "form": "application/x-www-form-urlencoded",
    "text": "text/plain; charset=utf-8",
}


class HttpSource:
    kind = "http"

    def __init__(
        self,
        setup: HttpSetup,
        schema: Json | None,
        headers: dict[str, str],
        network: Network,
        mask_is_text: bool = False,
    ) -> None:
        self._mask_is_text = mask_is_text
        self.setup = setup
        self.method = setup.method
        self.has_effects = self.method != "GET"
        self._secrets = credentials_of(headers, setup.url, setup.body)
        self._headers = headers
        self.body: Template | None = None
        self.content_type = _CONTENT_TYPES[setup.body_format]
        try:
            if "{{" in site_of(setup.url):
                raise InputError(
                    _("An argument cannot be part of the host. Use it in the path or the query.")
                )
            check_url(setup.url.strip())
            self._reach = network.reach_for(setup.url)
            self.url = UrlTemplate(setup.url.strip(), schema)
        except InputError as error:
            raise SourceError("http_url", error.message) from None
        if self.method == "GET" or not setup.body.strip():
            return
        try:
            if setup.body_format == "json":
                self.body = JsonTemplate(setup.body, schema)
            elif setup.body_format == "form":
                self.body = ParametersTemplate(setup.body.strip(), schema)
            else:
                self.body = Template(setup.body, schema)
        except InputError as error:
            raise SourceError("http_body", error.message) from None

    async def answer(self, arguments: Any) -> Content:
        import httpx2

        from playground.core.loop.outbound import NetworkFault, client_for

        if not self._mask_is_text:
            refuse_hidden(arguments)
        url = self.url.fill(arguments)
        if {".", ".."} & set(unquote(urlsplit(url).path).split("/")):
            raise ToolFailure("An argument would move the request to another path.")
        headers = httpx2.Headers({"content-type": self.content_type} if self.body else {})
        headers.update(self._headers)
        try:
            async with asyncio.timeout(limits.HTTP_TOOL_SECONDS):
                response = await client_for(self._reach).request(
                    self.method,
                    url,
                    headers=headers,
                    content=self.body.fill(arguments).encode() if self.body else None,
                    extensions={"most_bytes": FILE_BYTES},
                )
        except TimeoutError:
            raise ToolFailure(
                f"The server did not answer within {limits.HTTP_TOOL_SECONDS} seconds."
            ) from None
        except NetworkFault as fault:
            raise ToolFailure(fault.cause.english) from None
        except httpx2.InvalidURL as error:
            raise ToolFailure(f"The URL is not valid: {error}") from None
        if response.is_redirect:
            raise ToolFailure(f"HTTP {response.status_code}: redirects are not followed.")
        return self._result_of(response)

    def _result_of(self, response: "httpx2.Response") -> Content:
        claimed = response.headers.get("content-type", "").partition(";")[0].strip().lower()
        part = known_part(response.content, claimed)
        if part and response.is_success:
            return (part,)
        if part or not _is_text(response.text, claimed):
            said = f"HTTP {response.status_code}: {unusable(response.content, claimed)}."
            raise ToolFailure(mask_text(said, self._secrets))
        check_length(response.text)
        text = mask_text(response.text, self._secrets)
        if not response.is_success:
            raise ToolFailure(f"HTTP {response.status_code}: {text[:2000]}")
        return text or f"HTTP {response.status_code}"


def _is_text(decoded: str, claimed_type: str) -> bool:
    """A body that says it is text may hold a few bytes that its charset lacks."""
    if "\0" in decoded:
        return False
    if "\ufffd" not in decoded:
        return True
    return bool(_TEXT_TYPE.match(claimed_type)) and not _CONTROL_CHARACTER.search(decoded)
