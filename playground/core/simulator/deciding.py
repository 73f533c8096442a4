"""Decide what to say next: calls, or an answer.

Nothing is kept between rounds. Each round works out every call that the message wants, takes away those
that the conversation already holds, and makes the ones that need not wait for a result.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace

from playground.core.grammars.matching import input_fitting
from playground.core.jsontext import Json, as_object, as_string, compact
from playground.core.schemas.samples import Sampler
from playground.core.simulator.facts import AnsweredCall, facts_in, facts_of, loose_json
from playground.core.simulator.filling import Filler
from playground.core.simulator.guesses import Sources
from playground.core.simulator.matching import (
    Pick,
    Profile,
    general_search,
    pick_tools,
    profile_of,
    share_out,
)
from playground.core.simulator.reply import PlannedCall, SimulatedReply
from playground.core.simulator.situation import Situation
from playground.core.simulator.slots import Slot
from playground.core.simulator.wording import Voice
from playground.core.wire.conversation import OutputFormat, Request, ToolChoice, ToolDefinition

# A call that was itself at fault is made again, until this many have been.
MOST_BOTCHED_ROUNDS = 3

_FOLLOW_UP = re.compile(
    r"^(?:and|also|now|then|in|for|same|ok)\b|\b(?:(?:what|how) about|too|instead)\b"
    r"|[はも]\??$|じゃあ|では|どう",
    re.I,
)
_AGAIN = re.compile(r"\b(?:again|retry)\b|もう一度|再度", re.I)


@dataclass(frozen=True)
class _Wanted:
    calls: list[PlannedCall]
    guessed: list[Slot]
    heard: set[str]


def plan_reply(request: Request) -> SimulatedReply:
    return _Planner(request).plan()


def _profile(tool: ToolDefinition, shared: bool) -> Profile:
    """A name that says too little, such as get, is read together with the tool's namespace."""
    profile = profile_of(tool)
    if not tool.namespace or not (shared or all(word.is_verb for word in profile.name)):
        return profile
    description = f"{tool.description or ''} {tool.namespace_description or ''}"
    whole = replace(tool, name=f"{tool.name}_{tool.namespace}", description=description)
    return replace(profile_of(whole), tool=tool)


