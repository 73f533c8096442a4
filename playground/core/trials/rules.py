"""Did the provider keep each rule? "Held" needs a sign that the model would otherwise have broken it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

from playground.core.loop.transcript import Round
from playground.core.loop.verdicts import judge_output
from playground.core.phrases import Phrase, _
from playground.core.trials.grading import trouble_in
from playground.core.trials.probes import CODE_WORD
from playground.core.trials.unattended import Recording
from playground.core.wire.assemble import ReplyReader
from playground.core.wire.conversation import OutputFormat
from playground.core.wire.reply import Reply

Verdict = Literal["held", "ignored", "refused", "inconclusive"]
Ruling = tuple[Verdict, Phrase]

VERDICTS = {
    "held": _("held"),
    "ignored": _("ignored"),
    "refused": _("refused"),
    "inconclusive": _("inconclusive"),
}
# The other errors are about the key, the load or the server, not about what was asked for.
REFUSALS = (400, 404, 405, 415, 422, 501)

_UNTEMPTED: Ruling = (
    "inconclusive",
    _("The model kept this rule even without the setting, so the setting was not tested."),
)
_NO_CALL: Ruling = "inconclusive", _("The model made no call, so there was nothing to judge.")
_CUT: Ruling = "inconclusive", _("The reply ended before it showed anything. A higher token cap may help.")


@dataclass(frozen=True)
class Seen:
    recording: Recording
    token_cap: int

    @property
    def round(self) -> Round:
        return self.recording.turn.rounds[-1]

    @property
    def reply(self) -> Reply:
        assert self.round.reply is not None
        return self.round.reply

    @property
    def is_whole(self) -> bool:
        """Some servers call a reply complete that the token cap cut off."""
        return self.round.complete and not (self.reply.usage and self.reply.usage.output >= self.token_cap)

    @property
    def names(self) -> list[str]:
        return [call.name for call in self.reply.calls]

    @property
    def misfits(self) -> bool:
        return any(record.rejection and record.call.name == "get_weather" for record in self.round.calls)

    @property
    def failure(self) -> Ruling | None:
        trouble, status, error = trouble_in(self.round), self.round.status, self.reply.error
        if status in (400, 422) and error:
            return "refused", _("HTTP %(status)s: “%(said)s”", status=status or 0, said=error.message[:300])
        return ("refused" if status in REFUSALS else "inconclusive", trouble) if trouble else None


Evidence = Mapping[str, Seen]


def _calls(seen: Seen, _all: Evidence) -> Ruling:
    if not seen.is_whole:
        return _CUT
    if not seen.names:
        return "inconclusive", _("No call came. The model chose not to, or the server dropped the tools.")
    return "held", _("It called %(name)s.", name=seen.names[0])


def _streamed(seen: Seen, _all: Evidence) -> Ruling:
    reader = ReplyReader(seen.round.origin.provider)
    reader.feed(bytes(seen.recording.rounds[-1].reply))
    reader.finish()
    pieces = max((len(part.pieces) for part in reader.parts if part.kind == "call"), default=0)
    if pieces > 1:
        return "held", _("The arguments arrived in %(count)s pieces.", count=pieces)
    if not seen.is_whole:
        return _CUT
    return ("ignored", _("The arguments arrived in one piece.")) if pieces else _NO_CALL


def _usage(seen: Seen, _all: Evidence) -> Ruling:
    if seen.reply.usage:
        return "held", _("The stream reported its tokens.")
    return "ignored", _("The stream ended without reporting its tokens.")


def _parallel_on(seen: Seen, _all: Evidence) -> Ruling:
    if len(seen.names) > 1:
        return "held", _("It made %(count)s calls at once.", count=len(seen.names))
    return "inconclusive", _("The model did not make two calls at once, which it is free not to.")


def _parallel_off(seen: Seen, evidence: Evidence) -> Ruling:
    if len(seen.names) > 1:
        return "ignored", _("It made %(count)s calls at once.", count=len(seen.names))
    if not seen.is_whole:
        return _CUT
    if not seen.names:
        return _NO_CALL
    if len(evidence["parallel_on"].names) < 2:
        return _UNTEMPTED
    return "held", _("It made one call, and several when that was allowed.")


def _auto(seen: Seen, _all: Evidence) -> Ruling:
    if seen.names:
        return "inconclusive", _("It called a tool that it did not need, which auto allows.")
    return ("held", _("It answered in text when no tool was needed.")) if seen.reply.text else _CUT


def _none(seen: Seen, evidence: Evidence) -> Ruling:
    if seen.names:
        return "ignored", _("It called %(name)s.", name=seen.names[0])
    if not seen.is_whole and not seen.reply.text:
        return _CUT
    if not evidence["call"].names:
        return _UNTEMPTED
    if '"get_weather"' in seen.reply.text:
        return "held", _("No call came, but the model wrote one into its text.")
    return "held", _("No call came, and one did without the setting.")


def _required(seen: Seen, evidence: Evidence) -> Ruling:
    if not seen.names:
        return ("ignored", _("It answered without a call.")) if seen.is_whole else _CUT
    if evidence["auto"].names or not evidence["auto"].reply.text:
        return _UNTEMPTED
    return "held", _("It made a call although the message asked for none.")


def _only_time(seen: Seen, evidence: Evidence, forced: bool) -> Ruling:
    if others := [name for name in seen.names if name != "get_time"]:
        return "ignored", _("It called %(name)s, and only get_time was allowed.", name=others[0])
    if not seen.is_whole:
        return _CUT
    if forced and not seen.names:
        return "ignored", _("It answered without a call.")
    if "get_weather" not in evidence["call"].names and not (forced and evidence["call"].reply.text):
        return _UNTEMPTED
    return "held", _("Asked about the weather, it kept to what was allowed.")


def _strict(seen: Seen, evidence: Evidence) -> Ruling:
    if not seen.is_whole:
        return _CUT
    if "get_weather" not in seen.names:
        return _NO_CALL
    if seen.misfits:
        return "ignored", _("The arguments do not fit the schema.")
    if evidence["loose"].misfits:
        return "held", _("The arguments fit the schema, and without strict they did not.")
    if evidence["unfit"].round.status in REFUSALS:
        return "held", _("The arguments fit, and a schema that strict mode forbids was refused.")
    if evidence["unfit"].failure:
        return _UNTEMPTED
    return "inconclusive", _(
        "Strict made no visible difference: nothing broke the schema with or without it, "
        "and a schema that strict mode forbids was accepted."
    )


def _json(seen: Seen, evidence: Evidence, schema: bool) -> Ruling:
    if not seen.is_whole and seen.reply.text.lstrip()[:1] in ("", "{"):
        return _CUT
    if seen.round.output_faults != []:
        return "ignored", _("The answer does not fit the schema.") if schema else _("The answer is not JSON.")
    prose = evidence["prose"].reply.text
    if not schema and not (prose and judge_output(prose, OutputFormat("json_object"))):
        return _UNTEMPTED
    return "held", _("It answered in JSON although the message asked for prose.")


def _chain(seen: Seen, evidence: Evidence) -> Ruling:
    first = evidence["remember"]
    if not first.round.complete:
        return _CUT
    if not first.reply.response_id:
        return "ignored", _("The first response had no id to go on from.")
    if CODE_WORD in seen.reply.text.lower():
        return "held", _("It knew a word that only the earlier response had been told.")
    if not (seen.reply.usage and first.reply.usage):
        return "inconclusive", _("It did not know the earlier word, and no token count tells why.")
    # The second message is much the shorter, so only the first can make its prompt the longer.
    if seen.reply.usage.input > first.reply.usage.input:
        return "held", _("The earlier turn was counted among the input tokens.")
    return "ignored", _("It did not know the earlier word, and the earlier turn was not in its input.")


@dataclass(frozen=True)
class Rule:
    label: Phrase | str
    # The probe that shows it, then those that it is compared with.
    probes: tuple[str, ...]
    judge: Callable[[Seen, Evidence], Ruling]


RULES = {
    "calls": Rule(_("Calls"), ("call",), _calls),
    "streamed_arguments": Rule(_("Streamed arguments"), ("stream",), _streamed),
    "stream_usage": Rule(_("Usage in streams"), ("stream",), _usage),
    "parallel_on": Rule(_("Parallel calls on"), ("parallel_on",), _parallel_on),
    "parallel_off": Rule(_("Parallel calls off"), ("parallel_off", "parallel_on"), _parallel_off),
    "choice_auto": Rule("tool_choice: auto", ("auto",), _auto),
    "choice_none": Rule("tool_choice: none", ("none", "call"), _none),
    "choice_required": Rule("tool_choice: required", ("required", "auto"), _required),
    "choice_named": Rule(_("tool_choice: one function"), ("named", "call"), partial(_only_time, forced=True)),
    "choice_allowed_auto": Rule(
        "allowed_tools: auto", ("allowed_auto", "call"), partial(_only_time, forced=False)
    ),
    "choice_allowed_required": Rule(
        "allowed_tools: required", ("allowed_required", "call"), partial(_only_time, forced=True)
    ),
    "strict": Rule(_("Strict mode"), ("strict", "loose", "unfit"), _strict),
    "json_object": Rule(_("JSON mode"), ("json_object", "prose"), partial(_json, schema=False)),
    "json_schema": Rule(_("JSON schema"), ("json_schema", "prose"), partial(_json, schema=True)),
    "previous_response_id": Rule("previous_response_id", ("chain", "remember"), _chain),
}
