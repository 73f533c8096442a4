"""Every call needs its result, and every result its call."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from playground.core.doctor.edits import Path, changing, removing, setting
from playground.core.doctor.rules.awaited import check_awaited
from playground.core.doctor.rules.faults import Findings, error, quoted, warning
from playground.core.doctor.rules.results import MisshapenResult, misshapen_results, reshaping
from playground.core.doctor.shapes import (
    CALL_TYPES,
    RESULT_TYPES,
    history_of,
    is_result,
    kind_of,
    result_for,
    stands_alone,
)
from playground.core.findings import ApiRefusal, Finding
from playground.core.jsontext import Json, as_list, as_object, as_string
from playground.core.phrases import _
from playground.core.wire.conversation import Endpoint

# Sent to the model in place of a result that was never recorded.
NO_RESULT = "No result was recorded for this call."


@dataclass(eq=False)
class _Call:
    id: str
    # Empty for a call of the stored conversation.
    path: Path
    fields: Json
    # The index of the entry that opens the assistant's turn.
    turn: int
    answered: bool = False


@dataclass(frozen=True)
class _Result:
    id: str
    index: int
    id_key: str
    # The turn that it directly follows, if any.
    turn: int | None
    custom: bool = False


def check_pairing(body: Json, endpoint: Endpoint, earlier: Sequence[Json] | None) -> Findings:
    key, entries = history_of(body, endpoint)
    if endpoint == "responses":
        yield from check_awaited(body, earlier)
    calls = [
        _Call(as_string(item.get("call_id")), (), item, -1)
        for item in earlier or ()
        if item.get("type") in CALL_TYPES
    ]
    by_id = {call.id: [call] for call in calls}
    for item in earlier or ():
        if item.get("type") in RESULT_TYPES:
            for call in by_id.get(as_string(item.get("call_id")), ()):
                call.answered = True
    # The API takes a result for any item that has the call_id, such as a tool search.
    hosted = {
        as_string(item.get("call_id"))
        for item in map(as_object, (*(earlier or ()), *entries))
        if as_string(item.get("type")).endswith("_call") and not _is_call_item(item)
    } - {""}
    strays: list[_Result] = []
    moves: dict[int, int] = {}
    misshapen = list(misshapen_results(entries))
    yield from _misshapen(misshapen, key, endpoint)
    for part in _calls_and_results(key, entries, {result.index for result in misshapen}):
        if isinstance(part, _Call):
            calls.append(part)
            same = by_id.setdefault(part.id, [])
            if same and same[-1].turn != part.turn:
                same.clear()
            elif same and part.id:
                message = _(
                    "Two calls of one turn have the id %(id)s, so their results cannot be told apart.",
                    id=quoted(part.id),
                )
                yield warning("duplicate-call-id", part.path, message)
            same.append(part)
        elif part.id and (same := by_id.get(part.id, [])):
            if same[-1].answered and len(same) == 1:
                yield warning(
                    "duplicate-result",
                    (key, part.index),
                    _("The call %(id)s already has a result.", id=quoted(part.id)),
                )
            if not same[0].answered:
                for call in same:
                    call.answered = True
            if endpoint == "chat" and part.turn != same[0].turn:
                moves[part.index] = same[0].turn
        elif part.id not in hosted:
            strays.append(part)
    for result in misshapen:
        for call in by_id.get(result.call_id, ()):
            call.answered = True
    unanswered = [call for call in calls if not call.answered and not call.fields.get("async")]
    stored = (
        endpoint == "responses"
        and earlier is None
        and any(body.get(name) for name in ("previous_response_id", "conversation"))
    )
    # A reference may stand for the call.
    stored = stored or any(as_object(entry).get("type") == "item_reference" for entry in entries)
    yield from _check_strays(strays, unanswered, moves, key, endpoint, stored)
    yield from _misplaced(moves, key, entries, endpoint)
    yield from (_unanswered(call, key, endpoint) for call in unanswered if call.id and not call.answered)


def _is_custom(entry: Json) -> bool:
    return kind_of(entry).startswith("custom")


def _is_call_item(entry: Any) -> bool:
    entry = as_object(entry)
    return entry.get("type") in CALL_TYPES or (not entry.keys() & {"type", "role"} and "arguments" in entry)


def _calls_and_results(key: str, entries: list[Any], skipped: set[int]) -> Iterator[_Call | _Result]:
    turn: int | None = None
    for index, entry in enumerate(map(as_object, entries)):
        if index in skipped:
            continue
        if stands_alone(entry):
            turn = None
        elif is_result(entry):
            id_key = next((name for name in ("tool_call_id", "call_id", "id") if entry.get(name)), "")
            yield _Result(as_string(entry.get(id_key)), index, id_key, turn, _is_custom(entry))
        elif _is_call_item(entry):
            turn = turn if turn is not None and _is_call_item(entries[index - 1]) else index
            yield _Call(as_string(entry.get("call_id") or entry.get("id")), (key, index), entry, turn)
        elif listed := entry.get("tool_calls"):
            turn = index
            for position, call in enumerate(map(as_object, as_list(listed) or [listed])):
                call_id = as_string(call.get("id") or call.get("call_id"))
                yield _Call(call_id, (key, index, "tool_calls", position), call, index)
        else:
            turn = None


def _check_strays(
    strays: list[_Result],
    unanswered: list[_Call],
    moves: dict[int, int],
    key: str,
    endpoint: Endpoint,
    stored: bool,
) -> Findings:
    """A result that matches no earlier call: too early, under a wrong id, or truly alone."""
    by_id = {call.id: call for call in unanswered if call.id and call.path}
    by_item_id = {as_string(call.fields.get("id")): call for call in unanswered}
    waiting: dict[int | None, list[_Call]] = {}
    for call in reversed(unanswered):
        waiting.setdefault(call.turn, []).append(call)
    for result in strays:
        if early := by_id.get(result.id):
            early.answered = True
            moves[result.index] = early.turn
            continue
        candidates = waiting.get(result.turn, [])
        while candidates and candidates[-1].answered:
            candidates.pop()
        named = by_item_id.get(result.id) if result.id else None
        if meant := named or (candidates[-1] if candidates and not stored else None):
            meant.answered = True
            # A missing id on either side has been reported as such.
            if result.id and meant.id:
                yield _wrong_id(result, meant, key, endpoint, certain=bool(named) or len(candidates) == 1)
        elif result.id and not stored and (lone := _lone_call_before(result, unanswered)):
            lone.answered = True
            yield _wrong_id(result, lone, key, endpoint, certain=False)
        elif result.id and not stored:
            yield _orphan(result, key, endpoint)


def _lone_call_before(result: _Result, unanswered: list[_Call]) -> _Call | None:
    """The result may be this call's. Dropping it and adding a placeholder would then lose the real one."""
    match unanswered:
        case [call] if call.id and call.path and call.turn < result.index and not call.answered:
            return call
    return None


