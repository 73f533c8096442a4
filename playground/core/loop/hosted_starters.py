"""The hosted tools that can be added from a list, each with JSON to start from."""

from dataclasses import dataclass

from playground.core.jsontext import Json
from playground.core.phrases import Phrase, _


@dataclass(frozen=True)
class HostedStarter:
    about: Phrase
    json: Json


_STARTERS = (
    HostedStarter(_("Searches the web, and cites its sources."), {"type": "web_search"}),
    HostedStarter(
        _("Searches files that you uploaded. Write the id of your vector store in place of the example."),
        {"type": "file_search", "vector_store_ids": ["vs_example"]},
    ),
    HostedStarter(
        _("Writes and runs Python in a container at the provider."),
        {"type": "code_interpreter", "container": {"type": "auto"}},
    ),
    HostedStarter(_("Draws or edits an image."), {"type": "image_generation"}),
    HostedStarter(
        _("The provider calls the tools of an MCP server. Write your server in place of the example."),
        {
            "type": "mcp",
            "server_label": "my_server",
            "server_url": "https://example.com/mcp",
            "require_approval": "always",
        },
    ),
    HostedStarter(_("Loads deferred tools when the model needs them."), {"type": "tool_search"}),
    HostedStarter(
        _("Asks for shell commands to be run. Unless it has a container, you type their output."),
        {"type": "shell", "environment": {"type": "local"}},
    ),
    HostedStarter(_("Asks for a file to be changed. You say how it went."), {"type": "apply_patch"}),
    HostedStarter(_("Asks for clicks and keystrokes. You answer with a screenshot."), {"type": "computer"}),
    HostedStarter(_("Writes a program that calls your other tools."), {"type": "programmatic_tool_calling"}),
    HostedStarter(_("Lets the model read the time."), {"type": "clock"}),
    HostedStarter(_("Reads frames of a video."), {"type": "video_read", "execution": "server"}),
    HostedStarter(_("The earlier form of web_search."), {"type": "web_search_preview"}),
    HostedStarter(_("The earlier form of shell."), {"type": "local_shell"}),
    HostedStarter(
        _("The earlier form of computer."),
        {
            "type": "computer_use_preview",
            "environment": "browser",
            "display_width": 1024,
            "display_height": 768,
        },
    ),
)
HOSTED_STARTERS: dict[str, HostedStarter] = {starter.json["type"]: starter for starter in _STARTERS}
