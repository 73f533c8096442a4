"""What reading and writing a request have in common in both formats."""

from typing import Any

from playground.core.jsontext import Json, json_type, merged, present, without
from playground.core.phrases import InputError, Phrase, _
from playground.core.wire.conversation import Origin, Request, ToolChoice, ToolDefinition, ToolKind, Transfer

# Settings with one name and one meaning on both endpoints.
SHARED_SETTINGS = frozenset(
    {
        "top_p",
        "metadata",
        "user",
        "safety_identifier",
        "service_tier",
        "prompt_cache_key",
        "prompt_cache_retention",
        "prompt_cache_options",
        "moderation",
    }
)

# Settings that only ask for what the other endpoint does anyway.
_IMPLIED = (("n", 1), ("stream_options", {"include_usage": True}))
_NESTED = ("reasoning", "text", "stream_options")

TYPE_NAMES: dict[type, Phrase] = {
    str: _("a string"),
    bool: _("true or false"),
    int: _("a whole number"),
    float: _("a number"),
    list: _("a list"),
    dict: _("an object"),
}


class Fields:
    """An object of a request, taken apart key by key. What nobody took is `rest`."""

    def __init__(self, value: Any, at: str = "") -> None:
        if not isinstance(value, dict):
            raise InputError(_("%(at)s must be an object.", at=at or _("The request")))
        self.rest: Json = dict(value)
        self.at = at

    def take(self, key: str, *types: type) -> Any:
        value = self.rest.pop(key, None)
        if value is None or json_type(value) in types:
            return value
        raise InputError(_("%(at)s must be %(type)s.", at=f"{self.at}/{key}", type=TYPE_NAMES[types[0]]))

    def need(self, key: str, *types: type) -> Any:
        if (value := self.take(key, *types)) is None:
            raise InputError(_("%(at)s is missing.", at=f"{self.at}/{key}"))
        return value

    def inside(self, key: str) -> "Fields":
        return Fields(self.need(key, dict), f"{self.at}/{key}")

    def maybe_inside(self, key: str) -> "Fields":
        return Fields(self.take(key, dict) or {}, f"{self.at}/{key}")

    def each(self, key: str) -> "list[Fields]":
        entries = self.take(key, list) or []
        return [Fields(entry, f"{self.at}/{key}/{index}") for index, entry in enumerate(entries)]

    def put_back(self, key: str, inner: "Fields") -> None:
        if inner.rest:
            self.rest[key] = inner.rest


def read_definition(kind: ToolKind, fields: Fields) -> Json:
    """The arguments of a ToolDefinition, from the object that holds the tool's name."""
    common = {"kind": kind, "name": fields.need("name", str), "description": fields.take("description", str)}
    if kind == "custom":
        return {**common, "format": fields.take("format", dict)}
    return {**common, "parameters": fields.take("parameters", dict), "strict": fields.take("strict", bool)}


def subset_choice(
    mode: str, tools: tuple[tuple[ToolKind, str], ...], hosted: tuple[Json, ...] = ()
) -> ToolChoice:
    if not tools and not hosted:
        return ToolChoice("none")
    return ToolChoice("required" if mode == "required" else "auto", tools, hosted)


def write_definition(tool: ToolDefinition) -> Json:
    if tool.kind == "custom":
        return present(name=tool.name, description=tool.description, format=tool.format)
    return present(
        name=tool.name, description=tool.description, parameters=tool.parameters, strict=tool.strict
    )


def with_extra(body: Json, request: Request, transfer: Transfer) -> Json:
    if transfer.is_home(request):
        return merged(body, request.extra)
    for key, value in without(request.extra, *SHARED_SETTINGS).items():
        if value is None or (key, value) in _IMPLIED:
            continue
        names = [f"{key}.{inner}" for inner in value] if key in _NESTED and isinstance(value, dict) else [key]
        for name in names:
            transfer.leave(_("the “%(name)s” setting, which has no known equivalent", name=name))
    return body | {key: value for key, value in request.extra.items() if key in SHARED_SETTINGS}


def carried(fields: Fields, origin: Origin) -> Json:
    return {"extra": fields.rest, "origin": origin}
