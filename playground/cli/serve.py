"""Start the web app."""

import errno
import gc
import socket
import threading
import time
import webbrowser
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress

import uvicorn
from django.conf import settings
from django.db import OperationalError, connection
from django.template.loader import get_template

from playground.cli import installation
from playground.cli.progress import progress_lines
from playground.config import folder
from playground.core import records
from playground.core.loop.connection import from_environment
from playground.core.loop.exchange import load_sdk
from playground.core.loop.transcript import Round
from playground.core.phrases import InputError, _

# Importing competes with the first page for the interpreter, so that goes first.
_FIRST_PAGE_SECONDS = 0.3


class _Server(uvicorn.Server):
    announce: Callable[[], None]

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self.announce()


def main(options: Namespace) -> int:
    from_environment()
    with closing(_listen(options.host, options.port)) as listener:
        options.port = listener.getsockname()[1]
        installation.set_up()
        with nullcontext() if settings.SEVERAL_PROCESSES else closing(installation.lock_data_folder()):
            with progress_lines():
                installation.migrate()
            settings.ALLOWED_HOSTS.append(installation.host_name(options))
            _serve(listener, options)
    return 0


def _serve(listener: socket.socket, options: Namespace) -> None:
    from playground.apps.accounts.links import link_for, the_owner
    from playground.apps.providers.models import KnownAddress
    from playground.config.asgi import application

    owner = the_owner()
    if provider := from_environment():
        try:
            KnownAddress.note(owner.pk, provider.base_url)
        except OperationalError as error:
            raise installation.cannot_open(error) from None
    address = installation.address(options)
    # Other users of the machine can read a browser's command line, so its link works only once.
    printed, opened = address + link_for(owner, once=False), address + link_for(owner, once=True)

    connection.close()

    def announce() -> None:
        print(f"Function Calling Playground is running. Open this link to sign in:\n\n  {printed}\n")
        print(f"Data is in {folder.data_folder()}. Press Ctrl+C to stop.", flush=True)
        threading.Thread(target=_warm_up, daemon=True).start()
        if not options.no_browser:
            threading.Thread(target=webbrowser.open, args=[opened], daemon=True).start()

    config = uvicorn.Config(
        application,
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=2**16,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=3,
    )
    server = _Server(config)
    server.announce = announce
    with suppress(KeyboardInterrupt):
        server.run([listener])


def _warm_up() -> None:
    """What the first page does not need, and the first run does."""
    from playground.apps.runs.markup import markdown

    time.sleep(_FIRST_PAGE_SECONDS)
    load_sdk()
    for name in ("turn", "run", "round", "part", "calls", "call", "round_notes", "ending"):
        get_template(f"runs/{name}.html")
    records.adapter(Round)
    markdown("")
    # What is alive now stays alive, so collections need not walk it again.
    gc.freeze()
    # By default a collection follows every 700 objects, and 200 streams make full ones of 80 ms frequent.
    gc.set_threshold(10_000, 4, 4)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            message = _(
                "Port %(port)s is already in use. Stop what is using it, or choose another with --port.",
                port=port,
            )
        else:
            message = _(
                "Cannot listen on %(host)s, port %(port)s: %(cause)s", host=host, port=port, cause=str(error)
            )
        raise InputError(message) from None
