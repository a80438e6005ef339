"""One line of the report."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    what: str
    target: str
    figure: str
    holds: bool | None  # None where there is nothing to hold to
    working: str


def at_most(what: str, ratio: float, limit: float, working: str) -> Figure:
    return Figure(what, f"at most {limit:g}x", f"{ratio:.2f}x", ratio <= limit, working)


def under(what: str, amount: float, limit: float, unit: str, working: str) -> Figure:
    return Figure(what, f"under {limit:g} {unit}", f"{amount:.0f} {unit}", amount < limit, working)


def percentile(samples: Sequence[float], share: float) -> float:
    return sorted(samples)[math.ceil(share * len(samples)) - 1]
