"""The things a message mentions: quoted text, addresses, dates, numbers, names and loose phrases."""

import re
import unicodedata
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from playground.core.simulator import dates, lexicon
from playground.core.simulator.places import city_named
from playground.core.simulator.words import HIRAGANA, Word, is_japanese, words_in

CURRENCIES, LANGUAGES = lexicon.codes(lexicon.CURRENCIES), lexicon.codes(lexicon.LANGUAGES)

# Of a longer message, this much of each end is read. The middle is only passed on, inside a quoted text.
READ_AT_EACH_END = 2000
_SKIPPED = "\ue000"

_LOOKALIKES = str.maketrans("’‘−", "''-", "\u200b\ufeff\r")
_COUNTS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SIGNS = {
    "plus": "+",
    "minus": "-",
    "times": "*",
    "multiplied by": "*",
    "divided by": "/",
    "×": "*",
    "÷": "/",
}
_SIGNS |= {
    "x": "*",
    "たす": "+",
    "足す": "+",
    "ひく": "-",
    "引く": "-",
    "かける": "*",
    "掛ける": "*",
    "割る": "/",
}
_SIGNS |= {"わる": "/", "% of": " / 100 *"}
_SIGN = "|".join(_SIGNS)
_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,18})(?:\.\d{1,12})?"
_TERM = rf"(?:(?:sqrt)?\( ?){{0,5}}-?{_NUMBER}(?: ?\)){{0,5}}"
_EDGE, _END = "(?<![A-Za-z0-9])", "(?![A-Za-z0-9])"
_LANGUAGE_NAMES = [name for name, code in LANGUAGES.items() if name != code]
_QUOTED = r'```[^`]+```|`[^`]+`|"[^"]+"|“[^“”]+”|「[^「」]+」|『[^『』]+』'
# The first that matches at a place wins. Every repeat that can fail is bounded, to keep the scan linear.
_PATTERNS = {
    "quote": rf"{_QUOTED}|{_EDGE}'[^'\n]{{1,500}}'{_END}",
    "body": r"(?:(?<=\bsaying )|(?<=\bthat says )|(?<=\bsay )|(?<=\bbecause )"
    r"|(?<=[a-z]: )|(?<=[a-z]:\n))(?![\"“'`「])(?s:.+)",
    "url": r"https?://[!-~]*[\w/]",
    "email": rf"{_EDGE}[\w.+-]{{1,64}}@[\w-]{{1,63}}(?:\.[\w-]{{1,63}}){{1,5}}",
    "date": dates.DATE,
    "time": dates.TIME,
    "zone": rf"{_EDGE}(?:(?:Asia|Europe|America|Africa|Australia|Pacific)/\w+|UTC{_END})",
    "phone": r"\+\d[\d -]{7,16}\d|0\d{1,3}-\d{2,4}-\d{4}|\d{3}-(?:\d{3}-)?\d{4}(?!\d)",
    "path": r"(?<![\w/.)])(?:[~.]{0,2}/[a-z][\w./-]{0,200}\w|[\w/-]{2,200}\.[a-z]{2,4}\b)",
    "expression": rf"{_EDGE}{_TERM}(?: ?(?:\*\*|[-+*/^]|{_SIGN}) ?{_TERM}){{1,50}}{_END}|sqrt\({_NUMBER}\)",
    "id": rf"#\d+|{_EDGE}(?:[0-9a-f]{{8}}-[0-9a-f-]{{27}}"
    rf"|[a-z]{{1,12}}[-_]?\d[\w-]*|[a-z]{{2,6}}_[a-z]{{1,9}}\d\w*)",
    "number": rf"(?:{_EDGE}-)?{_NUMBER}万?|\b(?:{'|'.join(_COUNTS)})\b",
    "currency": rf"[$€£¥]|(?<![a-z])(?:{'|'.join(map(re.escape, CURRENCIES))})(?![a-z])",
    "language": rf"{_EDGE}(?:{'|'.join(_LANGUAGE_NAMES)}){_END}",
}
_TYPED = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()), re.I | re.A)
_CUE_BEFORE = re.compile(
    r"\b(from|to|into|in|at|near|with|for|about|called|titled|named|until|by|of|on|cc)(?: the| an?| my)? $",
    re.I,
)
_CUE_AFTER = re.compile("(?:さん|様)?(から|まで|について|という|の件|へ|に|宛|で)")
_CUES = {"から": "from", "まで": "to", "へ": "to", "に": "to", "宛": "to", "で": "in", "について": "about"}
_CUES |= {
    "の件": "about",
    "という": "called",
    "titled": "called",
    "named": "called",
    "into": "to",
    "until": "to",
}
_LIST_GAP = re.compile(r"(?:さん|様)?(?:, ?|,? (?:and|or|&|vs\.?) (?:(?:in|for|to|the) )?|[と、や] ?)", re.I)
_LINKS = ("de", "del", "la", "da", "van", "von", "am", "upon")
_NAME_GAP = re.compile(rf" |\. | (?:{'|'.join(_LINKS)}) |'")
# What follows a verb, so that "Rome and email it" is no list.
_OBJECT = re.compile(r" (?:it|me|us|him|her|them|the|an?|my)\b")
_REGION = re.compile(rf"(?:[A-Z]{{2}}|{lexicon.REGIONS})")
_UNIT = re.compile(
    r"[ -]?(?:(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|night|week|month|year|person|guest)s?\b|people\b"
    r"|[秒分泊人名件個円%]|時間|日間|週間)",
    re.I | re.A,
)
_LABEL = re.compile(r"([a-z]\w*)(?: ?[=:はが] ?| is )$", re.I | re.A)
_OKURIGANA = re.compile(f"(?![はがをにでとのへもやか]|さん)[{HIRAGANA}]")


