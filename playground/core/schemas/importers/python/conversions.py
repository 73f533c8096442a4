"""Write the code that turns JSON into what an annotation promises, as Pydantic would.

Only types whose conversion is short and exact are here. Any other raises InputError.
"""

import ast
from dataclasses import dataclass, replace

from playground.core.phrases import InputError, _
from playground.core.schemas.importers.python.members import FIELD_CALLS, fields_of, key_of
from playground.core.schemas.importers.python.module import Member, Module, parse_quietly


@dataclass(frozen=True)
class Conversion:
    # An expression for a function of one value.
    code: str
    # False if JSON that fits the schema is already right.
    changes: bool = True
    nullable: bool = False


_AS_IS = Conversion("_as_is", changes=False, nullable=True)
_INT, _FLOAT = Conversion("_as_int"), Conversion("float")
_SIGNS = ("Positive", "Negative", "NonPositive", "NonNegative")
_SIMPLE = {
    "str": Conversion("_as_str", changes=False),
    "bool": Conversion("_as_bool", changes=False),
    "Decimal": Conversion("_as_decimal"),
    **{name: Conversion(f"_as_{name}") for name in ("date", "time", "datetime")},
    **dict.fromkeys(["int", *(f"{sign}Int" for sign in _SIGNS)], _INT),
    **dict.fromkeys(["float", *(f"{sign}Float" for sign in _SIGNS)], _FLOAT),
    **dict.fromkeys(["Any", "object", "JsonValue"], _AS_IS),
}
_CONTAINERS = {"list": "list", "sequence": "list", "set": "set", "frozenset": "frozenset", "tuple": "tuple"}
_CONSTRAINED = ("conint", "confloat", "constr", "conlist", "conset")
# The schema holds these, and arguments are checked against it before a handler runs.
_BOUNDS = ("ge", "gt", "le", "lt", "multiple_of", "min_length", "max_length", "pattern")
_REMARKS = ("default", "default_factory", "description", "title", "examples", "alias")


def cannot_convert(node: ast.AST) -> InputError:
    return InputError(_("only Pydantic can apply %(code)s.", code=ast.unparse(node).partition("\n")[0][:60]))


