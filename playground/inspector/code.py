"""The code view: a setup and a conversation as a program."""

from dataclasses import replace
from typing import Any

from django.http import QueryDict

from playground.loop.connection import OPENAI_URL, origin_of
from playground.loop.history import next_request
from playground.loop.plan import SetupError, make_plan
from playground.loop.setup import Setup
from playground.loop.transcript import Turn
from playground.providers.presets import PRESETS
from playground.snippets.export import LANGUAGES, Language, export
from playground.wire.conversation import ENDPOINT_NAMES

# Any other base URL may be private, so the code takes it from the environment.
_PUBLIC_URLS = {preset.base_url for preset in PRESETS.values()} - {OPENAI_URL, ""}


def code_view(setup: Setup, turns: list[Turn], base_url: str, query: QueryDict) -> dict[str, Any]:
    language: Language = next((name for name in LANGUAGES if name == query.get("language")), "python")
    endpoint = next((name for name in ENDPOINT_NAMES if name == query.get("endpoint")), setup.endpoint)
    stream = {"1": True, "0": False}.get(query.get("stream", ""), setup.stream)
    setup = replace(setup, endpoint=endpoint, stream=stream)
    choices = {
        "language": language,
        "endpoint": endpoint,
        "stream": str(int(stream)),
        "languages": LANGUAGES,
        "endpoints": ENDPOINT_NAMES,
    }
    try:
        plan = make_plan(setup)
    except SetupError:
        return choices
    origin = origin_of(base_url, endpoint)
    request = next_request(plan, turns, origin)
    shown_url = base_url if base_url in _PUBLIC_URLS else None
    return choices | {
        "snippet": export(
            language, setup=setup, plan=plan, request=request, origin=origin, base_url=shown_url
        )
    }
