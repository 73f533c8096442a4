"""Read what had arrived of a reply that never ended."""

from dataclasses import replace

from playground.core.loop.transcript import Round
from playground.core.phrases import _
from playground.core.wire.assemble import ReplyReader


def cut_short(round_: Round, raw: bytes) -> Round:
    """A round whose reply was still arriving gets what had arrived."""
    if round_.reply is None:
        reader = ReplyReader(round_.origin.provider)
        reader.feed(raw)
        cause = _("Interrupted while the reply was arriving.")
        round_.reply = replace(reader.finish(), outcome="truncated", cause=cause, quirks=(), echoed_tools=())
    return round_
