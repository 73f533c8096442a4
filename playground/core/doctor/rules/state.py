"""What Responses keeps between requests, and what a replay must carry instead."""

from playground.core.doctor.edits import removing, setting
from playground.core.doctor.model_facts import facts_about
from playground.core.doctor.rules.faults import Findings, error, invalid, param, quoted, warning
from playground.core.doctor.shapes import CALL_TYPES, RESULT_TYPES, declared_tools, name_of
from playground.core.findings import ApiRefusal
from playground.core.jsontext import Json, as_list, as_object, as_string
from playground.core.phrases import _

_IDS_OF_OTHER_THINGS = ("chatcmpl", "msg_", "fc_", "rs_", "call_", "conv_")


def check_state(body: Json) -> Findings:
    items = [as_object(item) for item in as_list(body.get("input"))]
    yield from _check_chain(body, items)
    yield from _check_reasoning(body, items)
    yield from _check_namespaces(body, items)


def _check_chain(body: Json, items: list[Json]) -> Findings:
    if not (previous := as_string(body.get("previous_response_id"))):
        return
    path = ("previous_response_id",)
    if body.get("conversation"):
        complaint = (
            "Mutually exclusive parameters: ''. Ensure you are only providing one of: 'pre..._id' or "
            "'conversation'."
        )
        message = _("previous_response_id and conversation exclude each other. Keep one.")
        yield error(
            "chain-and-conversation",
            path,
            message,
            ApiRefusal(complaint, None, "mutually_exclusive_parameters"),
        )
    if previous.startswith(_IDS_OF_OTHER_THINGS):
        refusal = invalid(
            path, f"'{quoted(previous)}'. Expected an ID that begins with 'resp'", "invalid_value"
        )
        yield error(
            "not-a-response-id",
            path,
            _("%(id)s is not the id of a response. Those begin with resp_.", id=quoted(previous)),
            refusal,
        )
    if not body.get("tools") and any(item.get("type") in RESULT_TYPES for item in items):
        message = _("tools and instructions are not inherited from the previous response. Send them again.")
        yield warning("tools-not-inherited", path, message)


def _is_from_model(item: Json) -> bool:
    kind = as_string(item.get("type"))
    return item.get("role") == "assistant" or not ("role" in item or kind.endswith("_output") or not item)


def _check_reasoning(body: Json, items: list[Json]) -> Findings:
    facts = facts_about(as_string(body.get("model")))
    reasons = facts and facts.reasons_at(as_string(as_object(body.get("reasoning")).get("effort")))
    has_reasoning = False
    for index, (item, following) in enumerate(zip(items, [*items[1:], {}], strict=False)):
        path = ("input", index)
        kind, item_id = item.get("type"), quoted(item.get("id") or "")
        has_reasoning = kind == "reasoning" or (has_reasoning and _is_from_model(item))
        by_id_alone = kind == "reasoning" and not (item.get("encrypted_content") or item.get("content"))
        remove = removing(path, _("Remove the reasoning item")) if kind == "reasoning" else None
        if kind == "reasoning" and not _is_from_model(following):
            complaint = (
                f"Item '{item_id}' of type 'reasoning' was provided without its required following item."
            )
            message = _("A reasoning item must be followed by the call or message that it led to.")
            yield error("reasoning-alone", path, message, ApiRefusal(complaint, "input"), remove)
        elif body.get("store") is False and item_id and (by_id_alone or kind == "item_reference"):
            complaint = (
                f"Item with id '{item_id}' not found. Items are not persisted when `store` is set to false."
            )
            message = _(
                "With store set to false, %(id)s cannot be looked up. "
                "Send the whole item; for reasoning, with its encrypted_content.",
                id=item_id,
            )
            yield error("item-not-stored", path, message, ApiRefusal(complaint, "input", status=404), remove)
        elif (
            reasons
            and not has_reasoning
            and item_id.startswith(("fc_", "ctc_", "msg_"))
            and _is_from_model(item)
        ):
            message = _(
                "If a reasoning item came before %(id)s, it must be replayed too, or the API refuses "
                "this id.",
                id=item_id,
            )
            yield warning("reasoning-dropped", (*path, "id"), message)


def _check_namespaces(body: Json, items: list[Json]) -> Findings:
    homes: dict[str, set[str]] = {}
    for tool, namespace in declared_tools(body, "responses"):
        homes.setdefault(name_of(tool), set()).add(namespace)
    # A deferred tool that a search has loaded is in a namespace of its own name.
    for tool, namespace in declared_tools({"input": items}, "responses"):
        if tool.get("defer_loading") and not namespace:
            homes[name_of(tool)] = homes.get(name_of(tool), set()) - {""} | {name_of(tool)}
    for index, item in enumerate(items):
        spaces = homes.get(name := name_of(item), {""})
        if item.get("type") in CALL_TYPES and not item.get("namespace") and "" not in spaces:
            path = ("input", index, "namespace")
            complaint = (
                f"Missing namespace for function_call '{quoted(name)}'. It does not exist in the default "
                "namespace. Round-trip the model's function_call item with its namespace field included."
            )
            refusal = ApiRefusal(complaint, param(path))
            message = _(
                "%(name)s is declared in a namespace, so its call must be replayed with that namespace.",
                name=quoted(name),
            )
            yield error(
                "namespace-dropped",
                path[:2],
                message,
                refusal,
                setting(path, min(spaces)) if len(spaces) == 1 else None,
            )
