"""Read data as people write it: JSON, with or without comments, or a Python or JavaScript literal."""

import json
import math
import re
import unicodedata
from collections.abc import Collection
from typing import Any

from playground.core.jsontext import Json, JsonError, exact_number, parse_exact, well_formed
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.importers.text import (
    INVISIBLE,
    checked,
    fenced_blocks,
    unwrapped,
    with_plain_spaces,
)

MOST_LEVELS = 200

_GAP = re.compile(rf"(?:[\s{INVISIBLE}]++|(?://|#)[^\n]*+|/\*.*?\*/|\\\n)*+", re.DOTALL)
_ASSIGNMENT = re.compile(
    r"export default |(?:export )?(?:(?:const|let|var) )?[\w$.]++ *+(?::[^=\n{\"']{1,100})?=(?!=)"
)
_ENDING = re.compile(r"(?:as|satisfies) [\w.]+(?:\[\])?")
_WORD = re.compile(r"(?:[^\W\d]|\$)[\w$]*")
_NUMBER = re.compile(r"[-+]?(?:0[xX][\da-fA-F]{1,16}|(?:\d[\d_]*+\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?)(?![\w.])")
_JSON_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]*+)(?=[.eE])(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?")
# A typographic quote may be an apostrophe or a quotation within the text, so it
# closes only before punctuation.
_CLOSES = r"(?=[^\S\n]*+(?:[,:\]})\n]|\Z))"
STRING = re.compile(
    r"(?P<prefix>[rRuU]?)(?:"
    r'"""((?:\\.|[^\\])*?)"""|'
    r"'''((?:\\.|[^\\])*?)'''|"
    r'"((?:[^"\\\n]++|\\.)*+)"|'
    r"'((?:[^'\\\n]++|\\.)*+)'|"
    r"`((?:[^`\\$]++|\\.|\$(?!\{))*+)`|"
    rf'[“”„]((?:\\.|[^\\\n])*?)[“”"]{_CLOSES}|'
    rf"[‘’‚]((?:\\.|[^\\\n])*?)[‘’']{_CLOSES})",
    re.DOTALL,
)
_ESCAPE = re.compile(
    r"\\(?:u([\da-fA-F]{4})|x([\da-fA-F]{2})"
    r"|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|u\{([\da-fA-F]{1,5})\}|(.))",
    re.DOTALL,
)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "\n": "", "“": '"', "”": '"'} | {
    letter: letter for letter in "\\/\"'`"
}
_NAME = re.compile(r"(?:\*\*|\.\.\.)?(?P<name>(?:[^\W\d]|\$)[\w$.]*+)")
_KEYWORD = re.compile(r"(\w++)\s*+=(?!=)")
# One name, call or lookup, as in os.environ["KEY"].
_EXPRESSION = re.compile(r"[^\W\d][\w.]*+(?:\([^()\n]*+\)|\[[^\[\]\n]*+\])?")
_CONSTANTS = {"true": True, "false": False, "null": None, "True": True, "False": False, "None": None}


def parse_loose(text: str) -> Any:
    """The one value in `text`, which may stand in a Markdown fence. Raises InputError with the line."""
    return read_loose(text)[0]


def read_loose(text: str) -> tuple[Any, str]:
    """As `parse_loose`, with the value's own text: without the fence, the prompts or the prose around it."""
    text = unwrapped(checked(text))
    try:
        return _only([text])
    except InputError:
        blocks = fenced_blocks(text)
        if not blocks:
            raise
    return _only([block.text for block in [b for b in blocks if starts_like_data(b.text)] or blocks[:1]])


def _only(texts: list[str]) -> tuple[Any, str]:
    found = [(value, text) for text in texts for value in read_values(text)]
    if len(found) > 1:
        raise InputError(_("The text holds %(count)s values. Give one at a time.", count=len(found)))
    return found[0]


def is_assignment(text: str) -> bool:
    return _Reader(text).take(_ASSIGNMENT) is not None


