"""Write a setup and its first request as a program."""

from typing import Literal

from playground.loop.plan import Plan
from playground.loop.setup import Setup
from playground.snippets.curl import write_curl
from playground.snippets.job import Job, Snippet
from playground.wire.conversation import Origin, Request
from playground.wire.requests import write_request

__all__ = ["LANGUAGES", "Language", "Snippet", "export"]

Language = Literal["python", "node", "curl"]
LANGUAGES: dict[Language, str] = {"curl": "curl"}
_WRITERS = {"curl": write_curl}


def export(
    language: Language, *, setup: Setup, plan: Plan, request: Request, origin: Origin, base_url: str | None
) -> Snippet:
    """`plan` is made from `setup`. `base_url` is the default where OPENAI_BASE_URL is not set."""
    return _WRITERS[language](
        Job(setup, plan, request, origin, base_url, write_request(request, origin).body)
    )
