"""Every POST that carries a token is done once, whichever process it reaches and however often.

The page gives each action a token (static/js/once.js). The first request to store it runs the view; a
repeat waits for that answer and gets a copy. A refusal gives the token back. No view needs to know.
"""

import base64
import hashlib
import json
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.db import IntegrityError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from playground.apps.once.models import Action

KEPT = timedelta(hours=1)
WAIT_SECONDS = 50
# A repeat of an action with a longer answer is told only that it was done.
MOST_KEPT_BYTES = 500_000
_CLAIM, _FIRST_ANSWER = "once.claim", "once.first_answer"


@dataclass(frozen=True)
class _Claim:
    key: str
    cipher: Fernet

    @classmethod
    def of(cls, request: HttpRequest, token: str) -> "_Claim":
        """A token counts for one address in one browser, so nobody else can ask for its answer."""
        browser = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
        digest = hashlib.sha512(json.dumps([token, request.path, browser]).encode()).digest()
        return cls(digest[:32].hex(), Fernet(base64.urlsafe_b64encode(digest[32:])))

    def take(self) -> bool:
        try:
            Action(self.key).save(force_insert=True)
        except IntegrityError:
            return False
        return True

    def settle(self, response: HttpResponse) -> None:
        row = Action.objects.filter(key=self.key)
        if response.status_code >= 400:
            row.delete()
        else:
            row.update(answer=self.cipher.encrypt(_packed(response)).decode())
        Action.objects.filter(created_at__lt=timezone.now() - KEPT).delete()

    def first_answer(self) -> HttpResponse | None:
        answer = Action.objects.filter(key=self.key).values_list("answer", flat=True).first()
        return _unpacked(self.cipher.decrypt(answer)) if answer else None


class Once:
    """Above sessions and CSRF: a browser that repeats a form drops the first answer, sign-in and all."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if claim := request.META.get(_CLAIM):
            with suppress(OperationalError):
                claim.settle(response)
        return request.META.get(_FIRST_ANSWER, response)  # type: ignore[no-any-return]

    def process_view(self, request: HttpRequest, view: Any, *_arguments: Any) -> HttpResponse | None:
        # An API's body is not a form, and is left unread.
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        if not (token := request.headers.get("X-Once") or request.POST.get("once")):
            return None
        claim, deadline = _Claim.of(request, token), time.monotonic() + WAIT_SECONDS
        # On a full disk, deleting must still be possible.
        with suppress(OperationalError):
            while not claim.take():
                if answer := claim.first_answer():
                    # It is handed over above the other middleware, which would change its cookies.
                    request.META[_FIRST_ANSWER] = answer
                    return HttpResponse()
                if time.monotonic() > deadline:
                    text = _(
                        "That was already sent, and has not finished. "
                        "Reload the page to see whether it was done."
                    )
                    return HttpResponse(text, status=425, content_type="text/plain; charset=utf-8")
                time.sleep(0.05)
            request.META[_CLAIM] = claim
        return None


def _packed(response: HttpResponse) -> bytes:
    if response.streaming or len(response.content) > MOST_KEPT_BYTES:
        response = HttpResponse(status=204)
    head = [response.status_code, dict(response.headers), response.cookies.output(header="", sep="\n")]
    return zlib.compress(json.dumps(head).encode() + b"\n" + response.content, 1)


def _unpacked(packed: bytes) -> HttpResponse:
    head, _newline, content = zlib.decompress(packed).partition(b"\n")
    status, headers, cookies = json.loads(head)
    response = HttpResponse(content, status=status, headers=headers | {"X-Once": "repeat"})
    for cookie in cookies.splitlines():
        response.cookies.load(cookie)
    return response
