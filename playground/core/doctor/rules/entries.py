"""Each message or item of the conversation, on its own."""

from dataclasses import replace
from typing import Any

from playground.core.doctor.edits import Path, changing, removing, renaming, setting
from playground.core.doctor.rules.content import check_content
from playground.core.doctor.rules.faults import (
    Findings,
    answered_with,
    check_among,
    check_type,
    closest,
    empty_list,
    error,
    invalid_value,
    missing,
    missing_parameter,
    not_text,
    quoted,
    stray,
    unknown_parameter,
    warning,
    wrong_type,
)
from playground.core.doctor.rules.names import check_name, valid_name
from playground.core.doctor.shapes import (
    CALL_TYPES,
    KINDS,
    RESULT_TYPES,
    declared_tools,
    history_for,
    history_of,
    inside,
    kind_of,
    name_of,
    stands_alone,
)
from playground.core.doctor.vocabulary import ITEM_KEYS, OTHER_ITEMS, ROLES
from playground.core.findings import ApiRefusal, Finding, Repair
from playground.core.jsontext import Json, JsonError, as_list, as_object, as_string, parse, without
from playground.core.phrases import _
from playground.core.wire.conversation import Endpoint

# What other vendors and frameworks call the roles.
# Calls and results as other APIs write them.
_FOREIGN = ("function", "custom", "tool", "tool_call", "tool_use", "tool_result", "function_result")
_ROLE_ALIASES = {"model": "assistant", "ai": "assistant", "human": "user"}


def check_entries(body: Json, endpoint: Endpoint) -> Findings:
    key, entries = history_of(body, endpoint)
    # Under the other endpoint's key, the entries are held to the other endpoint's shapes.
    written_for: Endpoint = "chat" if key == "messages" else "responses"
    rewrite = changing(
        (key,), lambda old: history_for(old, written_for), _("Rewrite the calls and results in this format")
    )
    check = _check_message if written_for == "chat" else _check_item
    for index, entry in enumerate(entries):
        if isinstance(entry, dict):
            yield from check(entry, (key, index), rewrite)
        else:
            yield wrong_type((key, index), entry, (dict,))
    yield from _check_call_names(body, endpoint)


def _check_call_names(body: Json, endpoint: Endpoint) -> Findings:
    """A declared tool's name is judged once, at the tool."""
    declared = {name_of(tool) for tool, _space in declared_tools(body, endpoint)}
    key, entries = history_of(body, endpoint)
    for index, entry in enumerate(map(as_object, entries)):
        calls: list[tuple[Json, Path]] = [(entry, (key, index))] if entry.get("type") in CALL_TYPES else []
        for position, call in enumerate(map(as_object, as_list(entry.get("tool_calls")))):
            calls.append(inside(call, kind_of(call), (key, index, "tool_calls", position)))
        for fields, path in calls:
            if isinstance(name := fields.get("name"), str) and name not in declared:
                valid = valid_name(name, endpoint)
                repair = None if valid in declared else setting((*path, "name"), valid)
                yield from check_name(name, (*path, "name"), endpoint, repair)


def _check_role(entry: Json, path: Path, endpoint: Endpoint) -> Findings:
    if "role" not in entry:
        yield missing(path, "role")
    else:
        meant = _ROLE_ALIASES.get(str(entry["role"]))
        yield from check_among((*path, "role"), entry["role"], ROLES[endpoint], meant)


def _lacks(path: Path, role: str, key: str) -> ApiRefusal:
    complaint = f"Missing parameter '{key}': messages with role '{role}' must have a '{key}'."
    return ApiRefusal(complaint, f"messages.[{path[1]}].{key}")


def _check_message(entry: Json, path: Path, rewrite: Repair) -> Findings:
    role = entry.get("role")
    if "role" not in entry and entry.get("type") in (*CALL_TYPES, *RESULT_TYPES, "reasoning", *OTHER_ITEMS):
        message = _(
            "A %(type)s item belongs to Responses. Chat Completions takes only messages with a role.",
            type=entry["type"],
        )
        repair = removing(path, _("Remove the reasoning item")) if entry["type"] == "reasoning" else None
        rule = "foreign-item" if entry["type"] in (*CALL_TYPES, *RESULT_TYPES) else "responses-item"
        yield error(
            rule,
            path,
            message,
            missing_parameter((*path, "role")),
            rewrite if rule == "foreign-item" else repair,
        )
        return
    yield from (faults := list(_check_role(entry, path, "chat")))
    if faults:
        return
    if role in ("tool", "function"):
        key = "tool_call_id" if role == "tool" else "name"
        found = _check_id(entry, path, key, ("call_id", "id") if role == "tool" else ())
        yield from answered_with(_lacks(path, role, key), found) if entry.get(key) is None else found
    if role == "assistant":
        yield from check_type(entry, path, "tool_calls", (list,))
        if entry.get("tool_calls") == []:
            yield empty_list("empty-tool-calls", (*path, "tool_calls"), removing((*path, "tool_calls")))
        for index, call in enumerate(as_list(entry.get("tool_calls"))):
            yield from _check_chat_call(call, (*path, "tool_calls", index))
    instead = role == "assistant" and any(
        entry.get(key) for key in ("tool_calls", "function_call", "refusal", "audio")
    )
    if entry.get("content") is not None:
        yield from check_content(entry["content"], (*path, "content"), str(role), "chat")
    elif not instead and role != "function":
        yield _no_content(entry, path)


