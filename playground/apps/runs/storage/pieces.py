"""Keep pieces for a session, read them back, and let them go.

This is plain SQL because it handles thousands of small rows at a time, where the ORM costs ten times as much.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import zstandard
from django.db import connection

from playground.apps.runs.storage import disk
from playground.apps.runs.storage.batches import MOST_ROWS, batches, short_write
from playground.core.memory import Memory
from playground.core.pieces.piece import KEY_BYTES, Piece, distinct, in_pieces, key_of

# A row's loose text and its key. Loose text, where there is any, is the newer.
Column = tuple[Any, Any]
# Keys are random, so each new piece changes another page of their index.
_MOST_NEW = 150
_MOST_ON_FULL_DISK = 50
_LOCK = 0x66637063
_FRAME_HEADER_BYTES = 18
_BYTES, _PARTS, _SEARCHED = "b", "p", "s"
# Each edit reads the last run's setup, which is hundreds of pieces. What a key stands for never changes.
_last_read = Memory[bytes](2 * 2**20)
_BYTES_OF_OBJECTS = 300


class Searched(Piece):
    """A piece that is stored as plain text, so that the database can search it."""


class Held(Piece):
    """Only the key of a piece that its session already holds, for another row of that session."""

    def leaves(self) -> Iterator[bytes]:
        raise LookupError("Only the key of this piece was read")


def searched(text: str) -> Piece:
    return Searched(key_of(b"searched", data := text.encode()), data)


def keep(texts: Mapping[int, list[Piece]]) -> None:
    """For each session's id, the texts that it is to hold.

    Parts are written before their lists, so that holding a list always means holding all below it.
    """
    stored: set[bytes] = set()
    wanted = [
        (session_id, piece)
        for session_id, own in texts.items()
        for piece in _not_held(session_id, own, stored)
    ]
    compress = zstandard.ZstdCompressor().compress if wanted else bytes
    for batch in batches(wanted, lambda holding: len(holding[1].data), _MOST_NEW):
        pieces = {piece.key: piece for _session_id, piece in batch}
        # Compressed first, while others can still write.
        rows = {key: _row_of(piece, compress) for key, piece in pieces.items() if key not in stored}
        with short_write(), connection.cursor() as cursor:
            _lock(shared=True)
            gone = pieces.keys() - rows.keys()
            gone -= {bytes(key) for (key,) in _select("SELECT key FROM runs_storedpiece WHERE key IN", gone)}
            # In one order, or two processes that add the same pieces could wait for each other.
            cursor.executemany(
                "INSERT INTO runs_storedpiece (key, kind, size, text, data) VALUES (%s, %s, %s, %s, %s)"
                " ON CONFLICT DO NOTHING",
                sorted([*rows.values(), *(_row_of(pieces[key], compress) for key in gone)]),
            )
            cursor.executemany(
                "INSERT INTO runs_holding (session_id, piece_id) SELECT %s, id FROM runs_storedpiece"
                " WHERE key = %s ON CONFLICT DO NOTHING",
                sorted((session_id, piece.key) for session_id, piece in batch),
            )


def _not_held(session_id: int, texts: list[Piece], stored: set[bytes]) -> list[Piece]:
    """From the top down: a new request is mostly the one before it. Adds to `stored` what anyone holds."""
    query = (
        "SELECT key, EXISTS (SELECT 1 FROM runs_holding WHERE session_id = %s"
        " AND piece_id = runs_storedpiece.id) FROM runs_storedpiece WHERE key IN"
    )
    asked: set[bytes] = set()
    held: set[bytes] = set()
    level = texts
    while fresh := {piece.key: piece for piece in level if piece.key not in asked}:
        asked.update(fresh)
        for key, is_held in _select(query, fresh, session_id):
            (held if is_held else stored).add(bytes(key))
        level = [part for key, piece in fresh.items() if key not in held for part in piece.parts]
    return distinct(texts, but=held)


def _row_of(piece: Piece, compress: Callable[[bytes], bytes]) -> tuple[bytes, str, int, str, bytes]:
    if isinstance(piece, Searched):
        return piece.key, _SEARCHED, len(piece.data), piece.data.decode(), b""
    data = b"".join([part.key for part in piece.parts]) or compress(bytes(piece))
    return piece.key, _PARTS if piece.parts else _BYTES, len(data), "", data


def hold_less_than(session_ids: Sequence[int], most_pieces: int, most_bytes: int) -> bool:
    """In bytes before compression, which each piece's first bytes tell."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT kind, size, substr(CASE WHEN size < %s THEN data END, 1, %s) FROM runs_holding"
            " JOIN runs_storedpiece ON runs_storedpiece.id = piece_id"
            f" WHERE session_id IN {_slots(session_ids)} LIMIT %s",
            [most_bytes, _FRAME_HEADER_BYTES, *session_ids, most_pieces],
        )
        sizes = [
            zstandard.frame_content_size(head) if kind == _BYTES and head else size
            for kind, size, head in cursor.fetchall()
        ]
    return len(sizes) < most_pieces and sum(sizes) < most_bytes


