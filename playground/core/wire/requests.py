"""Read a request of either format into the neutral form, and write it out in either."""

from typing import Any

from playground.core.jsontext import as_list, as_object
from playground.core.phrases import Phrase
from playground.core.wire.chat import read as chat_read
from playground.core.wire.chat import write as chat_write
from playground.core.wire.conversation import Endpoint, Origin, Request, Transfer, Written
from playground.core.wire.responses import read as responses_read
from playground.core.wire.responses import write as responses_write

READERS = {"chat": chat_read, "responses": responses_read}
WRITERS = {"chat": chat_write, "responses": responses_write}


def endpoint_of(body: Any) -> Endpoint:
    """The endpoint a body was meant for. The conversation's key decides, as it is hardest to mix up."""
    body = as_object(body)
    if "messages" in body and "input" not in body:
        return "chat"
    if body.keys() & {"input", "previous_response_id", "instructions", "conversation", "prompt"}:
        return "responses"
    nested = any(as_object(tool).keys() & {"function", "custom"} for tool in as_list(body.get("tools")))
    return "chat" if nested or "functions" in body else "responses"


def read_request(body: Any, origin: Origin) -> Request:
    """Raises InputError, naming the place, where the body does not have the format's shape."""
    request: Request = READERS[origin.endpoint].read_request(body, origin)
    return request


def write_request(request: Request, destination: Origin) -> Written:
    transfer = Transfer(destination)
    body = WRITERS[destination.endpoint].write_request(request, transfer)
    return Written(body, _distinct(transfer.left_out), tuple(_distinct(transfer.changes)))


def _distinct(phrases: list[Phrase]) -> list[Phrase]:
    return list({repr(phrase): phrase for phrase in phrases}.values())
