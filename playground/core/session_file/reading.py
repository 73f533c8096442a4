"""Read a session file of any released version: all of it, or an error that names the place."""

import base64
import binascii
import marshal
import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import ValidationError

from playground.core import jsontext, limits, records
from playground.core.doctor.edits import Path
from playground.core.loop.client_items import records_for
from playground.core.loop.columns import MOST_COLUMNS
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import OPENING, Round
from playground.core.phrases import InputError, Phrase, _
from playground.core.pieces.piece import Piece, in_pieces, joined, leaf
from playground.core.progress import counted, report_progress
from playground.core.session_file.format import TIMINGS, FiledRound, FiledRun, SessionFile, timings_piece
from playground.core.session_file.layout import (
    FORMAT,
    VERSION,
    Binary,
    PieceEntry,
    RoundEntry,
    RunEntry,
    SessionEntry,
)
from playground.core.session_file.upgrade.files import upgraded

# Lists of lists can spell a huge text in a few lines, even one made of empty pieces.
_DEEPEST = 20
_LEAST_PIECE_BYTES = 64
_CHECKING = _("Checking runs")


def is_session_file(text: str) -> bool:
    return re.search(rf'"format"\s*:\s*"{FORMAT}"', text) is not None


def read_file(text: str) -> SessionFile:
    """Raises InputError. Runs share what the file names twice, so change a copy."""
    report_progress(_("Reading the file"), 0, 0)
    value = jsontext.as_object(jsontext.parse(text))
    if value.get("format") != FORMAT:
        raise InputError(_("This is not a session file. To open a request body, paste it into the Doctor."))
    version = value.get("version", 1)
    if type(version) is int and version > VERSION:
        message = _(
            "This file has format version %(theirs)s, and this release reads up to %(ours)s. "
            "Upgrade fc-playground.",
            theirs=version,
            ours=VERSION,
        )
        raise InputError(message)
    is_old = version == 1 and "pieces" not in value
    entry: SessionEntry = _validated(upgraded(value) if is_old else value, SessionEntry, ())
    _check_setup(entry.setup, ("setup",))
    _check_tree(entry.runs)
    # Version 1 has each request and reply whole, so they are still to be cut.
    reader = _Reader(entry.pieces, in_pieces if is_old else leaf)
    runs = [reader.run(run, ("runs", index)) for index, run in enumerate(counted(_CHECKING, entry.runs))]
    return SessionFile(title=entry.title, setup=entry.setup, message=entry.message, runs=runs)


def spelled_bytes(text: str) -> int:
    """Roughly how much a file stands for, which its lists of pieces can make far more than its length."""
    sizes: dict[str, int] = {}
    for name, entry in jsontext.as_object(jsontext.as_object(jsontext.parse(text)).get("pieces")).items():
        if isinstance(entry, list):
            sizes[name] = sum(sizes.get(str(part), 0) + _LEAST_PIECE_BYTES for part in entry)
        else:
            sizes[name] = len(str(entry))
    return len(text) + sum(sizes.values())


class _Named(NamedTuple):
    piece: Piece
    size: int
    depth: int


class _Reader:
    def __init__(self, entries: dict[str, PieceEntry], piece_of: Callable[[bytes], Piece]) -> None:
        self._pieces = {"": _Named(leaf(b""), _LEAST_PIECE_BYTES, 0)}
        self._values: dict[tuple[str, Any], Any] = {}
        self._setups: dict[bytes, Setup] = {}
        self._unpacked = 0
        for name, entry in entries.items():
            at = ("pieces", name)
            if isinstance(entry, list):
                self._pieces[name] = self._joined(entry or [""], at)
            else:
                data = _bytes_of(entry, at)
                self._pieces[name] = _Named(piece_of(data), max(len(data), _LEAST_PIECE_BYTES), 0)

    def run(self, run: RunEntry, at: Path) -> FiledRun:
        read = {
            "setup": self._setup(run.setup, (*at, "setup")),
            "opening": self._value(run.opening, OPENING, (*at, "opening")),
            "rounds": [self._round(entry, (*at, "rounds", index)) for index, entry in enumerate(run.rounds)],
        }
        return FiledRun(**vars(run) | read)

    def _setup(self, value: Any, at: Path) -> Any:
        """Version 1 spells out each run's setup, and most are the same."""
        # Later versions of marshal write equal values differently.
        key = marshal.dumps(value, 2)
        if key not in self._setups:
            self._setups[key] = self._value(value, Setup, at, _check_setup)
        return self._setups[key]

    def _round(self, entry: RoundEntry, at: Path) -> FiledRound:
        record = self._value(entry.record, Round, (*at, "record"), _check_record)
        timings = self._value(entry.timings or [], TIMINGS, (*at, "timings"))
        # A request is left in its pieces: joining them all would cost the square of the conversation.
        request = self._named(entry.request, (*at, "request")).piece
        reply = self._counted(entry.reply, (*at, "reply"))
        return FiledRound(record, request, reply, timings_piece(timings))

    def _value(
        self, value: Any, kind: Any, at: Path, check: Callable[[Any, Path], None] | None = None
    ) -> Any:
        if not isinstance(value, str):
            value = _validated(value, kind, at)
            if check:
                check(value, at)
            return value
        if (value, kind) not in self._values:
            data = bytes(self._counted(value, at))
            try:
                parsed = jsontext.parse(data.decode())
            except ValueError as error:
                raise _broken(at, str(error)) from None
            self._values[value, kind] = _validated(parsed, kind, at)
            if check:
                check(self._values[value, kind], at)
        return self._values[value, kind]

    def _named(self, name: str, at: Path) -> _Named:
        if name not in self._pieces:
            raise _broken(at, _("it names a piece that is missing, or that comes later."))
        return self._pieces[name]

    def _counted(self, name: str, at: Path) -> Piece:
        """For a text that will be joined."""
        named = self._named(name, at)
        self._unpacked += named.size
        if self._unpacked > limits.UNPACKED_FILE_BYTES:
            raise _broken(at, _too_large(limits.UNPACKED_FILE_BYTES))
        return named.piece

    def _joined(self, names: list[str], at: Path) -> _Named:
        parts = [self._named(name, at) for name in names]
        size, depth = sum(part.size for part in parts), 1 + max(part.depth for part in parts)
        if size > limits.UNPACKED_TEXT_BYTES:
            raise _broken(at, _too_large(limits.UNPACKED_TEXT_BYTES))
        if depth > _DEEPEST:
            raise _broken(at, _("its lists are nested more than %(limit)s deep.", limit=_DEEPEST))
        return _Named(joined([part.piece for part in parts]), size, depth)


