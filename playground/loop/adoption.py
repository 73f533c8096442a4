"""Turn what was read from a request or a paste into the fields of a setup."""

from playground import jsontext
from playground.jsontext import as_object, as_string
from playground.loop.setup import Strictness, Tool
from playground.wire.conversation import ToolDefinition

_STRICTNESS: dict[bool | None, Strictness] = {True: "on", False: "off", None: "omit"}


def tool_from(definition: ToolDefinition, handler: str = "") -> Tool:
    tool = Tool(name=definition.name, description=definition.description or "", kind=definition.kind)
    if definition.kind == "function":
        tool.parameters = "" if definition.parameters is None else jsontext.pretty(definition.parameters)
        tool.strict = _STRICTNESS[definition.strict]
    elif (grammar := as_object(definition.format)).get("type") == "grammar":
        tool.grammar_syntax = "regex" if grammar.get("syntax") == "regex" else "lark"
        tool.grammar = as_string(grammar.get("definition"))
    if handler:
        tool.source, tool.code = "python", handler
    return tool
