"""Draw the views of the wire pane into a pack, under the names that static/js/offline.js asks for."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import cache
from html import escape
from itertools import product
from typing import Any

from django.http import QueryDict

from playground.apps.runs.markup import LONGEST_FORMATTED
from playground.apps.runs.models import StoredRound
from playground.apps.runs.state import RunState
from playground.apps.runs.storage.rounds import filed_in, timed_chunks
from playground.apps.sharing.offline.pack import Pack, cut
from playground.apps.sharing.offline.programs import programs
from playground.apps.sharing.offline.requests import Sent, read_in_turn, twins
from playground.apps.sharing.viewing import Viewing
from playground.apps.workbench.inspector.pane import RoundPane
from playground.apps.workbench.inspector.timeline import timeline
from playground.core import records
from playground.core.code_export.export import LANGUAGES
from playground.core.phrases import _
from playground.core.progress import report_progress
from playground.core.session_file.format import TIMINGS, FiledRound
from playground.core.wire.conversation import ENDPOINT_NAMES
from playground.core.wire.media import without_base64

_DRAWING = _("Drawing the offline file")
_PROGRAMS = list(product(LANGUAGES, ENDPOINT_NAMES, "10"))


class Views:
    """Of a snapshot, which was redacted when it was made."""

    def __init__(self, viewing: Viewing, states: list[RunState], pack: Pack) -> None:
        self._viewing, self._states, self._pack = viewing, states, pack
        self._filed = filed_in(StoredRound.objects.filter(run__session=viewing.session))
        self._runs = [list(self._panes_of(state)) for state in states if state.turn.rounds]

    def draw(self) -> None:
        # Each round is met twice, and each run once for each program.
        total = 2 * sum(map(len, self._runs)) + len(_PROGRAMS) * len(self._runs)
        for done, _step in enumerate(self._steps(), 1):
            report_progress(_DRAWING, min(done, total), total)

    def _steps(self) -> Iterator[None]:
        panes = (pane for run in self._runs for pane in run)
        requests = list(read_in_turn((pane, self._filed_at(pane).request) for pane in panes))
        yield from self._requests(requests)
        for run in self._runs:
            yield from self._replies(run)
        yield from self._programs()

    def _panes_of(self, state: RunState) -> Iterator[RoundPane]:
        for position, record in enumerate(state.turn.rounds):
            stored = StoredRound(run=state.run, position=position)
            stored.record = record
            pane = RoundPane(QueryDict(), self._viewing.tree, stored)
            pane.state = state
            yield pane

    def _filed_at(self, pane: RoundPane) -> FiledRound:
        return self._filed[pane.stored.run_id, pane.stored.position]

    def _drawn(self, pane: RoundPane, view: str, template: str = "view", **known: Any) -> str:
        """`known` takes the place of what the pane would work out for itself."""
        pane = copy(pane)
        vars(pane).update(view=view, **known)
        return self._viewing.draw(f"workbench/inspector/{template}.html", None, pane=pane)

    def _requests(self, requests: list[Sent]) -> Iterator[None]:
        for sent, twin in twins(requests):
            self._pack.put(f"{sent.pane.place} twin", cut(self._drawn(sent.pane, "twin", request_twin=twin)))
            self._pack.put(
                f"{sent.pane.place} request", cut(self._drawn(sent.pane, "request", data=sent.to_show))
            )
            yield

    def _replies(self, run: list[RoundPane]) -> Iterator[None]:
        first, run_id = run[0], run[0].stored.run_id
        self._pack.put(f"{run_id} nav", cut(self._drawn(first, "twin", "nav")))
        self._pack.put(f"{run_id} setup", cut(self._drawn(first, "setup")))
        lanes = self._drawn(first, "stream", "lanes")
        for pane in run:
            filed = self._filed_at(pane)
            reply = bytes(filed.reply)
            events = timeline(timed_chunks(reply, records.load(bytes(filed.timings), TIMINGS)))
            stream = self._drawn(pane, "stream", timeline=events, waterfall=[])
            self._pack.put(f"{pane.place} reply", cut(self._drawn(pane, "reply", data=reply)))
            self._pack.put(f"{pane.place} stream", _filled(stream, '<div class="waterfall">', [lanes]))
            yield

    def _programs(self) -> Iterator[None]:
        turns = {state.run.pk: state.turn for state in self._states}
        panes, escaped = [run[0] for run in self._runs], cache(escape)
        shown = cache(without_base64)
        for language, endpoint, stream in _PROGRAMS:
            query = QueryDict(f"language={language}&endpoint={endpoint}&stream={stream}")
            for pane, program in programs(panes, turns, query):
                text = list(map(shown, program.pieces))
                code = program.view | {"has_cut_files": text != program.pieces}
                is_plain = sum(map(len, text)) > LONGEST_FORMATTED
                if text and not is_plain:
                    code["snippet"] = replace(program.view["snippet"], code="".join(text))
                plain = list(map(escaped, text)) if is_plain else []
                pieces = _filled(self._drawn(pane, "code", code=code), 'id="wire-code">', plain)
                self._pack.put(f"{pane.stored.run_id} code {language} {endpoint} {stream}", pieces)
                if (language, endpoint, stream) == (
                    "python",
                    pane.setup.endpoint,
                    str(int(pane.setup.stream)),
                ):
                    self._pack.put(f"{pane.stored.run_id} code", pieces)
                yield


def _filled(html: str, opening: str, content: list[str]) -> list[str]:
    """`opening` is the tag of an element that was drawn empty."""
    before, found, after = html.partition(opening)
    return [*cut(before + found), *content, *cut(after.lstrip("\n") if content else after)]
