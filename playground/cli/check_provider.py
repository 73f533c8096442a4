"""Find out which settings the environment's provider keeps."""

import asyncio
from argparse import Namespace

from playground.cli.files import print_json, say
from playground.cli.progress import progress_bar
from playground.cli.runnable import default_connection, default_model
from playground.cli.trial import option, target_on
from playground.core.jsontext import Json
from playground.core.loop.connection import Connection
from playground.core.loop.outbound import close_clients
from playground.core.loop.setup import Setup
from playground.core.trials import checking
from playground.core.trials.checking import Cell, Exchange, check_provider, most_requests
from playground.core.trials.rules import RULES
from playground.core.wire.conversation import ENDPOINT_NAMES, Endpoint


def main(options: Namespace) -> int:
    connection = default_connection()
    model = (options.model or "").strip() or default_model(connection)
    cap = option("--max-tokens", options.max_tokens, int, checking.LEAST_TOKEN_CAP, checking.MOST_TOKEN_CAP)
    cap = str(cap or checking.DEFAULT_TOKEN_CAP)
    endpoints: list[Endpoint] = [options.endpoint] if options.endpoint else list(ENDPOINT_NAMES)
    where = "the Simulator (rules, not a model)" if connection.simulator else model
    say(f"At most {most_requests(*endpoints)} requests of up to {cap} output tokens, to {where}.", error=True)
    bases = [Setup(model=model, endpoint=endpoint, max_tokens=cap) for endpoint in endpoints]
    cells, exchanges = asyncio.run(_check(bases, connection))
    if options.json:
        print_json(
            {
                "provider": "simulator" if connection.simulator else "environment",
                "model": model,
                "requests": sum(len(exchange.recording.rounds) for exchange in exchanges),
                "endpoints": {endpoint: _column(endpoint, cells, exchanges) for endpoint in endpoints},
            }
        )
    else:
        for endpoint in endpoints:
            say(f"\n{ENDPOINT_NAMES[endpoint]}")
            for cell in cells:
                if cell.endpoint == endpoint:
                    say(f"  {RULES[cell.rule].label!s:<27}{cell.verdict:<14}{cell.reason}")
    # An ignored setting is a result. Only a provider that never answered is a failure.
    return 0 if any(exchange.recording.ending != "error" for exchange in exchanges) else 1


async def _check(bases: list[Setup], connection: Connection) -> tuple[list[Cell], list[Exchange]]:
    exchanges: list[Exchange] = []
    with progress_bar(most_requests(*(base.endpoint for base in bases))) as step:

        def heard(exchange: Exchange) -> None:
            exchanges.append(exchange)
            step()

        try:
            cells = await check_provider(bases, lambda setup: target_on(connection, setup), heard)
        finally:
            await close_clients()
    return cells, exchanges


def _column(endpoint: Endpoint, cells: list[Cell], exchanges: list[Exchange]) -> Json:
    last = {
        each.probe: each.recording.rounds[-1] for each in exchanges if each.target.setup.endpoint == endpoint
    }
    return {
        cell.rule: {
            "verdict": cell.verdict,
            "reason": str(cell.reason),
            "request": bytes((shown := last[cell.probes[0]]).request).decode(),
            "status": shown.record.status,
            "reply": bytes(shown.reply).decode(errors="replace"),
        }
        for cell in cells
        if cell.endpoint == endpoint
    }
