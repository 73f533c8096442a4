"""Which globals a piece of pasted code reads, and which statements give them their values."""

import ast
import symtable
import warnings
from collections.abc import Iterator

from playground.core.phrases import InputError, _
from playground.core.schemas.importers.python.module import Function, Module, bound_by
from playground.core.schemas.importers.python.state import changed_by, root_of


def evaluated(tree: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each node but annotations, with its parent."""
    skipped = (getattr(tree, "annotation", None), getattr(tree, "returns", None))
    for child in ast.iter_child_nodes(tree):
        if child not in skipped and not isinstance(child, ast.expr_context):
            yield child, tree
            yield from evaluated(child)


def free_names(text: str) -> frozenset[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            scopes = [symtable.symtable(f"from __future__ import annotations\n{text}", "tool.py", "exec")]
    except SyntaxError as error:
        raise InputError(_("it is not valid Python: %(cause)s.", cause=error.msg)) from None
    for scope in scopes:
        scopes += scope.get_children()
    symbols = (symbol for scope in scopes for symbol in scope.get_symbols())
    return frozenset(each.get_name() for each in symbols if each.is_global() and each.is_referenced())


def statements_by_name(module: Module) -> dict[str, list[ast.stmt]]:
    """For each global, the top-level statements that bind or change it. A star import is under "*"."""
    found: dict[str, list[ast.stmt]] = {}
    for statement in module.tree.body:
        if not (isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test)):
            for name in {*_set_by(module, statement), *_changed_through_functions(module, statement)}:
                found.setdefault(name, []).append(statement)
    return found


def _set_by(module: Module, statement: ast.stmt) -> Iterator[str]:
    match statement:
        case ast.ImportFrom("typing"):
            yield from set(bound_by(statement)) - {"*"}
            return
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
            return
        case ast.Expr(ast.Call(ast.Attribute(owner))) if root_of(owner) in module.values:
            # Any method may change its object.
            yield root_of(owner)
    for node, parent in evaluated(ast.Module([statement], [])):
        match node:
            case ast.stmt():
                yield from bound_by(node)
            case ast.Name(name, ast.Store() | ast.Del()) if isinstance(parent, ast.stmt | ast.withitem):
                yield name
        if changed := changed_by(node):
            yield root_of(changed)


def _changed_through_functions(module: Module, statement: ast.stmt) -> Iterator[str]:
    is_definition = isinstance(statement, Function | ast.ClassDef)
    waiting: list[ast.AST] = list(getattr(statement, "decorator_list", [])) if is_definition else [statement]
    seen = set(waiting)
    for piece in waiting:
        for node in ast.walk(piece):
            module.step(piece is not statement)
            if isinstance(node, ast.Global):
                yield from node.names
            elif (root := root_of(changed_by(node))) in module.values:
                yield root
            used = module.bindings.get(node.id) if isinstance(node, ast.Name) else None
            if isinstance(used, Function) and used not in seen:
                seen.add(used)
                waiting.append(used)
