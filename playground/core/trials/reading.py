"""Read cases from CSV, from cells copied out of a spreadsheet, or from JSON Lines."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache
from itertools import chain, islice, repeat
from typing import Any

from playground.core import jsontext, limits
from playground.core.jsontext import Json, JsonError
from playground.core.loop.sources.template import plain
from playground.core.loop.variables import names_in
from playground.core.phrases import InputError, Phrase, _
from playground.core.text import folded, storable
from playground.core.trials.cases import MOST_CASES, Case, case_from

MOST_CHARACTERS = limits.UPLOAD_BYTES
MOST_UNREAD = 100
_LINES_ABOVE_HEADER = 20

_SPELLINGS = {
    "message": ("prompt", "input", "question"),
    "tools": ("tool", "call", "calls", "function", "expected", "expect"),
    "arguments": ("args",),
    "match": (),
    "valid": ("valid_arguments",),
    "answer": ("answer_contains",),
    # Never read, and never taken for a misspelt field.
    "": ("id", "note", "notes", "comment"),
}
_FIELDS = {spelling: name for name, others in _SPELLINGS.items() for spelling in (name, *others)}

# Its line, its fields, the names of its other columns, and what those hold.
Row = tuple[int, Json, tuple[str, ...], dict[str, str]]

csv.field_size_limit(MOST_CHARACTERS)


def read_cases(text: str, instructions: Iterable[str] = ()) -> list[Case]:
    """Raises InputError, naming the line. A column may be a variable of a message or of the instructions."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(_("Cases can take up at most %(limit)s MB.", limit=MOST_CHARACTERS // 2**20))
    # Files that were joined have a byte order mark each.
    text = re.sub(r"\r\n?", "\n", text).replace("\ufeff", "")
    # A Markdown fence becomes an empty line, so that the others keep their numbers.
    if text.lstrip().startswith("```"):
        text = re.sub(r"(?m)^```\w*[ \t]*$", "", text)
    cases: list[Case] = []
    rows = _json_rows if text.lstrip()[:1] in ("{", "[", "") else _table_rows
    for line, fields, unread, columns in rows(text, set(names_in(text, *instructions))):
        if len(cases) == MOST_CASES:
            raise InputError(_("A trial can have at most %(limit)s cases.", limit=f"{MOST_CASES:,}"))
        try:
            cases.append(replace(case_from(fields), unread=unread, columns=columns))
        except InputError as error:
            raise _at(line, error.message) from None
    if not cases:
        raise InputError(_("There are no cases in it."))
    return cases


def unread_in(cases: Iterable[Case]) -> list[str]:
    """A column that fills a variable in any case is read."""
    cases = list(cases)
    read = {name[:50] for case in cases for name in case.variables}
    return list(dict.fromkeys(name for case in cases for name in case.unread if name not in read))


def unread_note(cases: Iterable[Case]) -> Phrase | None:
    """To be shown wherever the cases are: a column with another name may hold what is expected."""
    if not (names := unread_in(cases)):
        return None
    return _(
        "These columns were not read, so nothing in them is checked: %(unread)s. "
        "If one says what to expect, rename it to one of: %(names)s.",
        unread=", ".join(names),
        names=", ".join(filter(None, _SPELLINGS)),
    )


def _at(line: int, cause: Phrase) -> InputError:
    return InputError(_("Line %(line)s: %(cause)s", line=line, cause=cause))


def _field_named(heading: str) -> str | None:
    key = re.sub(r"[\s_-]+", "_", folded(heading).strip())
    return _FIELDS.get(key, _FIELDS.get(re.sub(r"^expect(ed)?_", "", key)))


def _fields_named(headings: Iterable[str], line: int, variables: Collection[str]) -> list[str]:
    """Other columns are read past, unless one may hold what is expected: wrong runs would then pass."""
    found = [(heading, _field_named(heading)) for heading in headings]
    expects = any(name in ("tools", "answer") for _heading, name in found)
    names: list[str] = []
    for heading, name in found:
        may_be_other = expects or heading.strip() in variables
        if name is None and (not may_be_other or _looks_like_a_field(folded(heading).strip())):
            message = _(
                "“%(name)s” is not a field of a case. The fields are: %(names)s.",
                name=heading[:50],
                names=", ".join([*filter(None, _SPELLINGS), "id", "note"]),
            )
            raise _at(line, message)
        if name and name in names:
            message = _(
                "“%(first)s” and “%(second)s” are both read as %(name)s. Rename or remove one.",
                first=found[names.index(name)][0][:50],
                second=heading[:50],
                name=name,
            )
            raise _at(line, message)
        names.append(name or "")
    return names


