"""The setup pane's table of tools, with what each costs and how often it was called."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString

from playground.apps.workbench.bench import Bench
from playground.core import jsontext, limits
from playground.core.loop.plan import parse_object
from playground.core.loop.setup import Tool
from playground.core.phrases import InputError
from playground.core.wire.conversation import Call
from playground.core.wire.tokens import estimated_tokens

register = template.Library()
# A shorter list is seen at a glance.
_LEAST_SEARCHED = 8


@dataclass(frozen=True)
class ToolRow:
    tool: Tool
    # None for a hosted tool, whose prompt only its provider knows, and for a schema that cannot be read.
    tokens: int | None
    calls: int
    is_allowed: bool
    is_invalid: bool


@dataclass(frozen=True)
class ToolTable:
    rows: list[ToolRow]
    has_allowed: bool
    defers: bool

    @property
    def is_long(self) -> bool:
        return len(self.rows) >= _LEAST_SEARCHED

    @property
    def enabled(self) -> int:
        return sum(row.tool.enabled for row in self.rows)

    @property
    def tokens(self) -> int:
        """Of each request. A deferred tool costs little until it is loaded."""
        sent = (row for row in self.rows if row.tool.enabled and not (self.defers and row.tool.deferred))
        return sum(row.tokens or 0 for row in sent)


@register.simple_tag
def tool_table(bench: Bench) -> ToolTable:
    setup, calls = bench.setup, _calls_in(bench)
    allowed = set(setup.allowed)
    rows = [
        ToolRow(tool, _tokens_of(tool), calls[tool.full_name], tool.key in allowed, tool.key in bench.errors)
        for tool in setup.tools
    ]
    return ToolTable(rows, "allowed" in setup.choice, setup.endpoint == "responses")


@register.filter
def breakable(name: str) -> SafeString:
    """A long name goes on to the next line between its words."""
    return SafeString(re.sub(r"(?<=[_.-])|(?<=[a-z])(?=[A-Z])", "<wbr>", escape(name)))


def _calls_in(bench: Bench) -> Counter[str]:
    turns = [state.turn for state in bench.states]
    given = (item for turn in turns for item in turn.opening if isinstance(item, Call))
    made = (record.call for turn in turns for round_ in turn.rounds for record in round_.tool_calls)
    return Counter(call.full_name for call in (*given, *made))


def _tokens_of(tool: Tool) -> int | None:
    if tool.kind == "hosted":
        return None
    words = tool.name + tool.description
    return _tokens(words + tool.grammar, "") if tool.kind == "custom" else _tokens(words, tool.parameters)


@lru_cache(2 * limits.MOST_TOOLS)
def _tokens(words: str, parameters: str) -> int | None:
    try:
        schema = jsontext.compact(parse_object(parameters)) if parameters.strip() else ""
    except InputError:
        return None
    return estimated_tokens(words + schema)
