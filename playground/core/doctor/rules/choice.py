"""tool_choice and the parallel switch."""

from dataclasses import replace
from typing import Any

from playground.core.doctor.edits import Path, removing, setting
from playground.core.doctor.rules.deferred import check_chosen, chosen_name
from playground.core.doctor.rules.faults import (
    Findings,
    answered_with,
    check_among,
    check_type,
    closest,
    error,
    invalid_value,
    missing,
    missing_parameter,
    quoted,
    warning,
    wrong_type,
)
from playground.core.doctor.rules.nesting import check_shape
from playground.core.doctor.shapes import (
    KINDS,
    RESULT_TYPES,
    declared_tools,
    history_of,
    inside,
    kind_of,
    name_of,
    reshaped,
)
from playground.core.doctor.vocabulary import HOSTED_TOOLS
from playground.core.findings import ApiRefusal
from playground.core.jsontext import Json, as_list, as_object
from playground.core.phrases import _
from playground.core.wire.conversation import Endpoint, full_name

_MODES = ("auto", "required", "none")
_PATH = ("tool_choice",)


def check_choice(body: Json, endpoint: Endpoint) -> Findings:
    choice = body.get("tool_choice")
    if endpoint == "chat" and not body.get("tools"):
        yield from _check_without_tools(body)
        return
    if body.get("tools") and not isinstance(body["tools"], list):
        return
    # A hosted tool has no name, and is chosen by its type.
    kinds = {
        full_name(space, name_of(tool)) or kind_of(tool): kind_of(tool)
        for tool, space in declared_tools(body, endpoint)
    }
    if endpoint == "responses":
        yield from check_chosen(body)
    if isinstance(choice, str):
        yield from _check_mode(choice, kinds, endpoint, stored=bool(body.get("prompt")))
    elif isinstance(choice, dict) and "allowed_tools" in (choice.get("type"), *choice):
        yield from _check_subset(choice, kinds, endpoint)
    elif isinstance(choice, dict):
        yield from _check_reference(choice, _PATH, kinds, endpoint)
    last = as_object(next(reversed(history_of(body, endpoint)[1]), None))
    answered = last.get("role") == "tool" or last.get("type") in RESULT_TYPES
    if answered and (choice == "required" or name_of(choice)):
        message = _(
            "tool_choice still forces a call after a result. Relax it to auto, or the loop never ends."
        )
        yield warning("forced-after-result", _PATH, message)


def _check_without_tools(body: Json) -> Findings:
    for key in ("tool_choice", "parallel_tool_calls"):
        if body.get(key) is not None:
            complaint = f"Invalid value for '{key}': '{key}' is only allowed when 'tools' are specified."
            message = _("Chat Completions allows %(key)s only when the request has tools.", key=key)
            yield error("option-without-tools", (key,), message, ApiRefusal(complaint, key), removing((key,)))


def _check_mode(choice: str, kinds: dict[str, str], endpoint: Endpoint, stored: bool) -> Findings:
    if choice not in _MODES and kinds.get(choice) in KINDS:
        message = _(
            "To force %(name)s, tool_choice must be an object, not the bare name.", name=quoted(choice)
        )
        repair = setting(_PATH, reshaped({"name": choice}, kinds[choice], endpoint))
        yield error("tool-choice-shape", _PATH, message, invalid_value(_PATH, choice, _MODES), repair)
    elif choice == "required" and not kinds and not stored:
        refusal = _undeclared(choice, "", _PATH, kinds, endpoint)
        message = _("tool_choice requires a call, but the request has no tools.")
        yield error("option-without-tools", _PATH, message, refusal, removing(_PATH))
    else:
        yield from check_among(_PATH, choice, _MODES, "required" if choice == "any" else None)


