"""The Simulator inside the web app: its memory, and its door for other programs."""

from datetime import timedelta
from typing import TYPE_CHECKING

from channels.db import database_sync_to_async
from django.contrib.auth.decorators import login_not_required
from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt

from playground.apps.accounts.models import User
from playground.apps.providers.models import SimulatorState

if TYPE_CHECKING:
    from playground.core.simulator.server import Simulator

REMEMBERED = timedelta(days=30)
MOST_REMEMBERED = 100 * 2**20
# Adding up reads all of a person's responses, so it is done after a long one, and otherwise now and then.
_LONG, _NOW_AND_THEN = 100_000, 100


class _StoredResponses:
    def __init__(self, user: User) -> None:
        self._user = user

    async def get(self, response_id: str) -> str | None:
        states = SimulatorState.objects.filter(owner=self._user, response_id=response_id)
        return await database_sync_to_async(states.values_list("state", flat=True).first)()  # type: ignore[no-any-return]

    async def put(self, response_id: str, state: str) -> None:
        await database_sync_to_async(self._put)(response_id, state)

    def _put(self, response_id: str, state: str) -> None:
        row, _is_new = SimulatorState.objects.update_or_create(
            owner=self._user, response_id=response_id, defaults={"state": state}
        )
        SimulatorState.objects.filter(stored_at__lt=timezone.now() - REMEMBERED).delete()
        if len(state) > _LONG or row.pk % _NOW_AND_THEN == 0:
            self._forget_the_oldest()

    def _forget_the_oldest(self) -> None:
        states, left = SimulatorState.objects.filter(owner=self._user), MOST_REMEMBERED
        for pk, size in list(states.order_by("-pk").values_list("pk", Length("state"))):
            if (left := left - size) < 0:
                states.filter(pk__lte=pk).delete()
                return


def simulator_for(user: User) -> "Simulator":
    from playground.core.simulator.server import Simulator

    return Simulator(_StoredResponses(user))


@login_not_required
@csrf_exempt
async def api(request: HttpRequest, path: str) -> HttpResponseBase:
    """Takes only the token, never a cookie, so another site cannot use it."""
    token = request.headers.get("Authorization", "").removeprefix("Bearer ").strip()
    user = await User.objects.filter(simulator_token=token, is_active=True).afirst()
    if user is None:
        message = "Incorrect API key provided. Use the Simulator token from the Providers page."
        error = {
            "message": message,
            "type": "invalid_request_error",
            "param": None,
            "code": "invalid_api_key",
        }
        return JsonResponse({"error": error}, status=401)
    headers = {name.lower(): value for name, value in request.headers.items()}
    answer = await simulator_for(user).handle(request.method or "", path, headers, request.body)
    return StreamingHttpResponse(answer.body, status=answer.status, headers=answer.headers)
