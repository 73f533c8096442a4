"""Reading files and printing, the same way in every command."""

import re
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from playground.core import jsontext, limits
from playground.core.phrases import InputError, _

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def read_text(name: str) -> str:
    try:
        with nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb") as file:
            data = file.read(limits.SESSION_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(_("It cannot be read: %(cause)s.", cause=error.strerror or "")) from None
    if len(data) > limits.SESSION_FILE_BYTES:
        raise InputError(_("It is larger than %(limit)s MB.", limit=limits.SESSION_FILE_BYTES // 2**20))
    return jsontext.decode(data)


def for_each(names: list[str], as_json: bool, handle: Callable[[str, str], int]) -> int:
    """One bad file does not stop the others, and with --json it still gets its line."""
    worst = 0
    for name in names:
        try:
            worst = max(worst, handle(name, read_text(name)))
        except InputError as error:
            worst = 2
            say(f"fc-playground: {name}: {error.message}", error=True)
            if as_json:
                print_json({"file": name, "error": str(error.message)})
    return worst


def print_json(value: object) -> None:
    print(
        jsontext.compact(value).translate({0x2028: "\\u2028", 0x2029: "\\u2029", 0x85: "\\u0085"}), flush=True
    )


def say(text: str, end: str = "\n", error: bool = False) -> None:
    """What a model wrote must not be able to drive the terminal."""
    print(
        _CONTROL.sub("\ufffd", text.replace("\r\n", "\n")),
        end=end,
        file=sys.stderr if error else sys.stdout,
        flush=True,
    )
