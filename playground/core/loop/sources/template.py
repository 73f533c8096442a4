"""Text with {{argument}} placeholders. An argument stays a value wherever it is put."""

import re
from collections.abc import Callable
from typing import Any

from playground.core import jsontext
from playground.core.jsontext import Json, as_text
from playground.core.phrases import InputError, _

_PLACEHOLDER = re.compile(r"\{\{ *([^\s{}\"][^{}\"\n]{0,200}?) *\}\}")
_QUOTE_OR_ESCAPE = re.compile(r'\\.|"', re.DOTALL)


def look_up(arguments: Any, path: str) -> Any:
    """`address.city` and `items.0` reach inside. What is absent is None."""
    if isinstance(arguments, dict) and path in arguments:
        return arguments[path]
    value = arguments
    for step in path.split("."):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = jsontext.as_object(value).get(step)
    return value


def rewrite_paths(text: str, change: Callable[[str], str]) -> str:
    """A path that no placeholder could hold leaves the old one in place."""

    def rewritten(found: re.Match[str]) -> str:
        placeholder = found[0].replace(found[1], change(found[1]), 1)
        return placeholder if _PLACEHOLDER.fullmatch(placeholder) else found[0]

    return _PLACEHOLDER.sub(rewritten, text)


def check_argument(path: str, schema: Json | None) -> None:
    """A misspelt name would silently give empty text."""
    if (
        schema is None
        or schema.get("additionalProperties")
        or schema.keys() & {"$ref", "anyOf", "oneOf", "allOf"}
    ):
        return
    names = jsontext.as_object(schema.get("properties"))
    if path not in names and path.split(".")[0] not in names:
        listed = ", ".join(list(names)[:20]) or "—"
        raise InputError(_("The tool has no argument %(name)s. It has: %(names)s.", name=path, names=listed))


def plain(value: Any) -> str:
    return "" if value is None else as_text(value)


class Template:
    def __init__(self, text: str, schema: Json | None, encode: Callable[[str], str] = str) -> None:
        split = _PLACEHOLDER.split(text)
        self.literals, self.paths = split[::2], split[1::2]
        self._encode = encode
        for path in self.paths:
            check_argument(path, schema)

    def fill(self, arguments: Any) -> str:
        return self._join([self._encode(plain(look_up(arguments, path))) for path in self.paths])

    def _join(self, values: list[str]) -> str:
        return "".join(literal + value for literal, value in zip(self.literals, [*values, ""], strict=True))


class JsonTemplate(Template):
    """Inside quotes a placeholder is escaped text; outside them it is the argument's JSON."""

    def __init__(self, text: str, schema: Json | None) -> None:
        super().__init__(text, schema)
        self.quoted: list[bool] = []
        inside = False
        for literal in self.literals[:-1]:
            inside ^= _QUOTE_OR_ESCAPE.findall(literal).count('"') % 2 == 1
            self.quoted.append(inside)
        # Stand-ins as long as the placeholders keep an error's column right.
        stand_ins = zip(_PLACEHOLDER.finditer(text), self.quoted, strict=True)
        jsontext.parse(
            self._join(
                [
                    f" {found[1]}".ljust(len(found[0])) if quoted else "null".ljust(len(found[0]))
                    for found, quoted in stand_ins
                ]
            )
        )

    def fill(self, arguments: Any) -> str:
        values = [look_up(arguments, path) for path in self.paths]
        return self._join(
            [
                jsontext.compact(plain(value))[1:-1] if quoted else jsontext.compact(value)
                for value, quoted in zip(values, self.quoted, strict=True)
            ]
        )
