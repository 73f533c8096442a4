"""Tell a reply that is arriving from a connection that is only being kept open."""

import re

# A blank line, a comment, or an event that says only that the server is still there.
_KEEP_ALIVE = re.compile(
    rb'\s*(?:$|:|(?:event:\s*|data:\s*(?:\{\s*"type"\s*:\s*")?)(?:ping|keep[-_]?alive|heartbeat)|data:\s*(?:\{\s*\}\s*)?$)'
)
# Enough of a line to tell what it is.
_LINE_START = 40


class Silence:
    def __init__(self, seconds: float, now: float) -> None:
        self._seconds = seconds
        self.runs_out_at = now + seconds
        # The last chunk said nothing, so the socket's own timeout has started again too late.
        self.is_kept_alive = False
        self._open_line = b""

    def hear(self, chunk: bytes, now: float) -> None:
        *lines, rest = (self._open_line + chunk).replace(b"\r", b"\n").split(b"\n")
        self._open_line = rest.lstrip()[:_LINE_START]
        if len(self._open_line) == _LINE_START:
            lines.append(self._open_line)
        self.is_kept_alive = not chunk.strip() or all(map(_KEEP_ALIVE.match, lines))
        if not self.is_kept_alive:
            self.runs_out_at = now + self._seconds
