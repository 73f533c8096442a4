"""Source for the sandbox that stands in for Pydantic: plain classes, and code to build them from JSON."""

import ast
import builtins
import textwrap
from collections.abc import Callable

from playground.core.jsontext import Json, as_list
from playground.core.phrases import InputError, _
from playground.core.schemas.importers.python.annotations import Schemas, class_of
from playground.core.schemas.importers.python.members import default_of, fields_of, key_of
from playground.core.schemas.importers.python.module import Function, Module, bound_by
from playground.core.schemas.nullable import is_null, is_nullable

_FROM_TEXT = {"date": "date", "date-time": "datetime", "time": "time"}
DUMPED = """def _dumped(value):
    if isinstance(value, dict):
        return {key: _dumped(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_dumped(item) for item in value]
    return value.model_dump() if hasattr(value, "model_dump") else value"""


class StandIns:
    def __init__(self, module: Module, schemas: Schemas, text_of: Callable[[ast.stmt], str]) -> None:
        self._module = module
        self._schemas = schemas
        self._text = text_of
        # The functions that `built` has called for, and the class that each builds.
        self.builders: dict[str, str] = {}

    def built(self, value: str, schema: Json) -> str:
        """An expression that turns the JSON in `value` into what the annotation promises."""
        if variants := [variant for variant in as_list(schema.get("anyOf")) if not is_null(variant)]:
            ways = {self.built(value, variant) for variant in variants}
            if len(ways) > 1 and sum(class_of(variant) is not None for variant in variants) > 1:
                raise InputError(_("it takes a union of classes, which only Pydantic can tell apart."))
            return max(ways, key=len)
        if name := class_of(schema):
            if "TypedDict" in self._module.lineage(name):
                return value
            self.builders[f"_build_{name}"] = name
            return f"_build_{name}({value})"
        if kind := _FROM_TEXT.get(schema.get("format", "")):
            return f"(_datetime.{kind}.fromisoformat({value}) if isinstance({value}, str) else {value})"
        if "items" in schema and (item := self.built("item", schema["items"])) != "item":
            return f"([{item} for item in {value}] if isinstance({value}, list) else {value})"
        if (
            isinstance(entries := schema.get("additionalProperties"), dict)
            and (item := self.built("item", entries)) != "item"
        ):
            rebuilt = f"{{key: {item} for key, item in {value}.items()}}"
            return f"({rebuilt} if isinstance({value}, dict) else {value})"
        if schema.get("uniqueItems"):
            return f"(set({value}) if isinstance({value}, list) else {value})"
        return value

    def builder(self, name: str) -> str:
        lines = [
            f"def _build_{name}(data):",
            "    if not isinstance(data, dict):",
            "        return data",
            "    fields = {}",
        ]
        for member in fields_of(self._module, name):
            key, schema = repr(key_of(self._module, member)), self._schemas.member(member)
            lines.append(
                f"    if {key} in data:" if is_nullable(schema) else f"    if data.get({key}) is not None:"
            )
            lines.append(f"        fields[{member.name!r}] = {self.built(f'data[{key}]', schema)}")
        return "\n".join([*lines, f"    return {name}(**fields)"])

    def class_for(self, node: ast.ClassDef) -> str:
        module, name = self._module, node.name
        lineage = module.lineage(name)
        if module.is_enum(name):
            members = [f"    {member} = {value!r}" for member, value in module.enum_values(name).items()]
            return "\n".join([f"class {name}:", *(members or ["    pass"])])
        if "TypedDict" in lineage:
            return f"{name} = dict"
        if errors := [
            base for base in lineage if base.endswith(("Error", "Exception")) and hasattr(builtins, base)
        ]:
            return f"{name} = {errors[0]}"
        fields = fields_of(module, name)
        lines = ["@_dataclasses.dataclass", f"class {name}:"] if fields else [f"class {name}:", "    pass"]
        has_defaults = False
        for member in fields:
            default = default_of(self._module, member)
            has_defaults = has_defaults or default is not None
            value = ast.unparse(default) if default else "None"
            if default and not isinstance(default, ast.Constant):
                value = f"_dataclasses.field(default_factory=lambda: {value})"
            lines.append(f"    {member.name}: object" + (f" = {value}" if has_defaults else ""))
        for statement in (
            inner for old in lineage if old in module.classes for inner in module.classes[old].body
        ):
            if isinstance(statement, Function) and statement.decorator_list:
                module.notes.append(_("The sandbox does not run %(name)s.", name=f"{name}.{statement.name}"))
            elif isinstance(statement, Function | ast.Assign) and "model_config" not in bound_by(statement):
                lines += ["", textwrap.indent(self._text(statement), "    ")]
        if "BaseModel" in lineage:
            entries = ", ".join(f"{member.name!r}: self.{member.name}" for member in fields)
            lines += ["", "    def model_dump(self, mode=None):", f"        return _dumped({{{entries}}})"]
        return "\n".join(lines)
