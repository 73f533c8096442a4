"""A quadratic as people write it, such as x^2 - 5x + 6 = 0, and its three coefficients."""

import re
from fractions import Fraction

_NUMBER = r"\d{1,12}(?:\.\d{1,12})?"
# Normalising turns x² into x2.
_SQUARE = r"x(?:\^|\*\*)?2(?!\d)"
_FACTOR = rf"(?:{_NUMBER} ?\*? ?)?"
_TERM = rf"(?:{_FACTOR}(?:{_SQUARE}|x)|{_NUMBER})"
_MORE = rf"(?: ?[-+] ?{_TERM}){{1,5}}"
_OTHER_SIDE = rf" ?= ?-?{_TERM}(?:{_MORE})?"
# A linear equation counts, with 0 for x². A plain "x = 5" names a value.
QUADRATIC = rf"-?{_FACTOR}(?:x{_MORE}{_OTHER_SIDE}|{_SQUARE}(?:{_MORE}(?:{_OTHER_SIDE})?|{_OTHER_SIDE}))"

_SIGNED_TERM = re.compile(rf"(-?)(?=[\dx])({_NUMBER})?\*?({_SQUARE}|x)?")


def coefficients(text: str) -> list[int | float]:
    """Of x², of x and of 1, with the right side taken over to the left."""
    sums = [Fraction()] * 3
    for sign, side in zip((1, -1), text.lower().replace(" ", "").split("="), strict=False):
        for minus, factor, power in _SIGNED_TERM.findall(side):
            sums[2 - min(len(power), 2)] += sign * Fraction(minus + (factor or "1"))
    return [int(total) if total.denominator == 1 else float(total) for total in sums]
