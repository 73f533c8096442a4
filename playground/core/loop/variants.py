"""A variant is the setup with some things changed: a column of the workbench, or one of a trial."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from playground.core import jsontext
from playground.core.jsontext import as_object, as_string
from playground.core.loop.plan import parse_object
from playground.core.loop.settings import settings_of
from playground.core.loop.setup import Setup, Tool, Variant
from playground.core.phrases import InputError, _
from playground.core.wire.conversation import ENDPOINT_NAMES

MOST_VARIANTS = 12
LONGEST_NAME = 60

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
# An empty value takes one of these out of the request.
OPTIONAL = {"parallel", "tool_choice", *(name for name, setting in _OF_SETUP.items() if setting.direct)}
CHOICES = ("auto", "required", "none")
# These keys go on with a tool's name, and a wording may go on with ".parameter".
WORDING, SWITCH, STRICTNESS = "description.", "tool.", "strict."


def is_text(key: str) -> bool:
    return key == "instructions" or key.startswith(WORDING)


def variant_from(fields: Mapping[str, Any]) -> Variant:
    """Raises InputError."""
    changes = {key: _checked(key, given) for key, given in fields.items()}
    name = changes.pop("name", "")
    if not changes:
        raise InputError(_("The variant changes nothing."))
    return Variant(" ".join(name.split())[:LONGEST_NAME], changes)


def _checked(key: str, given: Any) -> str:
    value = ("on" if given else "off") if isinstance(given, bool) else given
    if key != "name" and key not in SETTINGS and not key.startswith((WORDING, SWITCH, STRICTNESS)):
        names = ", ".join([*SETTINGS, *(f"{start}TOOL" for start in (SWITCH, STRICTNESS, WORDING))])
        raise InputError(
            _("A variant cannot change %(key)s. It can change: %(names)s.", key=key, names=names)
        )
    if key in NUMBERS:
        value = _number(key, str(given))
    if not isinstance(value, str):
        raise InputError(_("%(key)s must be text.", key=key))
    values = ("on", "off") if key.startswith(SWITCH) else SETTINGS.get(key.partition(".")[0])
    if values and value.strip() not in values and (value.strip() or key not in OPTIONAL):
        raise InputError(_("%(key)s must be one of: %(values)s.", key=key, values=", ".join(values)))
    return value.strip()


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
        for name, text in _described(tool.parameters).items():
            yield f"{WORDING}{tool.full_name}.{name}", text


def switches(setup: Setup) -> dict[str, str]:
    """Whether each tool is "on" or "off". A copy that is kept off under the same name does not count."""
    on = {tool.full_name for tool in setup.tools if tool.enabled}
    return {f"{SWITCH}{tool.full_name}": "on" if tool.full_name in on else "off" for tool in setup.tools}


def _strictness(setup: Setup) -> dict[str, str]:
    functions = (tool for tool in setup.callable_tools if tool.kind == "function")
    return {f"{STRICTNESS}{tool.full_name}": tool.strict for tool in functions}


def values_in(setup: Setup) -> dict[str, str]:
    """All that a variant can change, as the setup has it. There is no "strict" if its tools disagree."""
    values = {key: getattr(setup, key) for key, setting in _OF_SETUP.items() if setting.applies(setup)}
    forced = setup.tool(setup.forced) if setup.choice == "named" else None
    values["tool_choice"] = forced.full_name if forced else setup.choice
    strictness = _strictness(setup)
    if len(agreed := set(strictness.values())) == 1:
        values["strict"] = agreed.pop()
    return values | switches(setup) | strictness | dict(wordings(setup))


def changes_between(setup: Setup, other: Setup) -> dict[str, str]:
    """The changes that make `other` of `setup`, as far as a variant can."""
    theirs = values_in(other)
    own = values_in(replace(_switched(setup, theirs), endpoint=other.endpoint))
    own |= {"endpoint": setup.endpoint, **switches(setup)}
    changes = {key: value for key, value in theirs.items() if key in own and own[key] != value}
    if "strict" in theirs and any(key.startswith(STRICTNESS) for key in changes):
        changes = {key: value for key, value in changes.items() if not key.startswith(STRICTNESS)}
        changes["strict"] = theirs["strict"]
    return changes


def varied(setup: Setup, variant: Variant) -> Setup:
    """Raises InputError if a value is wrong, or names a tool or a setting that the setup does not have."""
    changes = variant.changes
    for key, value in changes.items():
        _checked(key, value)
    switched = _switched(setup, changes)
    if of_tools := [key for key in changes if key not in SETTINGS]:
        known = values_in(setup) | values_in(switched)
        for key in of_tools:
            if key not in known:
                raise InputError(_("There is no tool or parameter %(name)s.", name=key.partition(".")[2]))
    same: dict[str, Any] = {key: changes[key] for key in _OF_SETUP if key in changes}
    if "tool_choice" in changes:
        same |= _choice_in(switched, changes["tool_choice"])
    result = replace(switched, tools=[_varied_tool(tool, changes) for tool in switched.tools], **same)
    for key, setting in _OF_SETUP.items():
        if changes.get(key) and not setting.applies(result):
            endpoint = ENDPOINT_NAMES[result.endpoint]
            raise InputError(_("%(endpoint)s has no setting %(key)s.", endpoint=endpoint, key=key))
    return _with_store_as_state(result) if setup.endpoint != result.endpoint == "responses" else result


def _switched(setup: Setup, changes: Mapping[str, str]) -> Setup:
    flipped = {key for key, value in switches(setup).items() if changes.get(key, value) != value}
    tools = [
        replace(tool, enabled=changes[key] == "on")
        if (key := f"{SWITCH}{tool.full_name}") in flipped
        else tool
        for tool in setup.tools
    ]
    return replace(setup, tools=tools)


def _choice_in(setup: Setup, choice: str) -> dict[str, str]:
    if choice != "named" and choice in settings_of(Setup)["choice"].choices:
        return {"choice": choice}
    for tool in setup.tools:
        if tool.enabled and tool.full_name == choice:
            return {"choice": "named", "forced": tool.key}
    raise InputError(
        _("tool_choice is “%(value)s”. It must be auto, required, none or a tool's name.", value=choice)
    )


def _with_store_as_state(setup: Setup) -> Setup:
    """On Responses, storing has a setting of its own."""
    # An extra body that does not parse is refused when the setup is planned.
    with suppress(InputError):
        extra = parse_object(setup.extra_body.strip() or "{}")
        if isinstance(store := extra.get("store"), bool):
            rest = jsontext.pretty(jsontext.without(extra, "store"))
            return replace(setup, state="chain" if store else "replay", extra_body=rest)
    return setup


@lru_cache(maxsize=1024)
def _described(parameters: str) -> Mapping[str, str]:
    # Parameters that do not parse are refused when the setup is planned.
    with suppress(InputError):
        properties = as_object(parse_object(parameters).get("properties"))
        return {
            name: as_string(schema.get("description"))
            for name, schema in properties.items()
            if isinstance(schema, dict)
        }
    return {}


def _varied_tool(tool: Tool, changes: Mapping[str, Any]) -> Tool:
    key = f"{WORDING}{tool.full_name}"
    strict = changes.get(f"{STRICTNESS}{tool.full_name}", changes.get("strict", tool.strict))
    tool = replace(tool, strict=strict, description=changes.get(key, tool.description))
    worded = {
        name: {"description": changes[f"{key}.{name}"]}
        for name in _described(tool.parameters)
        if f"{key}.{name}" in changes
    }
    if worded:
        tool.parameters = jsontext.pretty(
            jsontext.merged(parse_object(tool.parameters), {"properties": worded})
        )
    return tool
