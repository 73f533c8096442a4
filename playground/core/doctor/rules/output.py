"""The output format: JSON mode and schema output."""

from collections.abc import Sequence

from playground.core.doctor.edits import Path, setting
from playground.core.doctor.rules.faults import (
    Findings,
    check_among,
    check_type,
    error,
    missing,
    param,
    quoted,
)
from playground.core.doctor.rules.names import check_name, valid_name
from playground.core.doctor.rules.nesting import check_shape
from playground.core.doctor.rules.placement import check_placement
from playground.core.doctor.rules.schemas import check_schema_at
from playground.core.doctor.rules.settings import place_of, value_at
from playground.core.doctor.shapes import HISTORY_KEYS, history_of, inside
from playground.core.findings import ApiRefusal, Repair
from playground.core.jsontext import Json, as_object, as_string
from playground.core.phrases import _
from playground.core.schemas.strict import Profile
from playground.core.wire.conversation import Endpoint, other_endpoint, text_of

# On both endpoints, unlike the name of a tool.
_MAX_NAME_LENGTH = 64
# Sent to the model, and the API looks for the English word.
_JSON_INSTRUCTION = {"role": "system", "content": "Reply with a JSON object."}


def check_output(
    body: Json, endpoint: Endpoint, profile: Profile, earlier: Sequence[Json] | None
) -> Findings:
    if endpoint == "responses":
        yield from check_type(as_object(body.get("text")), ("text",), "format", (dict,))
    # Under the other endpoint's key it is held to the other endpoint's shape.
    for written_for in (endpoint, other_endpoint(endpoint)):
        path = place_of("response_format", written_for)
        if isinstance(output := value_at(body, path), dict):
            break
    else:
        return
    if "type" not in output:
        yield missing(path, "type")
    elif output["type"] == "json_schema":
        yield from _check_schema_output(output, path, written_for, profile)
    elif output["type"] == "json_object":
        yield from _check_json_word(body, path, endpoint, earlier)
    else:
        meant = "json_object" if output["type"] == "json" else None
        yield from check_among((*path, "type"), output["type"], ("text", "json_object", "json_schema"), meant)


def _check_schema_output(output: Json, owner: Path, endpoint: Endpoint, profile: Profile) -> Findings:
    yield from check_shape("format-shape", output, owner, "json_schema", endpoint, "name")
    fields, path = inside(output, "json_schema", owner)
    name = as_string(fields.get("name"))
    if fields.get("name") is None:
        yield missing(path, "name", setting((*path, "name"), "output"))
    elif isinstance(fields["name"], str):
        repair = setting((*path, "name"), valid_name(name, endpoint)[:_MAX_NAME_LENGTH])
        yield from check_name(name, (*path, "name"), endpoint, repair, _MAX_NAME_LENGTH)
    yield from check_type(fields, path, "name", (str,))
    yield from check_type(fields, path, "strict", (bool,))
    yield from check_type(fields, path, "schema", (dict,), required=endpoint == "responses")
    yield from check_placement(fields, path, "schema")
    if isinstance(fields.get("schema"), dict):
        at, opening = (*path, "schema"), f"Invalid schema for response_format '{quoted(name)}'"
        on_chat = endpoint == "chat"
        refusal = (
            ApiRefusal(opening, "response_format")
            if on_chat
            else ApiRefusal(opening, param(at), "invalid_json_schema")
        )
        yield from check_schema_at(fields["schema"], at, fields.get("strict") is True, profile, refusal)


def _check_json_word(body: Json, path: Path, endpoint: Endpoint, earlier: Sequence[Json] | None) -> Findings:
    key, entries = history_of(body, endpoint)
    unseen = earlier is None and any(
        body.get(name) for name in ("previous_response_id", "conversation", "prompt")
    )
    texts = [text_of(as_object(entry).get("content")) for entry in (*(earlier or ()), *entries)]
    if unseen or not body.get(key) or any("json" in text.lower() for text in (as_string(body[key]), *texts)):
        return
    message = _('JSON mode needs the word "json" in a message.')
    if "json" in as_string(body.get("instructions")).lower():
        message = _('JSON mode needs the word "json" in a message. It does not count in instructions.')
    own_key = HISTORY_KEYS[endpoint]
    complaint = (
        "'messages' must contain the word 'json' in some form, to use 'response_format'"
        if endpoint == "chat"
        else "Response input messages must contain the word 'json' in some form to use 'text.format'"
    ) + " of type 'json_object'."

    def with_instruction(document: Json) -> Json:
        messages = entries or [{"role": "user", "content": document[key]}]
        return document | {key: [_JSON_INSTRUCTION, *messages]}

    repair = Repair(_("Add a message that asks for JSON"), with_instruction)
    yield error("json-word-missing", path, message, ApiRefusal(complaint, own_key), repair)
