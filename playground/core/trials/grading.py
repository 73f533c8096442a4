"""Was a run what its case expects? What the provider got wrong is never held against the model."""

import re
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Literal

from playground.core import jsontext, limits
from playground.core.jsontext import JsonError, same_json
from playground.core.loop.transcript import CallRecord, Ending, Round
from playground.core.loop.verdicts import arguments_of
from playground.core.phrases import Phrase, _
from playground.core.text import folded
from playground.core.trials.cases import Case, ExpectedCall

# "undecided": a call got no real result, before the run had shown what was expected.
Verdict = Literal["passed", "failed", "error", "undecided"]

# Groq answers with an error where other providers pass on what the model got wrong.
_MODEL_ERRORS = ("tool_use_failed", "json_validate_failed")

_TYPOGRAPHY = str.maketrans("‘’“”−", "''\"\"-")
_LATIN = "[a-zß-öø-ɏḀ-ỿ]"
# A place within a word or a number. A dash after either, as in A-21 or 18-21, is no minus sign.
_INSIDE = re.compile(
    rf"(?<={_LATIN})(?={_LATIN})|(?<=\d)(?=\.?\d|,\d{{3}}(?!\d))|(?<=\d\.)(?=\d)|(?<=\d,)(?=\d{{3}}(?!\d))"
    rf"|(?<=-)(?<!\d-)(?<!{_LATIN}-)(?=\d)"
)


@dataclass(frozen=True)
class Grade:
    verdict: Verdict
    reason: Phrase | None = None
    # (expected, called in its place). An empty name is no call.
    mistaken: tuple[tuple[str, str], ...] = ()
    # How the calls stood when a provider error ended the run. Empty if there were none yet.
    so_far: Literal["", "right", "wrong"] = ""


def trouble_in(round_: Round) -> Phrase | None:
    """What went wrong at the provider or on the way. A token cap or a refusal is the model's doing."""
    reply = round_.reply
    if reply is None or reply.outcome in ("complete", "refused"):
        return None
    rambled = reply.cause is not None and reply.cause.values.get("limit") == limits.WHITESPACE_RUN
    if reply.outcome == "truncated" and (reply.ending or rambled):
        return None
    cause = reply.cause or _("The provider reported an error.")
    return _("%(cause)s “%(said)s”", cause=cause, said=reply.error.message[:300]) if reply.error else cause


def grade(case: Case, rounds: list[Round], ending: Ending) -> Grade:
    last = rounds[-1]
    assert last.reply is not None
    made = [record for round_ in rounds for record in round_.tool_calls]
    unmet = _unmet(case, made)
    wrong = _wrong_tools(case, made) or _wrong_arguments(case, made, unmet)
    if (error := last.reply.error) and error.code in _MODEL_ERRORS:
        return Grade("failed", _("The provider threw out the reply: “%(said)s”", said=error.message[:300]))
    if trouble := trouble_in(last):
        return Grade("error", trouble, so_far="wrong" if wrong else "right" if made else "")
    if ending in ("truncated", "refused"):
        return Grade("failed", last.reply.cause or _("The model refused."))
    if wrong:
        return wrong
    if asked := next((record for record in last.calls if record.item and record.state != "done"), None):
        reason = _("It stopped at %(name)s, which only a person can answer.", name=asked.call.full_name)
        return Grade("undecided", reason)
    if ending == "waiting" and (unmet or case.answer):
        name = next(record.call.full_name for record in last.calls if record.state != "done")
        return Grade("undecided", _("It stopped at %(name)s, which has no mock to answer it.", name=name))
    found = _missing_calls(made, unmet) or _grade_answer(case, last, ending)
    outage = next((record for record in made if record.failed and record.answered_by == "http"), None)
    if found.verdict == "failed" and outage:
        reason = _("%(name)s failed: %(cause)s", name=outage.call.full_name, cause=outage.shown_result[:300])
        return Grade("undecided", reason)
    return found


