"""How likely a count is to be an accident."""

import math


def chance_of(hits: int, tries: int, rate: float) -> float:
    """An upper bound (Chernoff's) on the chance of so many hits or more, if each try hits at this rate."""
    share = hits / tries
    if share <= rate:
        return 1
    misses = (tries - hits) * math.log((1 - rate) / (1 - share)) if hits < tries else 0
    return math.exp(hits * math.log(max(rate, 1e-12) / share) + misses)


def usual_rate(hits: int, tries: int) -> float:
    """Never 0 or 1, however few the tries."""
    return (hits + 0.5) / (tries + 1)
