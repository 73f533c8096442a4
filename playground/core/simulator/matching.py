"""Pick tools by the words of a message, and give each the clauses that speak of it."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import lru_cache

from playground.core.jsontext import as_list, as_object
from playground.core.simulator.mentions import Mention, Utterance
from playground.core.simulator.words import Word, keys_of, name_parts, words_in, words_of_name
from playground.core.wire.conversation import ToolDefinition

MOST_TOOLS_A_TURN = 8
LONGEST_DESCRIPTION = 1024

_NAME, _DESCRIPTION, _PARAMETER = 4.0, 1.5, 1.0
# A likeness counts for less than the word itself, and a verb for less than a subject.
_LIKENESS, _VERB = 0.7, 0.5
_ENOUGH = 1.0
_CLAUSE_END = re.compile(r"[.?!;,] |\n| and | then |[。、?!]|と(?!いう)|(?<=[しっ])て")
_COMMAND = re.compile(r"(?:^|[.,] |and |then |please |you )$", re.I)
_EXAMPLES = re.compile(r"(?:e\.g\.|such as|例[:：]).*")
_QUESTION = re.compile(
    r"^(?:who|what|when|where|why|how|which|tell me about)\b|とは|について|誰|ですか", re.I
)
_ABOUT_US = re.compile(r"\byour?\b|あなた", re.I)
_OPERATIONS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}


@dataclass
class Profile:
    tool: ToolDefinition
    name: list[Word]
    weights: dict[str, float]
    # The keys of the words that speak of the tool itself, not of a value for it.
    own_keys: set[str]

    @property
    def looks_up_by_id(self) -> bool:
        """Like get_order(order_id), which is of no use without one."""
        required = as_list(as_object(self.tool.parameters).get("required"))
        ids = [["id"], *([word.text, "id"] for word in self.name)]
        return not self.changes and any(name_parts(str(name)) in ids for name in required)

    @property
    def changes(self) -> bool:
        return any(word.changes or "#create" in word.keys for word in self.name[:1])


@dataclass
class Pick:
    profile: Profile
    words: list[Word] = field(default_factory=list)
    # The whole message is the value.
    takes_all: bool = False


@lru_cache(maxsize=2048)
def _keys_in(description: str) -> frozenset[str]:
    return frozenset(key for word in words_in(_EXAMPLES.sub("", description)) for key in word.keys)


def profile_of(tool: ToolDefinition) -> Profile:
    name = words_of_name(tool.name[:200])
    properties = as_object(as_object(tool.parameters).get("properties"))
    options = [each for node in properties.values() for each in as_list(as_object(node).get("enum"))[:50]]
    parameters = {key for text in properties for key in _keys_in(text[:100].replace("_", " "))}
    described = _keys_in((tool.description or "")[:LONGEST_DESCRIPTION])
    named = {key for word in name for key in word.keys}
    weights = dict.fromkeys(parameters.union(*(_keys_in(str(each)[:100]) for each in options)), _PARAMETER)
    weights |= dict.fromkeys(described, _DESCRIPTION) | dict.fromkeys(named, _NAME)
    # What a search tool says it can find is just what a query will hold.
    spoken_of = (
        _keys_in(" ".join((tool.description or "")[:60].split()[:4])) if "#search" in named else described
    )
    exact = {key for key in spoken_of | parameters if key[0] != "#"}
    return Profile(tool, name, weights, named | exact)


def _implied(said: Utterance) -> list[Word]:
    """Words that the message does not hold but means: a sum asks for a calculator."""
    implied = []
    currencies = {mention.value for mention in said.typed if mention.kind == "currency"}
    for mention in said.typed:
        meant = []
        if mention.kind == "expression":
            meant = ["calculate", *(verb for sign, verb in _OPERATIONS.items() if sign in mention.value)]
        elif mention.kind == "currency" and len(currencies) > 1:
            meant = ["currency"]
        elif mention.kind in ("url", "path"):
            meant = ["url" if mention.kind == "url" else "file"]
        elif mention.kind == "language" and said.text[max(mention.start - 3, 0) : mention.start] == "in ":
            meant = ["translate"]
        elif mention.kind in ("quote", "body") and re.match("select .* from ", mention.value[:200], re.I):
            meant = ["sql"]
        text = said.text[mention.start : mention.end][:40]
        implied += [Word(text, mention.start, mention.end, keys_of(word)) for word in meant]
    return implied


def _weight(profile: Profile, word: Word) -> float:
    weights = profile.weights
    return max(weights.get(key, 0) * (_LIKENESS if index else 1) for index, key in enumerate(word.keys))


def _is_subject(profile: Profile, word: Word) -> bool:
    """A verb names a tool only if the tool's name has nothing else, or is a search."""
    searches = "#search" in word.keys and profile.weights.get("#search") == _NAME
    return not word.is_verb or searches or all(part.is_verb for part in profile.name)