class _Planner:
    def __init__(self, request: Request) -> None:
        self._request, self._turn = request, Situation(request)
        self._said = self._turn.said
        self._voice = Voice(self._said.japanese)
        choice = request.tool_choice
        self._choice = choice if isinstance(choice, ToolChoice) else ToolChoice("auto")
        uses = Counter(tool.name for tool in self._turn.tools.values())
        self._profiles = [
            _profile(tool, shared=uses[tool.name] > 1)
            for name, tool in self._turn.tools.items()
            if self._choice.allows(name)
        ]
        self._outcomes = [each for each in self._turn.outcomes if each.call.call_id not in self._turn.botched]
        self._memory = facts_of(self._turn.earlier[::-1])
        self._skipped: list[str] = []
        self._follows_up = False

    def plan(self) -> SimulatedReply:
        picks = self._picks()
        calls = self._pending(picks) if len(self._turn.botched) < MOST_BOTCHED_ROUNDS else []
        if not calls and self._choice.forces and picks:
            calls = self._wanted(picks[-1], picks, []).calls
        if not calls:
            return self._answer()
        calls = calls[:1] if self._request.parallel is False else calls
        return SimulatedReply(
            calls=tuple(calls), reasoning=self._voice.why(picks, calls, self._choice.forces)
        )

    def _picks(self) -> list[Pick]:
        picks = pick_tools(self._said, self._profiles) or self._follow_up()
        picks = picks or general_search(self._said, self._profiles)
        if not picks and self._choice.forces and self._profiles:
            few = [Pick(profile) for profile in self._profiles[:16]]
            picks = [max(few, key=lambda pick: len(self._wanted(pick, [], []).heard))]
        return [each for pick in picks for each in (*self._prerequisite(pick, picks), pick)]

    def _follow_up(self) -> list[Pick]:
        """A message like "And Osaka?" goes to the tools of the turn before, if it holds a value for them."""
        mentions = self._said.mentions(())
        is_bare = all(mention.kind != "phrase" for mention in mentions) and len(self._said.words) <= 3
        again = _AGAIN.search(self._said.text)
        if len(self._said.text) > 200 or not (is_bare or again or _FOLLOW_UP.search(self._said.text)):
            return []
        names = {outcome.call.full_name for outcome in self._turn.previous}
        picks = [Pick(profile) for profile in self._profiles if profile.tool.full_name in names]
        picks = [pick for pick in picks if again or self._wanted(pick, [], []).heard]
        self._follows_up = bool(picks)
        return picks

    def _prerequisite(self, pick: Pick, picks: list[Pick]) -> list[Pick]:
        """A tool that the message does not name but that looks up what this one lacks, such as an id."""
        lacking = [
            slot
            for slot in self._wanted(pick, picks, []).guessed
            if slot.role in ("id", "latitude", "moment")
        ]
        keys = {key for slot in lacking for key in slot.keys} - {"id"}
        keys |= {"geocod", "coordinat"} if "latitud" in keys or "lat" in keys else set()

        def provides(profile: Profile) -> bool:
            return not profile.changes and any(keys.intersection(word.keys) for word in profile.name)

        if picks[0] is not pick or any(provides(each.profile) for each in picks if each is not pick):
            return []
        others = [Pick(each) for each in self._profiles if provides(each) and each is not pick.profile][:4]
        return [each for each in others if not self._wanted(each, [], []).guessed][:1]

    def _pending(self, picks: list[Pick]) -> list[PlannedCall]:
        # Whatever the order of the words, a tool that lacks a value goes after those that lack none.
        plain = {id(pick): self._wanted(pick, picks, []) for pick in picks}
        calls: list[PlannedCall] = []
        before: list[AnsweredCall] = []
        for pick in sorted(picks, key=lambda pick: bool(plain[id(pick)].guessed)):
            name, wanted = pick.profile.tool.full_name, plain[id(pick)]
            done = [outcome for outcome in self._outcomes if outcome.call.full_name == name]
            if wanted.guessed and not done:
                if calls:
                    continue
                if before and all(outcome.failed for outcome in before):
                    self._skipped.append(name)
                    continue
            if wanted.guessed and before:
                wanted = self._wanted(pick, picks, before)
            made = [outcome.arguments for outcome in done]
            fresh = [call for call in wanted.calls if loose_json(call.arguments) not in made]
            calls += fresh[: max(len(wanted.calls) - len(done), 0)]
            before += done
        return calls

    def _wanted(self, pick: Pick, picks: list[Pick], before: list[AnsweredCall]) -> _Wanted:
        tool = pick.profile.tool
        if tool.kind == "custom":
            return _Wanted([PlannedCall(tool.full_name, self._custom_input(tool), "custom")], [], set())
        own, others = share_out(self._said, pick, picks)
        report = self._voice.report([outcome for outcome in before if not outcome.failed], [])
        sources = Sources(self._said, own, others, facts_of(before), self._memory, report)
        filler = Filler(
            {"type": "object"} | (tool.parameters or {}), tool.name, sources, strict=bool(tool.strict)
        )
        values = [as_object(value) for value in filler.fill()]
        if self._follows_up:
            values = self._carried_over(tool, values, filler.heard)
        calls = [PlannedCall(tool.full_name, text) for text in dict.fromkeys(map(compact, values))]
        return _Wanted(calls, [] if self._follows_up else filler.guessed, filler.heard)

    def _carried_over(self, tool: ToolDefinition, values: list[Json], heard: set[str]) -> list[Json]:
        """The calls of the turn before, with what the follow-up changes."""
        earlier = [
            as_object(each.arguments) for each in self._turn.previous if each.call.full_name == tool.full_name
        ]
        changed = [old | {key: new[key] for key in new if key in heard} for new in values for old in earlier]
        schema = tool.parameters or {}
        return [value for value in changed if Sampler(schema).accepts(schema, value)] or values

    def _custom_input(self, tool: ToolDefinition) -> str:
        given = [each.value for each in self._said.typed if each.kind in ("quote", "body", "expression")]
        texts = [*given, self._said.whole]
        grammar = as_object(tool.format)
        if grammar.get("type") != "grammar":
            return str(texts[0])
        texts += [each.value for each in self._said.mentions(())[:20]]
        # With nothing that fits, it is seen to fail the check.
        return input_fitting(grammar, *map(str, texts[:30])) or str(texts[0])

    def _answer(self) -> SimulatedReply:
        outcomes = self._outcomes or self._turn.outcomes
        if len(self._turn.botched) >= MOST_BOTCHED_ROUNDS:
            outcomes = self._turn.outcomes
        if outcomes:
            text = self._voice.report(outcomes, self._skipped)
        else:
            text = self._voice.introduction(
                self._profiles, self._choice.mode == "none" and bool(self._turn.tools)
            )
        if (output := self._request.output) and output.type != "text":
            text = compact(self._structured(output, text, outcomes))
        return SimulatedReply(text, reasoning=self._voice.say("why answer" if outcomes else "why text"))

    def _structured(self, output: OutputFormat, text: str, outcomes: list[AnsweredCall]) -> object:
        if output.type == "json_object":
            results = [
                {"tool": o.call.full_name, "arguments": o.arguments, "result": o.result} for o in outcomes
            ]
            return {"answer": text, "results": results}
        schema = as_object(output.details.get("schema"))
        name = as_string(output.details.get("name"))
        own_keys = profile_of(ToolDefinition(name, "extract json", schema)).own_keys
        records = [facts_in(as_object(o.arguments)) + facts_of([o]) for o in outcomes if not o.failed]
        sources = Sources(self._said, self._said.mentions(own_keys), report=text, memory=self._memory)
        if outcomes:
            sources = replace(sources, facts=facts_of(outcomes), records=records, trusts_facts=True)
        return Filler(schema, name, sources).fill()[0]