@dataclass(frozen=True)
class Mention:
    kind: str
    value: Any
    start: int
    end: int
    # The word that gives its part in the sentence, such as "from" or "with", in English.
    cue: str = ""
    # Where the list that it stands in ("Tokyo, Paris and Rome") starts.
    series: int = 0


class Utterance:
    """One message, read once."""

    def __init__(self, text: str, today: date) -> None:
        self.whole = text.strip()
        plain = _normalised(self.whole)
        self._middle = plain[READ_AT_EACH_END:-READ_AT_EACH_END]
        self.text = plain[:READ_AT_EACH_END] + _SKIPPED + plain[-READ_AT_EACH_END:] if self._middle else plain
        self.today = today
        self.typed = [mention for found in _TYPED.finditer(self.text) for mention in self._typed(found)]
        taken = bytearray(len(self.text))
        for mention in self.typed:
            taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
        self.all_words = words_in(self.text)
        self.words = [word for word in self.all_words if not taken[word.start]]
        # A Japanese name or quotation does not make an English sentence Japanese.
        has_particles = any(not taken[found.start()] for found in re.finditer(f"[{HIRAGANA}]", self.text))
        self.japanese = has_particles or (
            is_japanese(self.text) and not any(word.text.isascii() for word in self.words)
        )

    def restored(self, excerpt: str) -> str:
        return excerpt.replace(_SKIPPED, self._middle, 1)

    def is_quantity(self, mention: Mention) -> bool:
        """A number with a unit, such as 30 minutes."""
        return mention.kind == "number" and bool(_UNIT.match(self.text, mention.end))

    def label_of(self, mention: Mention) -> str:
        """The name that it is given, as in "a = 1"."""
        found = _LABEL.search(self.text, max(mention.start - 64, 0), mention.start)
        return found[1].lower() if found else ""

    def _typed(self, found: re.Match[str], offset: int = 0) -> Iterator[Mention]:
        kind, text = found.lastgroup or "", found[0]
        start, end = found.start() + offset, found.end() + offset
        if (value := _value(kind, text, self.today)) is not None:
            yield Mention(kind, self.restored(value) if isinstance(value, str) else value, start, end)
        if kind == "expression":
            for number in re.finditer(rf"(?:(?<![\d)])-)?{_NUMBER}", text):
                yield Mention("number", _number(number[0]), start + number.start(), start + number.end())
        if kind == "body" and not offset:
            # What follows a colon may be a text to pass on, or just the details.
            for inner in _TYPED.finditer(text):
                if inner.lastgroup != "body":
                    yield from self._typed(inner, start)

    def mentions(self, own_keys: Container[str]) -> list[Mention]:
        """In order. Words with one of `own_keys` speak of the tool, so they are no values for it."""
        found = sorted([*self.typed, *self._names(own_keys)], key=lambda mention: mention.start)
        return self.with_cues(found)

    def with_cues(self, found: list[Mention]) -> list[Mention]:
        marked: list[Mention] = []
        cues: dict[int, str] = {}
        for mention in found:
            before = _CUE_BEFORE.search(self.text, max(mention.start - 16, 0), mention.start)
            cue = before[1].lower() if before else ""
            if after := _CUE_AFTER.match(self.text, mention.end):
                cue = after[1]
            last = marked[-1] if marked else None
            alike = last and (last.kind == mention.kind or {last.kind, mention.kind} == {"name", "phrase"})
            joined = last and alike and _LIST_GAP.fullmatch(self.text, last.end, mention.start)
            is_verb = mention.kind == "phrase" and _OBJECT.match(self.text, mention.end)
            series = last.series if last and joined and not is_verb else mention.start
            cues[series] = cues.get(series) or _CUES.get(cue, cue)
            marked.append(replace(mention, series=series))
        return [replace(mention, cue=cues[mention.series]) for mention in marked]

    def _names(self, own_keys: Container[str]) -> Iterator[Mention]:
        bodies = [mention for mention in self.typed if mention.kind == "body"]
        words = self.words + [word for word in self.all_words if bodies and word.start >= bodies[0].start]
        runs: list[tuple[str, int, int]] = []
        for index, word in enumerate(words):
            following = words[index + 1] if index + 1 < len(words) else word
            if not (kind := self._kind_of(word, following, own_keys)):
                continue
            end = word.end + (kind == "phrase" and bool(_OKURIGANA.match(self.text, word.end)))
            if runs and runs[-1][0] == kind and self._continues(runs[-1], word):
                runs[-1] = (kind, runs[-1][1], end)
            else:
                runs.append((kind, word.start, end))
        for kind, start, end in runs:
            text = self.text[start:end]
            yield Mention("name" if city_named(text) else kind, text, start, end)

    def _continues(self, run: tuple[str, int, int], word: Word) -> bool:
        kind, start, end = run
        if word.start - end > 6:
            return False
        gap = self.text[end : word.start]
        if kind == "phrase":
            return gap in ("", " ")
        if gap == ", ":
            return bool(_REGION.fullmatch(word.text)) and not _REGION.fullmatch(self.text, start, end)
        return not gap or (bool(_NAME_GAP.fullmatch(gap)) and (gap != ". " or end - start < 3))

    def _kind_of(self, word: Word, following: Word, own_keys: Container[str]) -> str | None:
        if city_named(word.text) or city_named(f"{word.text} {following.text}"):
            return "name" if not word.text.islower() or city_named(word.text) else "phrase"
        opens = self.text[max(word.start - 3, 0) : word.start].rstrip()[-1:] in ("", ".", "?", "!")
        is_own = any(key in own_keys for key in word.keys)
        if word.text[0].isupper() and not opens and len(word.text) > 1:
            return None if word.is_filler or (is_own and word.is_known) else "name"
        if (
            word.is_filler
            or is_own
            or word.text in _LINKS
            or (word.is_verb and (opens or is_japanese(word.text)))
        ):
            return None
        if is_japanese(word.text):
            is_inflected = len(word.text) == 1 and _OKURIGANA.match(self.text, word.end)
            return "phrase" if word.is_known or is_inflected else "name"
        # A capital that opens a sentence proves nothing, unless another name follows or nothing does.
        stands_out = following is word or following.text[0].isupper() or following.text in ("and", "is", "s")
        return "name" if word.text[0].isupper() and stands_out and not word.is_known else "phrase"


def _normalised(text: str) -> str:
    """Full-width letters, half-width katakana and odd spaces read as the usual ones, outside quotations."""
    parts = re.split(f"({_QUOTED})", text)
    parts[::2] = [unicodedata.normalize("NFKC", part).translate(_LOOKALIKES) for part in parts[::2]]
    return "".join(parts)


def _number(text: str) -> int | float:
    if text.lower() in _COUNTS:
        return _COUNTS.index(text.lower()) + 2
    digits = text.replace(",", "").removesuffix("万")
    return (float(digits) if "." in digits else int(digits)) * (10_000 if "万" in text else 1)


def _value(kind: str, text: str, today: date) -> Any:
    match kind:
        case "quote":
            return re.sub(r"^```\w*\n", "", text).strip("`\n") if text[0] == "`" else text[1:-1]
        case "date":
            return dates.read_date(text, today)
        case "time":
            return dates.read_time(text)
        case "expression":
            return re.sub(_SIGN, lambda sign: _SIGNS[sign[0]], text.lower().replace(",", ""))
        case "number":
            return _number(text)
        case "currency":
            return CURRENCIES[text.lower()]
        case "id":
            return text.removeprefix("#")
    return text
