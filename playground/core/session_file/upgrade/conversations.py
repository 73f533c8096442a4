"""Upgrade the items of version 1, whose parts had their format's own shape and whose refusal stood apart.
A call's namespace was among its other keys.

What is not shaped like an item passes unchanged, for validation to refuse.
"""

from typing import Any

from playground.core import records
from playground.core.jsontext import as_list, as_object, as_string, without
from playground.core.wire.content import Content, with_refusal
from playground.core.wire.content_json import read_content
from playground.core.wire.conversation import Endpoint


def items(value: Any) -> Any:
    return [_item(item) for item in value] if isinstance(value, list) else value


def round_(value: Any) -> Any:
    if calls := as_list(as_object(value).get("calls")):
        upgraded = [
            each | {"call": _item(each["call"])} if "call" in as_object(each) else each for each in calls
        ]
        value = value | {"calls": upgraded}
    reply = as_object(as_object(value).get("reply"))
    return value | {"reply": reply | {"items": items(reply["items"])}} if "items" in reply else value


def _item(item: Any) -> Any:
    extra = as_object(as_object(item).get("extra"))
    if "arguments" in as_object(item) and isinstance(extra.get("namespace"), str):
        return item | {"namespace": extra["namespace"], "extra": without(extra, "namespace")}
    key = "content" if "role" in as_object(item) else "output"
    old = as_object(item).get(key)
    if not isinstance(old, str | list) or not isinstance(item.get("refusal", ""), str):
        return item
    if isinstance(old, list) and old and all(map(_is_neutral, old)):
        return item
    endpoint: Endpoint = "chat" if as_object(item.get("origin")).get("endpoint") == "chat" else "responses"
    content = read_content(old, endpoint, as_string(item.get("role")) or "tool")
    content = with_refusal(content, item.get("refusal", ""))
    return without(item, "refusal") | {key: records.adapter(Content).dump_python(content, mode="json")}


def _is_neutral(part: Any) -> bool:
    return "kind" in as_object(part) and "type" not in part
