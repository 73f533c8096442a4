"""While a request waits for its job, the page asks beside it how far that is."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_GET

from playground.apps.heavy.models import Progress
from playground.core.phrases import Phrase
from playground.core.progress import Watcher

# After this long without news, its server process has died.
_STALE = timedelta(minutes=10)


def _key(request: HttpRequest, path: str) -> str:
    """Hashed, since the address of a share is a secret."""
    return hashlib.sha256(f"{request.user.pk} {path}".encode()).hexdigest()


@contextmanager
def published(request: HttpRequest | None) -> Iterator[Watcher]:
    """A job goes on where its progress cannot be stored, as on a full disk."""

    def publish(what: Phrase, done: int, total: int) -> None:
        if request:
            with suppress(DatabaseError):
                Progress(_key(request, request.path), str(what), done, total).save()
        # Requests that wait must not use up PostgreSQL's connections.
        connection.close()

    try:
        yield publish
    finally:
        if request:
            is_over = Q(key=_key(request, request.path)) | Q(updated_at__lt=timezone.now() - _STALE)
            with suppress(DatabaseError):
                Progress.objects.filter(is_over).delete()


@login_not_required
@require_GET
def progress(request: HttpRequest) -> HttpResponse:
    """Of the asker's own request to the path in `of`."""
    key = _key(request, request.GET.get("of", ""))
    rows = Progress.objects.filter(key=key, updated_at__gt=timezone.now() - _STALE)
    found = rows.values("what", "done", "total").first()
    return JsonResponse(found) if found else HttpResponse(status=204)
