from django.apps import AppConfig
from django.utils.translation import gettext

from playground.core import phrases


class AccountsConfig(AppConfig):
    name = "playground.apps.accounts"

    def ready(self) -> None:
        phrases.use_translator(gettext)
