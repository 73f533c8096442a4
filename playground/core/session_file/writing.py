"""Write a session file, which grows with the conversation and not with its square."""

import base64
from typing import Any, TypeVar

from playground.core import records
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import OPENING, Round
from playground.core.pieces.cuts import SHORTEST
from playground.core.pieces.piece import Piece, distinct, in_pieces
from playground.core.session_file.format import FiledRound, FiledRun, SessionFile
from playground.core.session_file.layout import Binary, PieceEntry, RoundEntry, RunEntry, SessionEntry

T = TypeVar("T")


def write_file(session: SessionFile) -> bytes:
    return records.adapter(SessionEntry).dump_json(_Writer().entry_for(session), indent=1)


class _Writer:
    def __init__(self) -> None:
        self._named: list[Piece] = []
        # The pieces of the values so far, and each value's text by its identity.
        self._seen: set[bytes] = set()
        self._texts: dict[int, Piece] = {}

    def entry_for(self, session: SessionFile) -> SessionEntry:
        self._value(session.setup, Setup)
        runs = [self._run(run) for run in session.runs]
        pieces = {_name_of(piece): _entry_of(piece) for piece in distinct(self._named)}
        return SessionEntry(
            title=session.title, setup=session.setup, message=session.message, runs=runs, pieces=pieces
        )

    def _run(self, run: FiledRun) -> RunEntry:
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
        self._named.append(text)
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
