"""Where the provider is not OpenAI: keys of its own, and settings that it ignores or needs."""

from playground.core.doctor.edits import renaming, setting
from playground.core.doctor.provider_facts import ENCRYPTED_REASONING, PROVIDERS, ProviderFacts
from playground.core.doctor.rules.faults import Findings, quoted, warning
from playground.core.doctor.rules.settings import check_settings
from playground.core.doctor.vocabulary import REQUEST_KEYS
from playground.core.jsontext import Json, as_list, as_string, steps_of, without
from playground.core.phrases import _
from playground.core.wire.conversation import Endpoint

_FOREIGN_KEY_RULES = ("unknown-key", "other-endpoint-only")


def check_settings_at(body: Json, endpoint: Endpoint, provider: ProviderFacts) -> Findings:
    """A key that OpenAI refuses may be another provider's own. It then neither blocks nor is deleted."""
    taken_somewhere = {key for facts in PROVIDERS.values() for key in facts.own_keys.get(endpoint, ())}
    for finding in check_settings(without(body, *provider.own_keys.get(endpoint, ())), endpoint):
        key = next(iter(steps_of(finding.at)), "")
        foreign = finding.rule in _FOREIGN_KEY_RULES or key in taken_somewhere - REQUEST_KEYS[endpoint].keys()
        if provider.closed or not foreign:
            yield finding
        else:
            message = _(
                "OpenAI does not take %(key)s here. Check that this provider does: many ignore what they "
                "do not know.",
                key=quoted(".".join(steps_of(finding.at))),
            )
            yield warning("provider-key", tuple(steps_of(finding.at)), message)


def check_provider(body: Json, endpoint: Endpoint, provider: ProviderFacts) -> Findings:
    if endpoint == "chat":
        key = "max_completion_tokens"
        if body.get(key) and provider.token_caps and key not in provider.token_caps:
            own = provider.token_caps[0]
            message = _(
                "%(provider)s does not read %(key)s. Its token cap is %(own)s.",
                provider=provider.name,
                key=key,
                own=own,
            )
            yield warning("cap-not-read", (key,), message, None if body.get(own) else renaming((), key, own))
        return
    if body.get("previous_response_id") and not provider.may_store:
        message = _(
            "%(provider)s keeps no responses, so the model will not see the conversation behind "
            "previous_response_id. Send all of it in input.",
            provider=provider.name,
        )
        yield warning("nothing-stored", ("previous_response_id",), message)
    included = as_list(body.get("include"))
    if (
        body.get("store") is False
        and ENCRYPTED_REASONING not in included
        and provider.must_ask_for_reasoning(as_string(body.get("model")))
    ):
        message = _(
            "With store set to false, a reasoning model on %(provider)s needs %(value)s in include, or its "
            "reasoning cannot be sent back.",
            provider=provider.name,
            value=ENCRYPTED_REASONING,
        )
        repair = setting(("include",), [*included, ENCRYPTED_REASONING])
        yield warning("reasoning-not-included", ("store",), message, repair)
