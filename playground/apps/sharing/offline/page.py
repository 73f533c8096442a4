"""The file itself: the page, its style, its script and the pack of views."""

import base64
import hashlib
from itertools import zip_longest

from django.conf import settings
from django.http import QueryDict
from django.utils.safestring import SafeString

from playground.apps.sharing.offline.pack import Pack, cut
from playground.apps.sharing.offline.views import Views
from playground.apps.sharing.viewing import Viewing
from playground.core.phrases import InputError, _

MOST_ROUNDS = 2000
# Up to this length the panes are plain HTML, which shows even in a preview that runs no script.
LONGEST_PLAIN = 1_000_000


def _joined(*names: str) -> SafeString:
    return SafeString("\n".join((settings.STATIC_FOLDER / name).read_text("utf-8") for name in names))


def offline_page(viewing: Viewing) -> str:
    # Runs that go on from one another come together, since each is worked out from the one before.
    columns = zip_longest(*(state.together for state in viewing.states))
    states = [state for column in columns for state in column if state]
    if sum(len(state.turn.rounds) for state in states) > MOST_ROUNDS:
        raise InputError(
            _(
                "An offline file can have at most %(limit)s rounds. Export the session instead.",
                limit=f"{MOST_ROUNDS:,}",
            )
        )
    pack = Pack()
    Views(viewing, states, pack).draw()
    panes = viewing.draw("sharing/panes.html", None, pane=viewing.pane(QueryDict()), embed=True)
    if len(panes) > LONGEST_PLAIN:
        pack.put("panes", cut(panes))
        panes = ""
    script = _joined("js/copying.js", "js/focus.js", "js/inspector.js", "js/offline.js")
    return viewing.draw(
        "sharing/offline.html",
        None,
        panes=SafeString(panes),
        pack=pack.encoded(),
        style=_joined(
            "css/base.css",
            "css/bench.css",
            "css/columns.css",
            "css/wire.css",
            "css/items.css",
            "css/media.css",
        ),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
