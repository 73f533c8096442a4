"""Read an API error as people copy it, explain it, and find its place in the request."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playground.core.doctor.error_meanings import MEANINGS, UNKNOWN, Meaning
from playground.core.doctor.request import check_request
from playground.core.doctor.rules.settings import place_of
from playground.core.doctor.shapes import inside, name_of
from playground.core.jsontext import as_list, as_object, compact, parse, pointer, steps_of
from playground.core.phrases import InputError, Phrase
from playground.core.wire.conversation import Endpoint
from playground.core.wire.reply import ProviderError, read_error
from playground.core.wire.requests import endpoint_of

# A traceback ends with its error, so only the end of a longer text is read.
MAX_ERROR_LENGTH = 50_000

_STATUS = re.compile(
    r"(?:Error code: |Error: |\bstatus(?:_code)?[\"']?[:=] ?|^HTTP/[\d.]+ |^)([45]\d\d)\b", re.MULTILINE
)
_SDK_LINE = re.compile(r"Error(?: code)?: (?:Error code: )?[45]\d\d (?:- )?(.*)")
_BODY_START = re.compile(r"""\{\s*["'](?:error|message)["']\s*:""")
_CONTEXT = re.compile(r"context=\(([^()]*)\)")
_QUOTED_PATH = re.compile(r"(?:parameter:|Invalid|type for|value for|value:) '([\w.\[\]]+)'")
_UNRECOGNIZED = re.compile(r"arguments? supplied: (\w+)")
_SCHEMA_OWNER = re.compile(r"Invalid schema for (function|response_format) '([^']*)'")


@dataclass(frozen=True)
class ExplainedError:
    error: ProviderError
    status: int | None
    meaning: Phrase
    advice: Phrase
    # False when the doctor has nothing particular to say.
    known: bool
    # Where in the request, if one was given and the error says enough.
    at: str | None = None


def looks_like_error(text: str) -> bool:
    text = text[-MAX_ERROR_LENGTH:]
    return (
        bool(_SDK_LINE.search(text) or _BODY_START.search(text))
        or _meaning_of(ProviderError(text)) is not UNKNOWN
    )


def explain_error(text: str, body: Any = None, endpoint: Endpoint | None = None) -> ExplainedError:
    """`text` is a JSON body, what the Python or Node.js SDK printed, or the bare message."""
    text = text.strip()[-MAX_ERROR_LENGTH:]
    status = _STATUS.search(text)
    return explain(_read(text), int(status[1]) if status else None, body, endpoint)


def explain(
    error: ProviderError, status: int | None = None, body: Any = None, endpoint: Endpoint | None = None
) -> ExplainedError:
    meaning = _meaning_of(error)
    at = _locate(error, meaning, body, endpoint or endpoint_of(body)) if isinstance(body, dict) else None
    return ExplainedError(error, status, meaning.meaning, meaning.advice, meaning is not UNKNOWN, at)


def _meaning_of(error: ProviderError) -> Meaning:
    # The message says more than the code, which many faults share.
    for words in (error.message.lower(), error.code.lower()):
        if found := next((row for row in MEANINGS if any(phrase in words for phrase in row.phrases)), None):
            return found
    return UNKNOWN


def _read(text: str) -> ProviderError:
    if start := _BODY_START.search(text):
        line = text[start.start() :].partition("\n")[0]
        for candidate in (text[start.start() : text.rfind("}") + 1], line[: line.rfind("}") + 1]):
            if found := as_object(_literal(candidate)):
                return read_error(found.get("error") or found)
    if found := as_object(_literal(text)):
        return read_error(found.get("error") or found)
    # Node.js prints the message first, and the fields after the stack.
    lines = _SDK_LINE.findall(text)
    fields = dict(re.findall(r"\b(code|param): '([^'\n]*)'", text))
    return read_error({"message": lines[-1].strip() if lines else text, **fields})


def _literal(text: str) -> Any:
    with suppress(InputError):
        return parse(text)
    # As Python prints a dict. Going through its text again leaves only what JSON can hold.
    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return parse(compact(ast.literal_eval(text)))
    return None


def _locate(error: ProviderError, meaning: Meaning, body: Any, endpoint: Endpoint) -> str | None:
    if owner := _SCHEMA_OWNER.search(error.message):
        return _in_schema(error, owner[1], owner[2], body, endpoint)
    quoted_path = _QUOTED_PATH.search(error.message) or _UNRECOGNIZED.search(error.message)
    param = error.param or (quoted_path[1] if quoted_path else "")
    steps = _steps(param)
    found = [finding for finding in check_request(body, endpoint) if finding.rule in meaning.rules]
    # Among several of a kind, the one whose id or index the error names.
    words = set(re.findall(r"[\w-]+", error.message))
    for finding in found:
        names_index = len(steps) > 1 and steps_of(finding.at)[:2] == steps[:2]
        if finding.message.values.get("id") in words or names_index:
            return finding.at
    return found[0].at if found else _deepest(body, steps) or None


def _steps(param: str) -> list[str]:
    return re.findall(r"[^.\[\]]+", param)


def _in_schema(error: ProviderError, owner: str, name: str, body: Any, endpoint: Endpoint) -> str | None:
    if owner == "response_format":
        steps = [
            *map(str, place_of(owner, endpoint)),
            *(["json_schema"] if endpoint == "chat" else []),
            "schema",
        ]
    else:
        steps = _steps(error.param)
        for key in ("functions", "tools"):
            for index, tool in enumerate(as_list(body.get(key))):
                if name_of(tool) == name:
                    steps = [*map(str, inside(tool, "function", (key, index))[1]), "parameters"]
    if not _deepest(body, steps):
        return None
    context = _CONTEXT.search(error.message)
    inner = (
        [quoted or number for quoted, number in re.findall(r"'([^']*)'|(\d+)", context[1])] if context else []
    )
    if field := re.search(r"Missing '([^']*)'", error.message):
        inner += ["properties", field[1]]
    return _deepest(body, [*steps, *_without_type_branches(inner)])


def _without_type_branches(steps: list[str]) -> list[str]:
    """The API walks a list of types as if it were a union: ('type', '0')."""
    kept: list[str] = []
    for step in steps:
        if step.isdecimal() and kept[-1:] == ["type"] and kept[-2:-1] != ["properties"]:
            kept.pop()
        else:
            kept.append(step)
    return kept


def _deepest(value: Any, steps: list[str]) -> str:
    """The pointer to as much of the path as exists."""
    for depth, step in enumerate(steps):
        members = {str(index): entry for index, entry in enumerate(as_list(value))} or as_object(value)
        if step not in members:
            return pointer(*steps[:depth])
        value = members[step]
    return pointer(*steps)
