"""Write a setup and its first request as a program."""

from typing import Literal

from playground.core.code_export.curl import write_curl
from playground.core.code_export.node import write_node
from playground.core.code_export.python import write_python
from playground.core.code_export.spec import ProgramSpec, Snippet
from playground.core.loop.credentials import Credential, split_credentials
from playground.core.loop.plan import Plan
from playground.core.loop.setup import Setup
from playground.core.wire.conversation import Origin, Request
from playground.core.wire.requests import write_request

__all__ = ["LANGUAGES", "Language", "Snippet", "export"]

Language = Literal["python", "node", "curl"]
LANGUAGES: dict[Language, str] = {"python": "Python", "node": "Node.js", "curl": "curl"}
_WRITERS = {"python": write_python, "node": write_node, "curl": write_curl}


def export(
    language: Language, *, setup: Setup, plan: Plan, request: Request, origin: Origin, base_url: str | None
) -> Snippet:
    """`plan` is made from `setup`. With no `base_url`, the program needs OPENAI_BASE_URL to be set."""
    if base_url and any(isinstance(piece, Credential) for piece in split_credentials(base_url)):
        base_url = None
    body = write_request(request, origin).body
    return _WRITERS[language](ProgramSpec(setup, plan, request, origin, base_url, body))
