"""Pasted Python as a syntax tree, with what its names stand for. Nothing here runs it."""

import ast
import math
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from playground.core.jsontext import well_formed
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.importers.text import unwrapped, with_plain_spaces

LONGEST_SOURCE = 500_000
# Names that stand for other names can double the work at every step.
MOST_STEPS = 500_000

Function = ast.FunctionDef | ast.AsyncFunctionDef

_STRAIGHT_QUOTES = str.maketrans("“”„‘’", '"""\'\'')
# Python 3.12's form, which older versions cannot parse.
_TYPE_STATEMENT = re.compile(r"^type (?=\w+ ?=)", re.MULTILINE)


class NotLiteral(InputError):
    def __init__(self, node: ast.expr) -> None:
        code = ast.unparse(node)[:60]
        super().__init__(
            _(
                "Line %(line)s: %(code)s is only known by running the code. Write its value out.",
                line=node.lineno,
                code=code,
            )
        )


def parse_quietly(source: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source)


def parse_python(text: str) -> "Module":
    if len(text) > LONGEST_SOURCE:
        raise InputError(_("The Python source is longer than %(most)s characters.", most=LONGEST_SOURCE))
    text = _TYPE_STATEMENT.sub("", well_formed(text))
    spaced = unwrapped(with_plain_spaces(text))
    straight = spaced.translate(_STRAIGHT_QUOTES)
    # A signature is often pasted without its body.
    headless = straight.rstrip().removesuffix(":") + ": ..."
    errors = []
    for source in dict.fromkeys([text, spaced, straight, straight.expandtabs(4), headless]):
        try:
            return Module(source, parse_quietly(source))
        except SyntaxError as error:
            errors.append(error)
        except (RecursionError, MemoryError):
            raise too_complex() from None
    last = max(errors[:-1], key=lambda error: (error.lineno or 1, error.offset or 0))
    raise InputError(
        _("Line %(line)s is not valid Python: %(cause)s.", line=last.lineno or 1, cause=last.msg)
    )


def too_complex() -> InputError:
    return InputError(_("The Python source is nested too deeply, or a name or number in it is too large."))


def names_in(node: ast.AST) -> set[str]:
    """Names in quotes count too, since annotations may be written so."""
    names = set()
    for inner in ast.walk(node):
        if isinstance(inner, ast.Name):
            names.add(inner.id)
        elif isinstance(inner, ast.arg | ast.AnnAssign) and inner.annotation:
            names.update(re.findall(r"\w+", ast.unparse(inner.annotation)))
    return names


def bound_by(statement: ast.stmt) -> list[str]:
    match statement:
        case (
            ast.FunctionDef(name)
            | ast.AsyncFunctionDef(name)
            | ast.ClassDef(name)
            | ast.AnnAssign(ast.Name(name))
        ):
            return [name]
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name.split(".")[0] for alias in aliases]
        case ast.Assign(targets):
            parts = [part for target in targets for part in getattr(target, "elts", [target])]
            return [part.id for part in parts if isinstance(part, ast.Name)]
    return []


def _is_before(value: ast.expr, use: ast.expr) -> bool:
    return (value.end_lineno or 0, value.end_col_offset or 0) <= (use.lineno, use.col_offset)


@dataclass(frozen=True)
class Member:
    """A parameter of a function, or a field of a class."""

    name: str
    annotation: ast.expr | None
    default: ast.expr | None
    description: str = ""
    optional: bool = False


