"""Turn a pasted function into source that the sandbox can call with arguments decoded from JSON.

The sandbox has no Pydantic, no enum module and no decorators on methods, and it never evaluates
annotations. So a model becomes a dataclass, an enum a class of plain values, and the function
starts with lines that build what it expects from what JSON can carry.
"""

import ast
import builtins
import copy
import textwrap
from collections.abc import Iterator

from playground.core.phrases import InputError, _
from playground.core.schemas.importers.python.annotations import Schemas
from playground.core.schemas.importers.python.members import default_of, fields_of, key_of, parameters_of
from playground.core.schemas.importers.python.module import Function, Member, Module, bound_by, parse_quietly
from playground.core.schemas.importers.python.stand_ins import DUMPED, StandIns
from playground.core.schemas.nullable import is_nullable

SANDBOX_MODULES = frozenset(
    {
        "asyncio",
        "base64",
        "bisect",
        "collections",
        "copy",
        "csv",
        "dataclasses",
        "datetime",
        "decimal",
        "functools",
    }
    | {
        "hashlib",
        "itertools",
        "json",
        "math",
        "os",
        "pathlib",
        "random",
        "re",
        "statistics",
        "sys",
        "time",
        "typing",
    }
    | {"unicodedata"}
)


def has_body(function: Function) -> bool:
    def is_filler(statement: ast.stmt) -> bool:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None):
                return True
        return isinstance(statement, ast.Raise) and "NotImplemented" in ast.unparse(statement)

    return not all(map(is_filler, function.body))