def _misshapen(results: list[MisshapenResult], key: str, endpoint: Endpoint) -> Findings:
    repair = reshaping(key)
    shape = (
        _("the role tool and a tool_call_id")
        if key == "messages"
        else _("the type function_call_output and a call_id")
    )
    for result in results:
        message = _(
            "This holds the result of the call %(id)s, but only counts as one with %(shape)s.",
            id=quoted(result.call_id),
            shape=shape,
        )
        if not result.is_certain:
            message = _(
                "This may be the result of the call %(id)s. If it is, write it with %(shape)s.",
                id=quoted(result.call_id),
                shape=shape,
            )
        refusal = _no_result(result.call_id, endpoint, _is_custom(result.call))
        yield error(
            "result-shape", (key, result.index), message, refusal, repair if result.is_certain else None
        )


def _no_call(result: _Result, endpoint: Endpoint) -> ApiRefusal:
    if endpoint == "responses":
        kind = "custom tool" if result.custom else "function"
        complaint = f"No tool call found for {kind} call output with call_id {quoted(result.id)}."
        return ApiRefusal(complaint, "input")
    if result.turn is None:
        return _not_a_response(result.index)
    complaint = (
        f"Invalid parameter: 'tool_call_id' of '{quoted(result.id)}' not found in 'tool_calls' of "
        "previous message."
    )
    return ApiRefusal(complaint, f"messages.[{result.index}].tool_call_id")