def load(keys: Iterable[bytes]) -> dict[bytes, Piece]:
    """The texts with these keys, sharing whatever they have in common. One query for each level."""
    found: dict[bytes, Piece] = {}
    lists: dict[bytes, list[bytes]] = {}
    wanted = roots = set(keys)
    decompress = zstandard.ZstdDecompressor().decompress if roots else bytes
    while wanted:
        parts: set[bytes] = set()
        for key, kind, data in _select("SELECT key, kind, data FROM runs_storedpiece WHERE key IN", wanted):
            if kind == _PARTS:
                lists[key] = [data[at : at + KEY_BYTES] for at in range(0, len(data), KEY_BYTES)]
                parts.update(lists[key])
            else:
                found[key] = Piece(key, decompress(data))
        wanted = parts - found.keys() - lists.keys()

    def build(key: bytes) -> Piece:
        if key not in found:
            found[key] = Piece(key, parts=tuple(map(build, lists[key])))
        return found[key]

    return {key: build(key) for key in roots}


def pieces_of(columns: Sequence[Column]) -> list[Piece]:
    packed = load(key for loose, key in columns if key and not loose)
    return [packed[key] if key and not loose else in_pieces(_as_bytes(loose)) for loose, key in columns]


def texts_of(columns: Sequence[Column]) -> list[bytes]:
    packed = load(key for loose, key in columns if key and not loose)
    return [bytes(packed[key]) if key and not loose else _as_bytes(loose) for loose, key in columns]


def text_of_column(loose: Any, key: Any) -> bytes:
    if loose or not key:
        return _as_bytes(loose)
    if (text := _last_read.get(key)) is None:
        text = bytes(load([key])[key])
        _last_read.keep(key, text, len(text) + _BYTES_OF_OBJECTS)
    return text


def _as_bytes(loose: str | bytes | memoryview) -> bytes:
    return loose.encode() if isinstance(loose, str) else bytes(loose)


def letting_go(session_id: int) -> Iterator[int]:
    """Of everything that the session holds. Yields how many pieces each step has let go."""
    while True:
        # Deleting writes a few times as much as it frees, so a full disk is emptied from the smallest up.
        is_full = disk.is_full()
        order, most = ("ORDER BY size", _MOST_ON_FULL_DISK) if is_full else ("", MOST_ROWS)
        if is_full:
            disk.empty_log()
        with short_write(), connection.cursor() as cursor:
            _lock(shared=False)
            cursor.execute(
                "SELECT piece_id, size FROM runs_holding"
                " JOIN runs_storedpiece ON runs_storedpiece.id = piece_id"
                f" WHERE session_id = %s {order} LIMIT %s",
                [session_id, most],
            )
            weighed = [(piece_id, size * MOST_ROWS // most) for piece_id, size in cursor.fetchall()]
            if not (rows := next(batches(weighed, lambda row: row[1]), None)):
                return
            ids = [piece_id for piece_id, _size in rows]
            _let_go(session_id, ids)
        yield len(ids)


def let_go_of_searched(session_id: int, piece_ids: Iterable[int]) -> None:
    """In a transaction. Search texts are in no list, so each can go alone.

    Waiting for the lock there could deadlock. If it is taken, they stay until their session goes.
    """
    for ids in batches(piece_ids):
        if _try_lock():
            _let_go(session_id, ids)


def _let_go(session_id: int, ids: list[int]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            f"DELETE FROM runs_holding WHERE session_id = %s AND piece_id IN {_slots(ids)}",
            [session_id, *ids],
        )
        cursor.execute(
            f"DELETE FROM runs_storedpiece WHERE id IN {_slots(ids)} AND NOT EXISTS"
            " (SELECT 1 FROM runs_holding WHERE piece_id = runs_storedpiece.id)",
            ids,
        )


def _try_lock() -> bool:
    if connection.vendor != "postgresql":
        return True
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [_LOCK])
        return bool(cursor.fetchone()[0])


def _lock(shared: bool) -> None:
    """So that no piece goes between being found and being held. SQLite has only one writer anyway."""
    if connection.vendor == "postgresql":
        connection.cursor().execute(f"SELECT pg_advisory_xact_lock{'_shared' * shared}(%s)", [_LOCK])


def _select(query: str, keys: Iterable[bytes], *first: int) -> Iterator[Any]:
    for batch in batches(keys):
        with connection.cursor() as cursor:
            cursor.execute(f"{query} {_slots(batch)}", [*first, *batch])
            yield from cursor.fetchall()


def _slots(values: Sequence[object]) -> str:
    return f"({', '.join(['%s'] * len(values))})"
