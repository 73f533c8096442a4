"""What a user has stored that must never be shown to others."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from playground.apps.accounts.models import User
from playground.apps.providers import vault
from playground.apps.providers.choices import choices_for
from playground.apps.providers.models import KnownAddress, ToolSecret
from playground.core.loop.connection import PUBLIC_HOSTS
from playground.core.phrases import InputError, _
from playground.core.secrets.finding import Secret, in_headers
from playground.core.session_file.redaction import SessionRedactor


def redactor_of(user: User) -> SessionRedactor:
    """It knows every key, stored header and private address that the user's runs may have touched."""
    rows = ToolSecret.objects.filter(owner=user).values_list("pk", "sealed")
    tool_headers = {str(row_id): vault.readable(sealed, None) for row_id, sealed in rows}
    return SessionRedactor(_of_providers(user), tool_headers)


def _of_providers(user: User) -> Iterator[Secret]:
    yield Secret(user.simulator_token, source=_("Simulator"))
    addresses = set(KnownAddress.objects.filter(owner=user).values_list("base_url", flat=True))
    for choice in choices_for(user)[1:]:
        addresses.add(choice.base_url)
        source = _("the provider %(name)s", name=choice.name)
        with suppress(InputError):
            yield from (replace(secret, source=source) for secret in in_headers(choice.connect().headers))
    for address in sorted(addresses):
        if (host := urlsplit(address).netloc) not in PUBLIC_HOSTS:
            yield from (Secret(value, kind="address", source=_("a provider")) for value in (address, host))
