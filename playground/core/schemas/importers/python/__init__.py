"""Tools from Python source: definitions written as dicts, else functions, else classes."""

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from playground.core.jsontext import Json, as_string, present, without
from playground.core.phrases import InputError, _
from playground.core.schemas.importers.pasted import ImportedTool, Pasted
from playground.core.schemas.importers.python.annotations import Schemas, choices_schema
from playground.core.schemas.importers.python.handlers import TOOL_DECORATORS, Handlers
from playground.core.schemas.importers.python.members import documentation, fields_of, parameters_of
from playground.core.schemas.importers.python.module import (
    Function,
    Module,
    NotLiteral,
    names_in,
    parse_python,
    too_complex,
)
from playground.core.schemas.importers.shapes import holds_tools, is_schema, read_data
from playground.core.schemas.tree import too_deep
from playground.core.wire.conversation import ToolDefinition

__all__ = ["parse_python", "read_python"]

_SCHEMA_METHODS = ("model_json_schema", "schema")


def read_python(module: Module) -> Pasted | None:
    """None if the source holds nothing to make a tool of."""
    try:
        pasted = _Reader(module).read()
    except InputError:
        raise
    except (RecursionError, ValueError):
        # ValueError: Python refuses to print a number of thousands of digits.
        raise too_complex() from None
    if pasted and any(too_deep(tool.definition.parameters) for tool in pasted.tools):
        raise too_complex()
    return pasted and replace(pasted, notes=[*pasted.notes, *module.notes])


