"""A snapshot as one HTML file that needs no server: every view of the wire pane is drawn in advance."""

import base64
import hashlib
from collections.abc import Iterator
from itertools import product
from urllib.parse import urlencode

from django.conf import settings
from django.http import QueryDict
from django.utils.safestring import SafeString

from playground.apps.sharing.viewing import Viewing
from playground.apps.workbench.inspector.pane import VIEWS
from playground.core.code_export.export import LANGUAGES
from playground.core.phrases import InputError, _
from playground.core.wire.conversation import ENDPOINT_NAMES

MOST_ROUNDS = 100


def _joined(*names: str) -> SafeString:
    return SafeString("\n".join((settings.STATIC_FOLDER / name).read_text("utf-8") for name in names))


def offline_page(viewing: Viewing) -> str:
    states = [shown for state in viewing.states for shown in (state, state.companion) if shown]
    if sum(len(state.turn.rounds) for state in states) > MOST_ROUNDS:
        raise InputError(
            _(
                "An offline file can have at most %(limit)s rounds. Export the session instead.",
                limit=MOST_ROUNDS,
            )
        )
    panes = [
        (
            address,
            SafeString(
                viewing.draw("workbench/inspector/pane.html", None, pane=viewing.pane(QueryDict(address)))
            ),
        )
        for state in states
        for address in _addresses(state.run.pk, len(state.turn.rounds))
    ]
    script = _joined("js/copying.js", "js/focus.js", "js/inspector.js", "js/offline.js")
    return viewing.draw(
        "sharing/offline.html",
        None,
        pane=viewing.pane(QueryDict()),
        panes=panes,
        style=_joined("css/base.css", "css/bench.css", "css/wire.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _addresses(run_id: int, rounds: int) -> Iterator[str]:
    for position, view in product(range(rounds), VIEWS):
        yield urlencode({"round": f"{run_id}.{position}", "view": view})
    # The code is the same for every round of a run.
    for language, endpoint, stream in product(LANGUAGES, ENDPOINT_NAMES, "10") if rounds else ():
        yield urlencode(
            {
                "round": f"{run_id}.0",
                "view": "code",
                "language": language,
                "endpoint": endpoint,
                "stream": stream,
            }
        )
