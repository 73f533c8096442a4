"""A text that a regular expression matches, spelled from its parse tree. The pattern is never run."""

import re
from collections.abc import Callable
from itertools import islice
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from playground.core.jsontext import well_formed

_ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ1234567890_-. !@/あ"
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}


def text_matching(pattern: str, shortest: int, variant: int, spend: Callable[[int], None]) -> str:
    """`spend` is told of all work, and raises to end it."""
    spend(len(pattern) // 10)
    pattern = re.sub(r"\\p\{(\w{1,20})\}", lambda found: r"\d" if found[1][0] == "N" else r"\w", pattern)
    try:
        tree = _parser.parse(re.sub(r"\(\?<\w{1,40}>", "(", pattern))
        spare = [max(shortest - tree.getwidth()[0], 0) + variant // 8]
        return well_formed(_spell(tree, spare, variant, spend)).ljust(shortest, "x")
    except (re.error, OverflowError, RecursionError):
        return "example"


def _spell(tree: Any, spare: list[int], variant: int, spend: Callable[[int], None]) -> str:
    """`spare` holds the number of characters that optional repeats still have to add."""
    text = []
    for code, argument in tree:
        spend(1)
        match str(code):
            case "LITERAL":
                text.append(chr(argument))
            case "ANY" | "NOT_LITERAL":
                text.append(_letter([("NEGATE", None), ("LITERAL", argument or 10)], variant))
            case "IN":
                spend(len(argument))
                text.append(_letter(argument, variant))
            case "BRANCH":
                text.append(_spell(argument[1][variant % len(argument[1])], spare, variant, spend))
            case "SUBPATTERN":
                text.append(_spell(argument[3], spare, variant, spend))
            case "MAX_REPEAT" | "MIN_REPEAT":
                fewest, most, inner = argument
                for done in range(most):
                    spend(1)
                    if done >= fewest and spare[0] <= 0:
                        break
                    spare[0] -= max(inner.getwidth()[0], 1) * (done >= fewest)
                    text.append(_spell(inner, spare, variant, spend))
    return "".join(text)


def _letter(members: list[tuple[Any, Any]], variant: int) -> str:
    def is_member(letter: str, code: str, argument: Any) -> bool:
        if code == "CATEGORY":
            matches = re.match(_CATEGORIES[str(argument).rpartition("_")[2]], letter, re.ASCII)
            return bool(matches) != ("NOT" in str(argument))
        return bool(argument[0] <= ord(letter) <= argument[1] if code == "RANGE" else argument == ord(letter))

    negated = str(members[0][0]) == "NEGATE"
    own = [
        chr(part[0] if str(code) == "RANGE" else part)
        for code, part in members
        if str(code) in ("RANGE", "LITERAL")
    ]
    letters = (
        letter
        for letter in dict.fromkeys([*_ALPHABET, *own])
        if any(is_member(letter, str(code), part) for code, part in members) != negated
    )
    allowed = list(islice(letters, variant + 1)) or ["a"]
    return allowed[variant % len(allowed)]
