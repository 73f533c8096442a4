"""Write a session file, which grows with the conversation and not with its square."""

import base64
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from playground.core import records
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import OPENING, Round
from playground.core.phrases import _
from playground.core.pieces.cuts import SHORTEST
from playground.core.pieces.piece import Piece, distinct, in_pieces
from playground.core.progress import counted
from playground.core.session_file.format import FiledRound, FiledRun, SessionFile
from playground.core.session_file.layout import Binary, PieceEntry, RoundEntry, RunEntry, SessionEntry

T = TypeVar("T")


def file_chunks(session: SessionFile) -> Iterator[bytes]:
    """A round or a piece at a time, so that the file is never in memory beside the session."""
    writer = _Writer(session.setup)

    def run_chunks(run: FiledRun) -> Iterator[bytes]:
        yield _left_open(writer.run(run), 2, "rounds")
        rounds = ([_json(writer.round(filed), RoundEntry, 4)] for filed in run.rounds)
        yield from _member("rounds", b"[]", rounds, 3)
        yield b"\n  }"

    head = SessionEntry(title=session.title, setup=session.setup, message=session.message)
    yield _left_open(head, 0, "runs", "pieces")
    yield from _member("runs", b"[]", map(run_chunks, counted(_("Writing runs"), session.runs)), 1)
    pieces = (
        [b'"%s": ' % _name_of(piece).encode(), _json(_entry_of(piece), PieceEntry, 2)]
        for piece in counted(_("Writing requests and replies"), distinct(writer.named))
    )
    yield from _member("pieces", b"{}", pieces, 1)
    yield b"\n}"


def _json(value: Any, kind: Any, depth: int, exclude: set[str] | None = None) -> bytes:
    return records.adapter(kind).dump_json(value, indent=1, exclude=exclude).replace(b"\n", _line(depth))


def _left_open(entry: Any, depth: int, *last_members: str) -> bytes:
    return _json(entry, type(entry), depth, set(last_members)).removesuffix(_line(depth) + b"}")


def _member(name: str, brackets: bytes, entries: Iterable[Iterable[bytes]], depth: int) -> Iterator[bytes]:
    yield b',%s"%s": %s' % (_line(depth), name.encode(), brackets[:1])
    comma = b""
    for chunks in entries:
        yield comma + _line(depth + 1)
        yield from chunks
        comma = b","
    yield (_line(depth) if comma else b"") + brackets[1:]


def _line(depth: int) -> bytes:
    return b"\n" + b" " * depth


class _Writer:
    def __init__(self, setup: Setup) -> None:
        self.named: list[Piece] = []
        # The pieces of the values so far, and each named value's text by its identity.
        self._seen: set[bytes] = set()
        self._texts: dict[int, Piece] = {}
        self._value(setup, Setup)

    def run(self, run: FiledRun) -> RunEntry:
        """Without its rounds."""
        written: dict[str, Any] = {
            "setup": self._value(run.setup, Setup),
            "opening": self._value(run.opening, OPENING),
            "rounds": [],
        }
        return RunEntry(**vars(run) | written)

    def round(self, filed: FiledRound) -> RoundEntry:
        names = map(self._name, (filed.request, filed.reply, filed.timings))
        return RoundEntry(self._value(filed.record, Round), *names)

    def _value(self, value: T, kind: Any) -> T | str:
        """In full where a person can read it, unless most of it has been written before."""
        if (text := self._texts.get(id(value))) is None:
            data = records.dump(value, kind).encode()
            if len(data) < SHORTEST // 2:
                return value
            text = in_pieces(data)
            fresh = distinct([text], but=self._seen)
            self._seen.update(piece.key for piece in fresh)
            if 2 * sum(len(piece.data) for piece in fresh) > len(data):
                return value
            self._texts[id(value)] = text
        return self._name(text)

    def _name(self, text: Piece) -> str:
        self.named.append(text)
        return _name_of(text)


def _name_of(piece: Piece) -> str:
    """By its content, so that two exports of a session differ only where the session does."""
    return piece.key[:10].hex()


def _entry_of(piece: Piece) -> PieceEntry:
    if piece.parts:
        return list(map(_name_of, piece.parts))
    try:
        return piece.data.decode()
    except UnicodeDecodeError:
        return Binary(base64.b64encode(piece.data).decode())
