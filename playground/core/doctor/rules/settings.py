"""The top-level keys of a request: unknown ones, the other endpoint's, and their values."""

from dataclasses import replace
from typing import Any

from playground.core.doctor.edits import Path, dropped, removing, renamed, renaming, setting
from playground.core.doctor.model_facts import facts_about
from playground.core.doctor.rules.faults import (
    Findings,
    check_among,
    check_type,
    closest,
    empty_list,
    error,
    invalid,
    missing,
    param,
    quoted,
    stray,
    unknown_parameter,
    warning,
)
from playground.core.doctor.shapes import HISTORY_KEYS, history_for, history_of, reshaped
from playground.core.doctor.vocabulary import (
    EFFORTS,
    MIN_OUTPUT_TOKENS,
    NESTED_KEYS,
    REQUEST_KEYS,
    VERBOSITIES,
    Types,
)
from playground.core.findings import ApiRefusal, Finding, Repair
from playground.core.jsontext import Json, as_list, as_object, as_string, json_type
from playground.core.phrases import _
from playground.core.wire.chat.legacy import modernised
from playground.core.wire.conversation import ENDPOINT_NAMES, Endpoint, other_endpoint, text_of

# One setting, as Chat Completions and as Responses place it.
COUNTERPARTS: tuple[tuple[Path, Path], ...] = (
    (("messages",), ("input",)),
    (("response_format",), ("text", "format")),
    (("reasoning_effort",), ("reasoning", "effort")),
    (("verbosity",), ("text", "verbosity")),
    (("max_completion_tokens",), ("max_output_tokens",)),
    (("max_tokens",), ("max_output_tokens",)),
)
_RANGES: dict[str, tuple[int, int | None]] = {
    "temperature": (0, 2),
    "top_p": (0, 1),
    "top_logprobs": (0, 20),
    "frequency_penalty": (-2, 2),
    "presence_penalty": (-2, 2),
    "n": (1, 128),
    "max_tokens": (1, None),
    "max_completion_tokens": (1, None),
    "max_output_tokens": (MIN_OUTPUT_TOKENS, None),
}
# Removing one of these would silently lose the conversation or the prompt.
_STATE = ("previous_response_id", "conversation", "prompt")
# Where other vendors' APIs take the system prompt.
_SYSTEM_KEYS = ("system", "system_prompt", "system_instruction", "systemInstruction")

NO_MODEL_ON_CHAT = ApiRefusal("you must provide a model parameter")
_EMPTY_MODEL = ApiRefusal("The requested model '' does not exist.", "model", "model_not_found")
_EMPTY_INPUT = ApiRefusal(
    """One of "input" or "previous_response_id" or 'prompt' or 'conversation' must be provided.""",
    code="missing_required_parameter",
)


def place_of(chat_key: str, endpoint: Endpoint) -> Path:
    return (chat_key,) if endpoint == "chat" else dict(COUNTERPARTS)[(chat_key,)]


def value_at(body: Any, path: Path) -> Any:
    for step in path:
        body = as_object(body).get(str(step))
    return body


def unrecognized(key: str) -> ApiRefusal:
    """How Chat Completions refuses a top-level key for a model that cannot reason."""
    return ApiRefusal(f"Unrecognized request argument supplied: {key}")


def check_settings(body: Json, endpoint: Endpoint) -> Findings:
    known = REQUEST_KEYS[endpoint]
    facts = facts_about(as_string(body.get("model")))
    older_wording = endpoint == "chat" and facts and facts.default_effort is None
    meant = set()
    for key, value in body.items():
        if key in known:
            yield from check_type(body, (), key, known[key])
            yield from _check_range(key, value, known[key])
            continue
        if key in REQUEST_KEYS[other_endpoint(endpoint)]:
            finding = _foreign(body, key, endpoint)
        elif key in _SYSTEM_KEYS and value:
            finding = _system_field(body, key, endpoint)
        else:
            meant.add(guess := closest(key, [name for name in known if name not in body]))
            finding = stray((key,), renaming((), key, guess) if guess else None)
        yield replace(finding, refusal=unrecognized(key)) if older_wording else finding
    for key, inner_keys in NESTED_KEYS[endpoint].items():
        for inner in as_object(body.get(key)):
            if inner not in inner_keys:
                yield stray((key, inner))
    yield from _check_required(body, endpoint, meant)
    yield from _check_values(body, endpoint)


def _check_required(body: Json, endpoint: Endpoint, meant: set[str | None]) -> Findings:
    stored_prompt = endpoint == "responses" and body.get("prompt")
    if body.get("model") in (None, "") and not stored_prompt and "model" not in meant:
        finding = missing((), "model")
        if endpoint == "chat" or body.get("model") == "":
            finding = replace(finding, refusal=NO_MODEL_ON_CHAT if endpoint == "chat" else _EMPTY_MODEL)
        yield finding
    own_key, (key, entries) = HISTORY_KEYS[endpoint], history_of(body, endpoint)
    if own_key in meant or (endpoint == "responses" and any(body.get(name) for name in _STATE)):
        return
    if body.get(key) is None:
        yield missing((), own_key)
    elif isinstance(body[key], list) and not entries:
        finding = empty_list("no-messages", (key,))
        yield finding if endpoint == "chat" else replace(finding, refusal=_EMPTY_INPUT)


