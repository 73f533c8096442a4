"""Would OpenAI accept this request? Every fault at once, and the repairs."""

from collections.abc import Callable, Sequence
from typing import Any

from playground.core.doctor.model_facts import is_fine_tuned
from playground.core.doctor.provider_facts import OPENAI, ProviderFacts
from playground.core.doctor.rules.choice import check_choice
from playground.core.doctor.rules.entries import check_entries
from playground.core.doctor.rules.faults import wrong_type
from playground.core.doctor.rules.hosted import check_hosted
from playground.core.doctor.rules.models import check_model
from playground.core.doctor.rules.names import check_tool_name
from playground.core.doctor.rules.output import check_output
from playground.core.doctor.rules.pairing import check_pairing
from playground.core.doctor.rules.providers import check_provider, check_settings_at
from playground.core.doctor.rules.state import check_state
from playground.core.doctor.rules.tools import check_tools
from playground.core.findings import Finding, repair_each
from playground.core.jsontext import Json, as_string
from playground.core.schemas.strict import Profile
from playground.core.wire.conversation import Endpoint

__all__ = ["check_request", "check_tool_name", "repair_all", "repair_with"]

# A pass repairs every finding of one rule, so this is far more than any document needs.
MAX_REPAIR_PASSES = 100
_MISPLACED = ("misplaced-key", "result-shape")


def check_request(
    body: Any,
    endpoint: Endpoint,
    *,
    profile: Profile = "openai",
    provider: ProviderFacts = OPENAI,
    earlier: Sequence[Json] | None = None,
) -> list[Finding]:
    """Errors first; the first is the one the API is likeliest to answer with.

    `earlier` holds the stored items behind previous_response_id, where they are known.
    """
    if not isinstance(body, dict):
        return [wrong_type((), body, (dict,))]
    if profile == "openai" and is_fine_tuned(as_string(body.get("model"))):
        profile = "fine_tuned"
    findings = [
        *check_settings_at(body, endpoint, provider),
        *check_tools(body, endpoint, profile),
        *check_choice(body, endpoint),
        *check_entries(body, endpoint),
        *check_output(body, endpoint, profile, earlier),
        *check_pairing(body, endpoint, earlier),
        *(check_state(body) if endpoint == "responses" else ()),
        *(check_model(body, endpoint) if provider.has_openai_models else ()),
        *check_provider(body, endpoint, provider),
    ]
    return sorted(findings, key=lambda finding: finding.severity != "error")


def check_hosted_tool(tool: Json) -> list[Finding]:
    """With places that start at the tool."""
    return list(check_hosted(tool, ()))


def repair_all(body: Any, endpoint: Endpoint, *, profile: Profile = "openai") -> Any:
    return repair_with(lambda document: check_request(document, endpoint, profile=profile), body)


def repair_with(check: Callable[[Any], list[Finding]], document: Any) -> Any:
    """Apply repairs until none is left. A pass takes all those of one rule."""
    for _pass in range(MAX_REPAIR_PASSES):
        by_rule: dict[str, list[Finding]] = {}
        for finding in check(document):
            by_rule.setdefault(finding.rule, []).append(finding)
        # What is only in the wrong place goes home first, or another repair would make up for its absence.
        for _rule, findings in sorted(by_rule.items(), key=lambda entry: entry[0] not in _MISPLACED):
            repaired = repair_each(findings, document)
            if repaired != document:
                break
        else:
            break
        document = repaired
    return document
