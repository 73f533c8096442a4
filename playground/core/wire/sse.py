"""Split server-sent events out of bytes as they arrive.

httpx2.EventSource pulls from a live response and drops an event that has no blank line after it.
Stored, replayed and pasted streams are pushed in, and pasted ones often have no blank lines at all.
"""

import codecs
import json
from collections.abc import Iterator
from typing import Any

from playground.core.jsontext import exact_number

# NaN is not JSON, and must not be sent back as if it were.
decode_json = json.JSONDecoder(
    parse_float=exact_number, parse_constant=lambda _name: None, strict=False
).decode


class EventSplitter:
    """Yields the JSON value of each event. Comments, keep-alives and [DONE] have none."""

    def __init__(self) -> None:
        self.saw_data = self.saw_done = False
        # The first event that began as JSON and was not.
        self.garbled = ""
        self._open_line: list[str] = []
        self._data: list[str] = []
        self._name = ""
        self._after_cr = False

    def feed(self, text: str) -> Iterator[Any]:
        if not text:
            return
        if self._after_cr:
            text = text.removeprefix("\n")
        self._after_cr = text.endswith("\r")
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        *lines, rest = text.split("\n")
        if lines and self._open_line:
            lines[0] = "".join(self._open_line) + lines[0]
            self._open_line = []
        if rest:
            self._open_line.append(rest)
        for line in lines:
            line = line.lstrip()
            if line.startswith("data:"):
                self.saw_data = True
                data = line[5:].lstrip()
                if self._data:
                    self._data.append(data)
                elif data.startswith("{"):
                    try:
                        yield self._named(decode_json(data))
                    except (ValueError, RecursionError):
                        self._data.append(data)
                elif data.startswith("[DONE]"):
                    self.saw_done = True
                elif self._name == "error":
                    yield {"error": data}
            elif line.startswith("event:"):
                self._name = line[6:].strip()
            elif line.startswith("error:"):
                # llama.cpp's own field for a failure.
                yield {"error": line[6:].strip()}
            elif not line:
                if self._data:
                    yield from self._joined()
                self._name = ""

    def finish(self) -> Iterator[Any]:
        """An event cut off by the end of the stream is a missing ending, not a garbled event."""
        yield from self.feed("\r")
        garbled, whole_event = self.garbled, len(self._data) > 1 and self._data[1].startswith(("{", "[DONE]"))
        yield from self._joined()
        if not whole_event:
            self.garbled = garbled

    def _joined(self) -> Iterator[Any]:
        data, self._data = "\n".join(self._data), []
        try:
            value = decode_json(data)
        except (ValueError, RecursionError):
            self.garbled = self.garbled or data
        else:
            yield self._named(value)

    def _named(self, value: Any) -> Any:
        if self._name and "type" not in value:
            value["type"] = self._name
        return value


def text_decoder() -> codecs.IncrementalDecoder:
    return codecs.getincrementaldecoder("utf-8-sig")("replace")
