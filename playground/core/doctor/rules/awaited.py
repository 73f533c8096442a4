"""An item that awaits the client needs its answer, and an answer needs its item."""

from collections.abc import Sequence
from typing import Any

from playground.core.doctor.edits import changing, removing
from playground.core.doctor.rules.faults import Findings, error, quoted
from playground.core.findings import ApiRefusal, Finding
from playground.core.jsontext import Json, as_list, as_object, as_string
from playground.core.phrases import _
from playground.core.wire.awaited import AWAITED, answered_id, awaiting, id_of, refusal_of

NO_ANSWER = "No answer was recorded for this call."
_ASKED_BY = {awaited.answer_type: item_type for item_type, awaited in AWAITED.items()}


def check_awaited(body: Json, earlier: Sequence[Json] | None) -> Findings:
    entries = list(map(as_object, as_list(body.get("input"))))
    items = [*(earlier or ()), *entries]
    places = {id(entry): index for index, entry in enumerate(entries)}
    # The API also takes a function's result for any item that has the call_id.
    results = {as_string(item.get("call_id")) for item in items if item.get("type") == "function_call_output"}
    for item in awaiting(items):
        if id_of(item) and id_of(item) not in results:
            yield _unanswered(item, places.get(id(item)))
    stored = earlier is None and (body.get("previous_response_id") or body.get("conversation"))
    if stored or any(entry.get("type") == "item_reference" for entry in entries):
        return
    asked: set[str] = set()
    for item in items:
        kind = as_string(item.get("type"))
        if kind in AWAITED:
            asked |= {id_of(item), as_string(item.get("id"))}
        elif (
            id(item) in places and (wanted := answered_id(item)) and wanted not in asked and _is_clients(item)
        ):
            yield _orphan(_ASKED_BY[kind], wanted, places[id(item)])


def _is_clients(answer: Json) -> bool:
    """What the provider ran itself need not be paired by id."""
    return AWAITED[_ASKED_BY[answer["type"]]].is_for_client(answer)


def _unanswered(item: Json, index: int | None) -> Finding:
    kind, name = item["type"], quoted(id_of(item))
    refusal = ApiRefusal(f"No tool output found for {kind.replace('_', ' ')} {name}.", "input")
    if kind == "mcp_approval_request":
        refusal = ApiRefusal(f"The following MCP approval requests do not have an approval: {name}", "input")
    message = _(
        "The %(type)s %(id)s waits for the client. It needs its %(answer)s before the conversation goes on.",
        type=kind,
        id=name,
        answer=AWAITED[kind].answer_type,
    )
    if index is None:
        return error("missing-answer", ("input",), message, refusal)

    def answered(old: list[Any]) -> list[Any]:
        return [*old[: index + 1], refusal_of(item, NO_ANSWER), *old[index + 1 :]]

    repair = changing(("input",), answered, _("Add an answer that declines"))
    return error("missing-answer", ("input", index), message, refusal, repair)


def _orphan(kind: str, wanted: str, index: int) -> Finding:
    message = _(
        "This answers %(id)s, but no %(type)s before it has that id. Send that item too, or drop this one.",
        id=quoted(wanted),
        type=kind,
    )
    refusal = ApiRefusal(
        f"No tool call found for {kind.replace('_', ' ')} output with call_id {quoted(wanted)}.", "input"
    )
    return error("orphan-answer", ("input", index), message, refusal, removing(("input", index)))
