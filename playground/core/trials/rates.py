"""How sure a pass rate is, and whether two differ by more than chance. All at 95% confidence."""

import math
from dataclasses import dataclass

_Z = 1.959963984540054


@dataclass(frozen=True)
class Rate:
    value: float
    low: float
    high: float


def wilson(passed: int, graded: int) -> Rate | None:
    if not graded:
        return None
    value, weight = passed / graded, _Z**2 / graded
    centre = (value + weight / 2) / (1 + weight)
    reach = _Z * math.sqrt((value * (1 - value) + weight / 4) / graded) / (1 + weight)
    return Rate(value, centre - reach if passed else 0.0, centre + reach if passed < graded else 1.0)


def difference(rate: Rate, base: Rate) -> Rate:
    """Newcombe's interval. Asking whether the two intervals overlap would miss real differences."""
    value = rate.value - base.value
    below = math.hypot(rate.value - rate.low, base.high - base.value)
    above = math.hypot(rate.high - rate.value, base.value - base.low)
    return Rate(value, value - below, value + above)


def within_noise(gap: Rate) -> bool:
    return gap.low <= 0 <= gap.high


def percent(share: float) -> str:
    """Never rounded to all or nothing."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    whole = round(share * 100)
    return f"{share:.1%}" if whole in (0, 100) and 0 < share < 1 else f"{whole}%"
