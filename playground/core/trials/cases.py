"""A case is a message and what is expected of the run. A form and a file give the same fields."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any, Literal

from playground.core import jsontext
from playground.core.jsontext import Json, JsonError
from playground.core.loop.blocks import Block
from playground.core.loop.editing import branch_of
from playground.core.loop.history import next_request
from playground.core.loop.offered import records_of
from playground.core.loop.plan import Plan
from playground.core.loop.transcript import CallRecord, Round, opening_of, split_message
from playground.core.loop.variables import as_typed, retyped, typed_message
from playground.core.loop.verdicts import arguments_of
from playground.core.phrases import InputError, _
from playground.core.schemas.importers.loose import parse_loose
from playground.core.text import folded
from playground.core.wire.content import check_message_length, files_of
from playground.core.wire.conversation import Item, Message, Origin, Request

MOST_CASES = 5_000
MOST_EXPECTED_CALLS = 100

NO_CALL = "none"
_NO_CALL_WORDS = (NO_CALL, "no call", "no tool", "(none)", "なし")
_YES_NO = dict.fromkeys(("", "yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
_MATCHES: dict[str, Literal["contain", "equal"]] = {
    "": "contain",
    "contain": "contain",
    "contains": "contain",
    "equal": "equal",
    "equals": "equal",
    "exact": "equal",
}


@dataclass(frozen=True)
class ExpectedCall:
    name: str
    arguments: Json | None = None


@dataclass(frozen=True)
class Case:
    # What its runs open with: a message, or a whole conversation.
    opening: tuple[Item, ...]
    # In any order. None: calls are not judged. Empty: there must be none.
    calls: tuple[ExpectedCall, ...] | None = None
    match: Literal["contain", "equal"] = "contain"
    # Every call must fit its tool's schema.
    valid: bool = True
    answer: str = ""
    # The answer that was expected, in a trial that grades only this case's calls.
    skipped_answer: str = ""
    # The columns of its file that are not fields of a case.
    unread: tuple[str, ...] = field(default=(), compare=False)
    # What those columns hold, and the ones among them that fill a variable.
    columns: dict[str, str] = field(default_factory=dict, compare=False)
    variables: dict[str, str] = field(default_factory=dict)

    @property
    def _own(self) -> Message | None:
        """Its message, unless that is only the end of a conversation that a form could not hold."""
        match self.opening:
            case (*_earlier, Message("user") as last) if files_of(last.content) or split_message((last,))[0]:
                return last
        return None

    @property
    def message(self) -> str:
        """Its images and files are named in it."""
        return (own.shown if files_of(own.content) else own.text) if (own := self._own) else ""

    @property
    def earlier(self) -> tuple[Item, ...]:
        """The conversation before the message."""
        return self.opening[:-1] if self._own else self.opening

    @property
    def as_written(self) -> "Case":
        return replace(self, answer=self.answer or self.skipped_answer, skipped_answer="")

    def after(self, earlier: tuple[Item, ...]) -> "Case":
        own = self.opening[-1:] if self._own else ()
        return replace(self, opening=(*earlier, *own) or opening_of(""))

    def edited(self, fields: Mapping[str, Any]) -> "Case":
        """Raises InputError. It keeps its columns and its files."""
        text, own = _text(fields.get("message")), self._own or Message("user", "")
        files = files_of(own.content)
        new = case_from(fields, self.opening if files else self.earlier)
        if text == _text(as_typed(own)):
            new = replace(new, opening=self.opening)
        elif text or files:
            new = replace(new, opening=(*self.earlier, retyped(own, text, {}, files)))
        return replace(new, unread=self.unread, columns=self.columns)

    @property
    def fields(self) -> dict[str, str]:
        """As `case_from` reads them."""
        given = [call.arguments for call in self.calls or ()]
        arguments = jsontext.compact(given[0] if len(given) == 1 else given)
        return {
            "message": as_typed(self._own) if self._own else "",
            "tools": NO_CALL if self.calls == () else ", ".join(call.name for call in self.calls or ()),
            "arguments": arguments if any(each is not None for each in given) else "",
            "match": self.match,
            "valid": "yes" if self.valid else "no",
            "answer": self.answer,
        }

    def unknown_tools(self, names: Collection[str]) -> list[str]:
        return list(dict.fromkeys(call.name for call in self.calls or () if call.name not in names))


def case_from(fields: Mapping[str, Any], earlier: tuple[Item, ...] = ()) -> Case:
    """Raises InputError. A value is text, as in a table, or JSON."""
    message = _text(fields.get("message"))
    if not message and not earlier:
        raise InputError(_("The case has no message."))
    check_message_length(message)
    match, valid = (_text(fields.get(name)) for name in ("match", "valid"))
    if folded(match) not in _MATCHES:
        raise InputError(_("match is “%(value)s”. It must be contain or equal.", value=match[:50]))
    if folded(valid) not in _YES_NO:
        raise InputError(_("valid is “%(value)s”. It must be yes or no.", value=valid[:50]))
    calls = _calls(_names(fields.get("tools")), _arguments(fields.get("arguments")))
    answer = _text(fields.get("answer"))
    opening = (*earlier, typed_message(message, {})) if message else earlier
    return Case(opening, calls, _MATCHES[folded(match)], _YES_NO[folded(valid)], answer)


def case_like(opening: tuple[Item, ...], rounds: list[Round]) -> Case:
    """Expects the calls that this run made. A run that never got a reply says nothing about calls."""
    records = [record for round_ in rounds for record in round_.calls]
    return _expecting(opening, records, answered=bool(rounds) and rounds[-1].complete)


def case_at(blocks: list[Block], index: int, offered: Request) -> Case:
    """Expects what the model did from a reply on, or after a message, until someone spoke again."""
    start = index + (blocks[index].role != "assistant")
    if not start:
        raise InputError(_("The case has no message."))
    replies = list(takewhile(lambda block: block.role == "assistant", blocks[start:]))
    _kept, copies = branch_of(blocks, blocks[:start], 0)
    opening = next_request(Plan(Request()), [copy.turn for copy in copies], Origin("responses")).items
    records = [record for block in replies for record in records_of(block, offered)]
    return _expecting(opening, records, answered=bool(replies))


def _expecting(opening: tuple[Item, ...], records: list[CallRecord], answered: bool) -> Case:
    calls = [
        ExpectedCall(record.call.full_name, arguments_of(record.call) or None)
        for record in records
        if not record.rejection and not record.item and record.call.full_name
    ]
    _check_count(len(calls))
    # What is expected goes with the values that were sent, so the case keeps those.
    opening = tuple(
        replace(item, template="", unfilled=()) if isinstance(item, Message) else item for item in opening
    )
    return Case(opening, tuple(calls) if calls or (answered and not records) else None)


def _check_count(calls: int) -> None:
    if calls > MOST_EXPECTED_CALLS:
        raise InputError(_("A case can expect at most %(limit)s calls.", limit=MOST_EXPECTED_CALLS))


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise InputError(_("%(value)s stands where text is expected.", value=jsontext.compact(value)[:50]))
    return "" if value is None else jsontext.as_text(value).replace("\r\n", "\n").replace("\0", "").strip()


def _names(value: Any) -> list[str] | None:
    if isinstance(value, str) and value.lstrip().startswith("["):
        value = parse_loose(value)
    if isinstance(value, list):
        return [name for each in value if (name := _text(each))]
    text = _text(value)
    if folded(text) in _NO_CALL_WORDS:
        return []
    return [name for name in re.split(r"[\s,;|+、，]+", text) if name] or None


def _arguments(value: Any) -> list[Json | None]:
    if isinstance(value, str):
        try:
            value = _parsed(value) if value.strip() else None
        except InputError as error:
            raise InputError(_("The arguments cannot be read. %(cause)s", cause=error.message)) from None
    given = value if isinstance(value, list) else [] if value is None else [value]
    if not all(each is None or isinstance(each, dict) for each in given):
        raise InputError(_('Write the arguments as a JSON object, such as {"city": "Paris"}.'))
    return given


def _parsed(text: str) -> Any:
    try:
        return jsontext.parse(text)
    except JsonError:
        return parse_loose(text)


def _calls(names: list[str] | None, arguments: list[Json | None]) -> tuple[ExpectedCall, ...] | None:
    if not names:
        if any(arguments):
            raise InputError(_("Arguments are expected, but no tool is. Name the tool that gets them."))
        return None if names is None else ()
    arguments = arguments or [None] * len(names)
    names = names * len(arguments) if len(names) == 1 else names
    if len(names) != len(arguments):
        raise InputError(
            _("For %(count)s tools, write the arguments as a list with one object each.", count=len(names))
        )
    _check_count(len(names))
    return tuple(map(ExpectedCall, names, arguments))
