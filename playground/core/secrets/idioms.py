"""Ways of giving a value a name other than `name = value`, in code, commands, XML and Japanese."""

import re
from collections.abc import Iterator

_QUOTE = r"\\{0,7}[\"'`]"
_NAME = r"(?P<name>[A-Za-z][A-Za-z0-9_-]{0,60}+)"
_VALUE = r"(?P<value>[A-Za-z0-9!#$%*+./=@^_~-]{4,4000}+)"
_LITERAL = rf"{_QUOTE}(?:Bearer )?{_VALUE}{_QUOTE}"


def _japanese(name: str) -> str:
    """In JSON, each letter may be written as an escape."""
    words = rf"{name}(?::|：|=|は| ) ?「?"
    return re.sub(r"[^ -~]", lambda letter: rf"(?:{letter[0]}|\\{{1,4}}u{ord(letter[0]):04x})", words)


# Each starts with fixed text, which is searched for quickly. The name is for a pattern that captures none.
_IDIOMS = [
    (re.compile(pattern), name)
    for pattern, name in (
        # os.getenv("API_KEY", "…"), and the same with `or`.
        (rf"\((?<=\w\(){_QUOTE}{_NAME}{_QUOTE}(?:,|\) or)(?:\s|\\+n){{0,40}}(?:default=)?{_LITERAL}", ""),
        (rf"env\.{_NAME} ?(?:\|\||\?\?) ?{_LITERAL}", ""),
        (rf"auth=\w{{0,20}}\({_QUOTE}[\w.@-]{{0,100}}{_QUOTE}, ?{_LITERAL}", "password"),
        (rf"SecretStr\({_LITERAL}", "secret"),
        (rf"--{_NAME} (?:{_QUOTE})?(?!-){_VALUE}", ""),
        (rf" (?:-u|--user) (?:{_QUOTE})?[\w.@-]{{1,100}}:{_VALUE}", "password"),
        (rf"<{_NAME}>{_VALUE}<\\*/", ""),
        (_japanese("パスワード") + _VALUE, "password"),
        (_japanese("API ?キー") + _VALUE, "API key"),
    )
]


def named_values(text: str) -> Iterator[tuple[str, str]]:
    for pattern, name in _IDIOMS:
        for found in pattern.finditer(text):
            yield name or found["name"], found["value"].rstrip(".")