def starts_like_data(text: str) -> bool:
    reader = _Reader(text)
    reader.take(_ASSIGNMENT)
    return reader.peek() in ("{", "[", '"', "“")


def read_values(text: str) -> list[Any]:
    """All the values of a text, such as the lines of a JSONL file or entries cut out of a list."""
    try:
        return [parse_exact(text)]
    except JsonError:
        # Where no ordinary space is left, an editor has replaced them all, within strings too.
        return _Reader(text if " " in text else with_plain_spaces(text)).document()


def read_value_at(text: str, offset: int) -> Any:
    """The value that starts at `offset`, whatever follows it."""
    return _Reader(text, offset).value(0)


def read_arguments(text: str, offset: int, ignored: Collection[str] = ()) -> tuple[Json, int]:
    """A call's keyword arguments or its one object, from after its "(", and where they end."""
    return _CallReader(text, offset).arguments(ignored)


def _unescaped(escape: re.Match[str]) -> str:
    if escape[5] is None:
        return chr(int(escape[escape.lastindex or 0], 16))
    # Python keeps an unknown escape, and in a pattern "\d" is what was meant.
    return _ESCAPED.get(escape[5], escape[0])


class _Reader:
    def __init__(self, text: str, offset: int = 0) -> None:
        self._text = text
        self._at = offset

    def peek(self) -> str:
        if gap := _GAP.match(self._text, self._at):
            self._at = gap.end()
        return self._text[self._at : self._at + 1]

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        self.peek()
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found

    def _skip(self, marks: str) -> bool:
        mark = self.peek()
        found = bool(mark) and mark in marks
        self._at += found
        return found

    def _error(self, cause: Phrase, offset: int | None = None) -> JsonError:
        offset = self._at if offset is None else offset
        line, column = self._text.count("\n", 0, offset) + 1, offset - self._text.rfind("\n", 0, offset)
        message = _("Line %(line)s, column %(column)s: %(cause)s", line=line, column=column, cause=cause)
        return JsonError(message, line, column, unfinished=offset >= len(self._text))

    def _unexpected(self, expected: str | Phrase) -> JsonError:
        letter = self.peek()
        if not letter:
            return self._error(_("the text ends too early; %(expected)s should follow.", expected=expected))
        if self._text.startswith(("...", "…"), self._at):
            return self._error(_("something was left out here (…). Fill it in, or remove the dots."))
        if letter in "\"'`“”‘’" and not STRING.match(self._text, self._at):
            return self._error(_("this string is not closed on its line, or has a placeholder in it."))
        word = _WORD.match(self._text, self._at)
        found = (
            word[0][:40] if word else letter if letter.isascii() else unicodedata.name(letter, repr(letter))
        )
        return self._error(_("expected %(expected)s, but found %(found)s", expected=expected, found=found))

    def document(self) -> list[Any]:
        start = self._at
        if self.take(STRING) and self.peek() == ":":
            # Members cut out of an object, such as "tools": [...].
            self._at = start
            return [self._members("", 0)]
        self._at = start
        values: list[Any] = []
        while not values or self.peek():
            if not self.take(_ASSIGNMENT) and values and self.peek() not in "{[":
                raise self._unexpected(_("the end of the text"))
            values.append(self.value(0))
            self._skip(",;")
        return values

    def value(self, depth: int) -> Any:
        if depth > MOST_LEVELS:
            raise self._error(_("this is nested more than %(most)s levels deep.", most=MOST_LEVELS))
        value: Any
        if self._skip("{"):
            value = self._members("}", depth)
        elif self._skip("["):
            value = self._items("]", depth)[0]
        elif self._skip("("):
            items, has_comma = self._items(")", depth)
            value = items if has_comma or not items else items[0]
        else:
            value = self._scalar()
        self.take(_ENDING)
        return value

    def _closes(self, closer: str) -> bool:
        return self._skip(closer) if closer else not self.peek()

    def _members(self, closer: str, depth: int) -> Json:
        members: Json = {}
        while not self._closes(closer):
            start = self._at
            if (key := self._string()) is None:
                if not (word := self.take(_WORD) or self.take(_NUMBER)):
                    raise self._unexpected(_("a key"))
                key = word[0]
            if key in members:
                raise self._error(_("the key %(key)s appears twice.", key=json.dumps(key[:40])), start)
            if not self._skip(":"):
                raise self._unexpected(_("a colon"))
            members[key] = self.value(depth + 1)
            if not self._skip(",") and self.peek() != closer:
                raise self._unexpected(_("a comma or %(bracket)s", bracket="}"))
        return members

    def _items(self, closer: str, depth: int) -> tuple[list[Any], bool]:
        items, has_comma = [], False
        while not self._closes(closer):
            items.append(self.value(depth + 1))
            if self._skip(","):
                has_comma = True
            elif self.peek() != closer:
                raise self._unexpected(_("a comma or %(bracket)s", bracket=closer))
        return items, has_comma

    def _string(self) -> str | None:
        if not (found := self.take(STRING)):
            return None
        body = found[found.lastindex or 0]
        return well_formed(body if found["prefix"] in ("r", "R") else _ESCAPE.sub(_unescaped, body))

    def _scalar(self) -> Any:
        if (first := self._string()) is not None:
            return self._joined(first)
        start = self._at
        if number := self.take(_NUMBER):
            digits = number[0].replace("_", "").lower()
            if len(digits) > 300 or ("x" not in digits and math.isinf(float(digits))):
                raise self._error(_("this number is too large."), start)
            if "x" in digits:
                return int(digits, 16)
            if _JSON_DECIMAL.fullmatch(number[0]):
                return exact_number(number[0])
            return float(digits) if "." in digits or "e" in digits else int(digits)
        if (word := self.take(_WORD)) and word[0] in _CONSTANTS:
            return _CONSTANTS[word[0]]
        self._at = start
        raise self._unexpected(_("a value"))

    def _joined(self, first: str) -> str:
        """Adjacent strings may just lack a comma, so they need a + or a space at the seam."""
        parts = [first]
        while True:
            start, has_plus = self._at, self._skip("+")
            part = self._string()
            meant = part is not None and (has_plus or parts[-1][-1:].isspace() or part[:1].isspace())
            if part is None or not meant or self.peek() == ":":
                self._at = start
                return "".join(parts)
            parts.append(part)


