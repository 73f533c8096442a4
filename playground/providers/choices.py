"""The providers that a user can pick. A setup names one by its key."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from django.utils.translation import gettext

from playground.accounts.models import User
from playground.loop.connection import (
    SIMULATOR_URL,
    Connection,
    environment_model,
    from_environment,
    with_key,
)
from playground.loop.setup import Setup
from playground.phrases import InputError, _
from playground.providers import vault
from playground.providers.simulator import simulator_for
from playground.schemas.strict import Profile

SIMULATOR = "simulator"
ENVIRONMENT = "environment"


@dataclass(frozen=True)
class Choice:
    user: User
    key: str
    name: str
    base_url: str
    default_model: str
    preset: str = ""
    sealed: str = field(default="", repr=False)

    @property
    def is_simulator(self) -> bool:
        return self.key == SIMULATOR

    def connect(self) -> Connection:
        """Raises InputError if its secrets cannot be read."""
        if self.is_simulator:
            return Connection(
                SIMULATOR_URL, {"x-simulator-pace": "natural"}, simulator=simulator_for(self.user)
            )
        if self.key == ENVIRONMENT and (connection := from_environment()):
            return connection
        secret = vault.unseal(self.sealed, self.base_url)
        return Connection(
            self.base_url, with_key(secret.get("key", ""), secret.get("headers", {})), self.user.reach
        )

    def profile(self, model: str) -> Profile:
        """Which strict-mode rules apply."""
        if model.strip().startswith("ft:") or ".ft-" in model:
            return "fine_tuned"
        azure = self.preset == "azure" or (urlsplit(self.base_url).hostname or "").endswith(".azure.com")
        return "azure" if azure else "openai"


def choices_for(user: User) -> list[Choice]:
    choices = [Choice(user, SIMULATOR, gettext("Simulator"), SIMULATOR_URL, SIMULATOR)]
    if user.is_owner and (connection := from_environment()):
        choices.append(
            Choice(user, ENVIRONMENT, gettext("Environment"), connection.base_url, environment_model())
        )
    for row in user.providers.all():
        choices.append(
            Choice(user, str(row.pk), row.name, row.base_url, row.default_model, row.preset, row.sealed)
        )
    return choices


def default_choice(user: User) -> Choice:
    return [choice for choice in choices_for(user) if choice.key in (SIMULATOR, ENVIRONMENT)][-1]


def profile_for(user: User, setup: Setup) -> Profile:
    profiles = (choice.profile(setup.model) for choice in choices_for(user) if choice.key == setup.provider)
    return next(profiles, "openai")


def pick(choices: list[Choice], key: str) -> Choice:
    """Never falls back to another provider: that would send the conversation somewhere unseen."""
    for choice in choices:
        if choice.key == key:
            return choice
    raise InputError(_("The provider of this setup is no longer there. Choose another."))
