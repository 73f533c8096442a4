"""What the Python and Node.js programs share: turning each tool's result source into a handler."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any

from playground.core import jsontext, limits
from playground.core.code_export.literals import Code, Syntax
from playground.core.code_export.spec import ProgramSpec
from playground.core.code_export.templating import render
from playground.core.jsontext import Json, JsonError, as_list, as_object
from playground.core.loop.plan import define
from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import MockSetup
from playground.core.loop.sources.http import HttpSource
from playground.core.loop.sources.mcp import McpSource
from playground.core.loop.sources.mock import Mock
from playground.core.loop.sources.python import PythonSource
from playground.core.loop.sources.template import JsonTemplate, ParametersTemplate, Template
from playground.core.secrets.finding import Secret, split_url
from playground.core.wire.awaited import AWAITED
from playground.core.wire.chat.assembler import EARLY_ENDS
from playground.core.wire.content_json import write_content
from playground.core.wire.conversation import Carried, ToolChoice, Transfer

_OPENAIEARLY_ENDS = ["length", "content_filter"]


class Script(ABC):
    syntax: Syntax
    template: str
    # What a handler calls its parameter.
    arguments_name: str

    def __init__(self, spec: ProgramSpec, reserved: Iterable[str]) -> None:
        self.spec = spec
        self.features = spec.features
        self.taken = set(reserved)
        self.definitions: list[str] = []
        # The environment variables that the tools need, each with an example for the shell.
        self.variables: dict[str, str] = {}

    @abstractmethod
    def spell(self, name: str) -> str:
        """A snake_case name in the language's own style."""

    @abstractmethod
    def arguments_are(self, value: str) -> str:
        """The condition that all the arguments equal `value`."""

    @abstractmethod
    def function(self, name: str, cases: list[tuple[str, str]], result: str) -> str:
        """A handler that returns the result of the first case whose condition holds, or else `result`."""

    @abstractmethod
    def constant(self, name: str, value: str) -> str: ...

    @abstractmethod
    def argument(self, path: str, required: bool) -> str: ...

    @abstractmethod
    def python_handler(self, tool: Tool, source: PythonSource) -> str: ...

    @abstractmethod
    def json_text(self, value: str) -> str: ...

    def write(self, body: Json) -> str:
        spec, value = self.spec, self.syntax.value
        tools = spec.tools_by_name
        handlers = {name: Code(self._handler(tool)) for name, tool in tools.items()}
        choice = spec.request.tool_choice
        allowed = [name for name in handlers if not isinstance(choice, ToolChoice) or choice.allows(name)]
        if len(allowed) < len(handlers):
            self.features.add("restricted")
            if isinstance(choice, ToolChoice) and choice.mode == "named" and spec.relaxed_choice:
                self.features.add("freed")
        if spec.setup.timeout.strip():
            self.features.add("timeout")
        slots = {
            "request": value(body | {"tools": Code("TOOLS")} if "tools" in body else body),
            "tools": value(body.get("tools", [])),
            "definitions": self.syntax.gap.join(self.definitions),
            "handlers": value(handlers),
            "interactive": value([name for name, tool in tools.items() if _is_interactive(tool)]),
            "allowed": value(allowed, 1),
            "and_allowed": ", allowed" if "restricted" in self.features else "",
            "relaxed_choice": value(spec.relaxed_choice, 2),
            "early_ends": value(list(EARLY_ENDS) if "compatible" in self.features else _OPENAIEARLY_ENDS),
            "awaited": value(
                [
                    kind
                    for kind in AWAITED
                    if kind != "tool_search_call" or "client_search" not in self.features
                ]
            ),
            "round_cap": str(spec.plan.round_cap),
            "base_url": value(spec.base_url),
            "timeout": str(int(spec.plan.silence_seconds)),
            "http_timeout": str(limits.HTTP_TOOL_SECONDS),
        }
        holds = {
            "definitions": self.definitions,
            "lists_tools": "tools" in body,
            "exits": self.features & {"secret", "terminal"},
        }
        return render(self.template, self.features | {name for name in holds if holds[name]}, slots)

    @property
    def environment(self) -> str:
        return " ".join(
            f"{name}={example}" for name, example in (self.spec.variables | self.variables).items()
        )

    def packages(self, by_feature: dict[str, str]) -> str:
        return " ".join(
            ["openai", *(name for feature, name in by_feature.items() if feature in self.features)]
        )

    def helper(self, name: str, *arguments: str) -> str:
        """A call to a function of the template, which is written only if it is used."""
        self.features.add(name)
        return f"{self.spell(name)}({', '.join(arguments)})"

    def new_name(self, wanted: str) -> str:
        name, number = wanted, 1
        while name in self.taken:
            number += 1
            name = f"{wanted}_{number}"
        self.taken.add(name)
        return name

    def ask(self, tool: Tool) -> str:
        self.features.add("terminal")
        return self.helper("ask_for_result", self.syntax.string(tool.full_name))

    def _handler(self, tool: Tool) -> str:
        match self.spec.plan.handlers[tool.full_name].source:
            case Mock() as mock:
                handler = self._mock(tool, mock)
            case HttpSource() as http:
                handler = self._http(tool, http)
            case PythonSource() as python:
                handler = self.python_handler(tool, python)
            case McpSource():
                note = (
                    f"{tool.full_name} is answered by an MCP server, and this program has no MCP client.\n"
                    "Until you add one, you are asked for its result."
                )
                self.definitions.append(self.syntax.comment(note))
                handler = self.ask(tool)
            case _:
                handler = self.ask(tool)
        if not tool.confirm or handler.startswith(f"{self.spell('ask_for_result')}("):
            return handler
        self.features.add("terminal")
        return self.helper("confirmed", self.syntax.string(tool.full_name), handler)

    def _define(self, tool: Tool, cases: list[tuple[str, str]], result: str) -> str:
        name = self.spell(_identifier(tool.full_name))
        name = self.new_name(self.spell(f"{name}_tool") if name in self.taken else name)
        self.definitions.append(self.function(name, cases, result))
        return name

    def _mock(self, tool: Tool, mock: Mock) -> str:
        cases, arguments = [], self.arguments_name
        for recorded, text in mock.recorded:
            cases.append((self.arguments_are(self.syntax.value(recorded, 2)), self.syntax.string(text)))
        for path, expected, template in mock.cases:
            if _is_json(expected):
                self.features.add("typed_cases")
            condition = self.helper("matches", self._value_of(tool, path), self.syntax.string(expected))
            cases.append((condition, self._result(tool, template, 2)))
        result = f"{self.ask(tool)}({arguments})" if mock.is_partial else self._result(tool, mock.default, 1)
        if mock.files:
            self.features.add("parts")
            is_value = isinstance(mock.default, JsonTemplate) and result.startswith(("{", "["))
            files = write_content(mock.files, Carried(), "tool", Transfer(self.spec.origin))
            if self.spec.origin.endpoint == "responses" and isinstance(files, str):
                files = [{"type": "input_text", "text": files}]
            text = self.json_text(result) if is_value else result
            result = self.helper("with_files", text, self.syntax.value(files, 1))
        return self._define(tool, cases, result)

    def _result(self, tool: Tool, template: Template, depth: int) -> str:
        if not isinstance(template, JsonTemplate):
            return self.syntax.value(self.syntax.text(self._parts(tool, template)))
        value = self._json_value(tool, template)
        written = self.syntax.value(value, depth)
        return written if isinstance(value, dict | list) else self.json_text(written)

    def _http(self, tool: Tool, http: HttpSource) -> str:
        value = self.syntax.value
        if http.url.query.has_optional_parameters:
            address = value(self._encoded(tool, http.url.address))
            parts = [address, self._parameters(tool, http.url.query, 3)]
            self.features.add("with_query")
            url = self.syntax.enclose(f"{self.spell('with_query')}(", parts, ")", 2)
        else:
            url = value(self._encoded(tool, http.setup.url.strip()))
        headers = value({"content-type": http.content_type} if http.body else {})
        if http.setup.secret or http.setup.missing_headers:
            saved = self._variable(tool, "headers", "secret_headers", """'{"Authorization": "..."}'""")
            headers = self.syntax.merge(headers, saved) if http.body else saved
        arguments = [value(http.method), url, headers]
        if isinstance(http.body, JsonTemplate):
            arguments.append(self.json_text(value(self._json_value(tool, http.body), 2)))
        elif isinstance(http.body, ParametersTemplate) and http.body.has_optional_parameters:
            arguments.append(self._parameters(tool, http.body, 2))
        elif isinstance(http.body, ParametersTemplate):
            arguments.append(value(self._encoded(tool, http.setup.body.strip())))
        elif http.body:
            arguments.append(value(self.syntax.text(self._parts(tool, http.body))))
        self.features |= {"http", "parts"}
        return self._define(tool, [], self.syntax.enclose(f"{self.spell('call_http')}(", arguments, ")", 1))

    def _parameters(self, tool: Tool, template: ParametersTemplate, depth: int) -> str:
        self.features |= {"encode", "as_text"}
        parts = [
            self.helper("parameter", self.syntax.string(name), self._value_of(tool, path))
            if path
            else self.syntax.value(self._encoded(tool, text))
            for text, name, path in template.parameters
        ]
        return self.syntax.enclose(f"{self.spell('join_parameters')}(", parts, ")", depth)

    def _encoded(self, tool: Tool, text: str) -> str | Code:
        """A URL or a form, with its arguments encoded and its credentials taken from the environment."""
        # The & makes a form's first field a parameter like the others.
        first, *pieces = split_url(f"&{text}")
        parts: list[str | Code] = []
        for piece in [str(first)[1:], *pieces]:
            if isinstance(piece, Secret):
                parts.append(Code(self.encode(self._variable(tool, piece.name or "path", "secret", "..."))))
            else:
                parts += self._parts(tool, Template(piece, None), self.encode)
        return self.syntax.text(parts)

    def encode(self, text: str) -> str:
        return self.helper("encode", text)

    def _variable(self, tool: Tool, label: str, reader: str, example: str) -> str:
        # With the prefix, no tool can be named so that it is sent OPENAI_API_KEY.
        name = self.new_name(f"TOOL_{_identifier(f'{tool.full_name} {label}').upper()}")
        self.variables[name] = example
        self.features.add("secret")
        self.definitions.append(self.constant(name, self.helper(reader, self.syntax.string(name))))
        return name

    def _parts(self, tool: Tool, template: Template, encode: Callable[[str], str] = str) -> list[str | Code]:
        parts: list[str | Code] = [template.literals[0]]
        for path, literal in zip(template.paths, template.literals[1:], strict=True):
            parts += [Code(encode(self._text_of(tool, path))), literal]
        return parts

    def _json_value(self, tool: Tool, template: JsonTemplate) -> Any:
        """The template as a value, with expressions where its placeholders were."""
        # No text holds its own hash, so the mark cannot be mistaken for a user's text.
        mark = hashlib.sha256(repr(template.literals).encode()).hexdigest()
        stand_ins = [
            f"{mark}{number}{mark}" if quoted else f'"{mark}{number}{mark}"'
            for number, quoted in enumerate(template.quoted)
        ]
        marked = "".join(map("".join, zip(template.literals, [*stand_ins, ""], strict=True)))

        def expression(number: int) -> Code:
            read = self._text_of if template.quoted[number] else self._value_of
            return Code(read(tool, template.paths[number]))

        def restore(value: Any) -> Any:
            if isinstance(value, dict):
                return {restore(key): restore(inner) for key, inner in value.items()}
            if isinstance(value, list):
                return [restore(inner) for inner in value]
            if isinstance(value, str):
                pieces = enumerate(value.split(mark))
                return self.syntax.text([expression(int(piece)) if at % 2 else piece for at, piece in pieces])
            return self.number(value)

        return restore(jsontext.parse_exact(marked))

    def number(self, value: Any) -> Any:
        return value

    def _value_of(self, tool: Tool, path: str) -> str:
        return self.argument(path, _required_schema(tool, path) is not None)

    def _text_of(self, tool: Tool, path: str) -> str:
        is_text = as_object(_required_schema(tool, path)).get("type") == "string"
        return self._value_of(tool, path) if is_text else self.helper("as_text", self._value_of(tool, path))


def _is_interactive(tool: Tool) -> bool:
    source = tool.source
    return (
        tool.confirm or source.kind in ("ask", "mcp") or (isinstance(source, MockSetup) and source.is_partial)
    )


def _required_schema(tool: Tool, name: str) -> Json | None:
    if tool.kind == "custom":
        return {"type": "string"} if name == "input" else None
    schema = define(tool).parameters or {}
    required = name in as_list(schema.get("required"))
    return as_object(as_object(schema.get("properties")).get(name)) if required else None


def _identifier(name: str) -> str:
    words = "_".join(re.findall(r"[a-zA-Z0-9]+", name))
    return words if words[:1].isalpha() else f"tool_{words}".rstrip("_")


def _is_json(text: str) -> bool:
    try:
        jsontext.parse(text)
    except JsonError:
        return False
    return True
