"""Type annotations as JSON schemas. Classes become definitions; enums are written in place."""

import ast
import json
from contextlib import suppress
from typing import Any

from playground.core.jsontext import Json, as_object, compact, pointer, steps_of
from playground.core.phrases import _
from playground.core.schemas.importers.python.members import (
    FIELD_CALLS,
    documentation,
    field_options,
    fields_of,
    key_of,
)
from playground.core.schemas.importers.python.module import Member, Module, NotLiteral, parse_quietly
from playground.core.schemas.nullable import in_union, is_null, with_null
from playground.core.schemas.tree import type_of, types_of, walk

_FORMATS = {"datetime": "date-time", "AwareDatetime": "date-time", "date": "date", "time": "time"} | {
    "timedelta": "duration",
    "UUID": "uuid",
    "UUID4": "uuid",
    "EmailStr": "email",
    "IPv4Address": "ipv4",
    "IPv6Address": "ipv6",
    "AnyUrl": "uri",
    "HttpUrl": "uri",
    "AnyHttpUrl": "uri",
}
_SIMPLE: dict[str, Json] = {
    **{
        name: {"type": "string"}
        for name in ("str", "string", "StrictStr", "constr", "SecretStr", "bytes", "Path")
    },
    **{name: {"type": "integer"} for name in ("int", "integer", "StrictInt", "conint")},
    **{
        name: {"type": "number"}
        for name in ("float", "number", "StrictFloat", "confloat", "Decimal", "condecimal")
    },
    **{name: {"type": "boolean"} for name in ("bool", "boolean", "StrictBool")},
    **{name: {"type": "string", "format": known} for name, known in _FORMATS.items()},
    **{
        sign + name: {"type": kind, bound: 0}
        for name, kind in (("Int", "integer"), ("Float", "number"))
        for sign, bound in (
            ("Positive", "exclusiveMinimum"),
            ("NonNegative", "minimum"),
            ("Negative", "exclusiveMaximum"),
            ("NonPositive", "maximum"),
        )
    },
    **{name: {} for name in ("Any", "object", "JsonValue")},
}
_LISTS = ("list", "List", "Sequence", "MutableSequence", "Iterable", "Collection", "deque", "conlist")
_SETS = ("set", "Set", "frozenset", "FrozenSet", "conset")
_MAPPINGS = ("dict", "Dict", "Mapping", "MutableMapping", "OrderedDict", "defaultdict")
_WRAPPERS = ("Required", "NotRequired", "ReadOnly", "Final", "InitVar", "NewType")
_GENERIC = ("Literal", "Optional", "Union", "Annotated", *_WRAPPERS)
_OPTIONS = {name: name for name in ("description", "title", "examples", "pattern")} | {
    "regex": "pattern",
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "multiple_of": "multipleOf",
    "min_length": "minLength",
    "max_length": "maxLength",
    "min_items": "minItems",
    "max_items": "maxItems",
}
_MARKERS = {"Ge": "ge", "Gt": "gt", "Le": "le", "Lt": "lt", "MultipleOf": "multiple_of"} | {
    "MinLen": "min_length",
    "MaxLen": "max_length",
    "Doc": "description",
}
_FOR_ARRAYS = {"minLength": "minItems", "maxLength": "maxItems"}


def class_of(schema: Any) -> str | None:
    """The class that a schema made here refers to."""
    reference = as_object(schema).get("$ref")
    return steps_of(reference)[-1] if reference else None


def choices_schema(values: list[Any]) -> Json:
    types = list(dict.fromkeys(map(type_of, values)))
    unique = list({compact(value): value for value in values}.values())
    return {"type": types if len(types) != 1 else types[0], "enum": unique} if values else {}