class Module:
    def __init__(self, source: str, tree: ast.Module) -> None:
        self.lines = source.split("\n")
        self.tree = tree
        self.notes: list[Phrase] = []
        self.bindings = {name: statement for statement in tree.body for name in bound_by(statement)}
        self.classes = {name: node for name, node in self.bindings.items() if isinstance(node, ast.ClassDef)}
        self.values = {
            name: node.value
            for name, node in self.bindings.items()
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value
        }
        self._originals = {
            alias.asname: alias.name
            for statement in tree.body
            if isinstance(statement, ast.ImportFrom)
            for alias in statement.names
        }
        self._steps = 0
        self.lineage = cache(self._lineage)

    def step(self, count: int = 1) -> None:
        self._steps += count
        if self._steps > MOST_STEPS:
            raise too_complex()

    def name_of(self, node: ast.expr | None) -> str:
        """The last part of a name: "Optional" for `typing.Optional[int]`, "Field" for `Field(...)`."""
        match node:
            case ast.Name(name):
                return self._originals.get(name, name)
            case ast.Attribute(attr=name):
                return name
            case ast.Subscript(inner) | ast.Call(inner):
                return self.name_of(inner)
        return ""

    def _lineage(self, name: str) -> list[str]:
        """The class and its ancestors, the most distant first."""
        own = self.classes.get(name)
        bases = [self.name_of(base) for base in reversed(own.bases)] if own else []
        found = list(
            dict.fromkeys([*(old for base in bases if base != name for old in self.lineage(base)), name])
        )
        self.step(len(found))
        return found

    def is_enum(self, name: str) -> bool:
        return name in self.classes and not {"Enum", "StrEnum", "IntEnum"}.isdisjoint(self.lineage(name))

    def enum_values(self, name: str) -> dict[str, Any]:
        values: dict[str, Any] = {}
        last = 0
        for statement in self.classes[name].body:
            match statement:
                case ast.Assign([ast.Name(member)], value) | ast.AnnAssign(
                    ast.Name(member), value=ast.expr() as value
                ):
                    if member.startswith("_"):
                        continue
                    if self.name_of(value) == "auto":
                        values[member] = member.lower() if "StrEnum" in self.lineage(name) else last + 1
                    else:
                        values[member] = (
                            values[value.id]
                            if isinstance(value, ast.Name) and value.id in values
                            else self.literal(value)
                        )
                    last = values[member] if isinstance(values[member], int) else last
        return values

    def literal(self, node: ast.expr, on_call: Callable[[ast.Call], Any] | None = None) -> Any:
        """The JSON value of an expression, following the module's constants. Raises NotLiteral."""
        self.step()
        match node:
            case ast.Constant(str(text)):
                self.step(len(text) // 20)
                return well_formed(text)
            case ast.Constant(None):
                return None
            case ast.Constant(int(number) | float(number)) if (
                abs(number) < math.inf and abs(number) < 10**300
            ):
                return number
            case ast.UnaryOp(ast.USub(), operand) if isinstance(value := self.literal(operand), int | float):
                return -value
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return [value for item in items for value in self._spread(item, on_call)]
            case ast.Dict(keys, values):
                return self._dict(node, list(zip(keys, values, strict=True)), on_call)
            case ast.Call(ast.Name("dict"), [], keywords):
                pairs = [(ast.Constant(k.arg) if k.arg else None, k.value) for k in keywords]
                return self._dict(node, list(pairs), on_call)
            case ast.Call(ast.Name("list" | "tuple"), [inner]) if isinstance(
                value := self.literal(inner, on_call), list | dict
            ):
                return list(value)
            case ast.Call() if on_call:
                return on_call(node)
            case ast.BinOp(left, ast.Add(), right):
                first, second = self.literal(left, on_call), self.literal(right, on_call)
                if type(first) is type(second) and isinstance(first, str | list):
                    return first + second
            case ast.JoinedStr(parts):
                return "".join(str(self.literal(part)) for part in parts)
            case ast.FormattedValue(inner, -1, None):
                return self.literal(inner)
            case ast.Name("true" | "false" | "null" as word):
                return {"true": True, "false": False, "null": None}[word]
            case ast.Name(name) if name in self.values and _is_before(self.values[name], node):
                return self.literal(self.values[name], on_call)
            case ast.Attribute(ast.Name(name), member) if self.is_enum(name) and member in self.enum_values(
                name
            ):
                return self.enum_values(name)[member]
            case ast.Attribute(ast.Attribute() as inner, "value"):
                return self.literal(inner)
        raise NotLiteral(node)

    def _spread(self, item: ast.expr, on_call: Callable[[ast.Call], Any] | None) -> list[Any]:
        if isinstance(item, ast.Starred) and isinstance(values := self.literal(item.value, on_call), list):
            return values
        return [self.literal(item, on_call)]

    def _dict(
        self,
        node: ast.expr,
        pairs: list[tuple[ast.expr | None, ast.expr]],
        on_call: Callable[[ast.Call], Any] | None,
    ) -> dict[str, Any]:
        result: dict[str, Any] = {}
        written: set[str] = set()
        for key, value in pairs:
            entries = self.literal(value, on_call)
            if key is not None:
                name = str(self.literal(key))
                if name in written:
                    raise InputError(
                        _('Line %(line)s: the key "%(key)s" appears twice.', line=value.lineno, key=name[:40])
                    )
                written.add(name)
                entries = {name: entries}
            if not isinstance(entries, dict):
                raise NotLiteral(node)
            result |= entries
        return result