def _wrong_arguments(case: Case, made: list[CallRecord], unmet: list[ExpectedCall]) -> Grade | None:
    if case.valid and (bad := next((record for record in made if record.rejection), None)):
        reason = _(
            "%(name)s: %(cause)s %(faults)s",
            name=bad.call.full_name[:200],
            cause=bad.rejection or "",
            faults=" ".join(bad.faults)[:300],
        )
        return Grade("failed", reason)
    for expected in unmet:
        calls = [record for record in made if record.call.full_name == expected.name]
        if len(calls) >= sum(call.name == expected.name for call in case.calls or ()):
            wanted = jsontext.compact(expected.arguments)[:300]
            return Grade(
                "failed", _("No call of %(name)s had %(wanted)s.", name=expected.name, wanted=wanted)
            )
    return None


def _missing_calls(made: list[CallRecord], unmet: list[ExpectedCall]) -> Grade | None:
    called = {record.call.full_name for record in made}
    if missing := [name for name in dict.fromkeys(call.name for call in unmet) if name not in called]:
        reason = _("It did not call %(names)s.", names=", ".join(missing))
        return Grade("failed", reason, tuple((name, "") for name in missing))
    return Grade("failed", _("It called %(name)s too few times.", name=unmet[0].name)) if unmet else None


def _grade_answer(case: Case, last: Round, ending: Ending) -> Grade:
    if ending == "invalid":
        faults = " ".join(last.output_faults or [])[:300]
        return Grade("failed", _("The answer does not fit the output format: %(cause)s", cause=faults))
    # A cap of one round is there to see only the calls.
    if ending == "capped" and (case.answer or (case.calls is None and last.number > 1)):
        return Grade("failed", _("It was still calling tools at the round cap."))
    if not _has_text(last.reply.text if last.reply else "", case.answer):
        return Grade("failed", _("The answer does not contain “%(text)s”.", text=case.answer[:300]))
    return Grade("passed")


def _wrong_tools(case: Case, made: list[CallRecord]) -> Grade | None:
    if case.calls is None:
        return None
    expected = dict.fromkeys(call.name for call in case.calls)
    called = dict.fromkeys(record.call.full_name for record in made)
    extra = [name[:200] or "?" for name in called if name not in expected]
    if not extra:
        return None
    missing = [name for name in expected if name not in called]
    reason = _("It called %(called)s, which was not expected.", called=", ".join(extra))
    if missing:
        reason = _(
            "It called %(called)s in place of %(expected)s.",
            called=", ".join(extra),
            expected=", ".join(missing),
        )
    return Grade("failed", reason, tuple(zip_longest(missing, extra, fillvalue="")))


def _unmet(case: Case, made: list[CallRecord]) -> list[ExpectedCall]:
    """Each expected call needs a call of its own, so one that fits two may have to be given up again."""
    expected = case.calls or ()
    fitting = [
        [index for index, record in enumerate(made) if _fits(record, call, case.match == "equal")]
        for call in expected
    ]
    takers: dict[int, int] = {}

    def place(position: int, tried: set[int]) -> bool:
        for index in fitting[position]:
            if index not in tried:
                tried.add(index)
                if index not in takers or place(takers[index], tried):
                    takers[index] = position
                    return True
        return False

    return [call for position, call in enumerate(expected) if not place(position, set())]


def _fits(record: CallRecord, expected: ExpectedCall, exactly: bool) -> bool:
    if record.call.full_name != expected.name or expected.arguments is None:
        return record.call.full_name == expected.name
    try:
        return (same_json if exactly else _contains)(arguments_of(record.call), expected.arguments)
    except JsonError:
        return False


def _contains(value: Any, expected: Any) -> bool:
    if isinstance(value, dict) and isinstance(expected, dict):
        # Strict mode writes null where other calls leave the key out.
        return all(_contains(value.get(key), inner) for key, inner in expected.items())
    if isinstance(value, list) and isinstance(expected, list) and expected:
        return all(any(_contains(item, inner) for item in value) for inner in expected)
    if isinstance(value, str) and isinstance(expected, str) and expected:
        return _has_text(value, expected)
    return same_json(value, expected)


def _has_text(text: str, wanted: str) -> bool:
    """Without case or spacing, and not inside a Latin word or a number: 21 is not in 210, 21.5 or -21."""
    text, wanted = (" ".join(folded(each).translate(_TYPOGRAPHY).split()) for each in (text, wanted))
    start = text.find(wanted)
    while start != -1 and wanted:
        if not _INSIDE.match(text, start) and not _INSIDE.match(text, start + len(wanted)):
            return True
        start = text.find(wanted, start + 1)
    return not wanted
