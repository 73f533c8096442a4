"""Hosted tools: those that Responses itself defines, and that a request names by their type."""

from playground.core.jsontext import Json, as_string, present

TYPES = (
    *("apply_patch", "clock", "code_interpreter", "computer", "computer_use_preview", "file_search"),
    *("image_generation", "local_shell", "mcp", "programmatic_tool_calling", "shell", "tool_search"),
    *("video_read", "web_search", "web_search_2025_08_26", "web_search_preview"),
    "web_search_preview_2025_03_11",
)
# tool_choice takes these by themselves. Any other is forced as the only entry of allowed_tools.
# The SDK's type leaves out web_search, which the API takes like its preview.
FORCEABLE = (
    *("apply_patch", "code_interpreter", "computer", "computer_use", "computer_use_preview", "file_search"),
    *("image_generation", "mcp", "programmatic_tool_calling", "shell", "web_search", "web_search_preview"),
    "web_search_preview_2025_03_11",
)


def hosted_name(tool: Json) -> str:
    """What lists call it. A request may have several MCP servers, and tells them apart by label."""
    return as_string(tool.get("server_label")) or as_string(tool.get("name")) or as_string(tool.get("type"))


def reference_to(tool: Json) -> Json:
    """How tool_choice names it."""
    return present(type=tool.get("type"), server_label=tool.get("server_label"), name=tool.get("name"))
