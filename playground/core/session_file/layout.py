"""How a session lies in its file. docs/session-file.md describes it; a change here is a change to it.

Raw bytes, and any value that mostly repeats an earlier one, are written as the name of a piece.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, SkipValidation

from playground.core import records
from playground.core.jsontext import Json
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import Round
from playground.core.session_file.format import FiledStatus
from playground.core.wire.conversation import Item

FORMAT = "fc-playground-session"
VERSION = 2


@dataclass
class Binary:
    """A piece that is not UTF-8."""

    base64: str


# Text, or the names of earlier pieces to join.
PieceEntry = str | list[str] | Binary


# The reader checks the values that may be names, once it has looked them up.
@dataclass
class RoundEntry:
    record: SkipValidation[Round | str]
    request: str
    reply: str = ""
    timings: str = ""


@dataclass(kw_only=True)
class RunEntry:
    id: int
    parent: int | None = None
    beside: int | None = None
    branched_from: int | None = None
    status: FiledStatus
    created_at: Annotated[datetime, AwareDatetime]
    provider_name: Annotated[str, Field(max_length=100)] = ""
    setup: SkipValidation[Setup | str]
    opening: SkipValidation[tuple[Item, ...] | str] = ()
    rounds: list[RoundEntry] = field(default_factory=list)


@dataclass(kw_only=True)
class SessionEntry:
    format: Literal["fc-playground-session"] = "fc-playground-session"
    version: Literal[2] = 2
    title: Annotated[str, Field(max_length=200)] = ""
    setup: Setup
    message: str = ""
    runs: list[RunEntry] = field(default_factory=list)
    pieces: dict[str, PieceEntry] = field(default_factory=dict)


def schema() -> Json:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **records.adapter(SessionEntry).json_schema(),
    }
