"""One request and its reply."""

import asyncio
import re
import threading
import time
from collections.abc import AsyncGenerator, Awaitable
from dataclasses import replace
from importlib import import_module
from urllib.parse import urlsplit

from playground.core import limits
from playground.core.loop.connection import PUBLIC_HOSTS, Connection
from playground.core.loop.events import Received
from playground.core.loop.failures import explain_status, retry_after
from playground.core.loop.metering import CapWatch, Ticket
from playground.core.loop.plan import Plan
from playground.core.loop.silence import Silence
from playground.core.loop.transcript import Round
from playground.core.phrases import Phrase, _
from playground.core.secrets.masking import Masker, credentials_of, mask_text, private_headers
from playground.core.secrets.signs import SHORTEST_SECRET
from playground.core.wire.assemble import ReplyReader
from playground.core.wire.conversation import ENDPOINT_PATHS
from playground.core.wire.reply import Outcome, Part, Reply

STOPPED = _("Stopped before the reply was finished.")
# Some servers keep the connection open after their last event.
_LINGER_SECONDS = 0.5
_TURN_SECONDS = 0.002
# A timer may fire this much early.
_CLOCK_SECONDS = 0.02
_ERROR = re.compile(rb'"error"(?!\s*:\s*null)')

_sdk_loaded = threading.Event()


def load_sdk() -> None:
    """It takes over half a second, which neither start-up nor the event loop can spare."""
    import_module("playground.core.loop.client")
    _sdk_loaded.set()


async def exchange(
    connection: Connection, plan: Plan, round_: Round, body: bytes, reader: ReplyReader, ticket: Ticket | None
) -> AsyncGenerator[Received, None]:
    """Sets `round_.reply` however it ends, also when cancelled."""
    if not _sdk_loaded.is_set():
        await asyncio.to_thread(load_sdk)
    from playground.core.loop.client import send
    from playground.core.loop.outbound import NetworkFault, Unreached

    secrets = credentials_of(connection.headers) if not connection.simulator else []
    masker = Masker(secrets)
    json_output = plan.request.output is not None and plan.request.output.type != "text"
    began = rested = time.monotonic()
    cut: tuple[Outcome, Phrase] | None = ("truncated", STOPPED)
    broken: Phrase | None = None

    def read(chunk: bytes, now: float) -> Received:
        reader.feed(chunk)
        if round_.first_token_ms is None and reader.parts:
            round_.first_token_ms = (now - began) * 1000
        return Received(chunk, (now - began) * 1000)

    try:
        try:
            async with send(
                connection, ENDPOINT_PATHS[round_.origin.endpoint], body, plan.silence_seconds
            ) as response:
                round_.status = response.status_code
                round_.request_id = mask_text(response.headers.get("x-request-id", "")[:200], secrets)
                round_.retry_after = retry_after(response.headers)
                # Errors name the server, which may be private. Its owner may see it in an answer.
                host = _private_host(connection)
                masker.add(host if connection.meter else ())
                in_errors = [*host, *private_headers(connection.headers)]
                chunks = response.aiter_bytes()
                overrun, deadline = None, began + limits.ROUND_SECONDS
                silence = Silence(plan.silence_seconds, time.monotonic())
                watch = ticket and CapWatch(ticket.cap)
                while not overrun:
                    asked = time.monotonic()
                    if reader.ended:
                        deadline = min(deadline, asked + _LINGER_SECONDS)
                        chunk = await _linger(anext(chunks, None), deadline)
                    elif silence.is_kept_alive:
                        chunk = await _linger(anext(chunks, None), silence.runs_out_at)
                        if chunk is None and time.monotonic() >= silence.runs_out_at - _CLOCK_SECONDS:
                            raise NetworkFault(
                                _(
                                    "Timed out: for %(seconds)s seconds the server only kept the connection "
                                    "open.",
                                    seconds=int(plan.silence_seconds),
                                )
                            )
                    else:
                        chunk = await anext(chunks, None)
                    if chunk is None:
                        break
                    now = time.monotonic()
                    silence.hear(chunk, now)
                    if in_errors and (not response.is_success or _ERROR.search(chunk)):
                        masker.add(in_errors)
                        in_errors = []
                    if chunk := masker.feed(chunk):
                        yield read(chunk, now)
                    if _ends_in_endless_whitespace(reader.parts, json_output):
                        overrun = _(
                            "Cut off after %(limit)s whitespace characters in a row. Models do this when "
                            "nothing tells them what JSON to write.",
                            limit=limits.WHITESPACE_RUN,
                        )
                    elif watch and not reader.ended and watch.is_passed(chunk, reader.parts):
                        overrun = _("Cut off: the provider went on past the token cap.")
                    elif now > deadline:
                        if reader.ended:
                            break
                        overrun = _(
                            "Cut off: the reply went on for over %(seconds)s seconds.",
                            seconds=limits.ROUND_SECONDS,
                        )
                    elif now - asked > _TURN_SECONDS:
                        # Waiting for the chunk gave the others their turn.
                        rested = now
                    elif now - rested > _TURN_SECONDS:
                        # Data that is already buffered arrives without a pause, and would starve other runs.
                        await asyncio.sleep(0)
                        rested = time.monotonic()
        except NetworkFault as fault:
            broken, overrun = fault.cause, None
            round_.sent = not isinstance(fault, Unreached)
        if tail := masker.finish():
            yield read(tail, time.monotonic())
        cut = ("truncated", overrun) if overrun else None
    finally:
        round_.ms = (time.monotonic() - began) * 1000
        round_.masked = masker.masked
        round_.reply = _conclude(reader, round_, cut, broken)


def _private_host(connection: Connection) -> list[str]:
    host = urlsplit(connection.base_url).netloc
    return [] if connection.simulator or host in PUBLIC_HOSTS or len(host) < SHORTEST_SECRET else [host]


async def _linger(chunk: Awaitable[bytes | None], deadline: float) -> bytes | None:
    try:
        return await asyncio.wait_for(chunk, deadline - time.monotonic())
    except TimeoutError:
        return None


def _conclude(
    reader: ReplyReader, round_: Round, cut: tuple[Outcome, Phrase] | None, broken: Phrase | None
) -> Reply:
    reply = reader.finish()
    if cut:
        return replace(reply, outcome=cut[0], cause=cut[1], quirks=())
    if round_.status is not None and not 200 <= round_.status < 300:
        error = reply.error or reader.complaint()
        cause = explain_status(round_.status, error, round_.origin.endpoint, round_.retry_after)
        return Reply("error", cause=cause, error=error)
    # A connection that breaks after the reply's ending has lost nothing but its usage.
    if broken and not reply.ending and not reply.error:
        return replace(reply, outcome="error", cause=broken)
    return reply


def _ends_in_endless_whitespace(parts: list[Part], json_output: bool) -> bool:
    if not parts or not (parts[-1].kind == "call" or (json_output and parts[-1].kind == "text")):
        return False
    run = 0
    for piece in reversed(parts[-1].pieces):
        run += len(piece) - len(piece.rstrip())
        if run >= limits.WHITESPACE_RUN or not piece.isspace():
            break
    return run >= limits.WHITESPACE_RUN
