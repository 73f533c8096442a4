"""What the fields of a setup and a tool, and their values, are called on the page."""

from collections.abc import Iterator
from typing import Any

from playground.core.loop.setup import Setup, Tool
from playground.core.loop.source_setups import (
    AnySource,
)
from playground.core.phrases import Phrase, _
from playground.core.simulator.faults import FAULTS, PACES

FIELDS = {
    "provider": _("Provider"),
    "model": _("Model"),
    "endpoint": _("Endpoint"),
    "instructions": _("Instructions"),
    "choice": _("Tool choice"),
    "forced": _("The function to call"),
    "allowed": _("Allowed tools"),
    "force_every_round": _("Force it in every round"),
    "parallel": _("Parallel calls"),
    "output": _("Output format"),
    "output_name": _("Schema name"),
    "output_schema": _("Output schema"),
    "output_strict": _("Strict output"),
    "stream": _("Stream the reply"),
    "state": _("State"),
    "round_cap": _("Round cap"),
    "max_tokens": _("Token cap"),
    "effort": _("Reasoning effort"),
    "temperature": _("Temperature"),
    "timeout": _("Timeout (s)"),
    "extra_body": _("Extra body"),
    "description": _("Description"),
    "kind": _("Kind"),
    "parameters": _("Parameters"),
    "strict": _("Strict mode"),
    "grammar_syntax": _("Grammar syntax"),
    "grammar": _("Grammar"),
    "extra": _("Other keys"),
    "source": _("Result source"),
    "confirm": _("Ask before running"),
    "mock": _("Mock result"),
    "cases": _("Cases"),
    "code": _("Python code"),
    "http_method": _("Method"),
    "http_url": _("URL"),
    "http_body": _("Body"),
    "mcp_name": _("Name on the server"),
}

VALUES: dict[str, dict[str, str | Phrase]] = {
    "endpoint": {"chat": "Chat Completions", "responses": "Responses"},
    "choice": {
        "": _("Not sent (auto)"),
        "auto": "auto",
        "required": "required",
        "none": "none",
        "named": _("One function"),
        "allowed_auto": "allowed_tools: auto",
        "allowed_required": "allowed_tools: required",
    },
    "parallel": {"": _("Not sent (on)"), "on": _("On"), "off": _("Off: one call a round")},
    "output": {"": _("Text"), "json_object": _("JSON mode"), "json_schema": _("JSON schema")},
    "state": {"replay": _("Replay (store: false)"), "chain": "previous_response_id"},
    "effort": {"": _("not sent")}
    | {name: name for name in ("none", "minimal", "low", "medium", "high", "xhigh", "max")},
    "pace": {**PACES},
    "fault": {"": _("None"), **FAULTS},
    "kind": {"function": _("Function (JSON arguments)"), "custom": _("Custom (free text)")},
    "strict": {"on": _("On"), "off": _("Off"), "omit": _("Omitted")},
    "grammar_syntax": {"": _("None: any text"), "lark": "lark", "regex": "regex"},
    "source": {"ask": _("Ask me"), "mock": _("Mock"), "python": "Python", "http": "HTTP", "mcp": "MCP"},
    "mock_format": {"json": "JSON", "text": _("Text")},
    "http_method": {name: name for name in ("GET", "POST", "PUT", "PATCH", "DELETE")},
    "http_body_format": {"json": "JSON", "form": _("Form"), "text": _("Text")},
}

ANSWERERS = VALUES["source"] | {"person": _("typed in"), "edited": _("edited"), "denied": _("denied")}


def facts(part: Setup | Tool) -> Iterator[tuple[Phrase, str]]:
    """The fields that had a say in a run, each with its value in words."""
    values = vars(part) | (_of_source(part.source) if isinstance(part, Tool) else {})
    for name, label in FIELDS.items():
        value: Any = values.get(name, "")
        if name == "provider" or name not in values or not _applies(name, part):
            continue
        if isinstance(part, Setup) and name in ("forced", "allowed"):
            value = ", ".join(tool.name for tool in part.tools if tool.key in value)
        elif isinstance(value, bool):
            value = _("yes") if value else _("no")
        elif name == "cases":
            value = "\n".join(f"{case.argument} = {case.equals} → {case.result}" for case in value)
        elif name in VALUES:
            value = VALUES[name].get(value, value)
        if value:
            yield label, str(value)


def _of_source(source: AnySource) -> dict[str, Any]:
    names = {
        "result": "mock",
        "name": "mcp_name",
        "url": "http_url",
        "method": "http_method",
        "body": "http_body",
        "kind": "source",
    }
    return {names.get(name, name): value for name, value in vars(source).items()}


def _applies(name: str, part: Setup | Tool) -> bool:
    if isinstance(part, Setup):
        conditions = {
            "forced": part.choice == "named",
            "allowed": part.choice.startswith("allowed"),
            "force_every_round": part.choice in ("named", "required", "allowed_required"),
            "state": part.endpoint == "responses",
        }
        return part.output == "json_schema" if name.startswith("output_") else conditions.get(name, True)
    conditions = {
        "parameters": part.kind == "function",
        "strict": part.kind == "function",
        "grammar_syntax": part.kind == "custom",
        "grammar": part.kind == "custom" and bool(part.grammar_syntax),
        "confirm": part.source.kind != "ask",
    }
    return conditions.get(name, True)
