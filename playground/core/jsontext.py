"""JSON as the standard defines it, and pointers (RFC 6901) into it."""

import json
import marshal
import math
import re
import secrets
from collections.abc import Callable
from typing import Any

import jiter

from playground.core.phrases import InputError, Phrase, _

Json = dict[str, Any]

_TOO_LARGE = _("Not valid JSON: a number is too large.")
_POSITION = re.compile(r"(.*) at line (\d+) column (\d+)", re.DOTALL)


class JsonError(InputError):
    def __init__(self, message: Phrase, line: int = 1, column: int = 1, unfinished: bool = False) -> None:
        super().__init__(message)
        self.line = line
        self.column = column
        self.unfinished = unfinished


class _WrittenNumber(float):
    """A number that Python would write differently, such as 1e2, 1.50 or one with thirty digits."""

    text: str

    def __repr__(self) -> str:
        return self.text


def parse(text: str) -> Any:
    """Refuses what `json.loads` lets through: NaN, repeated keys, lone surrogates, over 200 levels."""
    value = _read(text)
    try:
        json.dumps(value, allow_nan=False)
    except ValueError:
        raise JsonError(_TOO_LARGE) from None
    return value


def parse_exact(text: str) -> Any:
    """As `parse`, for JSON that is shown or passed on: `compact` and `pretty` keep its numbers as written."""

    def finite(written: str) -> float:
        if math.isinf(number := exact_number(written)):
            raise JsonError(_TOO_LARGE)
        return number

    _read(text)
    return json.loads(text, parse_float=finite)


def _read(text: str) -> Any:
    data = text.encode(errors="surrogatepass")
    try:
        return jiter.from_json(data, allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError as error:
        raise _locate(str(error), data) from None


def exact_number(text: str) -> float:
    if repr(number := float(text)) == text:
        return number
    written = _WrittenNumber(number)
    written.text = text
    return written


def with_plain_numbers(value: Any) -> Any:
    """For libraries in Rust, which refuse what `parse_exact` gives."""
    return value if _is_plain(value) else _map_written(value, float)


def json_type(value: Any) -> type:
    """Use this for `type(value)` where the value may come from `parse_exact`."""
    return float if isinstance(value, float) else type(value)


def _is_plain(value: Any) -> bool:
    """marshal refuses subclasses, and looks for them many times faster than Python code could."""
    try:
        marshal.dumps(value)
    except ValueError:
        return False
    return True


def _map_written(value: Any, change: Callable[[_WrittenNumber], Any]) -> Any:
    if isinstance(value, dict):
        return {key: _map_written(inner, change) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_map_written(inner, change) for inner in value]
    return change(value) if isinstance(value, _WrittenNumber) else value


def _locate(complaint: str, data: bytes) -> JsonError:
    found = _POSITION.fullmatch(complaint)
    reason, line, offset = (found[1], int(found[2]), int(found[3])) if found else (complaint, 1, 1)
    column = max(1, len(data.split(b"\n", line)[line - 1][:offset].decode(errors="replace")))
    unfinished = reason.startswith("EOF")
    cause: str | Phrase = reason
    if unfinished:
        cause = _("the text ends too early")
    elif reason.startswith("recursion"):
        cause = _("it is nested more than 200 levels deep")
    message = _(
        "Not valid JSON: %(cause)s (line %(line)s, column %(column)s).", cause=cause, line=line, column=column
    )
    return JsonError(message, line, column, unfinished)


def compact(value: Any) -> str:
    return _dumps(value, separators=(",", ":"))


def pretty(value: Any) -> str:
    return _dumps(value, indent=2)


def _dumps(value: Any, **layout: Any) -> str:
    if _is_plain(value):
        return json.dumps(value, ensure_ascii=False, **layout)
    # The encoder has no hook for floats, so they pass through it as strings that no text can imitate.
    mark = secrets.token_hex(16)
    text = json.dumps(_map_written(value, lambda number: mark + number.text), ensure_ascii=False, **layout)
    first, *rest = text.split(f'"{mark}')
    return first + "".join(piece.replace('"', "", 1) for piece in rest)


def as_text(value: Any) -> str:
    """A string as it is, anything else as JSON."""
    return value if isinstance(value, str) else compact(value)


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def same_json(one: Any, other: Any) -> bool:
    """2 equals 2.0, and true does not equal 1."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same_json(value, other[key]) for key, value in one.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same_json, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def without(source: Json, *keys: str) -> Json:
    return {key: value for key, value in source.items() if key not in keys}


def present(**fields: Any) -> Json:
    """The fields that are not None."""
    return {key: value for key, value in fields.items() if value is not None}


def merged(base: Json, over: Json) -> Json:
    """`over` wins; where both hold an object, the objects are merged."""
    result = dict(base)
    for key, value in over.items():
        both = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both else value
    return result


def pointer(*steps: str | int) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


def steps_of(at: str) -> list[str]:
    return [step.replace("~1", "/").replace("~0", "~") for step in at.split("/")[1:]]


def well_formed(text: str) -> str:
    """Join UTF-16 halves and replace lone ones, which cannot be stored or sent."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def decode(data: bytes) -> str:
    """The text of a file."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            _("It is not UTF-8 text (byte %(at)s). Save it as UTF-8.", at=error.start + 1)
        ) from None
