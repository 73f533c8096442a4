"""Make a pasted function the code of its tool, if the sandbox gives what CPython would.

The function, and whatever it uses, is taken as pasted. Enums and models get stand-ins, and a second function
turns JSON into the annotated types where that is needed. Whatever could act differently is declined.
"""

import ast
import builtins
import copy
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from playground.core.phrases import InputError, _
from playground.core.schemas.importers.python.annotations import Schemas
from playground.core.schemas.importers.python.conversions import Conversions, table
from playground.core.schemas.importers.python.flow import defaults_of
from playground.core.schemas.importers.python.gaps import BUILTINS, MODULES, check_supported, unsupported
from playground.core.schemas.importers.python.members import default_of, fields_of, key_of, parameters_of
from playground.core.schemas.importers.python.module import Function, Module, bound_by, parse_quietly
from playground.core.schemas.importers.python.names import evaluated, free_names, statements_by_name
from playground.core.schemas.importers.python.stand_in_source import STAND_IN_SOURCE
from playground.core.schemas.importers.python.stand_ins import StandIns
from playground.core.schemas.importers.python.state import check_stateless
from playground.core.schemas.tree import unused_name

TOOL_DECORATORS = ("tool", "tool_plain", "function_tool", "beta_tool", "kernel_function", "ai_function")
# Over all tools. Each takes its own copy of what they share.
MOST_NODES = 1_000_000

_DROPPED_DECORATORS = (*TOOL_DECORATORS, "staticmethod", "classmethod", "validate_call")
_STAND_INS = {
    name: ast.get_source_segment(STAND_IN_SOURCE, statement) or ""
    for statement in ast.parse(STAND_IN_SOURCE).body
    for name in bound_by(statement)
}


def has_body(function: Function) -> bool:
    def is_filler(statement: ast.stmt) -> bool:
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None):
                return True
        return isinstance(statement, ast.Raise) and "NotImplemented" in ast.unparse(statement)

    return not all(map(is_filler, function.body))


