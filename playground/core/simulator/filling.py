"""Fill an object schema from a message, from results and from earlier calls, in that order of trust."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from playground.core.jsontext import Json, as_list, as_object, compact
from playground.core.schemas.samples import Sampler, sample
from playground.core.simulator.candidates import SURE, candidates
from playground.core.simulator.facts import facts_in, values_for
from playground.core.simulator.guesses import FREE_TEXT, Sources, an_hour_after, switched, usual
from playground.core.simulator.mentions import Mention
from playground.core.simulator.slots import Slot, slot_for

MOST_ENTRIES = 32
# Past these, the rest of a schema gets sample values.
MOST_SLOTS = 200
MOST_DEPTH = 5

_PLAIN = {"type", "description", "title", "default", "examples"}
_SHARED_KINDS = ("name", "date", "email", "id", "quote")
_NOTHING: Any = object()


class Filler:
    def __init__(self, schema: Json, subject: str, sources: Sources, *, strict: bool = False) -> None:
        """`strict` gives optional properties a blank value, as Responses does."""
        self._strict = strict
        self._schema, self._subject, self._sources = schema, subject, sources
        self._sampler = Sampler(schema)
        self._used: set[int] = set()
        # A list in the message goes to a list in the schema as a whole.
        self._series_owners: dict[int, Slot] = {}
        self._slots_left = MOST_SLOTS
        # The required slots that had to be guessed, and the names of those that the message filled.
        self.guessed: list[Slot] = []
        self.heard: set[str] = set()

    def fill(self) -> list[Any]:
        """One valid value for each entity that the message names."""
        shapes = self._sampler.shapes(self._schema) or [{}]
        is_object = shapes[0].get("type") == "object"
        values = self._objects(shapes[0], self._sources, 0) if is_object else [{}]
        valid = [value for value in values if Sampler(self._schema).accepts(self._schema, value)]
        return list({compact(value): value for value in valid}.values()) or [sample(self._schema)]

    def _objects(self, shape: Json, sources: Sources, depth: int, listed: bool = False) -> list[Json]:
        properties, required = as_object(shape.get("properties")), as_list(shape.get("required"))
        self._slots_left -= len(properties) + 1
        if depth > MOST_DEPTH or self._slots_left < 0:
            return [self._sampler.value(shape)]
        slots = [
            slot_for(name, node, name in required, self._sampler, self._subject)
            for name, node in properties.items()
        ]
        heard = self._assign(slots, sources, listed)
        self.heard |= heard.keys()
        columns: dict[str, list[Any]] = {}
        # Free text comes last: it takes the words that nothing else has claimed.
        for slot in sorted(slots, key=lambda slot: slot.role in FREE_TEXT):
            values = heard.get(slot.name) or [self._unheard(slot, sources, depth, columns)]
            if values[0] is not _NOTHING:
                columns[slot.name] = values
        count = max(map(len, columns.values()), default=1)
        names = [name for name in properties if name in columns]
        return [
            {name: columns[name][min(row, len(columns[name]) - 1)] for name in names} for row in range(count)
        ]

    def _assign(self, slots: list[Slot], sources: Sources, listed: bool) -> dict[str, list[Any]]:
        """Give each slot its best mention; then those of the same sort that are left, for further calls."""
        borrowed = [
            each for each in sources.others if each.kind in _SHARED_KINDS or sources.said.is_quantity(each)
        ]
        offers: dict[str, list[tuple[int, Mention]]] = {}
        for slot in slots:
            found = candidates(slot, sources.said, sources.own)
            if not found or found[0][0] < 2:
                found = [
                    pair for pair in candidates(slot, sources.said, borrowed) if pair[0] >= SURE
                ] or found
            # A result beats a guess.
            known = values_for(slot, sources.facts, by_look=slot.role != "number")
            floor = SURE if known or not slot.needs_value else 0
            found = [] if sources.trusts_facts and (known or slot.role in FREE_TEXT) else found
            offers[slot.name] = [pair for pair in found if pair[0] >= floor]
        ranked = [(score, slot, each) for slot in slots for score, each in offers[slot.name]]
        chosen: dict[str, tuple[int, Mention]] = {}
        for score, slot, mention in sorted(ranked, key=lambda offer: (-offer[0], not offer[1].needs_value)):
            if slot.name not in chosen and self._claim(slot, mention):
                chosen[slot.name] = score, mention
                if slot.is_list:
                    self._series_owners[mention.series] = slot
                if score < 2 or (slot.role, mention.kind) == ("moment", "date"):
                    self.guessed.append(slot)
        heard: dict[str, list[Any]] = {}
        # Numbers go last: they repeat only along with something else, or in a list.
        for slot in sorted((slot for slot in slots if slot.name in chosen), key=lambda s: s.role == "number"):
            best, first = chosen[slot.name]
            repeats = listed or slot.is_list or any(len(values) > 1 for values in heard.values())
            more = [
                each for score, each in offers[slot.name] if _is_sibling(first, each, repeats, score >= best)
            ]
            taken = [
                first,
                *(each for each in more[:MOST_ENTRIES] if each is not first and self._claim(slot, each)),
            ]
            values = [self._fitted(slot.item, each.value) for each in sorted(taken, key=lambda m: m.start)]
            if slot.is_list:
                values = [self._fitted_list(slot, values)]
            heard[slot.name] = [value for value in values if value is not _NOTHING]
        return {name: values for name, values in heard.items() if values}

    def _claim(self, slot: Slot, mention: Mention) -> bool:
        if self._series_owners.get(mention.series, slot) is not slot:
            return False
        # One place gives both coordinates, and one person both names.
        is_shared = slot.role in ("longitude", "last name") and mention.kind == "name"
        if (mention.start in self._used and not is_shared) or self._fitted(
            slot.item, mention.value
        ) is _NOTHING:
            return False
        if not is_shared:
            self._used.add(mention.start)
        return True

    def _fitted(self, shape: Json, value: Any) -> Any:
        """The value in the shape's type and within its bounds, or nothing."""
        kind = shape.get("type")
        if "enum" in shape:
            return next(
                (each for each in as_list(shape["enum"]) if str(each).lower() == str(value).lower()), _NOTHING
            )
        if kind == "string" and type(value) in (str, int, float):
            value = str(value)[: shape["maxLength"] if type(shape.get("maxLength")) is int else None]
            if shape.get("format") == "date-time" and re.fullmatch(r"[\d-]{10}[T ]\d\d:\d\d(:\d\d)?", value):
                value = f"{value[:10]}T{value[11:16]}:00Z"
        elif kind in ("integer", "number"):
            if isinstance(value, str) and re.fullmatch(r"-?\d{1,15}(\.\d{1,15})?", value):
                value = float(value)
            if type(value) not in (int, float):
                return _NOTHING
            for bound, pick in (("minimum", max), ("maximum", min)):
                value = pick(value, shape[bound]) if type(shape.get(bound)) in (int, float) else value
            value = round(value) if kind == "integer" or value == round(value) else value
        elif not (kind == "boolean" and isinstance(value, bool)):
            return value if self._sampler.accepts(shape, value) else _NOTHING
        return value if shape.keys() <= _PLAIN or self._sampler.accepts(shape, value) else _NOTHING

    def _fitted_list(self, slot: Slot, values: list[Any]) -> Any:
        most = slot.shape.get("maxItems")
        kept = [value for value in values if value is not _NOTHING][: most if type(most) is int else None]
        return kept if self._sampler.accepts(slot.shape, kept) else _NOTHING

    def _first_fit(self, slot: Slot, values: Iterable[Any]) -> Any:
        fitted = (self._fitted(slot.shape, value) for value in list(values)[:8])
        return next((value for value in fitted if value is not _NOTHING), _NOTHING)

    def _unheard(self, slot: Slot, sources: Sources, depth: int, filled: dict[str, list[Any]]) -> Any:
        if slot.role == "object":
            return self._nested(slot, sources, depth)
        known = values_for(slot, sources.facts, by_look=slot.needs_value)
        if slot.role == "moment" and slot.side == "to" and not values_for(slot, sources.facts, by_look=False):
            known = an_hour_after(filled) * slot.needs_value or known
        if slot.is_list and not known:
            known = (
                [found]
                if (found := values_for(replace(slot, shape=slot.item), sources.facts, by_look=False))
                else []
            )
        if slot.role == "boolean":
            known += switched(slot, sources.said)
        if (value := self._first_fit(slot, known)) is not _NOTHING:
            return value
        text = self._free_text(slot, sources) if slot.role in FREE_TEXT and not slot.is_list else ""
        if text and (value := self._fitted(slot.shape, text)) is not _NOTHING:
            return value
        if not slot.needs_value:
            return self._blank(slot)
        remembered = values_for(slot, sources.memory, by_look=slot.role in ("place", "zone"))
        if slot.role not in FREE_TEXT and (value := self._first_fit(slot, remembered)) is not _NOTHING:
            return value
        if slot.role not in ("enum", "boolean") and "default" not in slot.shape:
            self.guessed.append(slot)
        value = self._first_fit(slot, [*slot.examples(), *usual(slot, sources, self._subject)])
        return self._sampler.value(slot.node) if value is _NOTHING else value

    def _blank(self, slot: Slot) -> Any:
        if not (slot.required or self._strict):
            return _NOTHING
        if slot.nullable:
            return None
        blanks = {"string": [""], "integer": [0], "number": [0], "boolean": [False], "array": [[]]}
        default = [slot.shape["default"]] if "default" in slot.shape else []
        value = self._first_fit(slot, default + as_list(blanks.get(str(slot.shape.get("type")))))
        return self._sampler.value(slot.node) if value is _NOTHING else value

    def _nested(self, slot: Slot, sources: Sources, depth: int) -> Any:
        used, guesses = len(self._used), len(self.guessed)
        lists = [fact for fact in sources.facts if isinstance(fact.value, list) and fact.own & slot.keys]
        records = [facts_in(entry) for entry in lists[0].value[:MOST_ENTRIES]] if lists else sources.records
        if slot.is_list and records:
            each = (replace(sources, own=[], facts=facts, records=[], report="") for facts in records)
            entries = []
            for record in each:
                # The entries of a list share one allowance.
                left = self._slots_left
                entries.append(self._objects(slot.item, record, depth + 1)[0])
                self._slots_left = left - 1 if depth == 0 else self._slots_left
        else:
            entries = self._objects(slot.item, sources, depth + 1, slot.is_list)
        if not slot.needs_value and len(self._used) == used and not sources.facts:
            del self.guessed[guesses:]
            return self._blank(slot)
        value = self._fitted_list(slot, entries) if slot.is_list else entries[0]
        is_valid = value is not _NOTHING and self._sampler.accepts(slot.node, value)
        return value if is_valid else self._sampler.value(slot.node)

    def _free_text(self, slot: Slot, sources: Sources) -> str:
        """The longest stretch of the message that nothing has claimed, or the results in words."""
        stretches: list[list[Mention]] = [[]]
        for mention in sources.own:
            opens = mention.cue in ("about", "called") and slot.role == "title"
            if mention.start in self._used or opens or (mention.kind == "date" and slot.role != "query"):
                stretches.append([])
            if mention.start not in self._used and (mention.kind != "date" or slot.role == "query"):
                stretches[-1].append(mention)
        best = max(stretches, key=lambda each: (bool(each) and each[0].cue in ("about", "called"), len(each)))
        if slot.role == "text" and sources.report and slot.needs_value:
            return sources.report
        if not best or not (slot.needs_value or slot.role == "query" or best[0].cue in ("about", "called")):
            return ""
        if slot.role in ("code", "expression"):
            return ""
        if slot.role == "text" and len(best) == 1:
            self.guessed.append(slot)
        else:
            self.heard.add(slot.name)
        if slot.role != "title" or best[0].cue in ("about", "called"):
            self._used.update(mention.start for mention in best)
        return sources.said.restored(sources.said.text[best[0].start : max(each.end for each in best)])


def _is_sibling(first: Mention, other: Mention, repeats: bool, as_good: bool) -> bool:
    if other.series == first.series or (
        first.kind == other.kind == "name" and other.cue == "about" and as_good
    ):
        return True
    if other.kind != first.kind or other.cue != first.cue or not as_good:
        return False
    if first.kind in ("number", "phrase", "date", "time", "option", "quote", "currency"):
        return repeats
    return repeats or bool(first.cue) or first.kind != "name" or not str(first.value).isascii()
