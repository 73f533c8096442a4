"""The whole loop as a Python program."""

import ast
import builtins
import keyword
import re
import symtable
import warnings

from playground.core.code_export.literals import PythonSyntax
from playground.core.code_export.script import Script
from playground.core.code_export.spec import ProgramSpec, Snippet
from playground.core.code_export.templating import whole_text
from playground.core.jsontext import present, without
from playground.core.loop.setup import Tool
from playground.core.loop.source_setups import PythonSetup
from playground.core.loop.sources.python import PythonSource
from playground.core.wire.conversation import Endpoint

_FILENAME = "tool_loop.py"
_SHARED = "model tools tool_choice parallel_tool_calls stream stream_options store temperature top_p metadata"
# What `create` takes by name. Any other key goes through extra_body, which works for every key.
SDK_PARAMETERS: dict[Endpoint, list[str]] = {
    "chat": (
        f"{_SHARED} messages response_format max_completion_tokens max_tokens reasoning_effort verbosity"
        " frequency_penalty presence_penalty logit_bias logprobs top_logprobs n seed stop service_tier"
    ).split(),
    "responses": (
        f"{_SHARED} input instructions previous_response_id text reasoning max_output_tokens include"
        " max_tool_calls truncation service_tier"
    ).split(),
}

_TEMPLATE = whole_text("loop.py")
_IMPORTS = {line.split()[-1]: line for line in re.findall(r"^(?:from|import) .*", _TEMPLATE, re.MULTILINE)}
_RESERVED = {
    *keyword.kwlist,
    *dir(builtins),
    *_IMPORTS,
    *re.findall(r"^(?:def |class )?(\w+)(?: =|\()", _TEMPLATE, re.MULTILINE),
    "arguments",
}


class _PythonScript(Script):
    syntax: PythonSyntax = PythonSyntax()
    template = "loop.py"
    arguments_name = "arguments"

    def __init__(self, spec: ProgramSpec) -> None:
        super().__init__(spec, _RESERVED)
        codes = {
            tool.full_name: _bindings(tool.source.code)
            for tool in spec.tools
            if isinstance(tool.source, PythonSetup)
        }
        self._inline = _without_clashes(codes)
        self.taken.update(name for tool in self._inline for name in codes[tool] or ())

    def spell(self, name: str) -> str:
        return name

    def arguments_are(self, value: str) -> str:
        self.features.add("typed_cases")
        return f"same_json(arguments, {value})"

    def function(self, name: str, cases: list[tuple[str, str]], result: str) -> str:
        branches = "".join(f"    if {condition}:\n        return {value}\n" for condition, value in cases)
        return f"def {name}(arguments):\n{branches}    return {result}"

    def constant(self, name: str, value: str) -> str:
        return f"{name} = {value}"

    def argument(self, path: str, required: bool) -> str:
        name = self.syntax.string(path)
        if required:
            return f"arguments[{name}]"
        return self.helper("look_up", "arguments", name) if "." in path else f"arguments.get({name})"

    def json_text(self, value: str) -> str:
        return f"json.dumps({value}, ensure_ascii=False)"

    def python_handler(self, tool: Tool, source: PythonSource) -> str:
        code, function = re.sub(r"\r\n?", "\n", source.code).strip("\n"), source.function.name
        self.features.add("python")
        if isinstance(source.function, ast.AsyncFunctionDef):
            self.features.add("async")
        if tool.full_name in self._inline:
            self.definitions.append(code)
        else:
            module = self.new_name("tool_module")
            loaded = self.helper("load", self.syntax.string(module), self.syntax.block(code))
            self.definitions.append(self.constant(module, loaded))
            function = f"{module}.{function}"
        if source.takes_text:
            return f'lambda arguments: {function}(arguments["input"])'
        return self.helper("by_name", function)


def _bindings(code: str) -> dict[str, str] | None:
    """Each global name of the code, with the import that binds it if only that does.

    None if the code needs a module of its own, whatever else is in the program.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "tool.py", "exec", dont_inherit=True)
            tree, table = ast.parse(code), symtable.symtable(code, "tool.py", "exec")
    except (SyntaxError, RecursionError):
        return None
    if re.search(r"__name__|__future__|import\s*\*", code):
        return None
    imports: dict[str, str] = {}
    for node in tree.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            opening = f"from {node.module} import" if isinstance(node, ast.ImportFrom) else "import"
            imports |= {alias.asname or alias.name: f"{opening} {ast.unparse(alias)}" for alias in node.names}
    return {
        symbol.get_name(): "" if changed else imports.get(symbol.get_name(), "")
        for symbol in table.get_symbols()
        if (changed := symbol.is_assigned() or symbol.is_declared_global()) or symbol.is_imported()
    }


def _without_clashes(codes: dict[str, dict[str, str] | None]) -> set[str]:
    """The tools whose code can stand in the program as it is. The same import twice is no clash."""
    bound = dict.fromkeys(_RESERVED, "") | _IMPORTS
    tools = set()
    for tool, names in codes.items():
        if names and all(name not in bound or (how and how == bound[name]) for name, how in names.items()):
            bound |= names
            tools.add(tool)
    return tools


def write_python(spec: ProgramSpec) -> Snippet:
    script = _PythonScript(spec)
    extra = without(spec.body, *SDK_PARAMETERS[spec.origin.endpoint])
    code = script.write(without(spec.body, *extra) | present(extra_body=extra or None))
    jsonschema = '"jsonschema[format-nongpl]"' if "formats" in script.features else "jsonschema"
    packages = script.packages({"schemas": jsonschema, "http": "httpx2"})
    return Snippet(code, _FILENAME, f"pip install {packages}\n{script.environment} python {_FILENAME}")
