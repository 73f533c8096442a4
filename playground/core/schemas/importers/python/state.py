"""Find code that remembers something between calls. The sandbox starts each call afresh."""

import ast
from collections.abc import Iterator

from playground.core.phrases import InputError, _
from playground.core.schemas.importers.python.flow import Flow, called, defaults_of
from playground.core.schemas.importers.python.module import Function, bound_by

_CHANGING_METHODS = (
    *("append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "add", "discard"),
    *("update", "setdefault", "popitem", "appendleft", "extendleft", "popleft", "rotate", "subtract", "seed"),
)
_CHANGING_FUNCTIONS = ("next", "shuffle", "insort", "setattr")
_CONSTRUCTORS = ("__init__", "__post_init__")


def changed_by(node: ast.AST) -> ast.expr | None:
    """What this node changes in place."""
    match node:
        case ast.Subscript(owner, ctx=ast.Store() | ast.Del()) | ast.Attribute(owner, ctx=ast.Store()):
            return owner
        case ast.Call(args=[first, *_]) if called(node) in _CHANGING_FUNCTIONS:
            return first
        case ast.Call(ast.Attribute(owner, name)) if name in _CHANGING_METHODS:
            return owner
        case ast.AugAssign(target, value=ast.List() | ast.Set() | ast.Dict()):
            return target
    return None


def root_of(node: ast.expr | None) -> str:
    """ "ORDERS" for `ORDERS[1].lines`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def check_stateless(statements: list[ast.stmt], nodes: list[ast.AST]) -> None:
    """`statements` are those at the top level, and `nodes` all that they hold."""
    functions = [node for node in nodes if isinstance(node, Function)]
    classes = [node for node in statements if isinstance(node, ast.ClassDef)]
    setting_up = [each for each in statements if not isinstance(each, Function | ast.ClassDef)]
    for node in (inner for statement in setting_up for inner in ast.walk(statement)):
        if called(node) in ("seed", "Random"):
            raise _remembers(node)
    lasting = {
        name
        for statement in [*setting_up, *(inner for each in classes for inner in each.body)]
        if isinstance(statement, ast.Assign | ast.AnnAssign) and _may_change(statement.value)
        for name in bound_by(statement)
    }
    lasting |= {name for each in functions for name, value in defaults_of(each).items() if _may_change(value)}
    lasting |= {each.name for each in classes}
    made = {called(inner) for statement in setting_up for inner in ast.walk(statement)}
    if any(each.name in made for each in classes):
        lasting.add("self")
    flow = Flow(nodes, dict.fromkeys(lasting, 0))
    for function, node in _in_calls(functions):
        if isinstance(node, ast.Global) or (isinstance(node, ast.Nonlocal) and function.name in made):
            raise _remembers(node)
        changed = changed_by(node)
        if flow.depth(changed) == 0 and not (function.name in _CONSTRUCTORS and root_of(changed) == "self"):
            raise _remembers(node)


def _in_calls(functions: list[Function]) -> Iterator[tuple[Function, ast.AST]]:
    return ((function, node) for function in functions for node in ast.walk(function))


def _may_change(value: ast.expr | None) -> bool:
    # A dataclass makes a field's default anew for each instance.
    return not (value is None or isinstance(value, ast.Constant) or called(value) == "field")


def _remembers(node: ast.AST) -> InputError:
    return InputError(
        _(
            "%(code)s changes something that Python keeps between calls, and the sandbox keeps nothing.",
            code=ast.unparse(node)[:60],
        )
    )