def _evaluated(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    skipped = (getattr(node, "annotation", None), getattr(node, "returns", None))
    for child in ast.iter_child_nodes(node):
        if child not in skipped:
            yield from _evaluated(child)


class _WithoutEnums(ast.NodeTransformer):
    """`unit.value` and `Unit(text)` become `unit` and `text`."""

    def __init__(self, module: Module, holders: set[str]) -> None:
        self._module = module
        self._holders = holders

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        names = {self._module.name_of(node.value), self._module.name_of(getattr(node.value, "value", None))}
        is_member = self._module.name_of(node.value) in self._holders or any(map(self._module.is_enum, names))
        self.generic_visit(node)
        return node.value if node.attr == "value" and is_member else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        return (
            node.args[0] if len(node.args) == 1 and self._module.is_enum(self._module.name_of(node)) else node
        )


class Handlers:
    def __init__(self, module: Module, schemas: Schemas) -> None:
        self._module = module
        self._schemas = schemas
        self._stand_ins = StandIns(module, schemas, self._text)
        self._enum_holders = {
            node.arg if isinstance(node, ast.arg) else module.name_of(node.target)
            for node in ast.walk(module.tree)
            if isinstance(node, ast.arg | ast.AnnAssign)
            and node.annotation
            and any(module.is_enum(getattr(inner, "id", "")) for inner in ast.walk(node.annotation))
        }

    def source(self, function: Function, name: str) -> str:
        """Empty, with a note that says why, if the function cannot run in the sandbox."""
        if not has_body(function):
            return ""
        try:
            text = self._with_needs(function)
        except InputError as error:
            note = _("%(name)s was imported without its code: %(cause)s", name=name, cause=error.message)
            self._module.notes.append(note)
            return ""
        if isinstance(function, ast.AsyncFunctionDef):
            text = f"import asyncio\n{text}\n\n_coroutine = {function.name}\n\n\n"
            return text + f"def {name}(**arguments):\n    return asyncio.run(_coroutine(**arguments))\n"
        return text if name == function.name else f"{text}\n\n{name} = {function.name}\n"

    def _with_needs(self, function: Function) -> str:
        pieces = [(function.lineno, self._tool(function))]
        known = {function.name}
        for _line, text in pieces:
            for name in sorted(self._free_names(text) - known):
                known.add(name)
                if (piece := self._definition(name)) and piece not in pieces:
                    pieces.append(piece)
        imports = sorted(text for line, text in pieces if not line)
        rest = [text for line, text in sorted(pieces) if line]
        return "\n\n\n".join(filter(None, ["\n".join(imports), *rest])) + "\n"

    def _free_names(self, text: str) -> set[str]:
        used: set[str] = set()
        bound: set[str] = set()
        shared: set[str] = set()
        for node in _evaluated(parse_quietly(text)):
            self._module.step()
            if isinstance(node, ast.Name):
                (used if isinstance(node.ctx, ast.Load) else bound).add(node.id)
            elif isinstance(node, ast.Global):
                shared.update(node.names)
            elif isinstance(node, ast.arg):
                bound.add(node.arg)
            elif isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar):
                bound.add(node.name or "")
            elif isinstance(node, ast.stmt) and not isinstance(node, ast.Assign | ast.AnnAssign):
                _check_imports(node)
                bound.update(bound_by(node))
        return (used - bound) | (shared & self._module.values.keys())

    def _definition(self, name: str) -> tuple[int, str] | None:
        """The line at which a name belongs (0 for an import) and the source that defines it."""
        module, statement = self._module, self._module.bindings.get(name)
        if name in self._stand_ins.builders:
            return 1, self._stand_ins.builder(self._stand_ins.builders[name])
        if name == "_dumped":
            return 1, DUMPED
        if name in ("_datetime", "_dataclasses"):
            return 0, f"import {name[1:]} as {name}"
        if statement is None:
            if name in SANDBOX_MODULES:
                return 0, f"import {name}"
            if hasattr(builtins, name):
                return None
            raise InputError(_("it uses %(name)s, which is not in the pasted text.", name=name))
        if isinstance(statement, ast.Import | ast.ImportFrom):
            single = copy.copy(statement)
            single.names = [statement.names[bound_by(statement).index(name)]]
            return 0, ast.unparse(single)
        if isinstance(statement, ast.ClassDef) and (
            module.is_enum(name) or statement.bases or fields_of(module, name)
        ):
            return statement.lineno, self._stand_ins.class_for(statement)
        return statement.lineno, "\n".join(map(self._text, [statement, *self._fillers(name, statement)]))

    def _fillers(self, name: str, first: ast.stmt) -> Iterator[ast.stmt]:
        """Statements that go on to fill a constant, as in PRICES["tea"] = 3."""
        self._module.step(len(self._module.tree.body) // 20)
        for statement in self._module.tree.body:
            if statement.lineno <= first.lineno or not isinstance(
                statement, ast.Assign | ast.AugAssign | ast.Expr | ast.For
            ):
                continue
            for node in ast.walk(statement):
                match node:
                    case (
                        ast.Subscript(ast.Name(target), ctx=ast.Store())
                        | ast.AugAssign(ast.Name(target))
                        | ast.Expr(ast.Call(ast.Attribute(ast.Name(target))))
                    ) if target == name:
                        yield statement
                        break

    def _text(self, original: ast.stmt, changed: ast.stmt | None = None) -> str:
        """The source as pasted, comments included, unless it had to change."""
        changed = _WithoutEnums(self._module, self._enum_holders).visit(changed or copy.deepcopy(original))
        first = min(node.lineno for node in [original, *getattr(changed, "decorator_list", [])])
        pasted = textwrap.dedent("\n".join(self._module.lines[first - 1 : original.end_lineno]))
        try:
            same = list(map(ast.dump, parse_quietly(pasted).body)) == [ast.dump(changed)]
        except SyntaxError:
            same = False
        return pasted if same else ast.unparse(changed)

    def _tool(self, function: Function) -> str:
        members = parameters_of(self._module, function)
        changed = copy.deepcopy(function)
        changed.decorator_list = []
        written = changed.args
        plain = [argument.arg for argument in [*written.args, *written.kwonlyargs]] == [
            m.name for m in members
        ]
        if (
            written.posonlyargs
            or not plain
            or any(default_of(self._module, m) is not m.default for m in members)
        ):
            self._rewrite_parameters(changed, members)
        opening = [line for member in members for line in self._opening(member)]
        return _starting_with(opening, self._text(function, changed))

    def _rewrite_parameters(self, function: Function, members: list[Member]) -> None:
        """Without injected parameters, and with plain defaults in place of Field(...)."""
        defaults = [default_of(self._module, member) for member in members]
        first = next((index for index, default in enumerate(defaults) if default), len(defaults))
        function.args = ast.arguments(
            posonlyargs=[],
            args=[ast.arg(member.name) for member in members],
            kwonlyargs=[],
            kw_defaults=[],
            kwarg=function.args.kwarg,
            defaults=[default or ast.Constant(None) for default in defaults[first:]],
        )

    def _opening(self, member: Member) -> Iterator[str]:
        name, schema, default = member.name, self._schemas.member(member), default_of(self._module, member)
        if key_of(self._module, member) != name:
            raise InputError(_("its parameter %(name)s has an alias.", name=name))
        if (built := self._stand_ins.built(name, schema)) != name:
            yield f"{name} = {built}"
        if default and not is_nullable(schema):
            # Once the tool is strict, the model sends null for "use the default".
            yield f"{name} = {ast.unparse(default)} if {name} is None else {name}"


def _check_imports(statement: ast.stmt) -> None:
    modules = [alias.name for alias in statement.names] if isinstance(statement, ast.Import) else []
    if isinstance(statement, ast.ImportFrom):
        modules = [statement.module or "."]
    for name in modules:
        if name.split(".")[0] not in SANDBOX_MODULES:
            raise InputError(_("it needs %(module)s, which the sandbox does not have.", module=name))


def _starting_with(opening: list[str], text: str) -> str:
    """The function in `text`, with the lines of `opening` after its docstring."""
    function = next(node for node in parse_quietly(text).body if isinstance(node, Function))
    first, lines = function.body[0], text.split("\n")
    indent = lines[first.lineno - 1][: first.col_offset]
    if indent.strip() and opening:
        # The body shares a line with the signature.
        return _starting_with(opening, ast.unparse(function))
    at = first.lineno - 1 if ast.get_docstring(function) is None else first.end_lineno
    return "\n".join([*lines[:at], *(indent + line for line in opening), *lines[at:]])
