"""Models to suggest for a provider."""

from contextlib import suppress
from dataclasses import dataclass

from asgiref.sync import async_to_sync
from django.core.cache import cache
from django.utils.translation import gettext as _

from playground.apps.providers.choices import ProviderOption
from playground.apps.providers.presets import RECOMMENDED, RECOMMENDING
from playground.core.loop.prices import price_per_million
from playground.core.phrases import InputError

_KEPT_SECONDS = 600


@dataclass(frozen=True)
class ModelSuggestion:
    model: str
    note: str = ""


def fetch_models(choice: ProviderOption) -> list[str]:
    """Asks the provider. Raises InputError with the cause."""
    from playground.core.loop.client import list_models

    models = async_to_sync(list_models)(choice.connect())
    cache.set(_cache_key(choice), models, _KEPT_SECONDS)
    return models


def _cache_key(choice: ProviderOption) -> str:
    return f"models:{choice.user.pk}:{choice.key}:{hash((choice.base_url, choice.sealed))}"


def recommended(base_url: str) -> list[ModelSuggestion]:
    suggestions = []
    for model, purpose in RECOMMENDED.items() if base_url.rstrip("/") in RECOMMENDING else ():
        note = str(purpose)
        if price := price_per_million(model, base_url):
            rates = _("$%(input).2f in, $%(output).2f out per million tokens") % {
                "input": price[0],
                "output": price[1],
            }
            note = f"{note} · {rates}"
        suggestions.append(ModelSuggestion(model, note))
    return suggestions


def suggestions_for(choice: ProviderOption) -> list[ModelSuggestion]:
    """The model field is free text, so a provider that lists nothing is no error here."""
    if choice.offer:
        return [ModelSuggestion(model) for model in choice.offer.provider.model_names]
    first = recommended(choice.base_url)
    listed = cache.get(_cache_key(choice))
    if listed is None:
        with suppress(InputError):
            listed = fetch_models(choice)
    known = {suggestion.model for suggestion in first}
    return first + [ModelSuggestion(model) for model in listed or [] if model not in known]
