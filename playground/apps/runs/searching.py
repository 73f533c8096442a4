"""What a run is found by. Substrings, since Japanese has no spaces and a word can be one character."""

from collections.abc import Sequence
from contextlib import suppress

from playground.apps.runs.models import Run, RunText
from playground.core import jsontext
from playground.core.jsontext import JsonError
from playground.core.loop.transcript import Round
from playground.core.text import folded
from playground.core.wire.conversation import Call, Item, Message, Result


def index_of(run: Run, rounds: Sequence[Round]) -> RunText:
    texts = [_words_of(item) for item in run.opening]
    names = {item.name for item in run.opening if isinstance(item, Call)}
    for round_ in rounds:
        if reply := round_.reply:
            texts += [reply.text, reply.refusal, *map(_words_of, reply.calls)]
            names.update(call.name for call in reply.calls)
        texts += [_readable(record.shown_result) for record in round_.calls]
    return RunText(
        run_id=run.pk, tools=folded(" ".join(sorted(names))), text=folded("\n".join(filter(None, texts)))
    )


def _words_of(item: Item) -> str:
    match item:
        case Message():
            return item.shown
        case Call():
            return f"{item.name} {_readable(item.arguments)}"
        case Result():
            return _readable(item.shown)
    return ""


def _readable(text: str) -> str:
    """Models often write Japanese in JSON as escapes."""
    if "\\u" in text:
        with suppress(JsonError):
            return jsontext.compact(jsontext.parse_exact(text))
    return text
