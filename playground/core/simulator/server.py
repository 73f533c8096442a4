"""The Simulator as an HTTP handler: a request's bytes in, a status, headers and a stream of bytes out."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from uuid import uuid4

from playground.core.doctor.request import check_request
from playground.core.findings import ApiRefusal
from playground.core.jsontext import Json, as_list, as_object, as_string, compact, parse
from playground.core.phrases import InputError
from playground.core.schemas.repair import make_strict
from playground.core.simulator import pacing
from playground.core.simulator.chat import ChatReply
from playground.core.simulator.faults import FAULT_HEADER, FAULTS, PACE_HEADER, PACES, PLAY_HEADER
from playground.core.simulator.faulty_replies import plan_with_fault
from playground.core.simulator.reply import (
    PlannedCall,
    SimulatedReply,
    addressed,
    capped,
    usage_of,
    with_call_ids,
)
from playground.core.simulator.responses import ResponsesReply
from playground.core.simulator.searching import plan_with_search, with_server_search
from playground.core.simulator.state import MemoryStore, Store, recall, remember
from playground.core.wire.conversation import ENDPOINT_PATHS, Endpoint, Origin, Request, ToolDefinition
from playground.core.wire.namespaces import every_tool
from playground.core.wire.requests import read_request

__all__ = ["MODEL", "MemoryStore", "SimulatedResponse", "Simulator", "Store"]

# With room for a conversation's images and files, in base64.
MOST_BYTES = 64 * 2**20
MODEL = "simulator"

_ENDPOINTS = {path: endpoint for endpoint, path in ENDPOINT_PATHS.items()}
_MODEL_ENTRY = {"id": MODEL, "object": "model", "created": 0, "owned_by": "fc-playground"}
_LISTINGS: dict[str, Json] = {
    "models": {"object": "list", "data": [_MODEL_ENTRY]},
    f"models/{MODEL}": _MODEL_ENTRY,
}
_ERROR_TYPES = {429: "rate_limit_error", 500: "server_error"}
_HTTP_FAULTS = {
    "rate-limit": ApiRefusal("Rate limit reached (a simulated fault).", None, "rate_limit_exceeded", 429),
    "server-error": ApiRefusal("The server had an error (a simulated fault).", None, "server_error", 500),
}


@dataclass(frozen=True)
class SimulatedResponse:
    status: int
    headers: dict[str, str]
    body: AsyncIterator[bytes]


class _RefusedError(Exception):
    def __init__(self, refusal: ApiRefusal) -> None:
        self.refusal = refusal


class Simulator:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def handle(
        self, method: str, path: str, headers: Mapping[str, str], body: bytes
    ) -> SimulatedResponse:
        """`path` is relative to /v1/, and header names are in lower case."""
        path = path.strip("/")
        try:
            if path not in _ENDPOINTS and path not in _LISTINGS:
                raise _RefusedError(ApiRefusal(f"Invalid URL ({method} /v1/{path})", status=404))
            if method != ("GET" if path in _LISTINGS else "POST"):
                raise _RefusedError(ApiRefusal(f"Invalid method for URL ({method} /v1/{path})", status=405))
            if path in _LISTINGS:
                return _answer(pacing.whole(compact(_LISTINGS[path]).encode()))
            pace, fault = _choice(headers, PACE_HEADER, PACES), _choice(headers, FAULT_HEADER, FAULTS)
            if fault in _HTTP_FAULTS:
                raise _RefusedError(_HTTP_FAULTS[fault])
            return await self._reply(
                _ENDPOINTS[path], _read_body(body), pace or "instant", fault, headers.get(PLAY_HEADER)
            )
        except InputError as error:
            return _error(ApiRefusal(str(error.message)))
        except _RefusedError as error:
            return _error(error.refusal)

    async def _reply(
        self, endpoint: Endpoint, body: Json, pace: str, fault: str, played: str | None
    ) -> SimulatedResponse:
        earlier = await self._earlier(body) if endpoint == "responses" else None
        request = _read(body, endpoint, earlier)
        echoed = _made_strict(request) if endpoint == "responses" else request
        own = _with_own_schemas(echoed, request)
        if played:
            plan = with_server_search(_played(played, request), own)
        else:
            decide = partial(plan_with_search, own, partial(plan_with_fault, fault=fault))
            # Finding an input that fits a grammar can take seconds.
            has_grammar = any(tool.format for tool in every_tool(own).values())
            plan = await asyncio.to_thread(decide) if has_grammar else decide()
        if request.effort in (None, "none"):
            plan = replace(plan, reasoning="")
        old_cap = body.get("max_tokens") if type(body.get("max_tokens")) is int else None
        plan = with_call_ids(capped(addressed(plan, request), request.max_tokens or old_cap), request)
        reply = (ChatReply if endpoint == "chat" else ResponsesReply)(plan, echoed, fault)
        dropped = fault == "dropped-stream"
        if isinstance(reply, ResponsesReply) and request.store is not False and not dropped:
            await remember(self._store, reply.id, request.previous_response_id, _input(body) + reply.output)
        if not request.stream:
            data = compact(reply.whole()).encode()
            data = data[: len(data) // 2] if dropped else data
            return _answer(pacing.whole(data, pace, usage_of(plan, request).output))
        frames = list(reply.frames())
        if dropped:
            deltas = [index for index, frame in enumerate(frames) if frame.is_delta] or [0]
            frames = frames[: deltas[len(deltas) * 2 // 3] + 1]
        return _answer(pacing.streamed(frames, pace), "text/event-stream; charset=utf-8")

    async def _earlier(self, body: Json) -> list[Json] | None:
        if not (previous_id := as_string(body.get("previous_response_id"))):
            return None
        if (items := await recall(self._store, previous_id)) is None:
            message = f"Previous response with id '{previous_id[:200]}' not found."
            lost = ApiRefusal(message, "previous_response_id", "previous_response_not_found")
            # An id of the wrong kind is refused before it is looked for.
            faults = (f.refusal for f in check_request(body, "responses") if f.at == "/previous_response_id")
            raise _RefusedError(next(filter(None, faults), lost))
        return items


def _choice(headers: Mapping[str, str], header: str, choices: Mapping[str, object]) -> str:
    value = headers.get(header, "").strip().lower()
    if value and value not in choices:
        raise _RefusedError(ApiRefusal(f"The header {header} must be one of: {', '.join(choices)}."))
    return value


def _played(header: str, request: Request) -> SimulatedReply:
    script = as_object(parse(header))
    kinds = {name: tool.kind for name, tool in every_tool(request).items()}
    pairs = [list(map(as_string, as_list(call))) for call in as_list(script.get("calls"))]
    if any(len(pair) != 2 for pair in pairs):
        raise _RefusedError(ApiRefusal(f"In the header {PLAY_HEADER}, each call must be [name, arguments]."))
    calls = (PlannedCall(name, arguments, kinds.get(name, "function")) for name, arguments in pairs)
    return SimulatedReply(as_string(script.get("text")), tuple(calls))


def _read_body(data: bytes) -> Json:
    if len(data) > MOST_BYTES:
        raise _RefusedError(ApiRefusal(f"The body is larger than {MOST_BYTES} bytes.", status=413))
    try:
        body = parse(data.decode())
    except UnicodeDecodeError:
        raise _RefusedError(ApiRefusal("The body is not valid UTF-8.")) from None
    if not isinstance(body, dict):
        raise _RefusedError(ApiRefusal("The body must be a JSON object."))
    return body


def _input(body: Json) -> list[Json]:
    given = body.get("input")
    return [{"role": "user", "content": given}] if isinstance(given, str) else as_list(given)


def _read(body: Json, endpoint: Endpoint, earlier: list[Json] | None) -> Request:
    for finding in check_request(body, endpoint, earlier=earlier):
        if finding.severity == "error":
            raise _RefusedError(finding.refusal or ApiRefusal(str(finding.message)))
    origin = Origin(endpoint)
    request = read_request(body, origin)
    stored = read_request({"input": earlier}, origin).items if earlier else ()
    return replace(request, model=request.model or MODEL, items=stored + request.items)


def _made_strict(request: Request) -> Request:
    """Responses makes a function strict where `strict` is omitted and its schema allows it."""
    tools = list(request.tools)
    for index, tool in enumerate(tools):
        if isinstance(tool, ToolDefinition) and tool.kind == "function" and tool.strict is None:
            made = make_strict(tool.parameters or {"type": "object", "properties": {}})
            schema = tool.parameters if made.remaining else made.schema
            tools[index] = replace(tool, strict=not made.remaining, parameters=schema)
    return replace(request, tools=tuple(tools))


def _with_own_schemas(echoed: Request, request: Request) -> Request:
    """Arguments must still suit the schema as its author wrote it."""
    tools = (
        replace(own, strict=shown.strict)
        if isinstance(own, ToolDefinition) and isinstance(shown, ToolDefinition)
        else own
        for own, shown in zip(request.tools, echoed.tools, strict=True)
    )
    return replace(request, tools=tuple(tools))


def _answer(
    body: AsyncIterator[bytes], content_type: str = "application/json", status: int = 200
) -> SimulatedResponse:
    headers = {"content-type": content_type, "x-request-id": f"req_{uuid4().hex}"}
    return SimulatedResponse(status, headers | ({"retry-after": "1"} if status == 429 else {}), body)


def _error(refusal: ApiRefusal) -> SimulatedResponse:
    kind = _ERROR_TYPES.get(refusal.status, "invalid_request_error")
    error = {"message": refusal.message, "type": kind, "param": refusal.param, "code": refusal.code}
    return _answer(pacing.whole(compact({"error": error}).encode()), status=refusal.status)
