"""The Code view of each run. Its program is that of the run before, with one more turn in it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.http import QueryDict

from playground.apps.sharing.offline.growth import grown_remarks, grown_text, in_steps
from playground.apps.sharing.offline.pack import cut
from playground.apps.workbench.inspector.code import code_view
from playground.apps.workbench.inspector.pane import RoundPane
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import Turn, opening_of

# A short list would be written on one line, so an excerpt begins with a long message that is not used.
_FIRST = Turn(opening_of("…" * 200))


@dataclass(frozen=True)
class Program:
    # What `code_view` gives, but the snippet's text is in `pieces`.
    view: dict[str, Any]
    pieces: list[str]


def programs(
    panes: list[RoundPane], turns: Mapping[int, Turn], query: QueryDict
) -> Iterator[tuple[RoundPane, Program]]:
    """`panes` has one round of each run."""

    def write(pane: RoundPane, setup: Setup, conversation: list[Turn]) -> dict[str, Any]:
        return code_view(setup, conversation, pane.base_url, pane.provider, query)

    def whole(pane: RoundPane) -> Program:
        view = write(pane, pane.setup, [turns[pk] for pk in pane.tree.leading_to(pane.stored.run_id)])
        if snippet := view.get("snippet"):
            return Program(view | {"snippet": replace(snippet, code="")}, cut(snippet.code))
        return Program(view, [])

    def step(program: Program, last: RoundPane, pane: RoundPane) -> Program | None:
        earlier, latest = last.stored.run_id, pane.stored.run_id
        is_alike = (last.setup, last.base_url) == (pane.setup, pane.base_url)
        if not (is_alike and program.pieces and pane.tree.parents[latest] == earlier):
            return None
        bare = replace(pane.setup, tools=[], choice="", parallel="")
        before = write(pane, bare, [_FIRST, turns[earlier]]).get("snippet")
        after = write(pane, bare, [_FIRST, turns[earlier], turns[latest]]).get("snippet")
        if not (before and after):
            return None
        snippet = program.view["snippet"]
        pieces = grown_text(program.pieces, before.code, after.code)
        remarks = grown_remarks(snippet.remarks, before.remarks, after.remarks)
        if pieces is None or remarks is None:
            return None
        return Program(program.view | {"snippet": replace(snippet, remarks=tuple(remarks))}, pieces)

    return in_steps(panes, whole, step)
