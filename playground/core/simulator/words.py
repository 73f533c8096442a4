"""Split English or Japanese into words that can be compared across the two languages."""

import re
from dataclasses import dataclass
from functools import lru_cache

from playground.core.simulator import lexicon

KANJI, KATAKANA, HIRAGANA = "一-鿿々", "ァ-ヺー", "ぁ-ん"
_JAPANESE = re.compile(f"[{KANJI}{KATAKANA}{HIRAGANA}]")
_LETTER = f"[^\\W\\d_{KANJI}{KATAKANA}{HIRAGANA}]"
_ENDING = re.compile(r"(?<=...)(?:ies|ied|ing|ed|(?<![su])s|y)$")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def stem(word: str) -> str:
    root = _ENDING.sub("", word.lower()) if word.lower() != "news" else "news"
    root = root.removesuffix("e") if len(root) > 3 else root
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root


def _groups(table: str) -> dict[str, str]:
    lines = [list(lexicon.entries(line)) for line in table.strip().splitlines()]
    return {stem(word): f"#{line[0]}" for line in lines for word in line}


_READING, _CHANGING = _groups(lexicon.READING_VERBS), _groups(lexicon.CHANGING_VERBS)
_GROUPS = _groups(lexicon.SUBJECTS) | _READING | _CHANGING
_ENTRIES = lexicon.entries(lexicon.SUBJECTS + lexicon.READING_VERBS + lexicon.CHANGING_VERBS + lexicon.VALUES)
_ENGLISH = {form: word for word, forms in _ENTRIES.items() for form in forms}
JAPANESE_FOR = {stem(word): forms[0] for word, forms in _ENTRIES.items() if forms}
# Words that also mean something in another group.
_SECOND_SENSE = {
    "add": "#create",
    "find": "#search",
    "look": "#search",
    "調べ": "#search",
    "schedul": "#create",
}
_SECOND_SENSE |= {"book": "#create", "search": "#find", "rais": "#create", "消し": "#set"}

# A single kanji or a katakana word is part of too many others to be looked for inside them.
_INSIDE = [form for form in _ENGLISH if len(form) > 1 and not re.fullmatch(f"[{KATAKANA}]+", form)]
_KNOWN = "|".join(sorted([*_INSIDE, "現在", "情報", "最新"], key=len, reverse=True))
_WORD = re.compile(
    f"{_LETTER}+(?:-{_LETTER}+)*|[{KATAKANA}][{KATAKANA}・]*|(?=[{KANJI}{HIRAGANA}])"
    f"(?:{_KNOWN}|(?:(?!{_KNOWN})[{KANJI}ヶ])+|(?<![^、と])[{HIRAGANA}]{{3,5}}?(?=の天気))"
)


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    # The stem, in English if it is known. Then looser likenesses: groups, and pairs of kanji.
    keys: tuple[str, ...]

    @property
    def is_filler(self) -> bool:
        return not self.keys

    @property
    def is_verb(self) -> bool:
        return bool(self.keys) and (self.keys[0] in _READING or self.keys[0] in _CHANGING)

    @property
    def changes(self) -> bool:
        return bool(self.keys) and self.keys[0] in _CHANGING

    @property
    def is_known(self) -> bool:
        return self.text in _ENGLISH or (bool(self.keys) and self.keys[0] in _GROUPS)


def is_japanese(text: str) -> bool:
    return bool(_JAPANESE.search(text))


@lru_cache(maxsize=8192)
def keys_of(word: str) -> tuple[str, ...]:
    if word.lower() in lexicon.STOPWORDS:
        return ()
    root = stem(_ENGLISH.get(word, word.replace("-", "")))
    likenesses = [_GROUPS.get(root), _SECOND_SENSE.get(word) or _SECOND_SENSE.get(root)]
    if word not in _ENGLISH and re.match(f"[{KANJI}]{{2}}", word):
        likenesses += [word[index : index + 2] for index in range(len(word) - 1)]
    return (root, *filter(None, likenesses))


def words_in(text: str) -> list[Word]:
    return [Word(found[0], *found.span(), keys_of(found[0][:40])) for found in _WORD.finditer(text)]


def name_parts(name: str) -> list[str]:
    """The words of an identifier such as getWeather or order_id, in lower case."""
    return re.findall(r"[^\W_]+", _HUMP.sub(" ", name).lower())


def words_of_name(name: str) -> list[Word]:
    return [word for word in words_in(" ".join(name_parts(name))) if not word.is_filler]
