"""What a request may ask of the Simulator, by header: a pace, and a way to misbehave."""

from playground.core.phrases import Phrase, _

PACE_HEADER = "x-simulator-pace"
FAULT_HEADER = "x-simulator-fault"
# A reply to give in place of its own, as JSON: {"text": ..., "calls": [[name, arguments], ...]}.
PLAY_HEADER = "x-simulator-play"

PACES: dict[str, Phrase] = {
    "instant": _("Instant"),
    "natural": _("Natural"),
    "slow": _("Slow motion"),
}

FAULTS: dict[str, Phrase] = {
    "malformed-json": _("Arguments that are not valid JSON"),
    "invalid-arguments": _("Arguments against the schema"),
    "unknown-tool": _("A call to a tool that does not exist"),
    "endless-calls": _("Endless calls"),
    "cut-off": _("Cut off mid-arguments"),
    "refusal": _("A refusal"),
    "endless-whitespace": _("Endless whitespace"),
    "rate-limit": _("HTTP 429: rate limit"),
    "server-error": _("HTTP 500: server error"),
    "dropped-stream": _("A dropped stream"),
    "no-index": _("Stream dialect: calls have no index"),
    "all-index-zero": _("Stream dialect: every call has index 0"),
    "no-ids": _("Stream dialect: calls have no ids"),
}
