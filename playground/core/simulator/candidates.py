"""Which mentions of a message could fill a slot, how well, and with what value."""

import re
from bisect import bisect_left
from dataclasses import replace
from typing import Any

from playground.core.simulator import lexicon
from playground.core.simulator.mentions import LANGUAGES, Mention, Utterance
from playground.core.simulator.places import city_named, zone_of
from playground.core.simulator.slots import Slot
from playground.core.simulator.words import Word, name_parts, stem

# A score from which a mention fills even an optional slot. Lower ones are guesses.
SURE = 3
MOST_CANDIDATES = 64

_TICKERS = lexicon.codes(lexicon.TICKERS)

_FITS: dict[str, dict[str, int]] = {
    "email": {"email": 5, "name": 1},
    "url": {"url": 5, "path": 2},
    "path": {"path": 5, "quote": 3},
    "phone": {"phone": 5, "number": 1},
    "zone": {"zone": 5, "name": 2, "phrase": 1},
    "latitude": {"name": 3, "number": 2},
    "longitude": {"name": 3, "number": 2},
    "moment": {"time": 4, "date": 2},
    "date": {"date": 4},
    "time": {"time": 4},
    "id": {"id": 4, "number": 2, "phone": 2, "quote": 2},
    "currency": {"currency": 4, "name": 1},
    "language": {"language": 4},
    "ticker": {"name": 3, "number": 1, "phrase": 1},
    "expression": {"expression": 5, "quote": 3, "body": 2},
    "number": {"number": 2},
    "place": {"name": 3, "quote": 2, "phrase": 1},
    "first name": {"name": 3},
    "last name": {"name": 3},
    "person": {"name": 3, "email": 3, "id": 2, "phrase": 1},
    "name": {"quote": 3, "name": 2, "id": 2, "phrase": 1},
    "query": {"quote": 4, "body": 3},
    "title": {"quote": 3},
    "text": {"quote": 4, "body": 4},
    "code": {"quote": 5, "body": 4},
}
_GOOD_CUES = {
    "place": ("in", "at", "near", "about", "for"),
    "zone": ("in",),
    "person": ("with", "to", "by"),
    "title": ("called",),
}
_GOOD_CUES |= {"name": ("called",)}
_SECOND_OPERANDS = ("b", "y", "num2", "number2", "divisor", "factor")
_CLOSE_GAPS = ("", " ", "-", "の", "を", "が", "は", "に", "で")
_LIMITS = {"limit", "max", "count", "top", "result", "n", "k"}
# Ways to name an option without its word.
_HINTS = {
    r"°F|(?i:fahrenheit)|華氏": ("fahrenheit", "imperial", "f"),
    r"°C|(?i:celsius)|摂氏": ("celsius", "metric", "c"),
    r"\bplus\b|\+|\bsum\b|足|たす": ("add", "addition"),
    r"\bminus\b|\d - \d|引[くい]": ("subtract", "subtraction"),
    r"\btimes\b|[*×]|掛け|かけ": ("multiply", "multiplication"),
    r"\d ?[/÷] ?\d|\bdivided\b|割[るっ]": ("divide", "division"),
    "つけ|オン": ("on",),
    "消し|オフ": ("off",),
}


def candidates(slot: Slot, said: Utterance, mentions: list[Mention]) -> list[tuple[int, Mention]]:
    """Best first, each with the value that it gives this slot."""
    if slot.role == "enum":
        return [(SURE + 2 + _sided(slot, each), each) for each in _named_options(slot, said, mentions)]
    fits = _FITS.get(slot.role, {})
    scored = [(fits[each.kind] + _bonus(slot, each, said), each) for each in mentions if each.kind in fits]
    best = sorted(scored, key=lambda pair: -pair[0])[:MOST_CANDIDATES]
    values = ((score, each, _value(slot, each, said)) for score, each in best if score > 0)
    return [(score, replace(each, value=value)) for score, each, value in values if value is not None]


def _sided(slot: Slot, mention: Mention) -> int:
    cue = "to" if mention.cue == "in" and mention.kind in ("currency", "language", "option") else mention.cue
    if slot.side and cue in ("from", "to"):
        return 2 if cue == slot.side else -4
    return 0


def _neighbours(said: Utterance, mention: Mention) -> list[Word]:
    at = bisect_left(said.words, mention.start, key=lambda word: word.start)
    after = bisect_left(said.words, mention.end, key=lambda word: word.start)
    before = [word for word in said.words[max(at - 2, 0) : at] if not word.is_filler][-1:]
    # The word before belongs to an earlier number if one stands between.
    before = [word for word in before if not re.search(r"[\d,、]", said.text[word.end : mention.start][-40:])]
    following = said.words[after : after + 1]
    return before + [word for word in following if said.text[mention.end : word.start] in _CLOSE_GAPS]


