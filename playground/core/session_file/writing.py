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


def write_file(session: SessionFile) -> bytes:
    return b"".join(file_chunks(session))


def file_chunks(session: SessionFile) -> Iterator[bytes]:
    """A run or a piece at a time, so that the file is never in memory beside the session."""
    head = SessionEntry(title=session.title, setup=session.setup, message=session.message)
    yield records.adapter(SessionEntry).dump_json(head, indent=1, exclude={"runs", "pieces"})[: -len(b"\n}")]
    writer = _Writer(session.setup)
    runs = counted(_("Writing runs"), session.runs)
    yield from _member(b'"runs": [', (_nested(writer.run(run), RunEntry) for run in runs), b"]")
    pieces = (
        b'"%s": %s' % (_name_of(piece).encode(), _nested(_entry_of(piece), PieceEntry))
        for piece in counted(_("Writing requests and replies"), distinct(writer.named))
    )
    yield from _member(b'"pieces": {', pieces, b"}")
    yield b"\n}"


def _member(opening: bytes, entries: Iterable[bytes], closing: bytes) -> Iterator[bytes]:
    yield b",\n " + opening
    comma = b""
    for entry in entries:
        yield comma + b"\n  " + entry
        comma = b","
    yield b"\n " + closing if comma else closing


def _nested(value: Any, kind: Any) -> bytes:
    return records.adapter(kind).dump_json(value, indent=1).replace(b"\n", b"\n  ")


class _Writer:
    def __init__(self, setup: Setup) -> None:
        self.named: list[Piece] = []
        # The pieces of the values so far, and each value's text by its identity.
        self._seen: set[bytes] = set()
        self._texts: dict[int, Piece] = {}
        self._value(setup, Setup)

    def run(self, run: FiledRun) -> RunEntry:
        written: dict[str, Any] = {
            "setup": self._value(run.setup, Setup),
            "opening": self._value(run.opening, OPENING),
            "rounds": [self._round(filed) for filed in run.rounds],
        }
        return RunEntry(**vars(run) | written)

    def _round(self, filed: FiledRound) -> RoundEntry:
        names = map(self._name, (filed.request, filed.reply, filed.timings))
        return RoundEntry(self._value(filed.record, Round), *names)

    def _value(self, value: T, kind: Any) -> T | str:
        """In full where a person can read it, unless most of it has been written before."""
        if (text := self._texts.get(id(value))) is None:
            data = records.dump(value, kind).encode()
            if len(data) < SHORTEST // 2:
                return value
            text = self._texts[id(value)] = in_pieces(data)
            fresh = distinct([text], but=self._seen)
            self._seen.update(piece.key for piece in fresh)
            if 2 * sum(len(piece.data) for piece in fresh) > len(data):
                return value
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
