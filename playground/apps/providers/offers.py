"""A provider offered to the team: what members may send through it, and their daily allowance.

The rules are applied to the finished body of every request, so no setting can get round them. Each
request first reserves the most it could use, in one conditional update, so concurrent runs cannot either.
"""

from dataclasses import dataclass
from datetime import date

from channels.db import database_sync_to_async
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from playground.apps.accounts.models import Role, User
from playground.apps.providers.models import DailyUse, Provider
from playground.core.doctor.provider_facts import TOKEN_CAP_KEYS, facts_at
from playground.core.jsontext import Json, as_list, as_object
from playground.core.phrases import InputError, _

OFFERED = Q(offered=True, owner__is_active=True, owner__role__in=(Role.OWNER, Role.ADMIN))

# What else exists multiplies the cost, bills outside tokens, or reads what others stored with the key.
_ALLOWED_KEYS = frozenset(
    {
        *("model", "messages", "input", "instructions", "tools", "tool_choice", "parallel_tool_calls"),
        *("response_format", "text", "verbosity", "reasoning", "reasoning_effort", "include", "store"),
        *(*TOKEN_CAP_KEYS, "stream", "stream_options"),
        *("temperature", "top_p", "seed", "stop", "frequency_penalty", "presence_penalty"),
    }
)
_ALLOWED_ITEMS = (
    *(None, "message", "reasoning"),
    *("function_call", "function_call_output", "custom_tool_call", "custom_tool_call_output"),
)
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal", "reasoning_text")


@dataclass(frozen=True)
class Offer:
    provider: Provider
    user: User

    def check(self, body: Json) -> int:
        """The most tokens that the reply may have. Raises InputError."""
        provider = self.provider
        if body.get("model") not in provider.model_names:
            raise InputError(
                _("This provider is offered only for: %(models)s.", models=", ".join(provider.model_names))
            )
        if refused := [*(key for key in body if key not in _ALLOWED_KEYS), *_unmetered(body)]:
            raise InputError(_("%(what)s cannot be used on a provider offered to the team.", what=refused[0]))
        facts = facts_at(provider.base_url, provider.preset)
        key = facts.token_cap_key("chat" if "messages" in body else "responses", body["model"])
        cap = body.get(key)
        # Of several caps, a provider may go by any.
        if (
            len(body.keys() & TOKEN_CAP_KEYS) > 1
            or type(cap) is not int
            or not 0 < cap <= provider.most_output_tokens
        ):
            raise InputError(
                _("On this provider the token cap can be at most %(most)s.", most=provider.most_output_tokens)
            )
        return cap

    async def admit(self, body: Json, size: int) -> "_Ticket":
        ticket: _Ticket = await database_sync_to_async(self._reserve)(body, size)
        return ticket

    def _reserve(self, body: Json, size: int) -> "_Ticket":
        # Read again: the offer may have changed since the run began.
        provider = Provider.objects.filter(OFFERED, pk=self.provider.pk).first()
        if provider is None:
            raise InputError(_("This provider is no longer offered to the team."))
        # A token is at least one byte, so the body's size bounds the input.
        cap = Offer(provider, self.user).check(body)
        tokens = size + cap
        use, _created = DailyUse.objects.get_or_create(
            provider=provider, user=self.user, day=today(), defaults={"provider_name": provider.name}
        )
        row = DailyUse.objects.filter(pk=use.pk)
        room = row.filter(tokens__lte=provider.daily_tokens - tokens)
        if not room.update(tokens=F("tokens") + tokens, requests=F("requests") + 1):
            message = _(
                "Not sent: it could use up to %(needed)s tokens, and %(left)s of your daily allowance "
                "are left. "
                "Lower the token cap, or wait for midnight UTC.",
                needed=f"{tokens:,}",
                left=f"{self.left:,}",
            )
            raise InputError(message)
        return _Ticket(row, tokens, cap)

    @property
    def left(self) -> int:
        use = DailyUse.objects.filter(provider=self.provider, user=self.user, day=today()).first()
        return max(0, self.provider.daily_tokens - (use.tokens if use else 0))


@dataclass(frozen=True)
class _Ticket:
    row: QuerySet[DailyUse]
    reserved: int
    cap: int

    async def settle(self, tokens: int) -> None:
        await database_sync_to_async(self.row.update)(tokens=F("tokens") - self.reserved + tokens)


def today() -> date:
    return timezone.now().date()


def _unmetered(body: Json) -> list[str]:
    """Hosted tools, images, files and stored items all cost more than their bytes."""
    found = [
        str(tool.get("type"))
        for tool in map(as_object, as_list(body.get("tools")))
        if tool.get("type") not in ("function", "custom")
    ]
    found += [
        f"reasoning.{key}" for key in as_object(body.get("reasoning")) if key not in ("effort", "summary")
    ]
    found += ["store"] if body.get("store") else []
    for item in map(as_object, as_list(body.get("messages") or body.get("input"))):
        if item.get("type") not in _ALLOWED_ITEMS or not item.keys() & {"type", "role"} or item.get("audio"):
            found.append(str(item.get("type") or "item_reference"))
        parts = map(as_object, [*as_list(item.get("content")), *as_list(item.get("output"))])
        found += [str(part.get("type")) for part in parts if part.get("type") not in _TEXT_PARTS]
    return found