def _no_content(entry: Json, path: Path) -> Finding:
    if entry["role"] == "tool" and "output" in entry:
        finding = missing(path, "content", renaming(path, "output", "content"))
    elif "content" in entry:
        finding = wrong_type((*path, "content"), None, (str, list), setting((*path, "content"), ""))
    else:
        finding = missing(path, "content")
    if entry["role"] == "developer":
        return finding
    complaint = "Invalid value for 'content': expected a string, got null."
    return replace(finding, refusal=ApiRefusal(complaint, f"messages.[{path[1]}].content"))


def _check_chat_call(call: Any, path: Path) -> Findings:
    if not isinstance(call, dict):
        yield wrong_type(path, call, (dict,))
        return
    kind = kind_of(call)
    if kind not in KINDS:
        yield from check_among(
            (*path, "type"), call.get("type"), KINDS, "function" if kind == "function_call" else None
        )
        return
    yield from _check_id(call, path, "id", ("call_id",))
    fields, at = inside(call, kind, path)
    if fields is call:
        own = ("name", "arguments", "input")
        nested = without(call, *own) | {"type": kind, kind: {key: call[key] for key in own if key in call}}
        yield missing(path, kind, setting(path, nested, _('Nest the fields inside "%(key)s"', key=kind)))
        return
    if "type" not in call:
        yield missing(path, "type", setting((*path, "type"), kind))
    yield from _check_call_fields(fields, at, kind)


def _check_call_fields(fields: Json, path: Path, kind: str) -> Findings:
    yield from check_type(fields, path, "name", (str,), required=True)
    key = "input" if kind == "custom" else "arguments"
    arguments = fields.get(key)
    if arguments is None:
        yield missing(path, key, setting((*path, key), "" if kind == "custom" else "{}"))
    elif not isinstance(arguments, str):
        yield not_text((*path, key), arguments)
    elif kind == "function":
        try:
            parse(arguments)
        except JsonError as fault:
            message = _(
                "OpenAI accepts these arguments, but other servers may not. %(cause)s", cause=fault.message
            )
            yield warning("broken-arguments", (*path, key), message)


def _check_id(entry: Json, path: Path, key: str, mistaken: tuple[str, ...]) -> Findings:
    used = next((name for name in mistaken if isinstance(entry.get(name), str)), None)
    if entry.get(key) is None and used:
        message = _(
            "The id that joins a call and its result is named %(key)s here, not %(used)s.", key=key, used=used
        )
        yield error(
            "id-key", (*path, used), message, missing_parameter((*path, key)), renaming(path, used, key)
        )
    else:
        yield from check_type(entry, path, key, (str,), required=True)


def _check_item(entry: Json, path: Path, rewrite: Repair) -> Findings:
    kind = entry.get("type") or ("item_reference" if entry.keys() <= {"id", "type"} and entry else "message")
    if entry.get("role") == "tool":
        message = _("Responses has no role tool. A result is a function_call_output item.")
        yield error(
            "foreign-item", (*path, "role"), message, invalid_value(path, "tool", ROLES["responses"]), rewrite
        )
    elif "tool_calls" in entry:
        message = _("Responses has no tool_calls. Each call is a function_call item of its own.")
        yield error(
            "foreign-item", (*path, "tool_calls"), message, unknown_parameter((*path, "tool_calls")), rewrite
        )
    elif not isinstance(kind, str) or kind not in ITEM_KEYS:
        known = (*ITEM_KEYS, *OTHER_ITEMS)
        if as_string(kind) and entry.get("id") and kind not in _FOREIGN and not closest(kind, known):
            # A provider gave it that id, and may well take it back.
            message = _(
                "An item of the type %(type)s is not known here, and is not checked.", type=quoted(kind)
            )
            yield warning("unknown-item", (*path, "type"), message)
        else:
            found = check_among((*path, "type"), kind, known)
            yield from answered_with(invalid_value(path, kind, known), found)
    elif "type" not in entry and "role" not in entry and "call_id" in entry:
        meant = "function_call_output" if "output" in entry else "function_call"
        # Without a type it is read as a message.
        finding = missing(path, "type", setting((*path, "type"), meant))
        yield replace(finding, refusal=invalid_value(path, "", ROLES["responses"]))
    else:
        faults = list(_check_known_item(entry, path, kind))
        yield from faults
        # A key that stands in for a missing one has been reported with it.
        stand_ins = (
            ("tool_call_id", "content") if any(f.rule in ("id-key", "missing-key") for f in faults) else ()
        )
        yield from (stray((*path, key)) for key in entry if key not in (*ITEM_KEYS[kind], *stand_ins))


def _check_known_item(entry: Json, path: Path, kind: str) -> Findings:
    if kind == "reasoning":
        if not isinstance(entry.get("summary"), list):
            yield missing(path, "summary", None if entry.get("summary") else setting((*path, "summary"), []))
        return
    if stands_alone(entry):
        yield warning("result-without-id", path, _("This result has no call_id, so it answers no call."))
    elif kind != "message":
        yield from _check_id(entry, path, "call_id", ("tool_call_id", "id"))
    if kind in CALL_TYPES:
        yield from _check_call_fields(entry, path, "custom" if kind == "custom_tool_call" else "function")
        return
    key, role = ("content", str(entry.get("role"))) if kind == "message" else ("output", "tool")
    if kind == "message":
        refusal = invalid_value(path, entry.get("role", ""), ROLES["responses"])
        yield from answered_with(refusal, _check_role(entry, path, "responses"))
    if entry.get(key) is not None:
        yield from check_content(entry[key], (*path, key), role, "responses")
    elif key in entry:
        yield wrong_type((*path, key), None, (str, list), setting((*path, key), ""))
    else:
        yield missing(path, key, renaming(path, "content", key) if "content" in entry else None)