class Conversions:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._expanding: set[str] = set()
        # The builder functions that have been called for, and the class that each builds.
        self.builders: dict[str, str] = {}

    def of_member(self, member: Member) -> Conversion:
        if isinstance(member.default, ast.Call) and self._module.name_of(member.default) in FIELD_CALLS:
            self._check_options(member.default)
        return self._of(member.annotation) if member.annotation else replace(_AS_IS, nullable=False)

    def builder(self, name: str) -> str:
        """The function that makes a TypedDict, dataclass or model."""
        module, cls = self._module, self.builders[name]
        kinds = {key_of(module, member): self.of_member(member) for member in fields_of(module, cls)}
        if "TypedDict" in module.lineage(cls):
            return f"def {name}(data):\n    return _record(data, {table(kinds)})"
        fields = f"_record(data, {table(kinds)})"
        if "BaseModel" in module.lineage(cls):
            # A model converts its own fields.
            fields = f"_converted(data, {{}}, {[key for key in kinds if kinds[key].nullable]})"
        return f"def {name}(data):\n    return data if isinstance(data, {cls}) else {cls}(**{fields})"

    def _check_options(self, call: ast.Call) -> None:
        for option in call.keywords:
            if option.arg in _BOUNDS:
                self._module.literal(option.value)
            elif option.arg not in _REMARKS:
                raise cannot_convert(option)

    def _of(self, node: ast.expr) -> Conversion:
        self._module.step()
        match node:
            case ast.Constant(None):
                return _AS_IS
            case ast.Constant(str(text)):
                return self._of(_unquoted(text, node))
            case ast.BinOp(_, ast.BitOr(), _):
                return self._union(node, [node])
            case ast.Subscript(slice=ast.Tuple(arguments)):
                return self._named(node, arguments)
            case ast.Subscript(slice=argument):
                return self._named(node, [argument])
            case ast.Call(args=arguments) if (name := self._module.name_of(node)) in _CONSTRAINED:
                self._check_options(node)
                return self._named(ast.Name(name.removeprefix("con")), arguments)
            case ast.Call(args=[_, base]) if self._module.name_of(node) == "NewType":
                return self._of(base)
        return self._named(node, [])

    def _named(self, node: ast.expr, arguments: list[ast.expr]) -> Conversion:
        module, name = self._module, self._module.name_of(node)
        if module.is_enum(name):
            return Conversion(name)
        if name in module.classes:
            is_dataclass = "dataclass" in map(module.name_of, module.classes[name].decorator_list)
            if is_dataclass or not {"BaseModel", "TypedDict"}.isdisjoint(module.lineage(name)):
                self.builders[f"_to_{name}"] = name
                return Conversion(f"_to_{name}")
        elif name in module.values and name not in self._expanding:
            self._expanding.add(name)
            try:
                return self._of(module.values[name])
            finally:
                self._expanding.remove(name)
        elif name in _SIMPLE:
            return _SIMPLE[name]
        elif name.lower() in _CONTAINERS:
            return self._container(_CONTAINERS[name.lower()], arguments)
        elif name in ("dict", "Dict", "Mapping") and len(arguments) in (0, 2):
            key, value = map(self._of, arguments) if arguments else (_AS_IS, _AS_IS)
            # JSON keys are text, which Pydantic parses for each type in its own way.
            if key.code in ("_as_is", "_as_str", "_as_int", "float", "_as_date") or self._is_text(
                arguments[0]
            ):
                return Conversion(f"_entries({key.code}, {value.code})", key.changes or value.changes)
        elif arguments and (found := self._generic(node, name, arguments)):
            return found
        raise InputError(_("the sandbox cannot make a value of type %(type)s.", type=ast.unparse(node)[:60]))

    def _is_text(self, node: ast.expr) -> bool:
        name = self._module.name_of(node)
        if self._module.is_enum(name):
            return all(isinstance(value, str) for value in self._module.enum_values(name).values())
        return self._of(node).code.startswith("_one_of") and not self._of(node).changes

    def _generic(self, node: ast.expr, name: str, arguments: list[ast.expr]) -> Conversion | None:
        match name:
            case "Literal" if all(isinstance(each, ast.Constant | ast.UnaryOp) for each in arguments):
                values = [self._module.literal(each) for each in arguments]
                code = f"_one_of({', '.join(map(repr, values))})"
                return Conversion(code, any(type(value) is int for value in values), None in values)
            case "Optional" | "Union":
                return self._union(node, [node])
            case "Required" | "NotRequired" | "ReadOnly":
                return self._of(arguments[0])
            case "Annotated":
                for extra in arguments[1:]:
                    self._check_extra(extra)
                return self._of(arguments[0])
        return None

    def _check_extra(self, extra: ast.expr) -> None:
        name = self._module.name_of(extra)
        if isinstance(extra, ast.Call) and name in ("Field", "StringConstraints"):
            self._check_options(extra)
        elif not isinstance(extra, ast.Constant) and name not in ("Doc", "Ge", "Gt", "Le", "Lt"):
            raise cannot_convert(extra)

    def _container(self, container: str, arguments: list[ast.expr]) -> Conversion:
        if container == "tuple" and arguments and ast.unparse(arguments[-1]) != "...":
            return Conversion(f"_in_order({', '.join(self._of(each).code for each in arguments)})")
        item = self._of(arguments[0]) if arguments else _AS_IS
        return Conversion(f"_each({container}, {item.code})", item.changes or container != "list")

    def _union(self, node: ast.expr, waiting: list[ast.expr]) -> Conversion:
        variants, nullable = [], False
        for part in waiting:
            match part:
                case ast.Constant(None):
                    nullable = True
                case ast.BinOp(left, ast.BitOr(), right):
                    waiting += [left, right]
                case ast.Subscript(slice=inner) if (name := self._module.name_of(part)) in (
                    "Optional",
                    "Union",
                ):
                    nullable |= name == "Optional"
                    waiting += inner.elts if isinstance(inner, ast.Tuple) else [inner]
                case _:
                    variants.append(self._of(part))
        changing = {each for each in variants if each.changes}
        if len(variants) == 1:
            found = variants[0]
        elif not changing or changing == {_INT, _FLOAT}:
            found = replace(_AS_IS, nullable=any(each.nullable for each in variants))
        elif changing in ({_INT}, {_FLOAT}):
            found = Conversion(f"_if_number({changing.pop().code})")
        else:
            raise cannot_convert(node)
        return Conversion(f"_or_none({found.code})", found.changes, True) if nullable else found


def table(kinds: dict[str, Conversion], nullable: list[str] | None = None) -> str:
    """The last two arguments of `_converted` and `_record`."""
    entries = ", ".join(f"{key!r}: {kind.code}" for key, kind in kinds.items())
    return f"{{{entries}}}, {[key for key in kinds if kinds[key].nullable] if nullable is None else nullable}"


def _unquoted(text: str, node: ast.expr) -> ast.expr:
    try:
        [statement] = parse_quietly(text.strip()).body
    except (SyntaxError, ValueError):
        raise cannot_convert(node) from None
    if not isinstance(statement, ast.Expr):
        raise cannot_convert(node)
    return statement.value
