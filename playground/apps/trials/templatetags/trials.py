import hashlib
from difflib import get_close_matches
from typing import Any

from django import template

from playground.apps.runs.labels import FIELDS, VALUES
from playground.apps.trials.models import ProviderCheck, Stage
from playground.apps.workbench.bench import Bench
from playground.core import jsontext
from playground.core.phrases import Phrase, _
from playground.core.trials import rates
from playground.core.trials.cases import Case
from playground.core.trials.reading import unread_note
from playground.core.trials.report import BASELINE, Column
from playground.core.trials.trial import GradedRun
from playground.core.trials.variants import WORDING

register = template.Library()
register.filter("percent", rates.percent)
register.filter("unread_note", unread_note)
register.filter("as_json", jsontext.compact)

_VERDICTS = {
    "passed": _("passed"),
    "failed": _("failed"),
    "error": _("provider error"),
    "undecided": _("undecided"),
}


@register.filter
def digest(item: Any) -> str:
    """Lets a form say which case or variant it shows."""
    return hashlib.sha256(repr(item).encode()).hexdigest()[:16]


@register.filter
def verdict(outcome: GradedRun) -> Phrase:
    return _VERDICTS[outcome.grade.verdict]


@register.filter
def setting_name(key: str) -> Phrase:
    if key.startswith(WORDING):
        return _("Description of %(name)s", name=key.removeprefix(WORDING))
    return FIELDS["choice" if key == "tool_choice" else key]


@register.filter
def setting_value(value: str, key: str) -> str | Phrase:
    # Beside its setting's name, parallel needs only the On and Off that strict has.
    return VALUES.get("strict" if key == "parallel" else key, {}).get(value, value)


@register.filter
def provider_name(column: Column) -> str | Phrase:
    if column.simulated:
        return _("Simulator")
    return _("Environment") if column.provider == "Environment" else column.provider


@register.filter
def variant_name(column: Column) -> str | Phrase:
    if column.is_named:
        return column.name
    return ", ".join(str(_change(column, key)) for key in column.changes) or BASELINE


def _change(column: Column, key: str) -> str | Phrase:
    if key == "instructions" or key.startswith(WORDING):
        return setting_name(key)
    value = provider_name(column) if key == "provider" else setting_value(column.changes[key], key)
    return value if key in ("provider", "model", "endpoint") else f"{setting_name(key)}: {value}"


@register.filter
def unknown_tools(case: Case, names: list[str]) -> list[tuple[str, list[str]]]:
    """Each with the name that was probably meant, if there is one."""
    return [(name, get_close_matches(name[:100], names, 1)) for name in case.unknown_tools(names)]


@register.inclusion_tag("trials/ignored.html")
def provider_note(bench: Bench, setting: str) -> dict[str, Any]:
    """Beside a setting that is in use, if the provider's latest check found it ignored or refused."""
    setup = bench.setup
    strict = any(tool.enabled and tool.kind == "function" and tool.strict == "on" for tool in setup.tools)
    rules_of: dict[str, list[str]] = {
        "choice": [f"choice_{setup.choice}"] * bool(setup.choice),
        "parallel": [f"parallel_{setup.parallel}"] * bool(setup.parallel),
        "strict": ["strict"] * strict,
        "output": [setup.output] * bool(setup.output),
        "state": ["previous_response_id"] * (setup.state == "chain"),
        "stream": ["streamed_arguments", "stream_usage"] * setup.stream,
    }
    rules = rules_of.get(setting)
    if not rules or bench.provider is None or bench.provider.is_simulator:
        return {}
    checks = ProviderCheck.of(bench.provider).filter(status=Stage.COMPLETE)
    check = checks.filter(model=setup.model.strip()).first() or checks.first()
    cells = [
        cell
        for cell in (check.cells if check else ())
        if cell.endpoint == setup.endpoint and cell.rule in rules and cell.verdict in ("ignored", "refused")
        if not cell.is_about_endpoint
    ]
    return {"check": check, "cells": cells}
