"""Values as source code. Whatever a text holds, it stays text."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

_WIDTH = 100
_BEYOND_ASCII = re.compile(r"[^\x00-\x7e]")


@dataclass(frozen=True)
class Code:
    """An expression among values. It is written as it is."""

    text: str


def visible(text: str, escape: Callable[[str], str]) -> str:
    """Escape what an editor would hide, or show as a line break. Japanese stays readable."""
    return _BEYOND_ASCII.sub(lambda found: found[0] if found[0].isprintable() else escape(found[0]), text)


def json_escape(character: str) -> str:
    return json.dumps(character)[1:-1]


class Syntax(ABC):
    comment_mark: str
    indent: str
    constants: dict[bool | None, str]
    # Inside the braces of an object on one line.
    padding: str
    # Between two definitions.
    gap: str

    @abstractmethod
    def merge(self, literal: str, name: str) -> str:
        """An object literal on one line, with the entries of the object `name` added."""

    @abstractmethod
    def escape(self, character: str) -> str: ...

    @abstractmethod
    def key(self, key: str | Code) -> str: ...

    @abstractmethod
    def interpolate(self, parts: Sequence[str | Code]) -> str: ...

    def comment(self, text: str) -> str:
        """Line comments have no end mark but a line break, and every kind of that is split on."""
        lines = text.strip().splitlines()
        return "\n".join(f"{self.comment_mark} {visible(line, self.escape)}".rstrip() for line in lines)

    def string(self, text: str) -> str:
        return visible(json.dumps(text, ensure_ascii=False), self.escape)

    def text(self, parts: Sequence[str | Code]) -> str | Code:
        """Join texts and expressions that give text."""
        parts = [part for part in parts if part != ""]
        if len(parts) > 1:
            return Code(self.interpolate(parts))
        return parts[0] if parts else ""

    def value(self, value: Any, depth: int = 0) -> str:
        if isinstance(value, Code):
            return value.text
        if isinstance(value, str):
            return self.string(value)
        if isinstance(value, dict):
            entries = [f"{self.key(key)}: {self.value(inner, depth + 1)}" for key, inner in value.items()]
            return self.enclose("{", entries, "}", depth, self.padding if entries else "")
        if isinstance(value, list):
            return self.enclose("[", [self.value(inner, depth + 1) for inner in value], "]", depth)
        return self.constants[value] if value is None or isinstance(value, bool) else repr(value)

    def enclose(self, opening: str, entries: list[str], closing: str, depth: int, padding: str = "") -> str:
        line = f"{opening}{padding}{', '.join(entries)}{padding}{closing}"
        # The rest of the width is for what stands before it: a key, or `return`.
        if not entries or (len(self.indent * depth + line) <= _WIDTH - 16 and "\n" not in line):
            return line
        lines = "".join(f"{self.indent * (depth + 1)}{entry},\n" for entry in entries)
        return f"{opening}\n{lines}{self.indent * depth}{closing}"


class PythonSyntax(Syntax):
    comment_mark = "#"
    indent = "    "
    constants = {None: "None", True: "True", False: "False"}
    padding = ""
    gap = "\n\n\n"

    def merge(self, literal: str, name: str) -> str:
        return f"{literal} | {name}"

    def escape(self, character: str) -> str:
        return ascii(character)[1:-1]

    def key(self, key: str | Code) -> str:
        return self.value(key)

    def interpolate(self, parts: Sequence[str | Code]) -> str:
        # Before Python 3.12, an expression in an f-string has no backslash and no quote of the same kind.
        if any(isinstance(part, Code) and re.search(r"[\\'#{}]", part.text) for part in parts):
            return " + ".join(map(self.value, parts))
        pieces = [
            "{" + part.text.replace('"', "'") + "}"
            if isinstance(part, Code)
            else self.string(part)[1:-1].replace("{", "{{").replace("}", "}}")
            for part in parts
        ]
        return f'f"{"".join(pieces)}"'

    def block(self, text: str) -> str:
        """A string that keeps its lines."""
        body = "\n".join(self.string(line)[1:-1] for line in text.split("\n"))
        raw = "'''" not in text and text.replace("\n", "").isprintable()
        return f"r'''{text}\n'''" if raw else f'"""{body}\n"""'


class JavaScriptSyntax(Syntax):
    comment_mark = "//"
    indent = "  "
    constants = {None: "null", True: "true", False: "false"}
    padding = " "
    gap = "\n\n"

    def merge(self, literal: str, name: str) -> str:
        return f"{literal.removesuffix(' }')}, ...{name} }}"

    def escape(self, character: str) -> str:
        return json_escape(character)

    def key(self, key: str | Code) -> str:
        # Unless it is computed, __proto__ sets the prototype and is no key.
        if isinstance(key, Code) or key == "__proto__":
            return f"[{self.value(key)}]"
        return key if key.isascii() and key.isidentifier() else self.string(key)

    def interpolate(self, parts: Sequence[str | Code]) -> str:
        pieces = [
            "${" + part.text + "}"
            if isinstance(part, Code)
            else re.sub(r"`|\$(?=\{|$)", r"\\\g<0>", self.string(part)[1:-1].replace('\\"', '"'))
            for part in parts
        ]
        return f"`{''.join(pieces)}`"
