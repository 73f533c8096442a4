"""Write a setup and a conversation as a program."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from playground.core.code_export.curl import write_curl
from playground.core.code_export.node import write_node
from playground.core.code_export.python import write_python
from playground.core.code_export.spec import ProgramSpec, Snippet
from playground.core.doctor.provider_facts import ProviderFacts
from playground.core.jsontext import compact, without
from playground.core.loop.history import next_request
from playground.core.loop.plan import make_plan
from playground.core.loop.request_body import translate_body, write_body
from playground.core.loop.setup import Setup
from playground.core.loop.transcript import Round, Turn
from playground.core.phrases import _
from playground.core.secrets.finding import Secret, split_url
from playground.core.secrets.signs import MASK
from playground.core.wire.conversation import Endpoint, Origin, Transfer
from playground.core.wire.namespaces import flattened
from playground.core.wire.requests import read_request

__all__ = ["LANGUAGES", "Language", "Snippet", "export"]

Language = Literal["python", "node", "curl"]
LANGUAGES: dict[Language, str] = {"python": "Python", "node": "Node.js", "curl": "curl"}
_WRITERS = {"python": write_python, "node": write_node, "curl": write_curl}


def export(
    language: Language,
    *,
    setup: Setup,
    turns: Sequence[Turn],
    origin: Origin,
    provider: ProviderFacts,
    base_url: str | None,
    endpoint: Endpoint | None = None,
) -> Snippet:
    """A program that runs the last turn, on the setup's endpoint or on `endpoint`.

    With no `base_url`, it needs OPENAI_BASE_URL to be set. Raises SetupError, or InputError if the request
    cannot be translated.
    """
    if base_url and any(isinstance(piece, Secret) for piece in split_url(base_url)):
        base_url = None
    endpoint = endpoint or origin.endpoint
    kept = _up_to_last_edit(turns[-1].rounds)
    plan = make_plan(setup)
    plan = replace(
        plan,
        round_cap=max(1, plan.round_cap - sum(round_.complete for round_ in kept)),
        chained=plan.chained and endpoint == origin.endpoint,
    )
    request = next_request(plan, [*turns[:-1], replace(turns[-1], rounds=kept)], origin)
    # A program adds to its input, so that has to be a list.
    request = replace(request, spelling=request.spelling and replace(request.spelling, plain_input=False))
    written = write_body(request, origin, provider)
    body, remarks = written.body, written.remarks
    if endpoint != origin.endpoint:
        written = translate_body(body, origin.endpoint, provider)
        body = without(written.body, *(key for key, value in request.extra.items() if value is None))
        remarks += written.remarks
        origin = replace(origin, endpoint=endpoint)
        request = read_request(body, origin)
    if endpoint == "chat":
        request = flattened(request, Transfer(origin))
    if kept:
        remarks.append(
            _("The program goes on from round %(number)s, to keep what was edited.", number=kept[-1].number)
        )
    if MASK in compact(body.get("tools")):
        remarks.append(_("A credential in a hosted tool is left out. Write it in place of [secret]."))
    snippet = _WRITERS[language](ProgramSpec(setup, plan, request, origin, base_url, body))
    return replace(snippet, remarks=tuple(remarks))


def _up_to_last_edit(rounds: list[Round]) -> list[Round]:
    """What a person changed would not come about again, so it is part of the first request."""
    edited = [
        position
        for position, round_ in enumerate(rounds)
        if round_.edited
        or any(call.answered_by == "edited" or call.edited_arguments for call in round_.calls)
    ]
    return rounds[: edited[-1] + 1] if edited else []
