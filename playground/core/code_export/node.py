"""The whole loop as a Node.js program."""

import re
from typing import Any

from playground.core.code_export.literals import Code, JavaScriptSyntax
from playground.core.code_export.script import Script
from playground.core.code_export.spec import ProgramSpec, Snippet
from playground.core.code_export.templating import whole_text
from playground.core.loop.setup import Tool
from playground.core.loop.sources.python import PythonSource

_FILENAME = "tool-loop.mjs"
_LARGEST_EXACT_INTEGER = 2**53
_KEYWORDS = """
    arguments await break case catch class const continue debugger default delete do else enum eval export
    extends false finally for function if implements import in instanceof interface let new null package
    private protected public return static super switch this throw true try typeof undefined var void while
    with yield args encodeURIComponent decodeURIComponent
"""
# Every name that the template declares or uses, in code and not after a dot.
_RESERVED = {
    *_KEYWORDS.split(),
    *re.findall(r"(?<![.\w])\w+", re.sub(r'//.*|"[^"\n]*"', "", whole_text("loop.mjs"))),
}
# What every object inherits, and so would be found where the argument is absent.
_INHERITED = re.compile(
    r"__.*|constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIs.*"
)


class _NodeScript(Script):
    syntax: JavaScriptSyntax = JavaScriptSyntax()
    template = "loop.mjs"
    arguments_name = "args"

    def spell(self, name: str) -> str:
        return re.sub(r"_(.)", lambda found: found[1].upper(), name)

    def arguments_are(self, value: str) -> str:
        self.features.add("typed_cases")
        return f"isDeepStrictEqual(args, {value})"

    def function(self, name: str, cases: list[tuple[str, str]], result: str) -> str:
        branches = "".join(
            f"  if ({condition}) {{\n    return {value};\n  }}\n" for condition, value in cases
        )
        return f"function {name}(args) {{\n{branches}  return {result};\n}}"

    def constant(self, name: str, value: str) -> str:
        return f"const {name} = {value};"

    def argument(self, path: str, required: bool) -> str:
        name = self.syntax.string(path)
        if not required and ("." in path or _INHERITED.fullmatch(path)):
            return self.helper("look_up", "args", name)
        read = f"args.{path}" if path.isascii() and path.isidentifier() else f"args[{name}]"
        # JSON.stringify would drop a key whose value is undefined.
        return read if required else f"{read} ?? null"

    def json_text(self, value: str) -> str:
        return f"JSON.stringify({value})"

    def encode(self, text: str) -> str:
        return f"encodeURIComponent({text})"

    def number(self, value: Any) -> Any:
        if isinstance(value, int) and abs(value) > _LARGEST_EXACT_INTEGER:
            return Code(f'JSON.rawJSON("{value}")')
        return value

    def python_handler(self, tool: Tool, source: PythonSource) -> str:
        note = f"{tool.full_name} is written in Python. Until you port it, you are asked for its result."
        self.definitions.append(self.syntax.comment(f"{note}\n\n{source.code.strip()}"))
        return self.ask(tool)


def write_node(spec: ProgramSpec) -> Snippet:
    script = _NodeScript(spec, _RESERVED)
    code = script.write(spec.body)
    packages = script.packages({"schemas": "ajv", "formats": "ajv-formats"})
    return Snippet(code, _FILENAME, f"npm install {packages}\n{script.environment} node {_FILENAME}")
