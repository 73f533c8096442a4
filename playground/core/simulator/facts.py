"""What the calls of a turn brought back, and the values in it that a later step can use."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from playground.core.jsontext import JsonError, as_object, parse
from playground.core.simulator.places import zone_of
from playground.core.simulator.slots import Slot
from playground.core.simulator.words import name_parts, words_of_name
from playground.core.wire.conversation import Call

MOST_FACTS = 200

_ERROR_TEXT = re.compile(r"\W*(?:\w*error\b|\w*exception\b|traceback|failed|エラー|失敗)", re.I)
_LOOKS = {
    "moment": r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.+Z-]*",
    "date": r"\d{4}-\d\d-\d\d",
    "time": r"\d\d:\d\d",
    "email": r"[\w.+-]{1,64}@[\w.-]{1,200}\w",
    "url": r"https?://\S+",
    "id": r"\b[A-Za-z]{1,12}[-_]?\d[\w-]*",
}


def loose_json(text: str) -> Any:
    try:
        return parse(text)
    except JsonError:
        return text


@dataclass(frozen=True)
class AnsweredCall:
    call: Call
    arguments: Any
    result: Any
    # The arguments that ran, where the result says that a person changed them.
    edited_arguments: Any = None

    @classmethod
    def of(cls, call: Call, result_text: str) -> "AnsweredCall":
        arguments, result = loose_json(call.arguments), loose_json(result_text)
        if as_object(result).keys() == {"note", "arguments", "result"}:
            return cls(call, arguments, result["result"], result["arguments"])
        return cls(call, arguments, result)

    @property
    def failed(self) -> bool:
        if isinstance(self.result, str):
            return bool(_ERROR_TEXT.match(self.result[:200]))
        fields = as_object(self.result)
        flagged = fields.get("ok") is False or fields.get("success") is False or fields.get("isError") is True
        return flagged or bool(fields.get("error") or fields.get("errors")) or fields.get("status") == "error"


@dataclass(frozen=True)
class Fact:
    # The keys of its own name, and those of everything it lies in, the tool included.
    own: frozenset[str]
    around: frozenset[str]
    value: Any
    name: str = ""


def facts_of(outcomes: list[AnsweredCall]) -> list[Fact]:
    facts: list[Fact] = []
    for outcome in outcomes:
        if not outcome.failed:
            # A number that went in is not the one that a next step wants.
            given = [fact for fact in facts_in(as_object(outcome.arguments)) if isinstance(fact.value, str)]
            facts += facts_in(outcome.result, outcome.call.name) + given
    return facts[: MOST_FACTS * 2]


def facts_in(value: Any, source: str = "") -> list[Fact]:
    return list(islice(_walk(value, "", _keys(source)), MOST_FACTS))


def _keys(name: str) -> frozenset[str]:
    return frozenset(key for word in words_of_name(name[:100]) for key in word.keys)


def _walk(value: Any, name: str, around: frozenset[str]) -> Iterator[Fact]:
    own = _keys(name)
    yield Fact(own, around, value, name)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _walk(inner, key, around | own)
    elif isinstance(value, list):
        for inner in value:
            yield from _walk(inner, name, around)


def values_for(slot: Slot, facts: list[Fact], *, by_look: bool) -> list[Any]:
    """The values that could fill the slot, likeliest first. `by_look` also takes those under other names."""
    ranked = []
    stems = {key for key in slot.keys if key[0] != "#"}
    for fact in facts:
        value = fact.value
        if isinstance(value, dict) or value is None or isinstance(value, list) != slot.is_list:
            continue
        shared = slot.keys & fact.own
        if name_parts(fact.name) == name_parts(slot.name):
            ranked.append((0, value))
        elif shared and stems <= fact.own | fact.around:
            ranked.append((1, value))
        elif shared - {"id"}:
            ranked.append((2 if shared & stems else 3, value))
        elif by_look and (look := _look(slot, fact)) is not None:
            ranked.append((4, look))
    return [value for _rank, value in sorted(ranked, key=lambda pair: pair[0])]


def _look(slot: Slot, fact: Fact) -> Any:
    value = fact.value
    if slot.role == "number":
        found = (
            re.search(r"-?\d{1,15}(?:\.\d+)?", value[:2000])
            if isinstance(value, str) and not fact.name
            else None
        )
        return float(found[0]) if found else value if type(value) in (int, float) else None
    if slot.role == "id" and "id" in fact.own:
        return value
    if slot.role in ("place", "zone") and fact.name in ("city", "location") and isinstance(value, str):
        return zone_of(value) if slot.role == "zone" else value
    found = (
        re.search(_LOOKS[slot.role], value[:2000]) if slot.role in _LOOKS and isinstance(value, str) else None
    )
    return found[0] if found else None
