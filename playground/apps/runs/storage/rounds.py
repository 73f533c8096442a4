"""Read stored rounds, loose or packed."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import deepcopy
from functools import cache
from typing import Any

from django.db.models import QuerySet

from playground.apps.runs.models import Segment, StoredRound
from playground.apps.runs.storage.batches import among, batches
from playground.apps.runs.storage.pieces import Held, load, pieces_of, texts_of
from playground.core import records
from playground.core.loop.transcript import CallRecord, Round
from playground.core.memory import Memory
from playground.core.pieces.piece import Piece, in_pieces
from playground.core.session_file.format import TIMINGS, FiledRound, timings_piece

# A run's id, and a position among its rounds.
Place = tuple[int, int]

# Each edit reads the whole conversation. A key is the hash of its text, so what it stands for never changes.
_packed = Memory[Round](16 * 2**20)
_BYTES_OF_OBJECTS = 4000


def records_in(rounds: QuerySet[StoredRound]) -> dict[Place, Round]:
    """In order. Neither requests nor replies are read."""
    rows = list(
        rounds.order_by("run", "position").values_list("run", "position", "record_json", "record_key")
    )
    found = {row[:2]: None if row[2] else _packed.get(row[3]) for row in rows}
    unknown = [row for row in rows if not found[row[:2]]]
    for row, text in zip(unknown, texts_of([row[2:] for row in unknown]), strict=True):
        found[row[:2]] = record = records.load(text, Round)
        if not row[2]:
            _packed.keep(row[3], record, len(text) + _BYTES_OF_OBJECTS)
    return {place: _own_copy(record) for place, record in found.items()}


def _own_copy(value: Any) -> Any:
    """Of all that can be changed in a round. Its texts and frozen records are shared."""
    if isinstance(value, Round | CallRecord):
        fields = vars(value)
        changeable = {name: _own_copy(one) for name, one in fields.items() if isinstance(one, (list, dict))}
        return type(value)(**fields | changeable)
    return list(map(_own_copy, value)) if isinstance(value, list) else deepcopy(value)


def set_record(run_id: int, position: int, record_json: str) -> None:
    """The round is loose again, until it is next packed."""
    StoredRound.objects.filter(run=run_id, position=position).update(record_json=record_json, record_key=None)


def filed_in(rounds: QuerySet[StoredRound]) -> dict[Place, FiledRound]:
    """In order, and whole. Rounds that are copies of one another share their record."""
    columns = (
        "run",
        "position",
        "record_json",
        "record_key",
        "request",
        "request_key",
        "reply_key",
        "timings_key",
    )
    rows = list(rounds.order_by("run", "position").values_list(*columns))
    # All at once, since a result in a record is also in the requests after it.
    texts = iter(
        pieces_of([column for row in rows for column in (row[2:4], row[4:6], (b"", row[6]), (b"", row[7]))])
    )
    loose = replies_at(row[:2] for row in rows if not row[6])
    record_in = cache(lambda text: records.load(bytes(text), Round))
    found = {}
    for row, record, request, reply, timings in zip(rows, texts, texts, texts, texts, strict=True):
        found[row[:2]] = FiledRound(record_in(record), request, *loose.get(row[:2], (reply, timings)))
    return found


def exchanges_in(rounds: QuerySet[StoredRound]) -> dict[Place, tuple[Piece, ...]]:
    """Each request, reply and timings, for a copy in the same session. What is packed is not read."""
    rows = list(rounds.values_list("pk", "run", "position", "request_key", "reply_key", "timings_key"))
    found: dict[Place, tuple[Piece, ...]] = {
        row[1:3]: tuple(Held(bytes(key)) for key in row[3:]) for row in rows if all(row[3:])
    }
    loose = filed_in(StoredRound.objects.filter(pk__in=among([row[0] for row in rows if not all(row[3:])])))
    return found | {place: (each.request, each.reply, each.timings) for place, each in loose.items()}


def replies_at(places: Iterable[Place]) -> dict[Place, tuple[Piece, Piece]]:
    """Each reply, as far as it has arrived, and its timings."""
    found = {}
    for batch in batches(places):
        where = {
            "run__in": {run_id for run_id, _ in batch},
            "position__in": {position for _, position in batch},
        }
        data: dict[Place, list[bytes]] = defaultdict(list)
        timings: dict[Place, TIMINGS] = defaultdict(list)
        for segment in Segment.objects.filter(**where).order_by("pk"):
            data[segment.run_id, segment.position].append(bytes(segment.data))
            timings[segment.run_id, segment.position] += map(tuple, json.loads(segment.timings_json))
        # After the segments, which go when their round is packed.
        rows = StoredRound.objects.filter(**where, reply_key__isnull=False)
        keys = {row[:2]: row[2:] for row in rows.values_list("run", "position", "reply_key", "timings_key")}
        packed = load(key for place in batch for key in keys.get(place, ()))
        for place in batch:
            found[place] = (
                (packed[keys[place][0]], packed[keys[place][1]])
                if place in keys
                else (in_pieces(b"".join(data[place])), timings_piece(timings[place]))
            )
    return found


def raw_reply(run_id: int, position: int) -> bytes:
    return timed_reply(run_id, position)[0]


def timed_reply(run_id: int, position: int) -> tuple[bytes, TIMINGS]:
    reply, timings = replies_at([(run_id, position)])[run_id, position]
    return bytes(reply), records.load(bytes(timings), TIMINGS)


def timed_chunks(data: bytes, timings: TIMINGS) -> Iterator[tuple[bytes, float]]:
    """A reply as it arrived, with the milliseconds since its request."""
    start, ms = 0, 0.0
    for length, ms in timings:
        yield data[start : start + length], ms
        start += length
    # A file's timings may not cover its reply.
    if data[start:]:
        yield data[start:], ms