def _is_asked(profile: Profile, words: list[Word], said: Utterance) -> bool:
    """Whether the message wants the change that the tool makes: by its verb, or as in "Email Bob"."""
    return not profile.changes or any(
        set(profile.name[0].keys) & set(word.keys)
        or (
            _weight(profile, word) >= _NAME * _LIKENESS
            and not word.is_verb
            and (
                _COMMAND.search(said.text[max(word.start - 8, 0) : word.start])
                or said.text.startswith("し", word.end)
            )
        )
        for word in words
    )


def _score(profile: Profile, words: list[Word], said: Utterance) -> float:
    total = sum(_weight(profile, word) * (1 if _is_subject(profile, word) else _VERB) for word in words)
    # "order" and "orders" tell get_order from list_orders.
    total += 0.5 * len({word.text.lower() for word in words} & {part.text for part in profile.name})
    heard = {key for word in words for key in word.keys}
    unheard = [part for part in profile.name if heard.isdisjoint(part.keys)]
    # "Where is my order?" must not cancel it.
    doubt = sum(0.05 if part.is_verb else 0.15 for part in unheard) + 0.6 * (
        not _is_asked(profile, words, said)
    )
    if profile.looks_up_by_id:
        has_id = any(mention.kind in ("id", "number") for mention in said.typed)
        total *= 1.25 if has_id else 0.65
    return total / (1 + doubt)


def pick_tools(said: Utterance, profiles: list[Profile]) -> list[Pick]:
    """The best tool, then each other one that a word not yet accounted for names; in the message's order."""
    words = [word for word in said.words if not word.is_filler] + _implied(said)
    by_key: dict[str, dict[tuple[str, ...], Word]] = {}
    for word in words:
        for key in word.keys:
            by_key.setdefault(key, {}).setdefault(word.keys, word)
    fitting = []
    for profile in profiles:
        hits = list({word: None for key in profile.weights for word in by_key.get(key, {}).values()})
        if sum(_weight(profile, word) for word in hits if _is_subject(profile, word)) > _ENOUGH:
            fitting.append((_score(profile, hits, said), profile, sorted(hits, key=lambda word: word.start)))
    picks: list[Pick] = []
    covered: set[tuple[str, ...]] = set()
    clauses = _clause_starts(said)
    busy: set[int] = set()
    for _rank, profile, hits in sorted(fitting, key=lambda fit: -fit[0]):
        naming = [word for word in hits if _weight(profile, word) >= _NAME * _LIKENESS]
        naming = naming or [word for word in hits if not word.is_verb]
        fresh = [word for word in naming if word.keys not in covered and (word.changes or not word.is_verb)]
        # A further tool needs a clause of its own, or else its whole name.
        is_apart = any(bisect_right(clauses, word.start) not in busy for word in fresh)
        spoken = {word.keys[0] for word in hits}
        is_named = all(part.keys[0] in spoken for part in profile.name if part.changes or not part.is_verb)
        is_asked = _is_asked(profile, hits, said)
        if not picks or (fresh and is_asked and (is_apart or is_named) and len(picks) < MOST_TOOLS_A_TURN):
            own = fresh or naming
            keys = {word.keys for word in own}
            picks.append(Pick(profile, [word for word in words if word.keys in keys]))
            covered |= {word.keys for word in naming}
            busy |= {bisect_right(clauses, word.start) for word in own[:1]}
    return sorted(picks, key=lambda pick: min((word.start for word in pick.words), default=0))


def general_search(said: Utterance, profiles: list[Profile]) -> list[Pick]:
    """A question that names no tool goes to one that can look anything up."""
    if not _QUESTION.search(said.text[:500]) or _ABOUT_US.search(said.text):
        return []
    general = {"#search", "#web", "#document", "#get", "#find", "wikipedia", "bas", "quer"}
    searchers = [
        each
        for each in profiles
        if "#search" in each.weights and all(general.intersection(word.keys) for word in each.name)
    ]
    return [Pick(profile, takes_all=True) for profile in searchers[:1]]


def _clause_starts(said: Utterance) -> list[int]:
    return [found.end() for found in _CLAUSE_END.finditer(said.text)]


def share_out(said: Utterance, pick: Pick, picks: list[Pick]) -> tuple[list[Mention], list[Mention]]:
    """The mentions in this tool's clauses, and the others. A clause that names no tool joins a neighbour."""
    if pick.takes_all:
        return [Mention("quote", said.whole, 0, len(said.text))], []
    starts = _clause_starts(said)
    mentions = said.mentions(pick.profile.own_keys)
    if len(picks) < 2 or not pick.words:
        return mentions, []
    named = {bisect_right(starts, word.start) for each in picks for word in each.words}
    ours = {bisect_right(starts, word.start) for word in pick.words}
    # English names the subject before its values, Japanese after them.
    order = list(range(len(starts) + 1))[:: -1 if said.japanese else 1]
    owner = next(clause for clause in order if clause in named)
    is_ours = {}
    for clause in order:
        owner = clause if clause in named else owner
        is_ours[clause] = owner in ours
    foreign = {word.start for each in picks if each is not pick for word in each.words}
    mentions = [each for each in mentions if each.kind != "phrase" or each.start not in foreign]
    own = [each for each in mentions if is_ours[bisect_right(starts, each.start)]]
    return own, [each for each in mentions if not is_ours[bisect_right(starts, each.start)]]