class _Reader:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._schemas = Schemas(module)
        self._handlers = Handlers(module, self._schemas)
        plain = [
            node
            for name, node in module.classes.items()
            if not (module.is_enum(name) or fields_of(module, name) or "BaseModel" in module.lineage(name))
        ]
        statements = [*(inner for node in plain for inner in node.body), *module.tree.body]
        self._functions = {node.name: node for node in statements if isinstance(node, Function)}

    def read(self) -> Pasted | None:
        if written := self._written_out():
            return replace(written, tools=[self._with_code(tool) for tool in written.tools])
        if functions := self._chosen_functions():
            return Pasted(_("Python functions"), [self._from_function(function) for function in functions])
        if classes := self._chosen_classes():
            return Pasted(_("Python classes"), [ImportedTool(self._from_class(name)) for name in classes])
        return self._lone_value()

    def _candidates(self) -> Iterator[tuple[bool, ast.expr]]:
        """Each expression that may define tools, and whether it goes by the name of a tool list."""
        for node in ast.walk(self._module.tree):
            match node:
                case (
                    ast.keyword(name, value)
                    | ast.Assign([ast.Name(name)], value)
                    | ast.AnnAssign(ast.Name(name), value=ast.expr() as value)
                ) if name and name.lower() in ("tools", "functions"):
                    yield True, value
        for statement in self._module.tree.body:
            if isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr) and statement.value:
                yield False, statement.value

    def _written_out(self) -> Pasted | None:
        found: list[tuple[bool, Any]] = []
        for listed, node in self._candidates():
            try:
                value = self._module.literal(node, self._call)
            except NotLiteral:
                keys = {inner.value for inner in ast.walk(node) if isinstance(inner, ast.Constant)}
                is_tool = "name" in keys and not keys.isdisjoint(
                    {"parameters", "input_schema", "inputSchema"}
                )
                if is_tool and (listed or isinstance(node, ast.Dict | ast.List)):
                    raise
                continue
            if (
                not too_deep(value)
                and holds_tools(value, listed)
                and (listed or not found or not found[0][0])
            ):
                found.append((listed, value))
        return read_data([{"tools": [value for _listed, value in found]}]) if found else None

    def _call(self, call: ast.Call) -> Any:
        """The calls with which the SDK's users turn a model into a schema or a tool."""
        module, name = self._module, self._module.name_of(call)
        owner = module.name_of(call.func.value) if isinstance(call.func, ast.Attribute) else ""
        if name in _SCHEMA_METHODS and owner in module.classes:
            return self._schemas.with_definitions(self._schemas.model(owner))
        if name == "pydantic_function_tool" and call.args and module.name_of(call.args[0]) in module.classes:
            tool = self._from_class(module.name_of(call.args[0]))
            return present(
                name=tool.name, description=tool.description, parameters=tool.parameters
            ) | self._options(call)
        if (
            name.endswith(("Tool", "ToolParam", "FunctionDefinition", "FunctionDeclaration"))
            and not call.args
        ):
            return {
                entry.arg: module.literal(entry.value, self._call) for entry in call.keywords if entry.arg
            }
        raise NotLiteral(call)

    def _options(self, call: ast.expr) -> Json:
        """The name and description that a decorator or helper was given."""
        if not isinstance(call, ast.Call):
            return {}
        given = dict(zip(["name"], call.args, strict=False)) | {
            (entry.arg or "").removesuffix("_override"): entry.value for entry in call.keywords
        }
        texts = {
            key: node
            for key, node in given.items()
            if key in ("name", "description") and isinstance(node, ast.Constant)
        }
        return {key: as_string(self._module.literal(node)) for key, node in texts.items()}

    def _with_code(self, tool: ImportedTool) -> ImportedTool:
        name = tool.definition.name
        if name not in self._functions or tool.definition.kind == "custom":
            return tool
        return ImportedTool(
            tool.definition, *self._handlers.code(self._functions[name], name, pydantic=False)
        )

    def _decorator(self, function: Function) -> ast.expr | None:
        return next(
            (node for node in function.decorator_list if self._module.name_of(node) in TOOL_DECORATORS), None
        )

    def _chosen_functions(self) -> list[Function]:
        functions = sorted(self._functions.values(), key=lambda function: function.lineno)
        if decorated := [function for function in functions if self._decorator(function)]:
            return decorated
        public = [
            function
            for function in functions
            if not function.name.startswith("_") and function.name != "main"
        ]
        called = {name for function in public for name in names_in(function) - {function.name}}
        helpers = [f.name for f in public if f.name in called and not ast.get_docstring(f)]
        if helpers and len(helpers) < len(public):
            self._module.notes.append(
                _("Taken as helpers, not as tools: %(names)s.", names=", ".join(helpers))
            )
            public = [function for function in public if function.name not in set(helpers)]
        return public or [
            function
            for function in functions
            if not function.name.startswith("__") and function.name != "main"
        ]

    def _from_function(self, function: Function) -> ImportedTool:
        decorator = self._decorator(function)
        options = self._options(decorator) if decorator else {}
        name = options.get("name") or function.name
        if function.args.vararg or function.args.kwarg:
            self._module.notes.append(_("The * and ** parameters of %(name)s were left out.", name=name))
        parameters = self._schemas.with_definitions(
            self._schemas.object_of(parameters_of(self._module, function))
        )
        definition = ToolDefinition(
            name, options.get("description") or documentation(function)[0] or None, parameters
        )
        return ImportedTool(definition, *self._handlers.code(function, name, pydantic=True))

    def _chosen_classes(self) -> list[str]:
        """The models that no other model uses or extends."""
        module = self._module
        models = [name for name in module.classes if not module.is_enum(name) and fields_of(module, name)]
        used = {other for name in models for other in names_in(module.classes[name]) - {name}}
        used.update(
            name
            for value in module.values.values()
            if not isinstance(value, ast.Call)
            for name in names_in(value)
        )
        return [name for name in models if name not in used] or models[-1:]

    def _from_class(self, name: str) -> ToolDefinition:
        schema = self._schemas.with_definitions(self._schemas.model(name))
        return ToolDefinition(name, schema.get("description"), without(schema, "description"))

    def _lone_value(self) -> Pasted | None:
        """Enums and Literals as the fields of one tool, or else a dict in a variable."""
        module = self._module
        fields = {
            name: choices_schema(list(module.enum_values(name).values()))
            for name in module.classes
            if module.is_enum(name)
        }
        fields |= {
            name: self._schemas.of(node)
            for name, node in module.values.items()
            if module.name_of(node) == "Literal"
        }
        if fields:
            fields = {name.lower(): schema for name, schema in fields.items()}
            pasted = read_data([{"type": "object", "properties": fields, "required": list(fields)}])
            return replace(pasted, kind=_("Python choices"))
        values = []
        for _listed, node in self._candidates():
            try:
                values.append(module.literal(node))
            except NotLiteral:
                continue
        values = [value for value in values if is_schema(value)] or [
            value for value in values if isinstance(value, dict)
        ]
        return read_data(values[-1:]) if values else None
