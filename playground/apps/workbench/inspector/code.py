"""The code view: a setup and a conversation as a program."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from django.http import QueryDict

from playground.core.code_export.export import LANGUAGES, Language, export
from playground.core.doctor.provider_facts import ProviderFacts
from playground.core.loop.connection import PUBLIC_HOSTS, origin_of
from playground.core.loop.plan import SetupError
from playground.core.loop.setup import Setup
from playground.core.loop.source_setups import (
    HttpSetup,
)
from playground.core.loop.transcript import Turn
from playground.core.phrases import InputError
from playground.core.secrets.hosted import in_tools_json
from playground.core.secrets.redactor import Redactor
from playground.core.wire.conversation import ENDPOINT_NAMES
from playground.core.wire.media import without_base64


def code_view(
    setup: Setup, turns: list[Turn], base_url: str, provider: ProviderFacts, query: QueryDict
) -> dict[str, Any]:
    language: Language = next((name for name in LANGUAGES if name == query.get("language")), "python")
    endpoint = next((name for name in ENDPOINT_NAMES if name == query.get("endpoint")), setup.endpoint)
    stream = {"1": True, "0": False}.get(query.get("stream", ""), setup.stream)
    # Reading code sends nothing, so a tool need not have been allowed.
    setup = replace(setup, stream=stream, tools=[replace(tool, unreviewed=False) for tool in setup.tools])
    choices = {
        "language": language,
        "endpoint": endpoint,
        "stream": str(int(stream)),
        "languages": LANGUAGES,
        "endpoints": ENDPOINT_NAMES,
    }
    # The exporter takes those of a URL or a form from the environment. In JSON, they can only be left out.
    requests = [tool.source for tool in setup.tools if isinstance(tool.source, HttpSetup)]
    in_json = [setup.extra_body, *(source.body for source in requests if source.body_format == "json")]
    in_json += (tool.definition for tool in setup.tools)
    setup = Redactor(found for text in in_json for found in in_tools_json(text))(setup)
    try:
        snippet = export(
            language,
            setup=setup,
            turns=turns,
            origin=origin_of(base_url, setup.endpoint),
            provider=provider,
            base_url=base_url if urlsplit(base_url).netloc in PUBLIC_HOSTS else None,
            endpoint=endpoint,
        )
    except SetupError:
        return choices
    except InputError as error:
        return choices | {"fault": error.message}
    return choices | {"snippet": snippet, "has_cut_files": without_base64(snippet.code) != snippet.code}
