"""What a run is found by. Substrings, since Japanese has no spaces and a word can be one character."""

from collections.abc import Sequence
from contextlib import suppress

from playground.apps.runs.models import Run, RunText
from playground.core import jsontext
from playground.core.jsontext import JsonError
from playground.core.loop.transcript import Round
from playground.core.text import folded
from playground.core.wire.conversation import Message


def index_of(run: Run, rounds: Sequence[Round]) -> RunText:
    texts = [*(item.text for item in run.preamble if isinstance(item, Message)), run.message]
    names: set[str] = set()
    for round_ in rounds:
        if reply := round_.reply:
            texts += [
                reply.text,
                reply.refusal,
                *(f"{call.name} {_readable(call.arguments)}" for call in reply.calls),
            ]
            names.update(call.name for call in reply.calls)
        texts += [_readable(record.result) for record in round_.calls]
    return RunText(
        run_id=run.pk, tools=folded(" ".join(sorted(names))), text=folded("\n".join(filter(None, texts)))
    )


def _readable(text: str) -> str:
    """Models often write Japanese in JSON as escapes."""
    if "\\u" in text:
        with suppress(JsonError):
            return jsontext.compact(jsontext.parse(text))
    return text
