"""A setup as it was typed. Text that does not parse is kept here; `plan.py` is what refuses it."""

import secrets
from dataclasses import dataclass, field
from typing import Literal

from playground.core.wire.conversation import Endpoint, ToolKind

Strictness = Literal["on", "off", "omit"]
SourceKind = Literal["ask", "mock", "python", "http", "mcp"]
ToolChoiceSetting = Literal["", "auto", "required", "none", "named", "allowed_auto", "allowed_required"]

# The sources that reach the network.
REMOTE_SOURCES = ("http", "mcp")
# The key of the one provider that everybody has.
SIMULATOR = "simulator"

NO_PARAMETERS = """{
  "type": "object",
  "properties": {},
  "required": [],
  "additionalProperties": false
}"""


def new_key() -> str:
    return secrets.token_hex(4)


@dataclass
class MockCase:
    argument: str = ""
    equals: str = ""
    result: str = ""


@dataclass
class Tool:
    # Stays the same when the tool is renamed.
    key: str = field(default_factory=new_key)
    name: str = ""
    description: str = ""
    enabled: bool = True
    kind: ToolKind = "function"
    parameters: str = NO_PARAMETERS
    strict: Strictness = "on"
    grammar_syntax: Literal["", "lark", "regex"] = ""
    grammar: str = ""

    # Other keys of its definition, as a JSON object.
    extra: str = ""

    source: SourceKind = "ask"
    # Ask before running.
    confirm: bool = False
    # It came from someone else, and its new owner has not yet seen where it sends requests.
    unreviewed: bool = False
    mock_format: Literal["json", "text"] = "json"
    mock: str = ""
    cases: list[MockCase] = field(default_factory=list)
    code: str = ""
    http_method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    http_url: str = ""
    http_body_format: Literal["json", "form", "text"] = "json"
    http_body: str = ""
    # Names a row of secret headers. A setup never holds a secret itself.
    http_secret: str = ""
    # For MCP, `http_url` and `http_secret` are the server's, and this is what the tool is called there.
    mcp_name: str = ""


@dataclass
class Setup:
    """An empty string means not set."""

    provider: str = ""
    model: str = ""
    endpoint: Endpoint = "responses"
    instructions: str = ""
    tools: list[Tool] = field(default_factory=list)

    choice: ToolChoiceSetting = ""
    # Keys of tools.
    forced: str = ""
    allowed: list[str] = field(default_factory=list)
    force_every_round: bool = False
    parallel: Literal["", "on", "off"] = ""

    output: Literal["", "json_object", "json_schema"] = ""
    output_name: str = "answer"
    output_schema: str = ""
    output_strict: bool = True

    stream: bool = True
    state: Literal["replay", "chain"] = "replay"
    round_cap: str = "8"
    max_tokens: str = ""
    effort: str = ""
    temperature: str = ""
    timeout: str = ""
    extra_body: str = ""

    # For the Simulator. A fault is for the next round only; `play` has a person write each reply.
    pace: Literal["instant", "natural", "slow"] = "natural"
    fault: str = ""
    play: bool = False

    def tool(self, key: str) -> Tool | None:
        return next((tool for tool in self.tools if tool.key == key), None)
