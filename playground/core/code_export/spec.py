"""What an exported program has to do, whatever its language."""

import re
from dataclasses import dataclass, replace

from playground.core.jsontext import Json, as_object
from playground.core.loop.connection import OPENAI_URL
from playground.core.loop.plan import Plan
from playground.core.loop.setup import Setup, Tool
from playground.core.phrases import Phrase
from playground.core.schemas.tree import References
from playground.core.wire.conversation import Opaque, Origin, Request, ToolChoice, ToolDefinition
from playground.core.wire.requests import write_request

_OPENAI_MODEL = re.compile(r"gpt-\d|o\d")


def _is_client_search(tool: ToolDefinition | Opaque) -> bool:
    return (
        isinstance(tool, Opaque) and tool.label == "tool_search" and tool.extra.get("execution") == "client"
    )


@dataclass(frozen=True)
class Snippet:
    code: str
    filename: str
    # The shell lines that install and run it.
    usage: str
    # How its first request differs from what one would expect.
    remarks: tuple[Phrase, ...] = ()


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
        return self.setup.callable_tools

    @property
    def functions(self) -> list[ToolDefinition]:
        return [tool for tool in self._definitions if tool.kind == "function"]

    @property
    def tools_by_name(self) -> dict[str, Tool]:
        """By the name that is sent, which on Chat Completions may not be the tool's own."""
        return {sent.full_name: tool for sent, tool in zip(self._definitions, self.tools, strict=False)}

    @property
    def _definitions(self) -> list[ToolDefinition]:
        return [tool for tool in self.request.tools if isinstance(tool, ToolDefinition)]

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
        output = self.request.output
        output_schema = output.details.get("schema") if output else None
        checked = [*(tool.parameters for tool in self.functions if self.tools), output_schema]
        nodes = [
            as_object(node) for schema in checked if schema for node in References(schema).nodes.values()
        ]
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
            "hosted": self.origin.endpoint == "responses"
            and (self.body.get("prompt") or any(isinstance(tool, Opaque) for tool in self.request.tools)),
            "namespaces": any(tool.namespace for tool in self._definitions),
            "client_search": any(tool.deferred for tool in self._definitions)
            and any(map(_is_client_search, self.request.tools)),
            "json_output": output and output.type != "text",
            "schemas": any(checked),
            "functions": any(checked[:-1]),
            "output_schema": output_schema,
            "formats": any("format" in node for node in nodes),
            "decimal_steps": any(isinstance(node.get("multipleOf"), float) for node in nodes),
            # In JavaScript, the flag that these need makes errors of escapes that are common in others.
            "unicode_patterns": any(r"\p{" in str(node.get("pattern")).lower() for node in nodes),
        }
        return {name for name, held in holds.items() if held}
