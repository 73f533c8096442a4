"""Many texts in the room of what is new in each. static/js/offline.js puts them together again."""

import base64
import gzip
import json
import re
from collections.abc import Iterable, Iterator

_CUT = re.compile(
    r"""(
        \},(?:</span>)?\n | \},(?=\ ?\{)    # After an object in a list.
        | </pre></div> | </details>         # After a row of the twin, or a tool of the setup.
        | \n\n(?!data:|event:)              # After a paragraph of code. Small events stay together.
        | :\ "(?=.{500}) | "(?=,?\n\ *\})   # Around a long result, which every program has.
        | "(?:instructions|tools)\\?"       # A Responses stream repeats these, after an id that is new.
    )""",
    re.VERBOSE,
)
_USUAL_PARTS = 16
_MOST_PARTS = 64


def cut(text: str) -> list[str]:
    """The same text is cut alike wherever it stands. A poor cut only costs room."""
    parts = [*_CUT.split(text), ""]
    return list(map(str.__add__, parts[::2], parts[1::2]))


class Pack:
    def __init__(self) -> None:
        # A piece is some text, or the numbers of other pieces.
        self._numbers: dict[str | tuple[int, ...], int] = {}
        self._names: dict[str, int] = {}

    def put(self, name: str, pieces: Iterable[str]) -> None:
        level = list(map(self._number, pieces))
        while len(level) > _USUAL_PARTS:
            level = list(map(self._number, _grouped(level)))
        self._names[name] = self._number(tuple(level))

    def encoded(self) -> str:
        content = json.dumps({"names": self._names, "pieces": list(self._numbers)}, separators=(",", ":"))
        return base64.b64encode(gzip.compress(content.encode(), compresslevel=6, mtime=0)).decode()

    def _number(self, piece: str | tuple[int, ...]) -> int:
        return self._numbers.setdefault(piece, len(self._numbers))


def _grouped(numbers: list[int]) -> Iterator[tuple[int, ...]]:
    """Groups end where their members say, so texts that share a stretch share its groups too."""
    start = 0
    for end, number in enumerate(numbers, 1):
        if end - start >= (3 if number % _USUAL_PARTS == 0 else _MOST_PARTS) or end == len(numbers):
            yield tuple(numbers[start:end])
            start = end
