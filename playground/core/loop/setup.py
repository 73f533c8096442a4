"""A setup as it was typed. Text that does not parse is kept here; `plan.py` is what refuses it."""

import secrets
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from playground.core.loop.source_setups import (
    AnySource,
    AskSetup,
    HttpSetup,
    McpSetup,
    MockSetup,
    RemoteSetup,
    SourceSetup,
)
from playground.core.wire.conversation import Endpoint, ToolKind

S = TypeVar("S", bound=AnySource)

Strictness = Literal["on", "off", "omit"]
ToolChoiceSetting = Literal["", "auto", "required", "none", "named", "allowed_auto", "allowed_required"]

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

    source: SourceSetup = field(default_factory=AskSetup)
    # What was typed for the other kinds, one of each at most.
    other_sources: list[SourceSetup] = field(default_factory=list)
    # Ask before running.
    confirm: bool = False
    # It came from someone else, and its new owner has not yet seen where it sends requests.
    unreviewed: bool = False

    @property
    def sources(self) -> list[AnySource]:
        return [self.source, *self.other_sources]

    @property
    def remote_sources(self) -> list[HttpSetup | McpSetup]:
        """In use or not: each has an address, and may name secret headers."""
        return [source for source in self.sources if isinstance(source, RemoteSetup)]

    @property
    def mock(self) -> MockSetup | None:
        """Its mock, in use or not, if a result was written for it."""
        mock = self.source_of(MockSetup)
        return mock if mock and mock.result.strip() else None

    def source_of(self, kind: type[S]) -> S | None:
        return next((source for source in self.sources if isinstance(source, kind)), None)

    def use(self, kind: type[S]) -> S:
        """Switch to a kind of source, with what was typed for it before."""
        chosen = self.source_of(kind) or kind()
        others = (source for source in self.sources if source is not chosen and source != type(source)())
        self.source, self.other_sources = chosen, sorted(others, key=lambda source: source.kind)
        return chosen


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