class _CallReader(_Reader):
    """In code, what is not a literal is most likely a variable, and the message names it."""

    def arguments(self, ignored: Collection[str]) -> tuple[Json, int]:
        if self._skip("{"):
            return self._members("}", 0), self._at
        arguments: Json = {}
        while not self._skip(")"):
            if not (keyword := self.take(_KEYWORD)):
                raise self._unexpected(_("a named argument"))
            if keyword[1] in arguments:
                raise self._error(_("the key %(key)s appears twice.", key=json.dumps(keyword[1][:40])))
            arguments[keyword[1]] = (
                None if keyword[1] in ignored and self.take(_EXPRESSION) else self.value(1)
            )
            if not self._skip(",") and self.peek() != ")":
                raise self._unexpected(_("a comma or %(bracket)s", bracket=")"))
        return arguments, self._at

    def _unexpected(self, expected: str | Phrase) -> JsonError:
        if self.peek() in (",", "}") and expected == _("a colon"):
            # JavaScript's { model, messages }.
            name = re.split(r"[^\w$]", self._text[max(0, self._at - 200) : self._at].rstrip())[-1]
        elif self._text.startswith(('f"', "f'"), self._at):
            return self._error(_("code is never run, so this f-string has no value. Write the text out."))
        elif expected in (_("a value"), _("a key"), _("a named argument")) or self._skip("+"):
            name = found["name"] if (found := self.take(_NAME)) else ""
        else:
            name = ""
        if not name:
            return super()._unexpected(expected)
        return self._error(
            _("%(name)s is not a literal, and code is never run. Put its value in its place.", name=name[:80])
        )
