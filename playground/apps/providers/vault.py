"""The one place where secrets are encrypted and read."""

import base64
import hashlib
import json
from typing import TYPE_CHECKING

from django.conf import settings

from playground.core.jsontext import Json
from playground.core.loop.connection import parse_headers
from playground.core.phrases import InputError, _

if TYPE_CHECKING:
    from cryptography.fernet import Fernet

# Stands for a header's value in a form, and keeps that value when it is posted back.
SAVED = "(saved)"


def _fernet() -> "Fernet":
    # Late, since it is a tenth of a worker process's memory.
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(settings.ENCRYPTION_KEY.encode()).digest()))


def seal(secret: Json, bound_to: str) -> str:
    return _fernet().encrypt(json.dumps([bound_to, secret]).encode()).decode() if any(secret.values()) else ""


def unseal(sealed: str, bound_to: str | None) -> Json:
    """Empty if sealed for another address; None takes any. Raises InputError if the key has changed."""
    if not sealed:
        return {}
    from cryptography.fernet import InvalidToken

    try:
        address, secret = json.loads(_fernet().decrypt(sealed))
    except InvalidToken:
        message = _(
            "The saved key or headers cannot be read, because encryption.key has changed. Enter them again."
        )
        raise InputError(message) from None
    return dict(secret) if bound_to in (address, None) else {}


def readable(sealed: str, bound_to: str | None) -> Json:
    """For a form that is about to replace what cannot be read."""
    try:
        return unseal(sealed, bound_to)
    except InputError:
        return {}


def headers_for_form(headers: dict[str, str]) -> str:
    return "\n".join(f"{name}: {SAVED}" for name in headers)


def headers_from_form(text: str, saved: dict[str, str]) -> dict[str, str]:
    headers = parse_headers(text)
    for name, value in headers.items():
        if value == SAVED and name not in saved:
            raise InputError(
                _("Enter the value of %(name)s again: a saved value stays with its address.", name=name)
            )
    return {name: saved[name] if value == SAVED else value for name, value in headers.items()}
