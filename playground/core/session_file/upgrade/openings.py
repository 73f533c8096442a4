"""Version 1 opened a run or a trial's case with a `message`, after the items of a `preamble`."""

from typing import Any

from playground.core.jsontext import as_list, as_object
from playground.core.session_file.upgrade import conversations


def opening(message: Any, preamble: list[Any]) -> list[Any]:
    preamble = as_list(conversations.items(preamble))
    if preamble and message == "":
        return preamble
    return [*preamble, {"type": "message", "role": "user", "content": message}]


def with_opening(value: Any) -> Any:
    """Of a run or a case. One that is damaged is left for its reader to refuse."""
    if not isinstance(value, dict) or "opening" in value:
        return value
    rest = dict(value)
    message, preamble = rest.pop("message", ""), rest.pop("preamble", [])
    if not isinstance(message, str) or not isinstance(preamble, list):
        return value
    for filed in as_list(rest.get("rounds")):
        if "record" in as_object(filed):
            filed["record"] = conversations.round_(filed["record"])
    return rest | {"opening": opening(message, preamble)}
