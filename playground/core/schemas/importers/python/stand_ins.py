"""The sandbox has no enums and no Pydantic. Write what stands in for a pasted class, and find the uses in
which the stand-in would act differently.
"""

import ast
import textwrap

from playground.core.phrases import InputError, _
from playground.core.schemas.importers.python.annotations import Schemas
from playground.core.schemas.importers.python.conversions import Conversions, cannot_convert
from playground.core.schemas.importers.python.flow import ABSENT, Flow, called
from playground.core.schemas.importers.python.gaps import unsupported
from playground.core.schemas.importers.python.members import default_of, fields_of, key_of
from playground.core.schemas.importers.python.module import Function, Module, bound_by, names_in
from playground.core.schemas.tree import walk

# An enum's bases, and the type that its members also are.
_ENUM_BASES = {"Enum": None, "str, Enum": str, "int, Enum": int, "StrEnum": str, "IntEnum": int}
_CLOSED = ("ConfigDict(extra='forbid')", "{'extra': 'forbid'}")
# A schema with other keywords has rules that a stand-in does not check.
_CHECKED = {"type", "enum", "description", "title", "default", "examples", "format", "$ref", "$defs"} | {
    *("items", "properties", "required", "additionalProperties", "anyOf")
}
_HOLDING = (ast.List, ast.Tuple, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_PASSING = (ast.Assign, ast.AnnAssign, ast.NamedExpr, ast.Return, ast.arguments, ast.Match, ast.MatchValue)
_TESTING = (ast.If, ast.IfExp, ast.BoolOp)
_TAKING_ANYTHING = ("str", "repr", "print", "get", "append", "add", "setdefault", "count", "index", "dict")
_LOOKING_INSIDE = ("dumps", "join", "sorted", "sort", "min", "max", "sum", "map")


class StandIns:
    def __init__(self, module: Module, schemas: Schemas, conversions: Conversions) -> None:
        self._module, self._schemas, self._conversions = module, schemas, conversions

    def source(self, node: ast.ClassDef) -> str | None:
        """None for a class that stays as it is."""
        lineage = self._module.lineage(node.name)
        if self._module.is_enum(node.name):
            return self._enum(node)
        if not {"TypedDict", "BaseModel"}.isdisjoint(lineage):
            for name in set(lineage) - {"TypedDict", "BaseModel", *self._module.classes}:
                raise InputError(_("it uses %(name)s, which is not in the pasted text.", name=name))
            return self._model(node) if "BaseModel" in lineage else f"{node.name} = dict"
        return None

    def _bases(self, name: str) -> str:
        return ", ".join(map(self._module.name_of, self._module.classes[name].bases))

    def _enum(self, node: ast.ClassDef) -> str:
        bases, values = self._bases(node.name), self._module.enum_values(node.name)
        for statement in node.body:
            if not isinstance(statement, ast.Expr | ast.Pass) and not values.keys() & bound_by(statement):
                raise unsupported(statement)
        kind = _ENUM_BASES.get(bases) or str | int | float
        if bases not in _ENUM_BASES or not all(isinstance(value, kind) for value in values.values()):
            raise InputError(_("the sandbox cannot make a value of type %(type)s.", type=node.name))
        return f"{node.name} = _Enum({node.name!r}, {bases!r}, {values!r})"

    def _model(self, node: ast.ClassDef) -> str:
        module = self._module
        fields = fields_of(module, node.name)
        parents = [name for name in map(module.name_of, node.bases) if name in module.classes]
        lines = [f"class {node.name}({', '.join(parents) or '_Model'}):", "    def _fields(self):"]
        lines.append("        return {")
        for member in fields:
            default, kind = default_of(module, member), self._conversions.of_member(member)
            made = f"lambda: {ast.unparse(default)}" if default else None
            lines.append(f"            {key_of(module, member)!r}: ({member.name!r}, {kind.code}, {made}),")
        lines.append("        }")
        for extra in [*node.keywords, *node.decorator_list]:
            raise cannot_convert(extra)
        for statement in node.body:
            match statement:
                case ast.Expr(ast.Constant()) | ast.Pass():
                    pass
                case ast.AnnAssign(ast.Name(name)) if any(member.name == name for member in fields):
                    pass
                case ast.Assign([ast.Name("model_config")], value) if ast.unparse(value) in _CLOSED:
                    lines += ["", "    _closed = True"]
                case ast.FunctionDef(name, decorator_list=[]) if not name.startswith(("__", "model_")):
                    lines += ["", textwrap.indent(ast.unparse(statement), "    ")]
                case _:
                    raise cannot_convert(statement)
        return "\n".join(lines)

    def check_uses(self, classes: list[str], nodes: list[ast.AST], parents: dict[ast.AST, ast.AST]) -> None:
        """`nodes` are the pasted code that runs, and `classes` the pasted classes that it uses."""
        enums = [name for name in classes if self._module.is_enum(name)]
        models = [name for name in classes if "BaseModel" in self._module.lineage(name)]
        for node in nodes:
            parent = parents.get(node)
            match node:
                case ast.Name(name) if name in enums and not self._is_enum_use(node, name, parent):
                    raise unsupported(parent or node)
                case ast.Name(name) if name in models and not self._is_model_use(node, name, parent):
                    raise cannot_convert(parent or node)
                case ast.Attribute(attr=name) if models and name.startswith("model_"):
                    is_plain = isinstance(parent, ast.Call) and not parent.args and not parent.keywords
                    is_field = any(
                        name == each.name for cls in models for each in fields_of(self._module, cls)
                    )
                    if not is_field and not (is_plain and name == "model_dump"):
                        raise cannot_convert(parent or node)
                case ast.Call(ast.Attribute(attr="dict" | "json")) if models:
                    raise cannot_convert(node)
        if mixed := [name for name in enums if _ENUM_BASES[self._bases(name)]]:
            self._check_members(mixed, classes, nodes, parents)

    def _is_enum_use(self, node: ast.AST, name: str, parent: ast.AST | None) -> bool:
        match parent:
            case ast.Attribute(attr=member):
                return member in self._module.enum_values(name)
            case ast.Call(function):
                return function is node or called(parent) in ("list", "tuple")
        return isinstance(parent, ast.Subscript | ast.For | ast.comprehension)

    def _is_model_use(self, node: ast.AST, name: str, parent: ast.AST | None) -> bool:
        if not isinstance(parent, ast.Call) or parent.func is not node:
            return called(parent) == "isinstance" or isinstance(parent, ast.keyword)
        schema = self._schemas.with_definitions(self._schemas.model(name))
        return all(
            part.keys() <= _CHECKED and len([v for v in part.get("anyOf", ()) if v != {"type": "null"}]) < 2
            for _at, part in walk(schema)
        )

    def _check_members(
        self, enums: list[str], classes: list[str], nodes: list[ast.AST], parents: dict[ast.AST, ast.AST]
    ) -> None:
        """A member of a (str, Enum) is a string too. Its stand-in only compares and hashes like one."""
        module = self._module
        sources = dict.fromkeys(enums, 1) | {f"{name}()": 0 for name in enums}
        declared = [*nodes, *(each for name in classes for each in module.classes[name].body)]
        for node in declared:
            if isinstance(node, ast.arg | ast.AnnAssign) and node.annotation:
                name = node.arg if isinstance(node, ast.arg) else module.name_of(node.target)
                depth = self._depth_in(node.annotation, enums, set())
                sources[name] = min(depth, sources.get(name, ABSENT))
                if depth < ABSENT and isinstance(node, ast.AnnAssign):
                    sources["model_dump()"] = 1
        fields = [each for name in classes for each in fields_of(module, name)]
        pasted_types = {*classes, *module.values}
        typed = {each.name for each in fields if names_in(ast.arg("", each.annotation)) & pasted_types}
        flow = Flow(nodes, sources, opaque=("value", "name", *{each.name for each in fields} - typed))
        own = {node.name for node in nodes if isinstance(node, Function)} | set(classes)
        all_true = all(value for name in enums for value in module.enum_values(name).values())
        for node in nodes:
            if (depth := flow.depth(node)) == ABSENT or isinstance(getattr(node, "ctx", None), ast.Store):
                continue
            parent = parents[node]
            parent = parents[parent] if isinstance(parent, ast.keyword) else parent
            if depth > 0:
                is_safe = called(parent) not in _LOOKING_INSIDE and getattr(parent, "attr", "") != "sort"
            else:
                is_safe = called(parent) in own or _is_safe_place(node, parent, all_true)
            if not is_safe:
                raise InputError(
                    _(
                        "%(code)s uses an enum member as a plain value, which the sandbox cannot do. "
                        "Write .value after the member.",
                        code=ast.unparse(parent).partition("\n")[0][:60],
                    )
                )

    def _depth_in(self, annotation: ast.expr, enums: list[str], seen: set[str]) -> int:
        """0 if it may be a member, and 1 if it may be a container of them."""
        module, names = self._module, names_in(ast.arg("", annotation))
        depth = 0 if names.intersection(enums) else ABSENT
        for name in names - seen:
            seen.add(name)
            if name in module.values:
                depth = min(depth, self._depth_in(module.values[name], enums, seen))
            elif "TypedDict" in module.lineage(name):
                fields = (each.annotation for each in fields_of(module, name) if each.annotation)
                depth = min([depth, *(self._depth_in(each, enums, seen) + 1 for each in fields)])
        containers = {"list", "sequence", "set", "frozenset", "tuple", "dict", "mapping", "conlist", "conset"}
        return depth if containers.isdisjoint(map(str.lower, names)) else max(depth, 1)


def _is_safe_place(node: ast.AST, parent: ast.AST, all_true: bool) -> bool:
    match parent:
        case ast.Attribute(attr=name):
            return name in ("value", "name")
        case ast.Compare(left, [ast.In() | ast.NotIn()], [right]):
            return left is node and not isinstance(right, ast.Constant)
        case ast.Compare(ops=operators):
            return all(isinstance(each, ast.Eq | ast.NotEq | ast.Is | ast.IsNot) for each in operators)
        case ast.FormattedValue(format_spec=None):
            return True
        case ast.Subscript(slice=index):
            return index is node
        case ast.Call():
            return called(parent) in _TAKING_ANYTHING
        case ast.IfExp(test) if test is not node:
            return True
        case ast.UnaryOp(ast.Not()):
            return all_true
    return isinstance(parent, _HOLDING + _PASSING) or (all_true and isinstance(parent, _TESTING))
