"""Tools or messages on their own are checked in a request made for them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from playground.core.doctor.edits import Path
from playground.core.doctor.shapes import KINDS
from playground.core.findings import Finding, Repair
from playground.core.jsontext import Json, as_list, as_object, pointer
from playground.core.wire.conversation import Endpoint

Check = Callable[[Any], list[Finding]]

_RESPONSES_PARTS = ("input_text", "input_image", "input_file", "output_text")


def placed(part: Any, path: Path) -> Any:
    for step in reversed(path):
        part = [part] if isinstance(step, int) else {step: part}
    return part


def check_of_part(check: Check, path: Path) -> Check:
    """`check` reads a request. The result reads the part at `path`, and so do its places and repairs."""

    def brought_out(repair: Repair) -> Repair:
        def apply(part: Any) -> Any:
            result = repair.apply(placed(part, path))
            for step in path:
                result = result[step]
            return result

        return Repair(repair.label, apply)

    def check_part(part: Any) -> list[Finding]:
        found = check(placed(part, path))
        repairs = {id(f.repair): brought_out(f.repair) for f in found if f.repair}
        return [
            replace(f, at=f.at.removeprefix(pointer(*path)), offer=repairs.get(id(f.repair))) for f in found
        ]

    return check_part


def endpoint_of_tools(holder: Json) -> Endpoint:
    """In a mixed list, the shape that most tools have."""
    nested = [bool(as_object(tool).keys() & set(KINDS)) for tool in as_list(holder.get("tools"))]
    return "chat" if 2 * sum(nested) >= len(nested) else "responses"


def endpoint_of_history(entries: list[Any]) -> Endpoint:
    """Plain messages suit both, so only the entries that belong to one format have a say."""
    chat = responses = 0
    for entry in map(as_object, entries):
        parts = [as_object(part).get("type") for part in as_list(entry.get("content"))]
        chat += entry.get("role") == "tool" or "tool_calls" in entry
        responses += "type" in entry or any(part in _RESPONSES_PARTS for part in parts)
    return "responses" if responses and responses >= chat else "chat"
