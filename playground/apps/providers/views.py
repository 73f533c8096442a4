from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from playground.apps.accounts.links import public_address
from playground.apps.accounts.models import SignedIn, new_simulator_token
from playground.apps.providers import vault
from playground.apps.providers.choices import ProviderOption, choices_for, pick
from playground.apps.providers.forms import ProviderForm
from playground.apps.providers.models import KnownAddress, Provider
from playground.apps.providers.presets import PRESETS
from playground.apps.providers.suggestions import fetch_models, recommended, suggestions_for
from playground.apps.web import go_to
from playground.core.phrases import InputError


@require_GET
def index(request: SignedIn) -> HttpResponse:
    address = public_address(request)
    context = {
        "choices": choices_for(request.user)[1:],
        "offered": [str(provider.pk) for provider in request.user.providers.filter(offered=True)],
        "presets": PRESETS,
        "simulator_url": f"{address}/simulator/v1/",
    }
    return render(request, "providers/index.html", context)


@require_http_methods(["GET", "POST"])
def add(request: SignedIn, preset: str) -> HttpResponse:
    if preset not in PRESETS or request.user.is_learner:
        raise Http404
    start = PRESETS[preset]
    name = str(start.name) if start.base_url else ""
    provider = Provider(
        owner=request.user, preset=preset, name=name, base_url=start.base_url, default_model=start.model
    )
    return _form(request, provider)


@require_http_methods(["GET", "POST"])
def edit(request: SignedIn, provider_id: int) -> HttpResponse:
    return _form(request, get_object_or_404(request.user.providers, pk=provider_id))


def _form(request: SignedIn, provider: Provider) -> HttpResponse:
    if request.method == "GET":
        secret = vault.readable(provider.sealed, provider.base_url)
        context = {
            "provider": provider,
            "preset": PRESETS[provider.preset],
            "has_key": bool(secret.get("key")),
            "headers": vault.headers_for_form(secret.get("headers", {})),
            "suggestions": recommended(provider.base_url),
        }
        return render(request, "providers/form.html", context)
    # Only the messages are sent back: the page keeps what was typed, and a key is never rendered.
    form = ProviderForm(request.POST, instance=provider)
    if not form.is_valid():
        return render(request, "providers/outcome.html", {"form": form})
    if "test" in request.POST:
        choice = ProviderOption(
            request.user, "unsaved", provider.name, provider.base_url, "", sealed=provider.sealed
        )
        return render(request, "providers/outcome.html", {"form": form, **_tested(choice)})
    form.save()
    KnownAddress.note(request.user.pk, provider.base_url)
    return go_to(reverse("providers"))


def _tested(choice: ProviderOption) -> dict[str, object]:
    try:
        return {"tested": True, "models": fetch_models(choice), "suggestions": suggestions_for(choice)}
    except InputError as error:
        return {"tested": True, "failure": error.message}


def _choice(request: SignedIn, key: str) -> ProviderOption:
    try:
        return pick(choices_for(request.user), key)
    except InputError:
        raise Http404 from None


@require_POST
def test(request: SignedIn, key: str) -> HttpResponse:
    if (choice := _choice(request, key)).offer:
        raise Http404
    return render(request, "providers/tested.html", _tested(choice))


@require_GET
def models(request: SignedIn, key: str) -> HttpResponse:
    return render(request, "providers/models.html", {"suggestions": suggestions_for(_choice(request, key))})


@require_POST
def delete(request: SignedIn, provider_id: int) -> HttpResponse:
    get_object_or_404(request.user.providers, pk=provider_id).delete()
    return go_to(reverse("providers"))


@require_POST
def replace_token(request: SignedIn) -> HttpResponse:
    request.user.simulator_token = new_simulator_token()
    request.user.save(update_fields=["simulator_token"])
    return redirect("providers")
