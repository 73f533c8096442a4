"""Read a reply from its bytes, however they are split: a stream or a whole body, of either format."""

from dataclasses import replace
from typing import Any

from playground.core import jsontext
from playground.core.jsontext import Json, JsonError, as_object, as_string
from playground.core.phrases import InputError, Phrase, _
from playground.core.wire.assembler import MOST_PARTS, NO_ENDING, PROVIDER_FAILED, Assembler, TooManyParts
from playground.core.wire.chat.assembler import ChatAssembler
from playground.core.wire.conversation import Carried, Endpoint, Message, Origin
from playground.core.wire.reply import Outcome, Part, ProviderError, Reply, read_error
from playground.core.wire.responses.assembler import ResponsesAssembler
from playground.core.wire.sse import EventSplitter, decode_json, text_decoder

_ASSEMBLERS: dict[Endpoint, type[Assembler]] = {"chat": ChatAssembler, "responses": ResponsesAssembler}


class ReplyReader:
    """The bytes decide what they are: servers stream when not asked to, and label JSON as a stream."""

    def __init__(self, provider: str = "") -> None:
        self.parts: list[Part] = []
        self.endpoint: Endpoint | None = None
        self.streamed = False
        self._provider = provider
        self._decoder = text_decoder()
        self._splitter = EventSplitter()
        self._assembler: Assembler | None = None
        self._error: ProviderError | None = None
        self._overflowed = False
        # Kept until the first event shows that this is a stream.
        self._body: list[str] = []

    def feed(self, chunk: bytes) -> None:
        text = self._decoder.decode(chunk)
        if not self.streamed:
            self._body.append(text)
        for event in self._splitter.feed(text):
            self.take(event)
        self.streamed = self._splitter.saw_data

    @property
    def ended(self) -> bool:
        """Nothing more is due. On Chat Completions, usage may follow the finish_reason."""
        assembler = self._assembler
        told = bool(assembler and assembler.ending and self.endpoint == "responses")
        return told or self._splitter.saw_done or self._overflowed

    def complaint(self) -> ProviderError | None:
        """What the body of a refusal says, whatever shape the server gives its errors."""
        text = "".join(self._body).strip()
        try:
            return read_error(decode_json(text))
        except (ValueError, RecursionError):
            return ProviderError(text[:1000]) if text and not text.startswith("<") else None

    def take(self, value: Json, whole: bool = False) -> None:
        if self._assembler is None:
            self.endpoint = _endpoint_of(value)
            if self.endpoint is None:
                if value.get("error") or "error" in (value.get("type"), value.get("object")):
                    self._error = self._error or read_error(value.get("error") or value)
                return
            self._assembler = _ASSEMBLERS[self.endpoint](Origin(self.endpoint, self._provider), self.parts)
        try:
            if whole:
                self._assembler.take_body(value)
            else:
                self._assembler.take_event(value)
        except TooManyParts:
            self._overflowed = True

    def finish(self) -> Reply:
        for event in self._splitter.finish():
            self.take(event)
        self.streamed = self._splitter.saw_data
        if not self.streamed and (fault := self._take_body("".join(self._body).strip())):
            return Reply(fault[0], cause=fault[1])
        if self._assembler is None:
            if self._error:
                return Reply("error", cause=PROVIDER_FAILED, error=self._error)
            if self.streamed and not self._splitter.garbled:
                return Reply("truncated", cause=NO_ENDING)
            return Reply(
                "error", cause=_("The reply is in neither the Chat Completions nor the Responses format.")
            )
        self._assembler.error = self._error or self._assembler.error
        reply = self._assembler.finish()
        if self._overflowed:
            cause = _("The reply has more than %(limit)s calls and texts.", limit=MOST_PARTS)
            reply = replace(reply, outcome="truncated", cause=cause)
        if self._splitter.garbled and reply.outcome != "error":
            cause = _("An event of the stream is not JSON: %(start)s", start=self._splitter.garbled[:80])
            reply = replace(reply, outcome="error", cause=cause)
        return _storable(reply)

    def _take_body(self, text: str) -> tuple[Outcome, Phrase] | None:
        if not text:
            return "truncated", _("The reply is empty.")
        if text.startswith("<"):
            return "error", _(
                "The reply is a web page, not an API reply. Check the base URL; most end in /v1."
            )
        try:
            body = decode_json(text)
        except (ValueError, RecursionError):
            if text.startswith("{") and not text.endswith("}"):
                return "truncated", _("The reply stops in the middle of its JSON.")
            return "error", _("The reply is neither JSON nor an event stream: %(start)s", start=text[:80])
        # Google wraps an error in a list.
        self.take(as_object(body[0] if isinstance(body, list) and len(body) == 1 else body), whole=True)
        return None


def _endpoint_of(value: Json) -> Endpoint | None:
    if "choices" in value:
        return "chat"
    if as_string(value.get("type")).startswith("response.") or value.get("object") == "response":
        return "responses"
    return "responses" if isinstance(value.get("output"), list) else None


def _storable(reply: Reply) -> Reply:
    """What rides along is stored and sent again, so it must be JSON that any reader takes."""
    try:
        items = tuple(map(_cleaned, reply.items))
        return replace(reply, items=items, echoed_tools=tuple(map(_cleaned, reply.echoed_tools)))
    except (JsonError, RecursionError):
        return Reply(
            "error", cause=_("The reply holds JSON that is nested too deeply or has too large a number.")
        )


def _cleaned(value: Any) -> Any:
    if isinstance(value, Message) and not isinstance(value.content, str):
        parts = [replace(part, **_cleaned(vars(part))) for part in value.content]
        value = replace(value, content=tuple(parts))
    if isinstance(value, Carried):
        return replace(value, extra=_cleaned(value.extra))
    return value and jsontext.parse(jsontext.well_formed(jsontext.compact(value)))


def assemble(capture: bytes) -> tuple[Endpoint | None, Reply]:
    """Read a captured stream or reply. Raises InputError if it is neither."""
    reader = ReplyReader()
    reader.feed(_without_http_head(capture))
    reply = reader.finish()
    if reader.endpoint is None and reply.error is None:
        raise InputError(
            _("No Chat Completions or Responses reply was found. %(cause)s", cause=reply.cause or "")
            if not reader.streamed
            else _("The stream has no Chat Completions or Responses event.")
        )
    return reader.endpoint, reply


def _without_http_head(capture: bytes) -> bytes:
    """`curl -i` saves the status line and headers too."""
    while capture.startswith(b"HTTP/"):
        capture = capture.replace(b"\r\n", b"\n").partition(b"\n\n")[2]
    return capture
