"""Find a check that no round could ever match, which would leave every learner stuck.

A shape says what a value can be: a type, a tuple of its few values, a list of one shape, a dict of
shapes, or one of the two classes below. What may be possible is let through.
"""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

from playground.apps.lessons.patterns import OPERATORS, matches
from playground.core import jsontext
from playground.core.doctor.vocabulary import REQUEST_KEYS
from playground.core.jsontext import Json
from playground.core.loop.transcript import Ending
from playground.core.phrases import InputError, Phrase, _
from playground.core.simulator.faults import FAULTS
from playground.core.wire.conversation import ENDPOINT_NAMES
from playground.core.wire.reply import Outcome

_RUN_STATUSES = (*get_args(Ending), "running", "stopped", "interrupted", "imported")
_TYPE_NAMES = {str: _("a string"), int: _("a whole number"), list: _("a list"), dict: _("a table")}


@dataclass(frozen=True)
class _Name:
    """A tool's name. A learner can only know one that the lesson gives."""

    lesson_text: str


@dataclass(frozen=True)
class _Keys:
    """An object with keys that the API has or the lesson gives."""

    lesson_text: str
    known: Collection[str] = ()


def check_rounds(patterns: list[Json], beside_doctor: bool, lesson_text: str) -> None:
    """Raises InputError. `lesson_text` is all that the lesson shows a learner, its tools included."""
    if beside_doctor and len(patterns) > 1:
        raise InputError(_("Beside the doctor an attempt is one round, so give one pattern."))
    # A fault or a person can make up any call.
    made_up = re.search(r'"(fault|played|rejected)":', jsontext.compact(patterns))
    asked = {
        "name": str if made_up else _Name(lesson_text),
        "arguments": object if made_up else _Keys(lesson_text),
    }
    flag = (False,) if beside_doctor else (False, True)
    for pattern in patterns:
        endpoints = [name for name in ENDPOINT_NAMES if matches(pattern.get("endpoint", {}), name)]
        shape = {
            "endpoint": tuple(ENDPOINT_NAMES),
            "number": (1,) if beside_doctor else int,
            "request": _Keys(
                lesson_text, {key for name in endpoints or ENDPOINT_NAMES for key in REQUEST_KEYS[name]}
            ),
            "results": [asked | {"output": str}],
            "status": int,
            "outcome": ("", *get_args(Outcome)),
            "text": str,
            "error": str,
            "calls": [asked | {"rejected": flag}],
            "run": ("",) if beside_doctor else _RUN_STATUSES,
            "fault": ("",) if beside_doctor else ("", *FAULTS),
            "played": flag,
        }
        _check(pattern, shape, "")


def _check(pattern: Any, shape: Any, place: str) -> None:
    if isinstance(shape, tuple):
        if not any(matches(pattern, value) for value in shape):
            values = ", ".join(map(jsontext.compact, shape))
            raise _never(place, _("It can only be: %(values)s.", values=values))
    elif isinstance(pattern, dict):
        for key, inner in pattern.items():
            (_check_operator if key in OPERATORS else _check_key)(key, inner, shape, place)
    elif shape is not object and not isinstance(shape, _Keys):
        _expect(shape, int if type(pattern) is float and pattern.is_integer() else type(pattern), place)
        if isinstance(shape, list):
            for item in pattern:
                _check(item, shape[0], place)
        elif isinstance(shape, _Name) and not _mentions(shape.lesson_text, pattern):
            raise _never(place, _("The lesson has no tool %(name)s, and asks for none.", name=pattern))


def _check_key(key: str, pattern: Any, shape: Any, place: str) -> None:
    inner = f"{place}.{key}".lstrip(".")
    if isinstance(shape, _Keys):
        if key not in shape.known and not _mentions(shape.lesson_text, key) and not _fits_absence(pattern):
            raise _never(inner, _("Neither the API nor the lesson has a key of that name there."))
    elif shape is not object:
        _expect(shape, dict, place)
        if key in shape:
            _check(pattern, shape[key], inner)
        elif not place:
            raise InputError(
                _("A round has no %(name)s. It has: %(names)s.", name=key, names=", ".join(shape))
            )
        else:
            raise _never(inner, _("The keys there are: %(names)s.", names=", ".join(shape)))


def _check_operator(operator: str, operand: Any, shape: Any, place: str) -> None:
    if operator == "$all":
        for pattern in operand:
            _check(pattern, shape, place)
    elif operator == "$any":
        for pattern in operand[1:]:
            with suppress(InputError):
                _check(pattern, shape, place)
                return
        if not operand:
            raise _never(place, _("$any needs at least one pattern."))
        _check(operand[0], shape, place)
    elif operator in ("$count", "$least") and shape is not object and not isinstance(shape, _Keys):
        _expect(shape, list, place)


def _expect(shape: Any, given: type, place: str) -> None:
    kind = str if isinstance(shape, _Name) else shape if isinstance(shape, type) else type(shape)
    if given is not kind:
        raise _never(place, _("It is always %(type)s.", type=_TYPE_NAMES[kind]))


def _fits_absence(pattern: Any) -> bool:
    return matches({"key": pattern}, {})


def _mentions(text: str, word: str) -> bool:
    return re.search(rf"(?<![A-Za-z0-9_]){re.escape(word)}(?![A-Za-z0-9_])", text) is not None


def _never(place: str, cause: Phrase) -> InputError:
    return InputError(_("%(place)s can never match. %(cause)s", place=place or "rounds", cause=cause))
