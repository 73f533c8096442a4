"""JSON as the standard defines it, and pointers (RFC 6901) into it."""

import json
import re
from typing import Any

import jiter

from playground.core.phrases import InputError, Phrase, _

Json = dict[str, Any]

_POSITION = re.compile(r"(.*) at line (\d+) column (\d+)", re.DOTALL)


class JsonError(InputError):
    def __init__(self, message: Phrase, line: int = 1, column: int = 1, unfinished: bool = False) -> None:
        super().__init__(message)
        self.line = line
        self.column = column
        self.unfinished = unfinished


def parse(text: str) -> Any:
    """Refuses what `json.loads` lets through: NaN, repeated keys, lone surrogates, over 200 levels."""
    data = text.encode(errors="surrogatepass")
    try:
        value = jiter.from_json(data, allow_inf_nan=False, catch_duplicate_keys=True)
    except ValueError as error:
        raise _locate(str(error), data) from None
    try:
        json.dumps(value, allow_nan=False)
    except ValueError:
        raise JsonError(_("Not valid JSON: a number is too large.")) from None
    return value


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
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def pretty(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def as_text(value: Any) -> str:
    """A string as it is, anything else as JSON."""
    return value if isinstance(value, str) else compact(value)


def as_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_string(value: Any) -> str:
    return value if isinstance(value, str) else ""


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
