"""What a run is found by. Substrings, since Japanese has no spaces and a word can be one character."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Coalesce

from playground.apps.runs.models import Run, SearchText
from playground.apps.runs.storage.batches import among, short_write
from playground.apps.runs.storage.pieces import keep, let_go_of_searched, searched
from playground.core import jsontext
from playground.core.jsontext import JsonError
from playground.core.loop.transcript import Round
from playground.core.pieces.cuts import SHORTEST
from playground.core.pieces.piece import Piece
from playground.core.text import folded
from playground.core.wire.conversation import Call, Item, Message, Result


@dataclass(frozen=True)
class SearchRow:
    run: Run
    # 0 for the opening, and then the rounds.
    part: int
    tools: str
    text: str


def opening_row(run: Run) -> SearchRow:
    return _row(run, 0, run.opening, [])


def round_row(run: Run, position: int, round_: Round) -> SearchRow:
    items = round_.reply.items if round_.reply else ()
    return _row(run, position + 1, items, [_readable(record.shown_result) for record in round_.calls])


def index(rows: Sequence[SearchRow]) -> None:
    """Long text is a piece, so that branches and forks share it."""
    long: dict[int, list[Piece]] = defaultdict(list)
    values = []
    for row in rows:
        text, key = row.text, None
        if len(text) >= SHORTEST:
            long[row.run.session_id].append(piece := searched(text))
            text, key = "", piece.key
        values.append((row.run.pk, row.part, row.tools, key, text))
    keep(long)
    if values:
        with short_write(), connection.cursor() as cursor:
            cursor.executemany(
                "INSERT INTO runs_searchtext (run_id, part, tools, piece_id, text)"
                " VALUES (%s, %s, %s, (SELECT id FROM runs_storedpiece WHERE key = %s), %s)"
                " ON CONFLICT (run_id, part) DO UPDATE"
                " SET tools = excluded.tools, piece_id = excluded.piece_id, text = excluded.text",
                values,
            )


def forget(session_id: int, run_ids: list[int]) -> None:
    """For runs that are replaced. Each change to a long history would otherwise leave a whole copy of it."""
    long = SearchText.objects.exclude(piece=None).values_list("piece", flat=True)
    if pieces := set(long.filter(run__in=run_ids)):
        others = long.filter(run__session=session_id, piece__in=among(pieces)).exclude(run__in=run_ids)
        let_go_of_searched(session_id, pieces.difference(others))


def says(word: str) -> Exists:
    """A filter for runs. `word` is folded."""
    return Exists(_saying(word).filter(run=OuterRef("pk")))


def calls(tool: str) -> Exists:
    """A filter for runs. `tool` is folded, and may be part of a name."""
    return Exists(SearchText.objects.filter(run=OuterRef("pk"), tools__contains=tool))


def passage(run_id: int, word: str) -> str:
    """The first part of the run that has the word."""
    texts = _saying(word).filter(run=run_id).order_by("part")
    return (
        texts.values_list(Coalesce("piece__text", "text", output_field=TextField()), flat=True).first() or ""
    )


def _saying(word: str) -> QuerySet[SearchText]:
    return SearchText.objects.filter(Q(text__contains=word) | Q(piece__text__contains=word))


def _row(run: Run, part: int, items: Sequence[Item], results: list[str]) -> SearchRow:
    names = sorted({item.full_name for item in items if isinstance(item, Call)})
    text = "\n".join(filter(None, [*map(_words_of, items), *results]))
    return SearchRow(run, part, folded(" ".join(names)), folded(text))


def _words_of(item: Item) -> str:
    match item:
        case Message():
            return item.shown
        case Call():
            return f"{item.full_name} {_readable(item.arguments)}"
        case Result():
            return _readable(item.shown)
    return ""


def _readable(text: str) -> str:
    """Models often write Japanese in JSON as escapes."""
    if "\\u" in text:
        with suppress(JsonError):
            return jsontext.compact(jsontext.parse_exact(text))
    return text
