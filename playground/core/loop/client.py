"""Send bytes through the official SDK, and get the raw reply back."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
import openai

from playground.core.jsontext import as_list, as_object, as_string, well_formed
from playground.core.loop.connection import Connection
from playground.core.loop.failures import explain_status
from playground.core.loop.outbound import NetworkFault, client_for, client_over
from playground.core.phrases import InputError, _
from playground.core.secrets.masking import credentials_of, mask_text
from playground.core.simulator.transport import SimulatorTransport
from playground.core.wire.sse import decode_json


def _headers(sdk: openai.AsyncOpenAI, connection: Connection) -> dict[str, str | openai.Omit]:
    """The SDK adds the environment's key, organisation and headers whatever the host, unless told not to."""
    left_out = dict.fromkeys([*sdk.default_headers, "Authorization"], openai.Omit())
    own = {"content-type": "application/json", "accept": "application/json", "user-agent": sdk.user_agent}
    own |= connection.headers
    # Of two names that differ only in case, the SDK takes the later one.
    return {name: omit for name, omit in left_out.items() if name not in own} | own


@asynccontextmanager
async def send(
    connection: Connection, path: str, body: bytes | None, silence: float
) -> AsyncIterator[httpx2.Response]:
    """A reply of any status, never retried. Leaving the block closes it. Raises NetworkFault."""
    simulator = connection.simulator
    http = client_over(SimulatorTransport(simulator)) if simulator else client_for(connection.reach)
    sdk = openai.AsyncOpenAI(
        api_key="unused", base_url=connection.base_url, http_client=http, max_retries=0, timeout=silence
    )
    url = connection.url(path)
    options: openai.RequestOptions = {"headers": _headers(sdk, connection), "follow_redirects": False}
    try:
        if body is None:
            response = await sdk.get(url, cast_to=httpx2.Response, options=options)
        else:
            # Not `create`: it would rewrite the body, and its typed events hide the bytes.
            post: Any = sdk.post
            response = await post(url, cast_to=httpx2.Response, content=body, options=options, stream=True)
    except openai.APIStatusError as error:
        response = error.response
    except openai.APIConnectionError as error:
        if isinstance(error.__cause__, NetworkFault):
            raise error.__cause__ from None
        raise
    try:
        yield response
    finally:
        await response.aclose()


async def list_models(connection: Connection) -> list[str]:
    """Raises InputError with the cause."""
    try:
        async with send(connection, "models", None, 15) as response:
            text = mask_text(response.text, credentials_of(connection.headers))
    except NetworkFault as fault:
        raise InputError(fault.cause) from None
    if not response.is_success:
        raise InputError(explain_status(response.status_code))
    try:
        listing = decode_json(text)
    except (ValueError, RecursionError):
        listing = None
    models = as_object(listing).get("data", listing)
    if not isinstance(models, list):
        raise InputError(
            _("The server answered, but not with a list of models. Check the base URL; most end in /v1.")
        )
    names = {well_formed(as_string(as_object(model).get("id")))[:200] for model in as_list(models)[:5000]}
    return sorted(names - {""})