def _check_subset(choice: Json, kinds: dict[str, str], endpoint: Endpoint) -> Findings:
    shape = list(check_shape("tool-choice-shape", choice, _PATH, "allowed_tools", endpoint, "mode"))
    for finding in shape:
        yield (
            replace(finding, refusal=missing_parameter((*_PATH, "function")))
            if endpoint == "chat"
            else finding
        )
    subset, path = inside(choice, "allowed_tools", _PATH)
    if "mode" in subset:
        yield from check_among((*path, "mode"), subset["mode"], ("auto", "required"))
    else:
        yield missing(path, "mode")
    yield from check_type(subset, path, "tools", (list,), required=True)
    for index, entry in enumerate(as_list(subset.get("tools"))):
        findings = _check_reference(entry, (*path, "tools", index), kinds, endpoint)
        yield from (finding for finding in findings if not (shape and finding.rule == "tool-choice-shape"))


def _check_reference(choice: Any, path: Path, kinds: dict[str, str], endpoint: Endpoint) -> Findings:
    if not isinstance(choice, dict):
        yield wrong_type(path, choice, (dict,))
        return
    kind, name = kind_of(choice), chosen_name(choice)
    if kind not in KINDS:
        if "type" not in choice:
            yield missing(path, "type")
        elif endpoint == "chat" or kind not in (*HOSTED_TOOLS, "namespace"):
            found = check_among((*path, "type"), choice["type"], (*KINDS, "allowed_tools"))
            # Chat Completions looks for the function before it looks at the type.
            bare = endpoint == "chat" and path == _PATH and "function" not in choice
            yield from answered_with(missing_parameter((*path, "function")), found) if bare else found
        elif not any(known.startswith(kind) or kind.startswith(known) for known in kinds.values() if known):
            message = _("tool_choice names the %(type)s tool, which is not in tools.", type=kind)
            yield error("unknown-choice", path, message, _undeclared(kind, kind, path, kinds, endpoint))
        return
    yield from (shape := list(check_shape("tool-choice-shape", choice, path, kind, endpoint, "name")))
    fields, at = inside(choice, kind, path)
    if not shape:
        yield from check_type(fields, at, "name", (str,), required=True)
    if not isinstance(fields.get("name"), str):
        return
    refusal = _undeclared(kind, name, path, kinds, endpoint)
    if name not in kinds and (within := [known for known in kinds if known.endswith(f".{name}")]):
        message = _(
            "tool_choice names %(name)s without its namespace. Write %(names)s.",
            name=quoted(name),
            names=" / ".join(within[:5]),
        )
        repair = None if within[1:] else setting((*at, "name"), within[0])
        yield error("unknown-choice", (*at, "name"), message, refusal, repair)
    elif name not in kinds:
        meant = closest(name, list(kinds))
        message = _("tool_choice names %(name)s, but no tool has that name.", name=quoted(name))
        repair = setting((*at, "name"), meant) if meant else None
        yield error("unknown-choice", (*at, "name"), message, refusal, repair)
    elif kinds[name] in KINDS and kinds[name] != kind:
        message = _(
            "%(name)s is a %(actual)s tool, but tool_choice calls it %(kind)s.",
            name=quoted(name),
            actual=kinds[name],
            kind=kind,
        )
        repair = setting(path, reshaped({"name": name}, kinds[name], endpoint), _("Correct the type"))
        yield error("choice-kind", path, message, refusal, repair)


def _undeclared(kind: str, name: str, path: Path, kinds: dict[str, str], endpoint: Endpoint) -> ApiRefusal:
    if endpoint == "responses":
        # A forced tool is reported by its type, an entry of allowed_tools by its name.
        named = quoted(kind if path == _PATH else name)
        fault = "not found in" if kinds else "must be specified with"
        return ApiRefusal(f"Tool choice '{named}' {fault} 'tools' parameter.", "tool_choice")
    complaint = (
        f"Invalid value for 'function_call': no function named '{quoted(name)}' was specified in the "
        "'functions' parameter."
    )
    return ApiRefusal(complaint, "function_call")