def _bytes_of(entry: str | Binary, at: Path) -> bytes:
    try:
        return (
            entry.encode()
            if isinstance(entry, str)
            else base64.b64decode(entry.base64.encode(), validate=True)
        )
    except binascii.Error as error:
        raise _broken(at, str(error)) from None


def _validated(value: Any, kind: Any, at: Path) -> Any:
    try:
        return records.adapter(kind).validate_python(value, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        raise _broken((*at, *first["loc"]), first["msg"]) from None


def _broken(at: Path, cause: str | Phrase) -> InputError:
    return InputError(
        _("The session file is broken at %(at)s: %(cause)s", at=jsontext.pointer(*at), cause=cause)
    )


def _too_large(limit: int) -> Phrase:
    return _("its pieces add up to more than %(limit)s MB.", limit=f"{limit // 2**20:,}")


def _check_tree(runs: list[RunEntry]) -> None:
    parents: dict[int | None, int | None] = {None: None}
    # Of each run in a further column, the run of column 1.
    leads: dict[int | None, int | None] = {}
    beside: Counter[int] = Counter()
    for index, run in enumerate(runs):
        at = ("runs", index)
        if run.id in parents or not parents.keys() >= {run.parent, run.beside, run.branched_from}:
            raise _broken(at, _("its id is taken, or it refers to a run that does not come before it."))
        if run.beside is not None:
            own, theirs = (leads.get(parent, parent) for parent in (run.parent, parents[run.beside]))
            if own != theirs:
                raise _broken(at, _("it is beside a run that goes on from another point."))
            leads[run.id] = run.beside
            beside[run.beside] += 1
            if run.beside in leads or beside[run.beside] >= MOST_COLUMNS:
                raise _broken(
                    at, _("a turn has at most %(limit)s columns, each beside the first.", limit=MOST_COLUMNS)
                )
        if not 2000 <= run.created_at.year < 3000:
            raise _broken((*at, "created_at"), _("the date is out of range."))
        parents[run.id] = run.parent


def _check_setup(setup: Setup, at: Path) -> None:
    keys = [tool.key for tool in setup.tools]
    if len(keys) > limits.MOST_TOOLS:
        raise _broken(at, _("A session can have at most %(limit)s tools.", limit=limits.MOST_TOOLS))
    if len(set(keys)) < len(keys) or not all(re.fullmatch(r"[a-z0-9-]{1,40}", key) for key in keys):
        raise _broken(at, _("each tool needs a key of its own, of small letters, digits and dashes."))
    columns = [setup.column_key, *setup.columns]
    is_named = all(re.fullmatch(r"[a-z0-9-]{1,40}", key) for key in columns)
    if not is_named or len(columns) > min(len(set(columns)), MOST_COLUMNS):
        raise _broken(at, _("it can have %(limit)s columns, each with a key of its own.", limit=MOST_COLUMNS))
    for index, tool in enumerate(setup.tools):
        if len({source.kind for source in tool.sources}) < len(tool.sources):
            raise _broken((*at, "tools", index), _("it has two result sources of one kind."))


def _awaits_its_own(record: Round) -> bool:
    """An earlier version kept no record of the items that await the client."""
    kept = [call.item for call in record.calls if call.item is not None]
    return not kept or (
        record.reply is not None and kept == [each.item for each in records_for(record.reply)]
    )


def _check_record(record: Round, at: Path) -> None:
    expected = len(record.reply.calls) if record.reply and record.complete else 0
    if record.reply is None or len(record.tool_calls) != expected or not _awaits_its_own(record):
        raise _broken(at, _("it has no reply, or its calls are not those of its reply."))
    try:
        for call in record.tool_calls:
            if call.state != "done" and call.call.kind == "function":
                jsontext.parse(call.call.arguments)
    except ValueError as error:
        raise _broken(at, str(error)) from None
