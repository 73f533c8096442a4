"""The body that goes to one provider. The loop, its preview and exported code all send this."""

from dataclasses import replace

from playground.core.doctor.convert import translate
from playground.core.doctor.edits import renamed
from playground.core.doctor.provider_facts import ENCRYPTED_REASONING, ProviderFacts
from playground.core.jsontext import Json, as_list, as_string, without
from playground.core.wire.conversation import Endpoint, Origin, Request, Written, other_endpoint
from playground.core.wire.requests import write_request
from playground.core.wire.spelling import respelled


def write_body(request: Request, origin: Origin, provider: ProviderFacts) -> Written:
    """A request that was read from someone's own body is sent as they wrote it."""
    written = write_request(request, origin) if request.origin else _write_own(request, origin, provider)
    if request.spelling is None:
        return written
    return replace(written, body=respelled(written.body, request.spelling, origin.endpoint))


def _write_own(request: Request, origin: Origin, provider: ProviderFacts) -> Written:
    if request.store and not provider.may_store:
        request = replace(request, store=False)
    written = write_request(replace(request, extra={}), origin)
    fitted = _fitted(written.body, origin.endpoint, provider, request.token_cap_key)
    return replace(written, body=_with_extra(fitted, request.extra))


def translate_body(body: Json, source: Endpoint, provider: ProviderFacts) -> Written:
    """The same request for the provider's other endpoint. Raises InputError if it cannot be read."""
    to = other_endpoint(source)
    own = {key: body[key] for key in provider.own_keys.get(to, ()) if key in body}
    written = translate(without(body, *own), source)
    return replace(written, body=_fitted(written.body | own, to, provider))


def _fitted(body: Json, endpoint: Endpoint, provider: ProviderFacts, token_cap_key: str = "") -> Json:
    model = as_string(body.get("model"))
    if endpoint == "chat" and "max_completion_tokens" in body:
        key = token_cap_key or provider.token_cap_key(endpoint, model)
        return body if key in body else renamed(body, "max_completion_tokens", key)
    if endpoint == "responses" and body.get("store") is False and provider.must_ask_for_reasoning(model):
        return body | {"include": [ENCRYPTED_REASONING]}
    return body


def _with_extra(body: Json, extra: Json) -> Json:
    """Objects are merged, and null leaves a key out. Inside a value that is only added, null is data."""
    result = dict(body)
    for key, value in extra.items():
        if isinstance(value, dict) and isinstance(body.get(key), dict):
            value = _with_extra(body[key], value) or None
        elif key == "include" and as_list(value):
            value = [*value, *(entry for entry in as_list(body.get(key)) if entry not in value)]
        result[key] = value
    return {key: value for key, value in result.items() if value is not None or key not in extra}
