"""What would make a trial's rate untrue, found before anything is spent.

A case that a model cannot pass by doing right is refused. One that it may not be able to pass, or
cannot fail, gets a warning.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from playground.core.jsontext import as_object
from playground.core.loop.plan import Plan
from playground.core.loop.sources.base import Suggestion
from playground.core.phrases import InputError, Phrase, _, by_kind
from playground.core.trials.cases import Case
from playground.core.wire.conversation import ToolChoice
from playground.core.wire.namespaces import every_tool


class NoAnswer(InputError):
    """A run cannot get as far as the answer that its case expects, but its calls could be graded."""


class _Reach:
    """How far the runs of one variant can get."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        choice = plan.request.tool_choice
        self.choice = choice if isinstance(choice, ToolChoice) else ToolChoice("auto")
        self.allowed = [name for name in plan.handlers if self.choice.allows(name)]
        self.stopping = [name for name in self.allowed if plan.handlers[name].source is None]
        self.without_result = self.stopping or [
            name for name in self.allowed if isinstance(plan.handlers[name].source, Suggestion)
        ]
        self.schemas = {name: tool.parameters or {} for name, tool in every_tool(plan.request).items()}

    def _rounds_of_calls(self, case: Case) -> int:
        count = len(case.calls or ())
        forced = self.choice.forces and not self.choice.hosted
        return max(count if self.plan.request.parallel is False else min(count, 1), forced)

    def stops_in(self, case: Case) -> list[str]:
        return [call.name for call in case.calls or () if call.name in self.stopping]

    def against_calls(self, case: Case) -> Phrase | None:
        for name in case.unknown_tools(self.plan.handlers):
            if meant := [known for known in self.plan.handlers if known.endswith(f".{name}")]:
                return _(
                    "expects %(name)s. Write it with its namespace: %(names)s.",
                    name=name,
                    names=", ".join(meant),
                )
            return _("expects %(name)s, but no tool of that name is on.", name=name)
        for call in case.calls or ():
            schema = self.schemas[call.name]
            closed = schema.get("additionalProperties") is False and "patternProperties" not in schema
            for key, value in (call.arguments or {}).items() if closed and case.valid else ():
                if value is not None and key not in as_object(schema.get("properties")):
                    return _(
                        "expects the argument %(key)s, which %(name)s does not have.",
                        key=key[:100],
                        name=call.name,
                    )
        if len(stops := self.stops_in(case)) > 1 and self.plan.request.parallel is False:
            return _(
                "expects several calls, but parallel calls are off and a run stops at %(name)s. "
                "Give that tool a mock.",
                name=stops[0],
            )
        if self._rounds_of_calls(case) > self.plan.round_cap:
            return _("expects more calls than the round cap allows with parallel calls off.")
        return None

    def against_answer(self, case: Case) -> Phrase | None:
        if not case.answer:
            return None
        if case.calls is None:
            lacking = self.allowed if len(self.without_result) == len(self.allowed) else []
        else:
            lacking = [call.name for call in case.calls if call.name in self.without_result]
        if lacking and not self.stopping:
            return _(
                "expects an answer, but a request body has no real result for %(name)s. "
                "Use a session file in which that tool has a mock.",
                name=lacking[0],
            )
        if lacking:
            return _(
                "expects an answer, but a run stops at %(name)s, which has no mock to answer it. "
                "Give that tool a mock.",
                name=lacking[0],
            )
        if self.choice.forces and self.plan.force_every_round:
            return _("expects an answer, but a call is forced in every round.")
        if self._rounds_of_calls(case) >= self.plan.round_cap:
            return _("expects an answer, but the round cap ends a run at its calls. Raise the cap.")
        return None

    def doubt(self, case: Case) -> Phrase | None:
        if case.calls is None and not case.answer:
            return _("expects nothing, so it passes whether or not a tool is called.")
        if len(stops := self.stops_in(case)) > 1:
            return _(
                "expects several calls, but a run stops at %(name)s. Unless the calls come at once, "
                "there will be no pass rate. Give that tool a mock.",
                name=stops[0],
            )
        if case.calls is None and self.stopping:
            return _(
                "expects an answer, but a run stops if it calls %(name)s, and there will then be no "
                "pass rate. Give that tool a mock, or name the tools that the case expects.",
                name=self.stopping[0],
            )
        return None


def gradable(cases: Sequence[Case], plans: Sequence[Plan], calls_only: bool = False) -> list[Case]:
    """The cases as all variants will grade them. Raises InputError for the first that cannot pass.

    With `calls_only`, an answer that some variant cannot reach is skipped in all, so that they compare.
    """
    reaches = list(map(_Reach, plans))
    graded = []
    for number, case in enumerate(cases, 1):
        for variant, reach in enumerate(reaches, 1):
            if cause := reach.against_calls(case):
                raise InputError(_about(number, variant, cause))
            if cause := reach.against_answer(case):
                # With no calls expected, nothing would be left to grade.
                if case.calls is None:
                    advice = _("Or name the tools that the case expects, or none.")
                    raise InputError(
                        _("%(cause)s %(advice)s", cause=_about(number, variant, cause), advice=advice)
                    )
                if not calls_only:
                    raise NoAnswer(_about(number, variant, cause))
                case = replace(case, answer="", skipped_answer=case.answer)
        graded.append(case)
    return graded


def doubts(cases: Sequence[Case], plans: Sequence[Plan]) -> Iterator[Phrase]:
    """Each is told of the first case that it applies to."""
    reach = max(map(_Reach, plans), key=lambda each: len(each.stopping))
    found = [_about(number, 1, cause) for number, case in enumerate(cases, 1) if (cause := reach.doubt(case))]
    for first, *others in by_kind(found, lambda doubt: doubt):
        yield (
            _("%(cause)s Other cases like it: %(count)s.", cause=first, count=len(others))
            if others
            else first
        )


def _about(case: int, variant: int, cause: Phrase) -> Phrase:
    about = _("Case %(number)s %(cause)s", number=case, cause=cause)
    return _("Variant %(number)s: %(cause)s", number=variant, cause=about) if variant > 1 else about