def _bonus(slot: Slot, mention: Mention, said: Utterance) -> int:
    bonus = _sided(slot, mention) + (mention.cue in _GOOD_CUES.get(slot.role, ()))
    bonus += 2 * SURE * (said.label_of(mention) == slot.name.lower())
    near = _neighbours(said, mention)
    if any(slot.keys.intersection(word.keys) for word in near) or _scale(slot, mention, said):
        bonus += 3 if mention.kind in ("number", "id", "quote") else 1
    elif mention.kind == "number" and slot.role == "number":
        bonus += 2 * any(
            slot.keys & _LIMITS and word.keys[:1] in (("top",), ("first",), ("last",)) for word in near
        )
    if mention.kind == "number":
        is_money = said.text[mention.start - 1 : mention.start] in (
            "$",
            "€",
            "£",
            "¥",
        ) or said.text.startswith("円", mention.end)
        bonus += 2 * (is_money and not slot.keys.isdisjoint(("#price", "amount", "budget")))
        bonus += 2 * (mention.cue == "by" and slot.name in _SECOND_OPERANDS)
    if mention.kind == "name":
        is_person = mention.cue == "with" or said.text.startswith(("さん", "様"), mention.end)
        is_place = bool(city_named(mention.value)) or mention.cue in ("in", "near")
        if slot.role in ("place", "zone"):
            bonus += bool(city_named(mention.value)) - 3 * is_person
        elif slot.role in ("person", "email"):
            bonus += is_person - 2 * is_place
    return bonus


def _value(slot: Slot, mention: Mention, said: Utterance) -> Any:
    value = mention.value
    match slot.role, mention.kind:
        case "id" | "phone" | "ticker", "number" if said.is_quantity(mention):
            return None
        case "zone", "name" | "phrase":
            return zone_of(value)
        case "latitude" | "longitude", "name":
            return getattr(city_named(value), slot.role, None)
        case "email", "name":
            return f"{'.'.join(re.findall('[a-z]+', value.lower())) or 'user'}@example.com"
        case "first name" | "last name", _:
            return value.split()[0 if slot.role == "first name" else -1]
        case "url", "path":
            return f"https://{value}"
        case "ticker", "name" | "phrase":
            return _TICKERS.get(value.lower(), value.upper())
        case "language", _:
            wants_code = re.search(r"code|iso|\ben\b", f"{slot.name} {slot.shape.get('description')}", re.I)
            return LANGUAGES[value.lower()] if wants_code else value
        case "moment", "time":
            days = [each for each in said.typed if each.kind == "date"]
            day = min(days, key=lambda each: abs(each.end - mention.start)).value if days else said.today
            return f"{day}T{value}:00" + "Z" * ("format" in slot.item)
        case "moment", "date":
            return f"{value}T09:00:00Z" if "format" in slot.item else value
        case "time", _ if "format" in slot.item:
            return f"{value}:00Z"
        case "number", _:
            return value * (_scale(slot, mention, said) or 1)
    return value


def _scale(slot: Slot, mention: Mention, said: Utterance) -> int:
    """Turns "2 hours" into minutes for a slot that counts in minutes. 0 unless both are lengths of time."""
    unit = said.text[mention.end : mention.end + 6].lstrip(" -")
    given = 3600 if unit.startswith(("hour", "時間")) else 60 if unit.startswith(("min", "分")) else 0
    wanted = 60 if "minut" in slot.keys else 1 if "second" in slot.keys else 0
    return given // wanted if wanted else 0


def _named_options(slot: Slot, said: Utterance, mentions: list[Mention]) -> list[Mention]:
    places: dict[str, tuple[int, int]] = {}
    for word in reversed(said.words):
        for key in (word.text.lower(), *word.keys[:1]):
            if not word.is_filler or key in ("on", "off") or word.text in ("S", "M", "US"):
                places[key] = word.start, word.end
    for mention in reversed(mentions):
        text = str(mention.value).lower()
        city = city_named(text)
        for key in (text, LANGUAGES.get(text, text), city.name.lower() if city else text):
            places[key] = mention.start, mention.end
    for hint, names in _HINTS.items():
        if found := re.search(hint, said.text):
            places = dict.fromkeys(names, found.span()) | places
    named = []
    for option in slot.options:
        parts = name_parts(str(option))
        spans = [places.get(part) or places.get(stem(part)) for part in parts]
        if span := places.get(str(option).lower()):
            named.append(Mention("option", option, *span))
        elif spans and all(spans):
            named.append(
                Mention("option", option, min(s[0] for s in spans if s), max(s[1] for s in spans if s))
            )
    return said.with_cues(sorted(named, key=lambda mention: mention.start))[:MOST_CANDIDATES]
