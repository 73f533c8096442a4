"""The items of Responses that are neither messages, calls nor results. A test holds the table to the SDK."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from playground.core.jsontext import Json, as_list, as_object, as_string, as_text
from playground.core.phrases import Phrase, _


@dataclass(frozen=True)
class ItemType:
    """Where an item keeps what is worth showing, as dotted paths. `*` is each entry of a list."""

    title: Phrase
    # What it is about, in a few words.
    names: str = ""
    # What the model asked for, and what came of it.
    asked: str = ""
    got: str = ""
    # Pages and files, each an object with a URL or a name.
    sources: str = ""
    # Each is a URL, or else base64.
    images: str = ""


# Functions are listed by their full names, which no path gives.
_TOOLS = "tools.*.server_label"

ITEM_TYPES = {
    "web_search_call": ItemType(
        _("Web search"),
        names="action.type",
        asked="action.queries.* action.query action.url action.pattern",
        sources="action.sources.* results.*",
    ),
    "file_search_call": ItemType(_("File search"), asked="queries.*", sources="results.*"),
    "code_interpreter_call": ItemType(
        _("Code interpreter"), asked="code", got="outputs.*.logs", images="outputs.*.url"
    ),
    "image_generation_call": ItemType(
        _("Image generation"), names="size quality", asked="revised_prompt", images="result"
    ),
    "mcp_list_tools": ItemType(_("Tools of an MCP server"), names="server_label", got="tools.*.name"),
    "mcp_call": ItemType(_("MCP call"), names="server_label name", asked="arguments", got="output"),
    "mcp_approval_request": ItemType(_("MCP approval request"), names="server_label name", asked="arguments"),
    "mcp_approval_response": ItemType(_("MCP approval"), got="approve reason"),
    "tool_search_call": ItemType(_("Tool search"), names="execution", asked="arguments"),
    "tool_search_output": ItemType(_("Tools found"), got=_TOOLS),
    "additional_tools": ItemType(_("Tools added"), got=_TOOLS),
    "shell_call": ItemType(_("Shell commands"), names="environment.type", asked="action.commands.*"),
    "shell_call_output": ItemType(_("Shell output"), got="output.*"),
    "local_shell_call": ItemType(_("Shell command"), asked="action"),
    "local_shell_call_output": ItemType(_("Shell output"), got="output"),
    "apply_patch_call": ItemType(_("Patch"), names="operation.type operation.path", asked="operation.diff"),
    "apply_patch_call_output": ItemType(_("Outcome of a patch"), got="output"),
    "computer_call": ItemType(_("Computer actions"), asked="action actions.*"),
    "computer_call_output": ItemType(_("Screenshot"), names="output.file_id", images="output.image_url"),
    "program": ItemType(_("Program"), asked="code"),
    "program_output": ItemType(_("Result of a program"), got="result"),
    "clock_call": ItemType(_("Clock")),
    "clock_call_output": ItemType(_("Time"), got="output"),
    "current_time_reminder": ItemType(_("Time"), got="current_time"),
    "reasoning_deadline": ItemType(_("Deadline for reasoning"), names="reason", got="deadline"),
    "video_metadata_call": ItemType(_("Question about a video"), names="video_id file_id"),
    "video_metadata_call_output": ItemType(_("Facts about a video"), got="output"),
    "video_read_call": ItemType(
        _("Reading of a video"), names="video_id file_id start_seconds end_seconds", asked="frames"
    ),
    "video_read_call_output": ItemType(_("Frames of a video"), images="output.frames.*.image_url"),
    "compaction": ItemType(_("Earlier turns, compacted and encrypted")),
    "compaction_trigger": ItemType(_("Request to compact earlier turns")),
    "configuration_update": ItemType(_("Change of settings"), got="reasoning text tools"),
    "item_reference": ItemType(_("Reference to a stored item")),
}
_UNKNOWN = ItemType(_("Item of an unknown type"))


def type_of(item: Json) -> ItemType:
    return ITEM_TYPES.get(as_string(item.get("type")), _UNKNOWN)


def values_at(item: Json, paths: str) -> list[Any]:
    found = (value for path in paths.split() for value in _at(item, path.split(".")))
    return [value for value in found if value not in (None, "", [], {})]


def _at(value: Any, steps: list[str]) -> Iterator[Any]:
    if not steps:
        yield value
        return
    for inner in as_list(value) if steps[0] == "*" else [as_object(value).get(steps[0])]:
        yield from _at(inner, steps[1:])


def text_at(item: Json, paths: str) -> str:
    """A line for each value. What a later path only repeats is left out."""
    lines: list[str] = []
    for path in paths.split():
        earlier = set(lines)
        lines += (line for line in map(as_text, values_at(item, path)) if line not in earlier)
    return "\n".join(lines)


def asked_in(item: Json) -> str:
    return text_at(item, type_of(item).asked)
