"""The providers that a user can pick. A setup names one by its key."""

from dataclasses import dataclass, field, replace

from django.db.models import Q
from django.utils.translation import gettext

from playground.apps.accounts.models import User
from playground.apps.providers import vault
from playground.apps.providers.models import Provider
from playground.apps.providers.offers import OFFERED, Offer
from playground.apps.providers.simulator import simulator_for
from playground.core.doctor.provider_facts import ProviderFacts
from playground.core.loop.connection import (
    SIMULATOR_URL,
    Connection,
    environment_model,
    from_environment,
    provider_facts,
    with_key,
)
from playground.core.loop.plan import Plan
from playground.core.loop.setup import SIMULATOR, Setup
from playground.core.phrases import InputError, _
from playground.core.schemas.strict import Profile

ENVIRONMENT = "environment"


@dataclass(frozen=True)
class ProviderOption:
    user: User
    key: str
    name: str
    base_url: str
    default_model: str
    preset: str = ""
    sealed: str = field(default="", repr=False)
    # Set if it is someone else's, offered to the team. Its address and secrets are then never shown.
    offer: Offer | None = None

    @property
    def is_simulator(self) -> bool:
        return self.key == SIMULATOR

    @property
    def facts(self) -> ProviderFacts:
        return provider_facts(self.base_url, self.preset)

    def connect(self) -> Connection:
        """Raises InputError if its secrets cannot be read."""
        if self.is_simulator:
            return Connection(SIMULATOR_URL, simulator=simulator_for(self.user))
        if self.key == ENVIRONMENT and (connection := from_environment()):
            return connection
        secret = vault.unseal(self.sealed, self.base_url)
        reach = (self.offer.provider.owner if self.offer else self.user).network.reach_for(self.base_url)
        headers = with_key(secret.get("key", ""), secret.get("headers", {}))
        return Connection(self.base_url, headers, reach, meter=self.offer, preset=self.preset)

    def fit(self, plan: Plan) -> Plan:
        """An offered provider needs a token cap on every request. Any plan that is run goes through this."""
        if self.offer is None or plan.request.max_tokens:
            return plan
        return replace(plan, request=replace(plan.request, max_tokens=self.offer.provider.most_output_tokens))

    def profile(self, model: str) -> Profile:
        return self.facts.profile(model)


def choices_for(user: User) -> list[ProviderOption]:
    choices = [ProviderOption(user, SIMULATOR, gettext("Simulator"), SIMULATOR_URL, SIMULATOR)]
    if user.is_owner and (connection := from_environment()):
        choices.append(
            ProviderOption(
                user, ENVIRONMENT, gettext("Environment"), connection.base_url, environment_model()
            )
        )
    if user.is_learner:
        return choices
    for row in Provider.objects.filter(Q(owner=user) | OFFERED).select_related("owner"):
        offer = None if row.owner_id == user.pk else Offer(row, user)
        model = (
            row.model_names[0] if offer and row.default_model not in row.model_names else row.default_model
        )
        choices.append(
            ProviderOption(user, str(row.pk), row.name, row.base_url, model, row.preset, row.sealed, offer)
        )
    return choices


def default_choice(user: User) -> ProviderOption:
    return [choice for choice in choices_for(user) if choice.key in (SIMULATOR, ENVIRONMENT)][-1]


def profile_for(user: User, setup: Setup) -> Profile:
    profiles = (choice.profile(setup.model) for choice in choices_for(user) if choice.key == setup.provider)
    return next(profiles, "openai")


def pick(choices: list[ProviderOption], key: str) -> ProviderOption:
    """Never falls back to another provider: that would send the conversation somewhere unseen."""
    for choice in choices:
        if choice.key == key:
            return choice
    raise InputError(_("The provider of this setup is no longer there. Choose another."))