def _check_range(key: str, value: Any, types: Types) -> Findings:
    if key not in _RANGES or json_type(value) not in (int, float):
        return
    low, high = _RANGES[key]
    number = "decimal" if float in types else "integer"
    if value < low:
        complaint = (
            f"{number} below minimum value. Expected a value >= {low}, but got {quoted(value)} instead"
        )
        refusal = invalid((key,), complaint, f"{number}_below_min_value")
        message = _("%(key)s must be at least %(limit)s.", key=key, limit=low)
        yield error("out-of-range", (key,), message, refusal, setting((key,), low))
    elif high is not None and value > high:
        complaint = (
            f"{number} above maximum value. Expected a value <= {high}, but got {quoted(value)} instead"
        )
        refusal = invalid((key,), complaint, f"{number}_above_max_value")
        message = _("%(key)s must be at most %(limit)s.", key=key, limit=high)
        yield error("out-of-range", (key,), message, refusal, setting((key,), high))


def _check_values(body: Json, endpoint: Endpoint) -> Findings:
    for key, allowed in (("reasoning_effort", EFFORTS), ("verbosity", VERBOSITIES)):
        path = place_of(key, endpoint)
        value = value_at(body, path)
        if isinstance(value, str) or (value is not None and endpoint == "responses"):
            yield from check_among(path, value, allowed)
    if endpoint == "responses":
        return
    if isinstance(body.get("stream_options"), dict) and not body.get("stream"):
        complaint = "The 'stream_options' parameter is only allowed when 'stream' is enabled."
        message = _("stream_options is allowed only when stream is true.")
        path = ("stream_options",)
        yield error("stream-options", path, message, ApiRefusal(complaint, param(path)), removing(path))
    if body.get("reasoning_effort", "") in (None, "max"):
        message = _("Chat Completions may refuse a reasoning_effort of max or null.")
        repair = None if body["reasoning_effort"] else removing(("reasoning_effort",))
        yield warning("effort-on-chat", ("reasoning_effort",), message, repair)
    if body.get("functions"):
        message = _(
            "functions and function_call are deprecated: they allow neither strict nor parallel calls."
        )
        yield warning("legacy-functions", ("functions",), message, _MODERNISE)


_MODERNISE = Repair(_("Rewrite as tools and tool_choice"), modernised)


def _foreign(body: Json, key: str, endpoint: Endpoint) -> Finding:
    pairs = [pair if endpoint == "responses" else pair[::-1] for pair in COUNTERPARTS]
    moves = [(old, new) for old, new in pairs if old[0] == key and new != ("max_tokens",)]
    moves = [move for move in moves if value_at(body, move[0]) is not None] or moves
    other = ENDPOINT_NAMES[other_endpoint(endpoint)]
    message = _("%(key)s exists only on %(other)s.", key=key, other=other)
    finding = error("other-endpoint-field", (key,), message, unknown_parameter((key,)))
    if key in ("functions", "function_call") and body[key]:
        return replace(finding, offer=_MODERNISE)
    if key == "instructions" and body[key]:
        message = _("instructions exists only on Responses. Here it is a first message with the role system.")
        return replace(finding, message=message, offer=_to_system_message(key, body[key], endpoint))
    if not moves or body[key] is None:
        removal = None if key in _STATE and body[key] else removing((key,))
        return replace(finding, rule="other-endpoint-only", offer=removal)
    new = ", ".join(param(move[1]) for move in moves)
    # Responses has no pointer for the deprecated max_tokens.
    if endpoint == "responses" and key != "max_tokens":
        complaint = (
            f"Unsupported parameter: '{key}'. In the Responses API, this parameter has moved to '{new}'. "
            "Try again with the new parameter."
        )
        finding = replace(finding, refusal=ApiRefusal(complaint, None, "unsupported_parameter"))
    message = _("%(key)s belongs to %(other)s. Here it is %(new)s.", key=key, other=other, new=new)
    taken = any(value_at(body, place) not in (None, value_at(body, old)) for old, place in moves)
    repair = Repair(_("Move it to %(new)s", new=new), lambda document: _moved(document, key, moves, endpoint))
    return replace(finding, message=message, offer=None if taken else repair)


def _moved(body: Json, key: str, moves: list[tuple[Path, Path]], endpoint: Endpoint) -> Any:
    if key in HISTORY_KEYS.values():
        own_key = HISTORY_KEYS[endpoint]
        return renamed(body, key, own_key) | {own_key: history_for(_as_messages(body[key]), endpoint)}
    for old, new in moves:
        value = value_at(body, old)
        if as_object(value).get("type") == "json_schema":
            value = reshaped(value, "json_schema", endpoint)
        if value is not None:
            body = setting(new, value).apply(body)
    return dropped(body, (key,))


def _as_messages(history: Any) -> list[Any]:
    return as_list(history) or ([{"role": "user", "content": history}] if history else [])


def _system_field(body: Json, key: str, endpoint: Endpoint) -> Finding:
    value, repair = body[key], None
    texts = [value] if isinstance(value, str) else [text_of([part]) for part in as_list(value)]
    if texts and all(texts):
        text = "\n\n".join(texts)
        repair = _to_system_message(key, text, endpoint)
        if endpoint == "responses" and not body.get("instructions") and len(body.keys() & _SYSTEM_KEYS) == 1:
            repair = Repair(
                _("Move it to %(new)s", new="instructions"),
                lambda document: renamed(document, key, "instructions") | {"instructions": text},
            )
    message = _(
        "OpenAI has no %(key)s field. A system prompt is a message with the role system, or instructions on "
        "Responses.",
        key=key,
    )
    return error("system-field", (key,), message, unknown_parameter((key,)), repair)


def _to_system_message(key: str, content: Any, endpoint: Endpoint) -> Repair:
    def apply(body: Json) -> Any:
        history = history_of(body, endpoint)[0] or HISTORY_KEYS[endpoint]
        messages = [{"role": "system", "content": content}, *_as_messages(body.get(history))]
        return dropped(body | {history: messages}, (key,))

    return Repair(_("Make it a system message"), apply)