class Handlers:
    def __init__(self, module: Module, schemas: Schemas) -> None:
        self._module = module
        self._conversions = Conversions(module)
        self._stand_ins = StandIns(module, schemas, self._conversions)
        self._nodes_left = MOST_NODES
        self._free_names = cache(free_names)
        self._without_data = cache(_without_data)
        self._stand_in = cache(self._stand_ins.source)
        self._text = cache(self._as_pasted)
        self._statements = statements_by_name(module)

    def code(self, function: Function, name: str, *, pydantic: bool) -> tuple[str, str]:
        """The code and the function in it to call; or nothing, with a note that says why.

        Without `pydantic`, the pasted program calls the function itself, so numbers stay as they were sent.
        """
        if not has_body(function):
            return "", ""
        try:
            return self._code(function, pydantic)
        except InputError as error:
            note = _("%(name)s was imported without its code: %(cause)s", name=name, cause=error.message)
            self._module.notes.append(note)
            return "", ""

    def _code(self, function: Function, pydantic: bool) -> tuple[str, str]:
        if self._nodes_left < 0:
            raise InputError(_("the paste has too much code. Paste fewer tools at a time."))
        module = self._module
        tool = self._as_pasted(function, self._undecorated(function))
        if function is not module.bindings.get(function.name) and function.name in self._free_names(tool):
            # As a method it meant something else by this name.
            raise unsupported(function)
        for statement in self._statements.get(function.name, []):
            if statement.lineno > function.lineno:
                raise unsupported(statement)
        arguments = self._arguments(function, pydantic)
        pieces = _Pieces(function, tool)
        self._gather(pieces, [(tool, True), (f"lambda given: {arguments}", False)])
        self._check(pieces)
        has_stand_ins = any("TypedDict" not in module.lineage(name) for name in pieces.classes)
        if arguments == "given" and not has_stand_ins:
            return pieces.joined(), function.name
        entry = unused_name(f"call_{function.name}", pieces.known)
        is_async = isinstance(function, ast.AsyncFunctionDef)
        call = f"{'await ' * is_async}{function.name}(**{arguments})"
        call = f"_as_result({call})" if has_stand_ins else call
        self._gather(pieces, [("_as_result" * has_stand_ins, False)])
        return f"{pieces.joined()}\n\n{'async ' * is_async}def {entry}(**given):\n    return {call}\n", entry

    def _arguments(self, function: Function, pydantic: bool) -> str:
        """An expression for the function's arguments, made from those `given` as JSON."""
        written = {node.arg: node.annotation for node in ast.walk(function.args) if isinstance(node, ast.arg)}
        kinds, nullable, keeps_null = {}, [], False
        for member in parameters_of(self._module, function):
            if key_of(self._module, member) != member.name:
                raise InputError(_("its parameter %(name)s has an alias.", name=member.name))
            # A type in a docstring converts nothing.
            kind = self._conversions.of_member(replace(member, annotation=written[member.name]))
            default = default_of(self._module, member)
            if kind.changes and (pydantic or not _is_number(kind.code)):
                kinds[member.name] = kind
            if kind.nullable or not (default or written[member.name]):
                nullable.append(member.name)
                keeps_null |= default is not None and ast.unparse(default) != "None"
        return f"_converted(given, {table(kinds, nullable)})" if kinds or keeps_null else "given"

    def _undecorated(self, function: Function) -> Function:
        """Without what a framework adds: its decorator, its own parameters, and Field(...) as a default."""
        module, changed = self._module, copy.deepcopy(function)
        changed.decorator_list = [
            node for node in changed.decorator_list if module.name_of(node) not in _DROPPED_DECORATORS
        ]
        members = {member.name: member for member in parameters_of(module, function)}
        written, defaults = changed.args, defaults_of(function)
        for name in defaults:
            if name in members:
                defaults[name] = default_of(module, members[name]) or ast.Constant(None)
        for name in members.keys() - defaults.keys():
            if default_of(module, members[name]):
                raise unsupported(members[name].annotation or function)
        written.args = [each for each in (*written.posonlyargs, *written.args) if each.arg in members]
        written.kwonlyargs = [each for each in written.kwonlyargs if each.arg in members]
        written.posonlyargs = []
        written.defaults = [defaults[each.arg] for each in written.args if each.arg in defaults]
        written.kw_defaults = [defaults.get(each.arg) for each in written.kwonlyargs]
        return changed

    def _gather(self, pieces: "_Pieces", waiting: list[tuple[str, bool]]) -> None:
        """Add what each text uses, and what that uses. A text is marked by whether it was pasted."""
        for text, pasted in waiting:
            for name in sorted(self._free_names(text)):
                is_ours = name in _STAND_INS or name in self._conversions.builders
                if name in self._statements or name == pieces.function.name:
                    if not pasted and (is_ours or hasattr(builtins, name)):
                        raise InputError(_("the name %(name)s is needed for converting.", name=name))
                elif pasted and hasattr(builtins, name) and name not in BUILTINS:
                    raise InputError(_("it needs %(module)s, which the sandbox does not have.", module=name))
                if name not in pieces.known:
                    pieces.known.add(name)
                    waiting += self._add(pieces, name)

    def _add(self, pieces: "_Pieces", name: str) -> Iterator[tuple[str, bool]]:
        for statement in self._statements.get(name, []):
            if isinstance(statement, ast.ClassDef) and (text := self._stand_in(statement)):
                pieces.classes.append(name)
                pieces.stand_ins[statement] = text
                yield text, False
                # Its methods and defaults are the user's code too.
                for part in _running_parts(self._module, statement):
                    pieces.inner.append(part)
                    yield ast.unparse(part), True
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                single = copy.copy(statement)
                single.names = [statement.names[bound_by(statement).index(name)]]
                pieces.imports.append(ast.unparse(single))
            elif statement not in pieces.pasted:
                pieces.pasted[statement] = self._text(statement)
                yield pieces.pasted[statement], True
        if name in self._statements:
            return
        if name in _STAND_INS or name in self._conversions.builders:
            pieces.helpers[name] = _STAND_INS.get(name) or self._conversions.builder(name)
            yield pieces.helpers[name], False
        elif name in MODULES:
            pieces.imports.append(f"import {name}")
        elif name == "eval":
            # The text may name any module that was imported.
            yield "\n".join(sorted(MODULES.keys() & self._statements.keys())), True
        elif not hasattr(builtins, name):
            raise InputError(_("it uses %(name)s, which is not in the pasted text.", name=name))

    def _check(self, pieces: "_Pieces") -> None:
        for statement in self._statements.get("*", []):
            raise unsupported(statement)
        texts = [*pieces.imports, *pieces.pasted.values()]
        tree = ast.Module([*map(self._without_data, texts), *pieces.inner], [])
        parents = dict(evaluated(tree))
        nodes = list(parents)
        self._nodes_left -= len(nodes) + sum(map(len, texts)) // 20
        fields = [each for name in pieces.classes for each in self._module.classes[name].body]
        check_supported(nodes, parents, {name for each in fields for name in bound_by(each)})
        check_stateless(tree.body, nodes)
        names = [self._conversions.builders.get(name, name) for name in sorted(pieces.known)]
        classes = [old for name in names for old in self._module.lineage(name) if old in self._module.classes]
        self._stand_ins.check_uses(classes, nodes, parents)

    def _as_pasted(self, original: ast.stmt, changed: ast.stmt | None = None) -> str:
        """With its comments, unless it had to change."""
        changed = changed or original
        first = min(node.lineno for node in [original, *getattr(changed, "decorator_list", [])])
        pasted = textwrap.dedent("\n".join(self._module.lines[first - 1 : original.end_lineno]))
        try:
            same = list(map(ast.dump, parse_quietly(pasted).body)) == [ast.dump(changed)]
        except SyntaxError:
            same = False
        return pasted if same else ast.unparse(changed)


