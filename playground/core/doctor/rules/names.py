"""The names of tools and of output schemas."""

import re
from dataclasses import replace
from typing import Any

from playground.core.doctor.edits import Path, setting
from playground.core.doctor.rules.faults import (
    Findings,
    error,
    invalid,
    invalid_length,
    quoted,
)
from playground.core.doctor.shapes import name_of
from playground.core.findings import Finding, Repair
from playground.core.jsontext import as_string
from playground.core.phrases import _
from playground.core.wire.conversation import ENDPOINT_NAMES, Endpoint

MAX_NAME_LENGTH: dict[Endpoint, int] = {"chat": 64, "responses": 128}
_NOT_IN_A_NAME = re.compile(r"[^a-zA-Z0-9_-]")

# Schemas and content are not among these: a "name" in them is data.
_NAME_HOLDERS = (
    *("tools", "functions", "tool_choice", "allowed_tools", "messages", "input"),
    *("tool_calls", "function_call", "function", "custom"),
)


def check_tool_name(name: str, endpoint: Endpoint) -> list[Finding]:
    """Findings about the name alone. Their repairs take a name and return one."""
    valid = valid_name(name, endpoint)
    repair = setting((), valid, _("Rename it to %(name)s", name=valid)) if valid.strip("_") else None
    return [replace(finding, at="") for finding in check_name(name, ("name",), endpoint, repair)]


def valid_name(name: str, endpoint: Endpoint) -> str:
    return _NOT_IN_A_NAME.sub("_", name)[: MAX_NAME_LENGTH[endpoint]]


def check_name(name: str, path: Path, endpoint: Endpoint, repair: Repair | None, limit: int = 0) -> Findings:
    limit = limit or MAX_NAME_LENGTH[endpoint]
    if not name:
        refusal = invalid_length(path, name, 1)
        yield error("bad-name", path, _("The name must not be empty."), refusal)
    if found := _NOT_IN_A_NAME.search(name):
        complaint = "string does not match pattern. Expected a string that matches the pattern"
        refusal = invalid(path, f"{complaint} '^[a-zA-Z0-9_-]+$'", "invalid_value")
        message = _(
            'The name %(name)s contains "%(character)s". Only a-z, A-Z, 0-9, _ and - are allowed.',
            name=quoted(name),
            character=found[0],
        )
        yield error("bad-name", path, message, refusal, repair)
    if len(name) > limit:
        message = _(
            "The name has %(length)s characters. %(endpoint)s allows %(limit)s.",
            length=len(name),
            endpoint=ENDPOINT_NAMES[endpoint],
            limit=limit,
        )
        yield error("long-name", path, message, invalid_length(path, name, limit), repair)


class Renamer:
    """One repair that gives every tool a valid name, wherever the request names it."""

    def __init__(self, tools: list[Any], endpoint: Endpoint) -> None:
        names = list(map(name_of, tools))
        taken = set(names)
        self._new: dict[str, str] = {}
        for name in names:
            if (valid := valid_name(name, endpoint)).strip("_") and valid not in taken:
                self._new[name] = valid
                taken.add(valid)
        label = _("Give the tools valid names, in their calls too")
        if len(self._new) == 1:
            label = _("Rename it to %(name)s, in its calls too", name=min(self._new.values()))
        self._repair = Repair(label, self._renamed)

    def repair_for(self, name: str) -> Repair | None:
        return self._repair if name in self._new else None

    def _renamed(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._renamed, value))
        if not isinstance(value, dict):
            return value
        result = value | {key: self._renamed(value[key]) for key in _NAME_HOLDERS if key in value}
        new = self._new.get(as_string(value.get("name")))
        return result | {"name": new} if new and value.get("role") in (None, "function") else result
