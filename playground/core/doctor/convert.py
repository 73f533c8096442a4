"""Convert a request to the other format, keeping its meaning or saying what could not be carried."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from playground.core.doctor.defaults import for_chat, for_responses
from playground.core.doctor.request import check_request, repair_with
from playground.core.doctor.rules.settings import NO_MODEL_ON_CHAT
from playground.core.findings import Finding
from playground.core.jsontext import as_object
from playground.core.phrases import InputError, Phrase, _
from playground.core.wire.chat.legacy import modernised
from playground.core.wire.conversation import Endpoint, Origin, Written, other_endpoint
from playground.core.wire.requests import endpoint_of, read_request, write_request

# Faults of mixing the formats. Their repairs lose nothing, and converting is how people cure them.
MIX_UPS = frozenset(
    {
        *("tool-shape", "tool-choice-shape", "grammar-shape", "format-shape"),
        *("foreign-item", "other-endpoint-field", "id-key", "not-a-string", "system-field", "result-shape"),
    }
)
_MODERNISED = _(
    "Changed: the deprecated functions, function_call and role function are written as tools, "
    "calls and results. Calls are given ids, and stay one at a time."
)
_BROKEN_HISTORY = frozenset({"orphan-tool-result", "wrong-result-id", "missing-tool-result"})


def convert(body: Any, to: Endpoint, *, source: Endpoint | None = None, sound: bool = False) -> Written:
    """Raises InputError, naming the first fault, for a body whose faults converting does not cure.

    `sound` says that a check has found no error already, which spares a second one.
    """
    source = source or endpoint_of(body)
    faults = [] if sound else _errors(body, source)
    # One repair may cure many faults, and is told once.
    repaired: dict[int, Phrase] = {}
    for fault in faults:
        if fault.rule in MIX_UPS and fault.repair:
            repaired.setdefault(id(fault.repair), change_by(fault))
    if repaired:
        body = repair_with(lambda document: [f for f in _errors(document, source) if f.rule in MIX_UPS], body)
        faults = _errors(body, source)
    try:
        if source == to:
            read_request(body, Origin(source))
            return Written(body, [], tuple(repaired.values()))
        written, remaining = _translate(body, source, lambda: {fault.rule for fault in faults})
    except InputError:
        if faults:
            raise _cannot_convert(faults[0]) from None
        raise
    uncured = _BROKEN_HISTORY | {fault.rule for fault in remaining}
    carried = []
    for fault in faults:
        if fault.rule not in uncured:
            carried.append(_left_behind(fault))
        elif _can_be_carried(fault):
            carried.append(_still_wrong(fault))
        else:
            raise _cannot_convert(fault)
    return replace(written, notes=(*repaired.values(), *written.notes, *carried))


def _can_be_carried(fault: Finding) -> bool:
    """The caller may supply the model, and other providers take schemas that OpenAI refuses."""
    refusal = fault.refusal
    if refusal is None:
        return False
    return (
        refusal.param == "model"
        or refusal == NO_MODEL_ON_CHAT
        or refusal.message.startswith("Invalid schema")
    )


def translate(body: Any, source: Endpoint) -> Written:
    """The other format's request, faults and all. Raises InputError only if the body cannot be read."""
    return _translate(body, source, cache(lambda: {fault.rule for fault in _errors(body, source)}))[0]


def _translate(
    body: Any, source: Endpoint, faulty_rules: Callable[[], set[str]]
) -> tuple[Written, list[Finding]]:
    """`faulty_rules` gives those that the body itself breaks. A sound translation never needs them."""
    to = other_endpoint(source)
    notes: list[Phrase] = []
    if source == "chat" and as_object(body) and (modern := modernised(body)) != body:
        notes.append(_MODERNISED)
        body = modern
    request = read_request(body, Origin(source))
    request = for_chat(request, notes) if to == "chat" else for_responses(request)
    written = write_request(request, Origin(to))

    # What is valid there may not be valid here: a long name, a low cap, reasoning beside tools.
    errors: list[Finding] = []
    changes: dict[str, Phrase] = {}

    def new_errors(document: Any) -> list[Finding]:
        errors[:] = _errors(document, to)
        new = [error for error in errors if error.rule not in faulty_rules()]
        changes.update((f"{error.rule} {error.at}", change_by(error)) for error in new)
        return new

    fitted = repair_with(new_errors, written.body)
    return Written(fitted, written.left_out, (*notes, *written.notes, *changes.values())), errors


def change_by(error: Finding) -> Phrase:
    if not error.repair:
        return _still_wrong(error)
    return _(
        "Changed at %(at)s: %(repair)s. %(cause)s",
        at=error.at or _("the top"),
        cause=error.message,
        repair=error.repair.label,
    )


def _still_wrong(fault: Finding) -> Phrase:
    return _("Still to be repaired at %(at)s: %(cause)s", at=fault.at or _("the top"), cause=fault.message)


def _left_behind(fault: Finding) -> Phrase:
    return _(
        "The fault at %(at)s is not in the converted request: %(cause)s",
        at=fault.at or _("the top"),
        cause=fault.message,
    )


def _errors(body: Any, endpoint: Endpoint) -> list[Finding]:
    return [finding for finding in check_request(body, endpoint) if finding.severity == "error"]


def _cannot_convert(fault: Finding) -> InputError:
    return InputError(
        _("The request has a fault at %(at)s. %(cause)s", at=fault.at or _("the top"), cause=fault.message)
    )
