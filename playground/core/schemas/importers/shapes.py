"""Tell what a JSON value is: tools in one of their many shapes, a schema, or an example."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from playground.core.jsontext import Json, as_list, as_object, as_string, pointer, without
from playground.core.phrases import InputError, Phrase, _
from playground.core.schemas.importers.examples import schema_for
from playground.core.schemas.importers.pasted import ImportedTool, Pasted
from playground.core.schemas.keywords import ANNOTATIONS
from playground.core.schemas.soundness import COUNTS, RANGES, depth_finding
from playground.core.schemas.tree import LISTS, MAPS, SINGLES, too_deep, types_of
from playground.core.wire import hosted_tools
from playground.core.wire.conversation import ToolDefinition, ToolKind
from playground.core.wire.fields import Fields, read_definition

UNNAMED = "my_tool"

_TOOL_LISTS = ("tools", "functions", "functionDeclarations", "function_declarations")
_ENVELOPES = ("result", "toolConfig", "body")
_WRAPPERS = ("function", "custom", "toolSpec", "json_schema")
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema", "schema")
_PLAIN_KEYWORDS = {
    "type",
    "required",
    "enum",
    "const",
    "format",
    "pattern",
    "multipleOf",
    "uniqueItems",
    "nullable",
}
_KEYWORDS = ANNOTATIONS | LISTS | MAPS | SINGLES | {*COUNTS, *RANGES, *_PLAIN_KEYWORDS}


def read_data(values: list[Any]) -> Pasted:
    value = values[0] if len(values) == 1 else values
    if too_deep(value):
        raise InputError(depth_finding().message)
    if holds_tools(value):
        notes: list[Phrase] = []
        tools: list[ImportedTool] = []
        hosted = []
        for place, found in enumerate(_definitions(value, "", notes)):
            if isinstance(found, ToolDefinition):
                tools.append(ImportedTool(found))
            else:
                hosted.append((place, found))
        if not tools and not hosted:
            raise InputError(_("There is no function or custom tool in this list."))
        return Pasted(_kind(value, len(tools) + len(hosted)), tools, notes, hosted=hosted)
    if _is_request(value):
        raise InputError(_("This is a request, but it has no tools."))
    schemas = value if isinstance(value, list) else [value]
    if schemas and all(map(is_schema, schemas)):
        return Pasted(_("A JSON schema"), [_tool_for(schema) for schema in schemas])
    if isinstance(value, dict) and value and all(map(is_schema, value.values())):
        return Pasted(_("The fields of a JSON schema"), [_tool_for({"type": "object", "properties": value})])
    return _from_examples(values)


def _from_examples(values: list[Any]) -> Pasted:
    notes: list[Phrase] = []
    if not all(isinstance(value, dict | list) for value in values):
        raise InputError(_('One value is too little to go by. Give it a name, as in {"city": "Oslo"}.'))
    if not all(isinstance(value, dict) for value in values):
        notes.append(_('Arguments are always an object, so the list became its field "items".'))
        values = [{"items": value} for value in values]
    definition = ToolDefinition(UNNAMED, parameters=schema_for(values, notes))
    return Pasted(_("An example value"), [ImportedTool(definition)], notes, inferred=True)


def _tool_for(schema: Json) -> ImportedTool:
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", as_string(schema.get("title"))).strip("_")[:64]
    return ImportedTool(ToolDefinition(name or UNNAMED, as_string(schema.get("description")) or None, schema))


def is_schema(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if not {"$schema", "$defs", "$ref", "anyOf", "oneOf", "allOf"}.isdisjoint(value):
        return True
    if isinstance(fields := value.get("properties"), dict):
        is_object = as_string(value.get("type")).lower() in ("object", "dict")
        return is_object or (bool(fields) and all(isinstance(field, dict) for field in fields.values()))
    return bool(types_of(value)) and all(key in _KEYWORDS or key.startswith(("$", "x-")) for key in value)


def _is_request(value: Any) -> bool:
    return isinstance(value, dict) and "model" in value and ("messages" in value or "input" in value)


def _is_tool(value: Any, listed: bool = False) -> bool:
    """In a list of tools a name and a description are enough; elsewhere they could be any record."""
    entry = as_object(value)
    if any("name" in as_object(entry.get(key)) for key in _WRAPPERS):
        return True
    if entry.get("type") == "function" or (entry.get("type") == "custom" and "name" in entry):
        return "name" in entry or "function" in entry or "parameters" in entry
    if "name" not in entry:
        return False
    schemas = [entry[key] for key in _SCHEMA_KEYS if key in entry]
    if any(is_schema(schema) or schema == {} for schema in schemas) or (listed and schemas):
        return True
    is_bare = "description" in entry and entry.keys() <= {"name", "description", "strict"}
    return is_bare and (listed or bool(re.fullmatch(r"[a-z][a-z\d]*+[_A-Z]\w+", as_string(entry["name"]))))


def _is_hosted(entry: Json, listed: bool) -> bool:
    """Outside a list of tools, {"type": "computer", "price": 900} is a record."""
    kind = entry.get("type")
    if kind not in hosted_tools.TYPES:
        return False
    return listed or "_" in kind or len(entry) == 1 or bool(entry.keys() & {"server_label", "environment"})


def holds_tools(value: Any, listed: bool = False) -> bool:
    if isinstance(value, list):
        return any(holds_tools(entry, listed) for entry in value)
    entry = as_object(value)
    return (
        _is_tool(entry, listed)
        or _is_hosted(entry, listed)
        or any(holds_tools(entry[key], True) for key in _TOOL_LISTS if key in entry)
        or any(holds_tools(entry[key]) for key in _ENVELOPES if key in entry)
    )


def _kind(value: Any, count: int) -> Phrase:
    if _is_request(value):
        return _("The tools of a request")
    return _("A tool definition") if count == 1 else _("A list of tools")


def _definitions(value: Any, at: str, notes: list[Phrase]) -> Iterator[ToolDefinition | Json]:
    """A hosted tool comes as its JSON."""
    if isinstance(value, list):
        for index, entry in enumerate(value):
            yield from _definitions(entry, at + pointer(index), notes)
        return
    entry = Fields(value, at).rest
    inner = [key for key in _TOOL_LISTS if as_list(entry.get(key)) or holds_tools(entry.get(key), True)]
    inner += [key for key in _ENVELOPES if holds_tools(entry.get(key))]
    if inner:
        for key in inner:
            for found in _definitions(entry[key], at + pointer(key), notes):
                if entry.get("type") == "namespace" and isinstance(found, ToolDefinition):
                    name, description = as_string(entry.get("name")), as_string(entry.get("description"))
                    found = replace(found, namespace=name, namespace_description=description)
                yield found
    elif _is_hosted(entry, listed=True):
        yield entry
    elif entry.get("type") in (None, "function", "custom") or _is_tool(entry):
        yield _definition(entry, at, notes)
    else:
        notes.append(_("The built-in tool %(type)s was left out.", type=str(entry["type"])))


def _definition(entry: Json, at: str, notes: list[Phrase]) -> ToolDefinition:
    is_custom = entry.get("type") == "custom" or "custom" in entry
    if wrapper := next((key for key in _WRAPPERS if isinstance(entry.get(key), dict)), None):
        # "strict" or "parameters" beside the wrapper is a common slip, and plainly belongs inside.
        entry, at = without(entry, wrapper) | entry[wrapper], at + pointer(wrapper)
    if schema_key := next((key for key in _SCHEMA_KEYS if key in entry), None):
        schema = entry[schema_key]
        if list(as_object(schema)) == ["json"]:
            schema = schema["json"]
        entry = without(entry, schema_key) | {"parameters": schema}
    # Anthropic calls its function tools "custom".
    kind: ToolKind = "custom" if is_custom and not schema_key else "function"
    fields = Fields(without(entry, "type"), at)
    definition = read_definition(kind, fields)
    if grammar := as_object(as_object(definition.get("format")).get("grammar")):
        definition["format"] = {"type": "grammar", **grammar}
    definition["deferred"] = fields.rest.pop("defer_loading", None) is True
    if left := [key for key, value in fields.rest.items() if value is not None]:
        notes.append(_("Left out of %(name)s: %(keys)s.", name=definition["name"], keys=", ".join(left)))
    return ToolDefinition(**definition)