def _not_a_response(index: int) -> ApiRefusal:
    # The misspelling is the API's.
    complaint = (
        "Invalid parameter: messages with role 'tool' must be a response to a preceeding message with "
        "'tool_calls'."
    )
    return ApiRefusal(complaint, f"messages.[{index}].role")


def _no_result(call_id: str, endpoint: Endpoint, custom: bool = False) -> ApiRefusal:
    if endpoint == "responses":
        kind = "custom tool" if custom else "function"
        return ApiRefusal(f"No tool output found for {kind} call {quoted(call_id)}.", "input")
    complaint = (
        "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
        f"'tool_call_id'. The following tool_call_ids did not have response messages: {quoted(call_id)}"
    )
    return ApiRefusal(complaint, "messages")


def _wrong_id(result: _Result, call: _Call, key: str, endpoint: Endpoint, certain: bool) -> Finding:
    message = _(
        "No call has the id %(id)s, and the call %(meant)s has no result.",
        id=quoted(result.id),
        meant=quoted(call.id),
    )
    if call.fields.get("id") == result.id:
        message = _(
            "%(id)s is the id of the item. A result names its call by call_id, which is %(meant)s.",
            id=quoted(result.id),
            meant=quoted(call.id),
        )
    path = (key, result.index, result.id_key)
    return error(
        "wrong-result-id",
        path,
        message,
        _no_call(result, endpoint),
        setting(path, call.id) if certain else None,
    )


def _orphan(result: _Result, key: str, endpoint: Endpoint) -> Finding:
    path = (key, result.index)
    message = _(
        "This result answers %(id)s, but no call before it has that id. "
        "Send the call too, or drop the result.",
        id=quoted(result.id),
    )
    at = (*path, result.id_key) if result.turn is not None else path
    return error(
        "orphan-tool-result", at, message, _no_call(result, endpoint), removing(path, _("Remove the result"))
    )


def _end_of_turn(entries: list[Any], index: int) -> int:
    index += 1
    while index < len(entries) and (is_result(entries[index]) or _is_call_item(entries[index])):
        index += 1
    return index


def _misplaced(moves: dict[int, int], key: str, entries: list[Any], endpoint: Endpoint) -> Findings:
    ends = {turn: _end_of_turn(entries, turn) for turn in set(moves.values())}

    def in_order(old: list[Any]) -> list[Any]:
        order = sorted(
            range(len(old)), key=lambda index: ends[moves[index]] - 0.5 if index in moves else index
        )
        return [old[index] for index in order]

    repair = changing((key,), in_order, _("Move the results to their calls"))
    for index, turn in moves.items():
        entry = entries[index]
        call_id = as_string(entry.get("tool_call_id") or entry.get("call_id"))
        if index < turn:
            message = _("This result comes before its call.")
            refusal = _no_call(_Result(call_id, index, "", None, _is_custom(entry)), endpoint)
        else:
            message = _(
                "A result must directly follow its call, but message %(index)s stands between them.",
                index=ends[turn],
            )
            refusal = _no_result(call_id, endpoint)
        yield error("misplaced-result", (key, index), message, refusal, repair)


def _unanswered(call: _Call, key: str, endpoint: Endpoint) -> Finding:
    custom = _is_custom(call.fields)
    refusal = _no_result(call.id, endpoint, custom)
    if not call.path:
        message = _("The call %(id)s of the previous response has no result.", id=quoted(call.id))
        return error("missing-tool-result", (key,) if key else (), message, refusal)
    result = result_for(call.id, NO_RESULT, key, custom)

    def answered(old: list[Any]) -> list[Any]:
        end = _end_of_turn(old, call.turn)
        return [*old[:end], result, *old[end:]]

    message = _(
        "The call %(id)s has no result. Every call needs one before the conversation goes on.",
        id=quoted(call.id),
    )
    return error(
        "missing-tool-result",
        call.path,
        message,
        refusal,
        changing((key,), answered, _("Add a placeholder result")),
    )
