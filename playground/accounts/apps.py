from django.apps import AppConfig
from django.utils.translation import gettext

from playground import phrases


class AccountsConfig(AppConfig):
    name = "playground.accounts"

    def ready(self) -> None:
        phrases.use_translator(gettext)
