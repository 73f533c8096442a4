"""Follow chosen values through pasted code, without running it.

Names are followed by their spelling, whatever their scope or order. That can find a value where it never
goes, which only makes an import decline.
"""

import ast
from collections.abc import Iterator

from playground.core.schemas.importers.python.module import Function

# A depth says how many containers lie around a value: 0 is the value itself.
ABSENT = 9

_TAKING = ("get", "pop", "setdefault", "next", "min", "max", "choice")
_COPYING = (
    *("list", "tuple", "set", "frozenset", "dict", "sorted", "reversed", "iter", "filter"),
    *("copy", "values", "keys"),
)
_PAIRING = ("items", "enumerate", "zip")
_ADDING = ("append", "add", "insert", "setdefault")


def called(node: ast.AST | None) -> str:
    """ "get" for `prices.get(...)`, and nothing for what is no call."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


class Flow:
    def __init__(self, nodes: list[ast.AST], sources: dict[str, int], opaque: tuple[str, ...] = ()) -> None:
        """`sources` has the depth of names, and under "name()" of what a call gives.

        An attribute or key of a followed value is followed too, unless it is `opaque`.
        """
        self._depths, self._opaque = dict(sources), opaque
        self._functions = {node.name: node for node in nodes if isinstance(node, Function)}
        moves = [move for node in nodes for move in self._moves(node)]
        # Each pass follows a chain at least one step further.
        for _pass in range(ABSENT):
            before = dict(self._depths)
            for target, value, change in moves:
                self._assign(target, _deeper(self.depth(value), change))
            if before == self._depths:
                break

    def depth(self, node: ast.AST | None) -> int:
        match node:
            case ast.Name(name):
                return self._depths.get(name, ABSENT)
            case ast.Attribute(owner, name) if name not in self._opaque:
                return min(self._depths.get(name, ABSENT), _deeper(self.depth(owner), -1))
            case ast.Subscript(_, ast.Constant(key)) | ast.Call(
                ast.Attribute(_, "get"), [ast.Constant(key), *_]
            ) if key in self._opaque:
                return ABSENT
            case ast.Subscript(owner, ast.Slice()) | ast.Starred(owner):
                return max(self.depth(owner), 1)
            case ast.Subscript(owner):
                return _deeper(self.depth(owner), -1)
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
                return _deeper(self._least(parts), 1)
            case ast.Dict(keys, values):
                spread = [value for key, value in zip(keys, values, strict=True) if key is None]
                named = [value for value in values if value not in spread]
                return min(max(self._least(spread), 1), _deeper(self._least(named), 1))
            case ast.ListComp(part) | ast.SetComp(part) | ast.GeneratorExp(part) | ast.DictComp(value=part):
                return _deeper(self.depth(part), 1)
            case ast.BoolOp(values=parts):
                return self._least(parts)
            case ast.IfExp(_, first, second):
                return self._least([first, second])
            case ast.BinOp(first, _, second):
                return max(self._least([first, second]), 1)
            case ast.NamedExpr(value=inner) | ast.Await(inner):
                return self.depth(inner)
            case ast.Call(function, arguments):
                name = called(node)
                if name not in (*_TAKING, *_COPYING, *_PAIRING):
                    return self._depths.get(f"{name}()", ABSENT)
                inputs = [function.value] if isinstance(function, ast.Attribute) else []
                depth = self._least([*inputs, *arguments[: 1 if name in _TAKING and not inputs else None]])
                if name == "get":
                    return min(_deeper(self._least(inputs), -1), self._least(arguments[1:]))
                if name in _TAKING:
                    return _deeper(depth, -1)
                return _deeper(max(depth, 1), name in _PAIRING)
        return ABSENT

    def _least(self, nodes: list[ast.expr]) -> int:
        return min(map(self.depth, nodes), default=ABSENT)

    def _assign(self, target: ast.expr, depth: int) -> None:
        match target:
            case ast.Name(name) | ast.Attribute(attr=name) if depth < self._depths.get(name, ABSENT):
                self._depths[name] = depth
            case ast.Subscript(owner):
                self._assign(owner, _deeper(depth, 1))
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self._assign(part, _deeper(depth, -1))

    def _moves(self, node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr | None, int]]:
        """Where a value goes, and how many containers it gains on the way."""
        match node:
            case ast.Assign(targets, value):
                yield from ((target, value, 0) for target in targets)
            case ast.AnnAssign() | ast.NamedExpr():
                yield node.target, node.value, 0
            case ast.For(target, items) | ast.comprehension(target, items):
                yield target, items, -1
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                returns = (inner for inner in ast.walk(node) if isinstance(inner, ast.Return))
                yield from ((ast.Name(f"{node.name}()"), each.value, 0) for each in returns)
                yield from ((ast.Name(name), default, 0) for name, default in defaults_of(node).items())
            case ast.Call(ast.Attribute(owner, name), [*_, value]) if name in _ADDING:
                yield owner, value, 1
            case ast.Call(args=arguments, keywords=keywords) if function := self._functions.get(called(node)):
                names = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
                given = zip([name for name in names if name != "self"], arguments, strict=False)
                for name, value in [*given, *((each.arg or "", each.value) for each in keywords)]:
                    yield ast.Name(name), value, 0


def defaults_of(function: Function) -> dict[str, ast.expr]:
    written = function.args
    pairs = [
        *zip(reversed([*written.posonlyargs, *written.args]), reversed(written.defaults), strict=False),
        *zip(written.kwonlyargs, written.kw_defaults, strict=True),
    ]
    return {argument.arg: default for argument, default in pairs if default}


def _deeper(depth: int, change: int) -> int:
    return ABSENT if depth >= ABSENT else max(depth + change, 0)
