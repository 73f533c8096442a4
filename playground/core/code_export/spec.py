"""What an exported program has to do, whatever its language."""

import re
from dataclasses import dataclass, replace

from playground.core.jsontext import Json
from playground.core.loop.connection import OPENAI_URL
from playground.core.loop.plan import Plan
from playground.core.loop.setup import Setup, Tool
from playground.core.wire.conversation import Origin, Request, ToolChoice
from playground.core.wire.requests import write_request

_OPENAI_MODEL = re.compile(r"gpt-\d|o\d")


@dataclass(frozen=True)
class Snippet:
    code: str
    filename: str
    # The shell lines that install and run it.
    usage: str


@dataclass(frozen=True)
class ProgramSpec:
    setup: Setup
    plan: Plan
    request: Request
    origin: Origin
    base_url: str | None
    body: Json

    @property
    def tools(self) -> list[Tool]:
        return [tool for tool in self.setup.tools if tool.enabled]

    @property
    def variables(self) -> dict[str, str]:
        """Those that say where to send, each with an example."""
        return {**({} if self.base_url else {"OPENAI_BASE_URL": "..."}), "OPENAI_API_KEY": "..."}

    @property
    def relaxed_choice(self) -> Json | str | None:
        """The tool_choice of later rounds, where it is not that of the first."""
        choice = self.request.tool_choice
        if not isinstance(choice, ToolChoice) or not choice.forces or self.plan.force_every_round:
            return None
        later = replace(self.request, items=(), tool_choice=choice.relaxed)
        written: Json | str | None = write_request(later, self.origin).body.get("tool_choice")
        return written

    @property
    def features(self) -> set[str]:
        """What the templates ask about."""
        holds = {
            self.origin.endpoint: True,
            "stream": self.request.stream,
            "chained": self.plan.chained and self.body.get("store") is not False,
            "relaxed": self.relaxed_choice,
            "tools": self.tools,
            "base_url": self.base_url not in (None, OPENAI_URL),
            # Left to itself, the SDK would send another provider's key to OpenAI.
            "needs_base_url": self.base_url is None,
            # Another provider's model may send reasoning and signatures that it wants back.
            "compatible": self.base_url != OPENAI_URL or not _OPENAI_MODEL.match(self.request.model or ""),
            "custom": any(tool.kind == "custom" for tool in self.tools),
            "json_output": self.request.output and self.request.output.type != "text",
        }
        return {name for name, held in holds.items() if held}
