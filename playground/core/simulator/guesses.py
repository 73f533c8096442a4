"""What a value can come from, and what to say where no mention gives one."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from playground.core.simulator.facts import Fact
from playground.core.simulator.mentions import Mention, Utterance
from playground.core.simulator.slots import Slot
from playground.core.simulator.words import words_of_name

FREE_TEXT = ("query", "title", "text", "code", "expression")
_NEGATION = re.compile(r"\b(?:no|not|without|don't|off|disable|exclude)\b|なし|ない|消し|オフ", re.I)
_SWITCHES = {"on", "enabled", "enable", "state", "power", "active"}


@dataclass(frozen=True)
class Sources:
    said: Utterance
    # The mentions in the clauses about this tool, and those in the rest of the message.
    own: list[Mention]
    others: list[Mention] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    # What earlier turns of the conversation hold.
    memory: list[Fact] = field(default_factory=list)
    # The results in words, for a slot that wants free text.
    report: str = ""
    # One list of facts for each entry, if the schema has a list of objects.
    records: list[list[Fact]] = field(default_factory=list)
    # In an answer, unlike in a call, a result counts for more than the message.
    trusts_facts: bool = False


def switched(slot: Slot, said: Utterance) -> list[bool]:
    for word in said.words:
        is_switch = slot.name.lower().split("_")[-1] in _SWITCHES and word.text.lower() in (
            "on",
            "off",
            "つけ",
            "消し",
        )
        if is_switch or (not word.is_verb and slot.keys.intersection(word.keys[:1])):
            return [not _NEGATION.search(said.text, max(word.start - 16, 0), word.end + 4)]
    return []


def an_hour_after(filled: dict[str, list[Any]]) -> list[str]:
    for text in (str(values[0]) for values in filled.values()):
        try:
            if "T" in text:
                return [
                    (datetime.fromisoformat(text) + timedelta(hours=1)).isoformat().replace("+00:00", "Z")
                ]
        except (ValueError, OverflowError):
            continue
    return []


def usual(slot: Slot, sources: Sources, subject: str) -> list[Any]:
    """What a careful guess would be where nothing says."""
    said = sources.said
    if slot.is_list:
        return [[]]
    if slot.role == "number":
        return [30] if "minut" in slot.keys else []
    if slot.role == "title":
        texts = [
            sources.report.partition(":")[0] if slot.name == "subject" else "",
            *(each.value for each in sources.own if each.kind == "body"),
        ]
        keys = {key for word in words_of_name(subject)[-1:] for key in word.keys}
        texts += [word.text.capitalize() for word in said.words if keys.intersection(word.keys)]
        return [text[:60] for text in [*texts, said.text] if text]
    if slot.role in FREE_TEXT:
        return [said.whole] if said.whole else []
    if slot.role == "id":
        return [mention.value for mention in sources.own if mention.kind in ("email", "name")]
    guesses = {"date": str(said.today), "moment": f"{said.today}T09:00:00Z", "time": "09:00", "zone": "UTC"}
    guesses |= {"place": "東京" if said.japanese else "Tokyo", "currency": "USD", "email": "user@example.com"}
    guesses["language"] = "Japanese" if said.japanese == (slot.side == "from") else "English"
    return [guesses[slot.role]] if slot.role in guesses else []
