import hashlib
from difflib import get_close_matches
from typing import Any

from django import template
from django.template.loader import render_to_string

from playground.apps.runs.changes import VariantChange, change_name, change_value, changes_in_words
from playground.apps.trials.models import ProviderCheck, Stage
from playground.apps.workbench.bench import Bench
from playground.core import jsontext
from playground.core.loop.variants import is_text
from playground.core.phrases import Phrase, _
from playground.core.trials import rates
from playground.core.trials.cases import Case
from playground.core.trials.reading import unread_note
from playground.core.trials.report import BASELINE, Column
from playground.core.trials.trial import GradedRun

register = template.Library()
register.filter("percent", rates.percent)
register.filter("unread_note", unread_note)
register.filter("as_json", jsontext.compact)

_ALWAYS_NAMED = ("provider", "model", "endpoint")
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
def other_changes(column: Column) -> list[VariantChange]:
    """Besides what is always named. Texts are whole."""
    texts = [VariantChange(change_name(key), text) for key, text in column.changes.items() if is_text(key)]
    return changes_in_words(_settings_of(column)) + texts


def _settings_of(column: Column) -> dict[str, str]:
    return {
        key: text for key, text in column.changes.items() if key not in _ALWAYS_NAMED and not is_text(key)
    }


@register.filter
def provider_name(column: Column) -> str | Phrase:
    if column.simulated:
        return _("Simulator")
    return _("Environment") if column.provider == "Environment" else column.provider


@register.filter
def variant_name(column: Column) -> str | Phrase:
    if column.is_named:
        return column.name
    changes = column.changes | (
        {"provider": str(provider_name(column))} if "provider" in column.changes else {}
    )
    words = [
        *(change_value(key, changes[key]) for key in _ALWAYS_NAMED if key in changes),
        *(f"{change.name}: {change.value}" for change in changes_in_words(_settings_of(column))),
        *(change_name(key) for key in changes if is_text(key)),
    ]
    return ", ".join(map(str, words)) or BASELINE


@register.filter
def unknown_tools(case: Case, names: list[str]) -> list[tuple[str, list[str]]]:
    """Each with the name that was probably meant, if there is one."""
    return [(name, get_close_matches(name[:100], names, 1)) for name in case.unknown_tools(names)]


@register.simple_tag
def provider_note(bench: Bench, setting: str) -> str:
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
        return ""
    checks = ProviderCheck.of(bench.provider).filter(status=Stage.COMPLETE)
    check = checks.filter(model=setup.model.strip()).first() or checks.first()
    cells = [
        cell
        for cell in (check.cells if check else ())
        if cell.endpoint == setup.endpoint and cell.rule in rules and cell.verdict in ("ignored", "refused")
        if not cell.is_about_endpoint
    ]
    return render_to_string("trials/ignored.html", {"check": check, "cells": cells})