class _Pieces:
    """The parts of one handler."""

    def __init__(self, function: Function, text: str) -> None:
        self.function = function
        self.known = {function.name}
        self.imports: list[str] = []
        self.helpers: dict[str, str] = {}
        self.pasted: dict[ast.stmt, str] = {function: text}
        self.stand_ins: dict[ast.stmt, str] = {}
        self.classes: list[str] = []
        # Pasted code that lies inside stand-ins.
        self.inner: list[ast.stmt] = []

    def joined(self) -> str:
        imports = {*self.imports, *(text for text in self.helpers.values() if text.startswith("import "))}
        helpers = [text for text in self.helpers.values() if text not in imports]
        placed = self.pasted | self.stand_ins
        own = [placed[node] for node in sorted(placed, key=lambda node: (node.lineno, node.col_offset))]
        helpers[:1] = [f"# The import added these helpers for the sandbox.\n{text}" for text in helpers[:1]]
        # The user's own code comes first, unless loading it needs the helpers.
        body = [*helpers, *own] if self.classes or "next" in self.helpers else [*own, *helpers]
        return "\n\n\n".join(filter(None, ["\n".join(sorted(imports)), *body])) + "\n"


def _without_data(text: str) -> ast.stmt:
    """The statement, with a table of plain values emptied: tools share large ones, and they do nothing."""
    [statement] = parse_quietly(text).body
    data = (ast.Constant, ast.Dict, ast.List, ast.Tuple, ast.Set, ast.Load, ast.UnaryOp, ast.USub)
    match statement:
        case (
            ast.Assign(value=ast.Dict() | ast.List() as value)
            | ast.AnnAssign(value=ast.Dict() | ast.List() as value)
        ) if all(isinstance(node, data) for node in ast.walk(value)):
            statement.value = ast.List([])
    return statement


def _is_number(code: str) -> bool:
    return code.removeprefix("_or_none(").rstrip(")") in ("_as_int", "float")


def _running_parts(module: Module, node: ast.ClassDef) -> Iterator[ast.stmt]:
    if "BaseModel" in module.lineage(node.name):
        yield from (each for each in node.body if isinstance(each, Function))
        defaults = (default_of(module, member) for member in fields_of(module, node.name))
        yield from (ast.Return(default) for default in defaults if default)
