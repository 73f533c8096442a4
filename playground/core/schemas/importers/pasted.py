"""What a paste turned out to be."""

from dataclasses import dataclass, field

from playground.core.jsontext import Json
from playground.core.phrases import Phrase
from playground.core.wire.conversation import ToolDefinition

MOST_TOOLS = 1_000


@dataclass(frozen=True)
class ImportedTool:
    definition: ToolDefinition
    # Python source for the sandbox, and the function in it that answers a call.
    handler: str = ""
    function: str = ""


@dataclass(frozen=True)
class Pasted:
    kind: Phrase
    tools: list[ImportedTool]
    # What was assumed or left out.
    notes: list[Phrase] = field(default_factory=list)
    # True if the tool was inferred from an example value.
    inferred: bool = False
    # Each hosted tool, with its place in the whole list.
    hosted: list[tuple[int, Json]] = field(default_factory=list)