@lru_cache(maxsize=256)
def _looks_like_a_field(heading: str) -> bool:
    return heading.startswith(("expect", "tool", "arg")) or bool(
        get_close_matches(heading[:50], list(filter(None, _SPELLINGS)), cutoff=0.75)
    )


def _json_rows(text: str, variables: Collection[str]) -> Iterator[Row]:
    for line, value in _json_values(text):
        if not isinstance(value, dict):
            raise _at(line, _("A case must be a JSON object, in braces."))
        names = _fields_named(value, line, variables)
        fields = dict(zip(names, value.values(), strict=True))
        yield line, fields, _unread(value, names, line), _columns(value, names, value.values())


def _columns(headings: Iterable[str], names: list[str], cells: Iterable[Any]) -> dict[str, str]:
    """Never a field, so that what is expected cannot be given away in a message."""
    row = zip(headings, names, chain(cells, repeat("")), strict=False)
    return {heading.strip(): storable(plain(cell)).strip() for heading, name, cell in row if not name}


def _unread(headings: Iterable[str], names: list[str], line: int) -> tuple[str, ...]:
    unread = [heading.strip()[:50] for heading, name in zip(headings, names, strict=True) if not name]
    if len(unread := list(filter(None, unread))) > MOST_UNREAD:
        raise _at(line, _("More than %(limit)s columns are not fields of a case.", limit=MOST_UNREAD))
    return tuple(unread)


def _json_values(text: str) -> Iterator[tuple[int, Any]]:
    """One list, one value a line, or values of several lines that each start at the margin."""
    start, first = 1, text.lstrip().partition("\n")[0].rstrip()
    if first.startswith("["):
        pieces = [text]
    else:
        pieces = text.split("\n") if first.endswith(("}", "},")) else re.split(r"\n(?=\{)", text)
    for piece in pieces:
        if piece.strip():
            try:
                value = jsontext.parse(piece.rstrip().removesuffix(","))
            except JsonError as error:
                cause = error.message.values.get("cause", error.message)
                raise _at(start + error.line - 1, _("Not valid JSON: %(cause)s.", cause=cause)) from None
            yield from ((start, each) for each in (value if isinstance(value, list) else [value]))
        start += piece.count("\n") + 1


def _table_rows(text: str, variables: Collection[str]) -> Iterator[Row]:
    lines = io.StringIO(text)
    above, delimiter = _find_header(lines)
    lines.seek(0)
    reader = csv.reader(islice(lines, above, None), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        headings = next(reader)
        names = _fields_named(headings, line, variables)
        unread = _unread(headings, names, line)
        untitled = [index for index, heading in enumerate(headings) if not heading.strip()]
        line = above + reader.line_num + 1
        for cells in reader:
            if any(cell.strip() for cell in cells[len(names) :]):
                message = _(
                    "It has more cells than the header. Put double quotes around text with “%(sign)s” in it.",
                    sign=delimiter,
                )
                raise _at(line, message)
            if cells != headings and any(cell.strip() for cell in cells):
                filled = (index for index in untitled if index < len(cells) and cells[index].strip())
                positions = (f"#{index + 1}" for index in islice(filled, MOST_UNREAD))
                fields = dict(zip(names, cells, strict=False))
                yield line, fields, (*unread, *positions), _columns(headings, names, cells)
            line = above + reader.line_num + 1
    except csv.Error:
        raise _at(line, _("A quote is not closed, or a quote inside a cell is not doubled.")) from None


def _find_header(lines: Iterable[str]) -> tuple[int, str]:
    """How many lines stand above it, and what separates its cells."""
    top = list(islice(lines, _LINES_ABOVE_HEADER + 1))
    for index, line in enumerate(top):
        for delimiter in ",;\t":
            if "message" in map(
                _field_named, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            ):
                return index, delimiter
    if any(line.lstrip().startswith("{") for line in top):
        raise InputError(
            _("JSON cannot have a title or a comment above it. Remove what stands before the first case.")
        )
    raise InputError(_("No header names a message column. Begin with a line such as: message,tools"))
