"""The session file. docs/session-file.md describes it; a change to these records is a change to it."""

import base64
import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field, ValidationError

from playground.core import jsontext, limits, records
from playground.core.jsontext import Json, JsonError
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import Ending, Round, Turn
from playground.core.phrases import InputError, Phrase, _
from playground.core.session_file.upgrade import setups
from playground.core.session_file.upgrade.openings import with_opening
from playground.core.wire.conversation import Item

FORMAT = "fc-playground-session"
VERSION = 1


@dataclass
class FiledRound:
    record: Round
    request: str
    reply: str = ""
    # In place of `reply`, if its bytes are not UTF-8.
    reply_base64: str = ""
    # [length in bytes, milliseconds after the request] for each chunk of the reply.
    timings: list[tuple[Annotated[int, Field(ge=0)], float]] = field(default_factory=list)

    @property
    def reply_bytes(self) -> bytes:
        return (
            base64.b64decode(self.reply_base64, validate=True) if self.reply_base64 else self.reply.encode()
        )

    @classmethod
    def of(
        cls, record: Round, request: bytes, reply: bytes, timings: list[tuple[int, float]]
    ) -> "FiledRound":
        try:
            return cls(record, request.decode(), reply.decode(), timings=timings)
        except UnicodeDecodeError:
            return cls(
                record, request.decode(), reply_base64=base64.b64encode(reply).decode(), timings=timings
            )


@dataclass
class FiledRun:
    id: int
    setup: Setup
    status: Ending | Literal["stopped", "interrupted", "imported"]
    created_at: Annotated[datetime, AwareDatetime]
    parent: int | None = None
    beside: int | None = None
    branched_from: int | None = None
    opening: tuple[Item, ...] = ()
    provider_name: Annotated[str, Field(max_length=100)] = ""
    rounds: list[FiledRound] = field(default_factory=list)

    @property
    def turn(self) -> Turn:
        return Turn(self.opening, [filed.record for filed in self.rounds])


@dataclass(kw_only=True)
class SessionFile:
    format: Literal["fc-playground-session"] = "fc-playground-session"
    version: Literal[1] = 1
    title: Annotated[str, Field(max_length=200)] = ""
    setup: Setup
    # The message that was being typed.
    message: str = ""
    runs: list[FiledRun] = field(default_factory=list)

    @property
    def setups(self) -> list[Setup]:
        return [self.setup, *(run.setup for run in self.runs)]

    def leading_to(self, run_id: int | None) -> list[FiledRun]:
        by_id, path = {run.id: run for run in self.runs}, []
        while run_id is not None:
            path.append(by_id[run_id])
            run_id = path[-1].parent
        return path[::-1]


def is_session_file(text: str) -> bool:
    return re.search(rf'"format"\s*:\s*"{FORMAT}"', text) is not None


def write_file(session: SessionFile) -> str:
    return records.adapter(SessionFile).dump_json(session, indent=1).decode()


def schema() -> Json:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **records.adapter(SessionFile).json_schema(),
    }


def read_file(text: str) -> SessionFile:
    """Raises InputError, naming the place, unless all of it can be used."""
    value = jsontext.as_object(jsontext.parse(text))
    if value.get("format") != FORMAT:
        raise InputError(_("This is not a session file. To open a request body, paste it into the Doctor."))
    version = value.get("version")
    if type(version) is int and version > VERSION:
        message = _(
            "This file has format version %(theirs)s, and this release reads up to %(ours)s. "
            "Upgrade fc-playground.",
            theirs=version,
            ours=VERSION,
        )
        raise InputError(message)
    try:
        session: SessionFile = records.adapter(SessionFile).validate_python(_upgraded(value), extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        raise _broken(first["loc"], first["msg"]) from None
    _check(session)
    return session


def _upgraded(value: Json) -> Json:
    runs = value.get("runs")
    if isinstance(runs, list):
        runs[:] = map(with_opening, runs)
    for holder in (value, *(runs if isinstance(runs, list) else ())):
        if isinstance(holder, dict) and "setup" in holder:
            holder["setup"] = setups.setup(holder["setup"])
    return value


def _broken(steps: tuple[Any, ...], cause: str | Phrase) -> InputError:
    return InputError(
        _("The session file is broken at %(at)s: %(cause)s", at=jsontext.pointer(*steps), cause=cause)
    )


def _check(session: SessionFile) -> None:
    _check_setup(session.setup, ("setup",))
    parents: dict[int | None, int | None] = {None: None}
    for index, run in enumerate(session.runs):
        at = ("runs", index)
        if run.id in parents or not parents.keys() >= {run.parent, run.beside, run.branched_from}:
            raise _broken(at, _("its id is taken, or it refers to a run that does not come before it."))
        if run.beside is not None and parents[run.beside] != run.parent:
            raise _broken(at, _("it is beside a run that goes on from another point."))
        if not 2000 <= run.created_at.year < 3000:
            raise _broken((*at, "created_at"), _("the date is out of range."))
        parents[run.id] = run.parent
        _check_setup(run.setup, (*at, "setup"))
        for position, filed in enumerate(run.rounds):
            _check_round(filed, (*at, "rounds", position))


def _check_setup(setup: Setup, at: tuple[Any, ...]) -> None:
    keys = [tool.key for tool in setup.tools]
    if len(keys) > limits.MOST_TOOLS:
        raise _broken(at, _("A session can have at most %(limit)s tools.", limit=limits.MOST_TOOLS))
    if len(set(keys)) < len(keys) or not all(re.fullmatch(r"[a-z0-9-]{1,40}", key) for key in keys):
        raise _broken(at, _("each tool needs a key of its own, of small letters, digits and dashes."))
    for index, tool in enumerate(setup.tools):
        if len({source.kind for source in tool.sources}) < len(tool.sources):
            raise _broken((*at, "tools", index), _("it has two result sources of one kind."))


def _check_round(filed: FiledRound, at: tuple[Any, ...]) -> None:
    record = filed.record
    expected = len(record.reply.calls) if record.reply and record.complete else 0
    if record.reply is None or len(record.calls) != expected:
        raise _broken(at, _("it has no reply, or its calls are not those of its reply."))
    try:
        filed.reply_bytes  # noqa: B018
        if not isinstance(jsontext.parse(filed.request), dict):
            raise JsonError(_("This must be a JSON object, in braces."))
        for call in record.calls:
            if call.state != "done" and call.call.kind == "function":
                jsontext.parse(call.call.arguments)
    except ValueError as error:
        raise _broken(at, str(error)) from None
