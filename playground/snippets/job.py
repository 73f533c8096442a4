"""What an exported program has to do, whatever its language."""

import re
from dataclasses import dataclass, replace

from playground.jsontext import Json
from playground.loop.plan import Plan
from playground.loop.setup import Setup, Tool
from playground.wire.conversation import Origin, Request, ToolChoice
from playground.wire.requests import write_request

_OPENAI_MODEL = re.compile(r"gpt-\d|o\d")


@dataclass(frozen=True)
class Snippet:
    code: str
    filename: str
    # The shell lines that install and run it.
    usage: str


@dataclass(frozen=True)
class Job:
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
            # Another provider's model may send reasoning and signatures that it wants back.
            "compatible": self.base_url or not _OPENAI_MODEL.match(self.request.model or ""),
            "custom": any(tool.kind == "custom" for tool in self.tools),
            "json_output": self.request.output and self.request.output.type != "text",
        }
        return {name for name, held in holds.items() if held}
