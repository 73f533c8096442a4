"""A variant is the setup with some things changed."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from playground.core import jsontext
from playground.core.jsontext import as_object, as_string
from playground.core.loop.plan import parse_object
from playground.core.loop.settings import settings_of
from playground.core.loop.setup import Setup, Tool
from playground.core.phrases import InputError, _
from playground.core.wire.conversation import ENDPOINT_NAMES

MOST_VARIANTS = 12

_OF_SETUP = {
    name: setting
    for name, setting in settings_of(Setup).items()
    if setting.direct or name in ("provider", "model", "endpoint", "parallel", "instructions")
}
# What a variant can set, with the values it may take if they are few.
SETTINGS: dict[str, tuple[str, ...]] = {
    name: tuple(filter(None, setting.choices))
    for name, setting in (_OF_SETUP | {"strict": settings_of(Tool)["strict"]}).items()
} | {"tool_choice": ()}
NUMBERS = {name: setting for name, setting in _OF_SETUP.items() if setting.range}
CHOICES = ("auto", "required", "none")
# Before "tool" or "tool.parameter".
WORDING = "description."


@dataclass(frozen=True)
class Variant:
    name: str = ""
    changes: dict[str, str] = field(default_factory=dict)


def variant_from(fields: Mapping[str, Any]) -> Variant:
    """Raises InputError."""
    changes = {}
    for key, given in fields.items():
        value = ("on" if given else "off") if isinstance(given, bool) else given
        if key != "name" and key not in SETTINGS and not key.startswith(WORDING):
            names = ", ".join([*SETTINGS, f"{WORDING}TOOL"])
            raise InputError(
                _("A variant cannot change %(key)s. It can change: %(names)s.", key=key, names=names)
            )
        if key in NUMBERS:
            value = _number(key, str(given))
        if not isinstance(value, str):
            raise InputError(_("%(key)s must be text.", key=key))
        if (values := SETTINGS.get(key)) and value.strip() not in values:
            raise InputError(_("%(key)s must be one of: %(values)s.", key=key, values=", ".join(values)))
        changes[key] = value.strip()
    name = changes.pop("name", "")
    if not changes:
        raise InputError(_("The variant changes nothing."))
    return Variant(" ".join(name.split())[:60], changes)


def _number(key: str, text: str) -> str:
    try:
        NUMBERS[key].read(text)
    except InputError as error:
        raise InputError(_("%(name)s: %(cause)s", name=key, cause=error.message)) from None
    return text


def wordings(setup: Setup) -> Iterator[tuple[str, str]]:
    """Each description that a variant can change: its key, and its text now."""
    for tool in setup.callable_tools:
        yield f"{WORDING}{tool.full_name}", tool.description
        for name, schema in _properties(tool).items():
            yield f"{WORDING}{tool.full_name}.{name}", as_string(schema.get("description"))


def varied(setup: Setup, variant: Variant) -> Setup:
    """Raises InputError if it names a tool or a setting that the setup does not have."""
    changes = variant.changes
    known = dict(wordings(setup))
    for key in changes:
        if key.startswith(WORDING) and key not in known:
            raise InputError(_("There is no tool or parameter %(name)s.", name=key.removeprefix(WORDING)))
    same: dict[str, Any] = {key: changes[key] for key in _OF_SETUP if key in changes}
    if (choice := changes.get("tool_choice")) in CHOICES:
        same["choice"] = choice
    elif choice is not None:
        keys = [tool.key for tool in setup.tools if tool.enabled and tool.full_name == choice]
        if not keys:
            raise InputError(
                _(
                    "tool_choice is “%(value)s”. It must be auto, required, none or a tool's name.",
                    value=choice,
                )
            )
        same |= {"choice": "named", "forced": keys[0]}
    setup = replace(setup, tools=[_varied_tool(tool, changes) for tool in setup.tools], **same)
    for key, setting in _OF_SETUP.items():
        if key in changes and not setting.applies(setup):
            endpoint = ENDPOINT_NAMES[setup.endpoint]
            raise InputError(_("%(endpoint)s has no setting %(key)s.", endpoint=endpoint, key=key))
    return setup


def _properties(tool: Tool) -> dict[str, Any]:
    # Parameters that do not parse are refused when the setup is planned.
    with suppress(InputError):
        properties = as_object(parse_object(tool.parameters).get("properties"))
        return {name: schema for name, schema in properties.items() if isinstance(schema, dict)}
    return {}


def _varied_tool(tool: Tool, changes: Mapping[str, Any]) -> Tool:
    key = f"{WORDING}{tool.full_name}"
    tool = replace(
        tool, strict=changes.get("strict", tool.strict), description=changes.get(key, tool.description)
    )
    worded = {
        name: {"description": changes[f"{key}.{name}"]}
        for name in _properties(tool)
        if f"{key}.{name}" in changes
    }
    if worded:
        tool.parameters = jsontext.pretty(
            jsontext.merged(parse_object(tool.parameters), {"properties": worded})
        )
    return tool