class Schemas:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._models: dict[str, Json] = {}
        self._expanding: set[str] = set()

    def model(self, name: str) -> Json:
        if name not in self._models:
            description = documentation(self._module.classes[name])[0]
            schema = self.object_of(fields_of(self._module, name))
            self._models[name] = {"description": description, **schema} if description else schema
        return self._models[name]

    def object_of(self, members: list[Member]) -> Json:
        properties, required = {}, []
        for member in members:
            key, options = key_of(self._module, member), field_options(self._module, member)
            properties[key] = self.member(member)
            if not member.optional and {"default", "default_factory"}.isdisjoint(options):
                required.append(key)
        return {"type": "object", "properties": properties, "required": required}

    def with_definitions(self, schema: Json) -> Json:
        """An independent copy, with the classes that it needs under "$defs"."""
        definitions: Json = {}
        waiting = [schema]
        for current in waiting:
            for _at, node in walk(current):
                self._module.step()
                if (name := class_of(node)) and name not in definitions:
                    definitions[name] = self.model(name)
                    waiting.append(definitions[name])
        return as_object(json.loads(compact({**schema, "$defs": definitions} if definitions else schema)))

    def member(self, member: Member) -> Json:
        options, default = field_options(self._module, member), {}
        if "default" in options:
            with suppress(NotLiteral):
                default = {"default": self._module.literal(options["default"])}
        if member.annotation is not None:
            schema = self.of(member.annotation)
        elif default.get("default") is not None:
            schema = _SIMPLE.get(type(default["default"]).__name__, {"type": type_of(default["default"])})
        else:
            self._module.notes.append(_("%(name)s has no type, so it became a string.", name=member.name))
            schema = _SIMPLE["str"]
        if default == {"default": None} and schema:
            schema = with_null(schema)
        schema = self._constrained(schema, options) | default
        if member.description and "description" not in schema:
            schema["description"] = member.description
        # In strict mode a reference stands alone.
        return in_union(schema) if "$ref" in schema and len(schema) > 1 else schema

    def of(self, node: ast.expr) -> Json:
        self._module.step()
        match node:
            case ast.Constant(None):
                return {"type": "null"}
            case ast.Constant(str(text)):
                return self._quoted(text, node)
            case ast.BinOp(left, ast.BitOr(), right):
                return _union([self.of(left), self.of(right)])
            case ast.BoolOp(ast.Or(), parts):
                return _union([self.of(part) for part in parts])
            case ast.Set(parts):
                return choices_schema([self._module.literal(part) for part in parts])
            case ast.Subscript(slice=ast.Tuple(arguments)):
                return self._named(node, arguments)
            case ast.Subscript(slice=argument):
                return self._named(node, [argument])
            case ast.Call(args=arguments, keywords=keywords):
                options = {keyword.arg: keyword.value for keyword in keywords if keyword.arg}
                return self._constrained(self._named(node, arguments), options)
        return self._named(node, [])

    def _quoted(self, text: str, node: ast.expr) -> Json:
        # Docstrings write "list of str".
        outer, of, inner = text.strip().partition(" of ")
        try:
            [statement] = parse_quietly(f"{outer}[{inner}]" if of and outer == "list" else text.strip()).body
        except (SyntaxError, ValueError):
            return self._unknown(node)
        if not isinstance(statement, ast.Expr):
            return self._unknown(node)
        return self.of(ast.increment_lineno(statement.value, node.lineno - 1))

    def _unknown(self, node: ast.expr) -> Json:
        message = _(
            "Line %(line)s: the type %(type)s is not in the pasted text, so it was left open.",
            line=node.lineno,
            type=ast.unparse(node)[:60],
        )
        self._module.notes.append(message)
        return {}

    def _named(self, node: ast.expr, arguments: list[ast.expr]) -> Json:
        module, name = self._module, self._module.name_of(node)
        if module.is_enum(name):
            return choices_schema(list(module.enum_values(name).values()))
        if name in module.classes:
            return {"$ref": "#" + pointer("$defs", name)}
        if name in module.values and name not in self._expanding:
            self._expanding.add(name)
            schema = self.of(module.values[name])
            self._expanding.remove(name)
            return schema
        if name in _SIMPLE:
            return _SIMPLE[name]
        if name in _LISTS or name in _SETS:
            unique = {"uniqueItems": True} if name in _SETS else {}
            return {"type": "array", "items": self.of(arguments[0]) if arguments else {}, **unique}
        if name in _MAPPINGS:
            return {
                "type": "object",
                "additionalProperties": (self.of(arguments[-1]) if arguments else {}) or True,
            }
        if name in ("tuple", "Tuple"):
            return self._tuple(arguments)
        return self._generic(name, arguments) if arguments and name in _GENERIC else self._unknown(node)

    def _generic(self, name: str, arguments: list[ast.expr]) -> Json:
        match name:
            case "Literal":
                return choices_schema([self._module.literal(argument) for argument in arguments])
            case "Optional":
                return _union([self.of(arguments[0]), {"type": "null"}])
            case "Union":
                return _union([self.of(argument) for argument in arguments])
            case "Annotated":
                return self._annotated(self.of(arguments[0]), arguments[1:])
        return self.of(arguments[-1])

    def _tuple(self, arguments: list[ast.expr]) -> Json:
        if not arguments or ast.unparse(arguments[-1]) == "...":
            return {"type": "array", "items": self.of(arguments[0]) if arguments else {}}
        places = [self.of(argument) for argument in arguments]
        # A mixed tuple repeats its schemas, so tuples of tuples double at each level.
        self._module.step(len(compact(places)) // 10)
        in_order = {"prefixItems": places} if any(place != places[0] for place in places) else {}
        return {
            "type": "array",
            **in_order,
            "items": _union(places),
            "minItems": len(places),
            "maxItems": len(places),
        }

    def _annotated(self, schema: Json, extras: list[ast.expr]) -> Json:
        options: dict[str, ast.expr] = {}
        for extra in extras:
            match extra:
                case ast.Constant(str()):
                    options["description"] = extra
                case ast.Call(args=[first]) if self._module.name_of(extra) in _MARKERS:
                    options[_MARKERS[self._module.name_of(extra)]] = first
                case ast.Call(keywords=keywords) if self._module.name_of(extra) in FIELD_CALLS:
                    options |= {keyword.arg: keyword.value for keyword in keywords if keyword.arg}
        return self._constrained(schema, options)

    def _constrained(self, schema: Json, options: dict[str, ast.expr]) -> Json:
        schema = dict(schema)
        for option in filter(_OPTIONS.__contains__, options):
            try:
                value = self._module.literal(options[option])
            except NotLiteral as error:
                self._module.notes.append(error.message)
                continue
            if value is not None:
                schema = _with_keyword(schema, _OPTIONS[option], value)
        return schema


def _with_keyword(schema: Json, keyword: str, value: Any) -> Json:
    if "anyOf" in schema and keyword not in ("description", "title", "examples"):
        variants = [
            variant if is_null(variant) else _with_keyword(variant, keyword, value)
            for variant in schema["anyOf"]
        ]
        return {**schema, "anyOf": variants}
    return {**schema, _FOR_ARRAYS.get(keyword, keyword) if "array" in types_of(schema) else keyword: value}


def _union(parts: list[Json]) -> Json:
    flat = [variant for part in parts for variant in (part["anyOf"] if list(part) == ["anyOf"] else [part])]
    if {} in flat:
        return {}
    variants = list({compact(variant): variant for variant in flat if not is_null(variant)}.values())
    if not variants:
        return {"type": "null"}
    schema = variants[0] if len(variants) == 1 else {"anyOf": variants}
    return with_null(schema) if any(map(is_null, flat)) else schema
