"""Text with {{argument}} placeholders. An argument stays a value wherever it is put."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import quote, quote_plus

from playground.core import jsontext
from playground.core.jsontext import Json, as_text
from playground.core.phrases import InputError, _

PLACEHOLDER = re.compile(r"\{\{ *([^\s{}\"][^{}\"\n]{0,200}?) *\}\}")
# A mark in a URL or a form that is not inside a placeholder.
_OUTSIDE = r"(?![^{}]{0,201}\}\})"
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
        return placeholder if PLACEHOLDER.fullmatch(placeholder) else found[0]

    return PLACEHOLDER.sub(rewritten, text)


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
        split = PLACEHOLDER.split(text)
        self.literals, self.paths = split[::2], split[1::2]
        self._encode = encode
        for path in self.paths:
            check_argument(path, schema)

    def fill(self, arguments: Any) -> str:
        return self._join([self._encode(plain(look_up(arguments, path))) for path in self.paths])

    def _join(self, values: list[str]) -> str:
        return "".join(literal + value for literal, value in zip(self.literals, [*values, ""], strict=True))


class ParametersTemplate(Template):
    """A query or a form. A parameter that is one argument is left out for null and repeated for a list."""

    def __init__(self, text: str, schema: Json | None, encode: Callable[[str], str] = quote_plus) -> None:
        super().__init__(text, schema, encode)
        # Each parameter as it was typed, and for one that is just name={{argument}}, that name and argument.
        self.parameters = [(part, *_name_and_argument(part)) for part in re.split(f"&{_OUTSIDE}", text)]

    @property
    def has_optional_parameters(self) -> bool:
        return any(path for _text, _name, path in self.parameters)

    def fill(self, arguments: Any) -> str:
        filled = []
        for text, name, path in self.parameters:
            if path:
                value = look_up(arguments, path)
                values = value if isinstance(value, list) else [value]
                filled += [f"{name}={self._encode(as_text(each))}" for each in values if each is not None]
            else:
                filled.append(Template(text, None, self._encode).fill(arguments))
        return "&".join(filter(None, filled))


def _name_and_argument(parameter: str) -> tuple[str, str]:
    name, _equals, value = parameter.partition("=")
    found = None if "{{" in name else PLACEHOLDER.fullmatch(value)
    return (name, found[1]) if found else ("", "")


class UrlTemplate(Template):
    def __init__(self, text: str, schema: Json | None) -> None:
        super().__init__(text, schema, partial(quote, safe=""))
        # The fragment is never sent.
        self.address, *query = re.split(rf"\?{_OUTSIDE}", re.split(f"#{_OUTSIDE}", text)[0], maxsplit=1)
        self.query = ParametersTemplate("".join(query), schema, self._encode)

    def fill(self, arguments: Any) -> str:
        address, query = (
            Template(self.address, None, self._encode).fill(arguments),
            self.query.fill(arguments),
        )
        return f"{address}?{query}" if query else address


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
        stand_ins = zip(PLACEHOLDER.finditer(text), self.quoted, strict=True)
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
